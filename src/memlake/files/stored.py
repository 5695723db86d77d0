"""Memory files as records in the store. A directory exists for as long as it holds a file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from memlake.files import edits, paths
from memlake.files.commands import Entry, Receipt
from memlake.files.errors import MemoryPathError
from memlake.files.operations import NodeType
from memlake.guard.poison import suspicion
from memlake.guard.secrets import redact
from memlake.records import Actor, Draft, Kind, Record, Status, now
from memlake.store import Transaction
from memlake.store.tables.files import FileTable
from memlake.text.passages import spans
from memlake.write.operation import OpenOperation
from memlake.write.writer import new_record


class StoredFiles:
    """The reading half of a `Tree`, over one transaction."""

    def __init__(self, tx: Transaction, actor: Actor) -> None:
        self._table = FileTable(tx.db, actor)

    def type_of(self, path: str) -> NodeType | None:
        if self._table.at(path):
            return "file"
        return "directory" if path == paths.ROOT or self._table.has_any_below(path) else None

    def read(self, path: str) -> str:
        return self._within(path)[path].text

    def entries(self, directory: str, depth: int | None) -> Iterator[Entry]:
        sizes = {path: len(file.text.encode()) for path, file in self._within(directory).items()}
        folders = {parent for path in sizes for parent in paths.parents(path)}
        for path in (*folders, *sizes):
            levels = path.count("/") - directory.count("/")
            if 0 < levels <= (depth or levels):
                yield Entry(path=path, is_directory=path not in sizes, size=sizes.get(path, 0))

    def visible_texts(self) -> dict[str, str]:
        files = sorted(self._within(paths.ROOT).items())
        return {path: file.text for path, file in files if not paths.is_hidden(path)}

    def _within(self, path: str) -> dict[str, Record]:
        """The file at `path`, or else those below it."""
        file = self._table.at(path)
        return {each.path: each for each in ([file] if file else self._table.below(path)) if each.path}


class StoredTree(StoredFiles):
    """A `Tree` whose changes all belong to one operation, so one `undo` reverses them.

    With `model`, the name of the embedding model, passages that an edit leaves alone keep their vectors.
    """

    def __init__(self, op: OpenOperation, model: str = "") -> None:
        super().__init__(op.tx, op.actor)
        self._op = op
        self._model = model

    def write(self, path: str, text: str) -> Receipt:
        _check_no_secret(path)
        # A path that is used again takes up its old record, so that its history reads on.
        file = self._table.at(path) or self._table.at(path, Status.DELETED)
        if file is None:
            file = self._op.insert(new_record(self._op.actor, Draft(text=text, kind=Kind.FILE, path=path)))
        elif file.status == Status.DELETED:
            file = self._update(file, "added", text=text, at=now(), status=Status.ACTIVE)
        elif file.text != text:
            file = self._update(file, "edited", text=text, at=now())
        size = len(file.text.encode())
        edits.check_size(size, path)  # a redaction mark can be longer than its secret
        return Receipt(size=size, redactions=tuple(self._op.redactions), suspicion=self._suspicion(file))

    def remove(self, path: str) -> None:
        for file in self._within(path).values():
            self._op.update(file, "deleted", status=Status.DELETED)

    def move(self, old: str, new: str) -> None:
        _check_no_secret(new)
        for path, file in self._within(old).items():
            self._update(file, "renamed", path=new + path.removeprefix(old))

    def replace_all(self, texts: Mapping[str, str]) -> None:
        """Make these the only files, but for hidden ones that are in nothing's way."""
        paths.check_no_clash(texts)
        folders = {parent for path in texts for parent in paths.parents(path)}
        for path in self._within(paths.ROOT).keys() - texts.keys():
            in_the_way = path in folders or any(parent in texts for parent in paths.parents(path))
            if in_the_way or not paths.is_hidden(path):
                self.remove(path)
        for path, text in texts.items():
            edits.as_bytes(text, path)
            self.write(path, text)

    def _suspicion(self, file: Record) -> str | None:
        """Screening is slow, so only the passages that the index left out are screened again."""
        indexed = {passage.start for passage in self._op.tx.passages.of([file.id])}
        withheld = (file.text[start:stop] for start, stop in spans(file.text) if start not in indexed)
        return next(filter(None, map(suspicion, withheld)), None)

    def _update(self, file: Record, action: str, **fields: Any) -> Record:
        """Change a file without embedding all of it again: a model edits a long file a line at a time."""
        tx, waiting = self._op.tx, self._op.unembedded
        before = tx.passages.of([file.id]) if self._model else []
        vectors = tx.index.vectors([passage.id for passage in before], self._model) if before else {}
        known = {file.text[p.start : p.stop]: vectors[p.id] for p in before if p.id in vectors}
        changed = self._op.update(file, action, **fields)
        if known:
            texts = {p.id: changed.text[p.start : p.stop] for p in tx.passages.of([file.id])}
            kept = [(id, known[text]) for id, text in texts.items() if id in waiting and text in known]
            tx.index.put_vectors(kept, self._model)
            for id, _ in kept:
                del waiting[id]
        return changed


def _check_no_secret(path: str) -> None:
    if found := redact(path).found:
        raise MemoryPathError(
            f"The path holds what looks like a secret ({', '.join(found)}). Choose another."
        )

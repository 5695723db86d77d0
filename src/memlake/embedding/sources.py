"""Where a local model comes from: what it is called, where its files lie, and how they get there."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from memlake.embedding.protocol import Vectors

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"

# Raise this when the prepared files change, so that each version of memlake finds its own.
_GRANITE_LAYOUT = 2
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
# Weights are told apart by samples, since hashing a whole model would take longer than a search.
_SAMPLES, _SAMPLE_BYTES = 16, 4096


class Model(Protocol):
    """A model in memory."""

    def encode(self, texts: Sequence[str], *, query: bool) -> Vectors:
        """A row for each of one or more texts, of any length."""


class Source(NamedTuple):
    name: str
    folder: Path
    load: Callable[[Path], Model]
    # Fills a new folder (the second argument), given one for downloads. None for the user's own folder.
    install: Callable[[Path, Path], None] | None


def find_source(model: str, cache: Path) -> Source:
    """Read `model` as the built-in model, a hub id or a folder."""
    if model == DEFAULT_MODEL:
        return Source(model, cache / f"granite-107m-v{_GRANITE_LAYOUT}", _load_granite, _install_granite)
    if _HUB_ID.fullmatch(model):
        folder = cache / model.replace("/", "--")
        return Source(model, folder, _load_exported, partial(_install_exported, model))
    folder = Path(model).expanduser().absolute()
    return Source(f"{folder.name}#{_fingerprint(folder)}", folder, _load_exported, None)


def _fingerprint(folder: Path) -> str:
    """Changes when the weights in a folder are swapped for others, but not when the folder moves."""
    checksum = 0
    for path in sorted([*folder.glob("*.onnx*"), *folder.glob("onnx/*.onnx*")]):
        try:
            size = path.stat().st_size
            with path.open("rb") as file:
                for sample in range(_SAMPLES):
                    file.seek(size * sample // _SAMPLES)
                    checksum = zlib.crc32(file.read(_SAMPLE_BYTES), checksum)
        except OSError:
            continue  # Loading reports it, at a point where keyword search can carry on.
    return f"{checksum:08x}"


# These import late because the runtime takes longer to import than a hook may run.


def _load_granite(folder: Path) -> Model:
    from memlake.embedding.granite import Granite

    return Granite(folder)


def _install_granite(downloads: Path, target: Path) -> None:
    from memlake.embedding.granite_build import install

    install(DEFAULT_MODEL, downloads, target)


def _load_exported(folder: Path) -> Model:
    from memlake.embedding.exported import ExportedModel

    return ExportedModel(folder)


def _install_exported(model: str, downloads: Path, target: Path) -> None:
    from memlake.embedding.exported import install

    install(model, downloads, target)

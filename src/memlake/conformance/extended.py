"""Scenarios beyond the ten: ranges, text, directories, errors that change nothing, and concurrent edits."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor

from memlake.conformance.subject import Failed, Scenario, Subject

_FIVE_LINES = "one\ntwo\nthree\nfour\nfive"
_WRITERS, _INSERTS = 4, 40  # in trials, enough for an unlocked read-then-write on disk to lose lines


def range_of_lines(subject: Subject) -> None:
    path = subject.given("five.md", _FIVE_LINES)
    subject.expect_text(path, "two\nthree\nfour", [2, 4])
    subject.expect_text(path, "one", [1, 1])


def range_past_the_end(subject: Subject) -> None:
    path = subject.given("five.md", _FIVE_LINES)
    subject.expect_text(path, "four\nfive", [4, 100])
    # Anthropic's tool defines an end of -1. The raw rules may refuse it, but not misread it.
    if subject.numbered or subject.accepts(subject.memory.view, path, [4, -1]):
        subject.expect_text(path, "four\nfive", [4, -1])


def repeated_match(subject: Subject) -> None:
    path = subject.given("twice.md", "tea\nand tea")
    if subject.numbered:
        subject.expect_refusal(
            "an old_str that occurs twice", subject.memory.str_replace, path, "tea", "milk"
        )
        subject.expect_text(path, "tea\nand tea")
    else:
        subject.memory.str_replace(path, "tea", "milk")
        subject.expect_text(path, "milk\nand tea")


def literal_match(subject: Subject) -> None:
    path = subject.given("pattern.md", "abc\na.c (1+1)\nend")
    subject.memory.str_replace(path, "a.c (1+1)\nend", r"\1 $& %s {0}")
    subject.expect_text(path, "abc\n" + r"\1 $& %s {0}")


def unicode_text(subject: Subject) -> None:
    path = subject.given("笔记/Đà Nẵng 🎉.md", "张三喜欢喝咖啡 👩‍👩‍👧\nCafe\u0301 ｆｕｌｌ")
    subject.memory.str_replace(path, "咖啡", "绿茶")
    subject.expect_text(path, "张三喜欢喝绿茶 👩‍👩‍👧\nCafe\u0301 ｆｕｌｌ")


def white_space(subject: Subject) -> None:
    subject.expect_text(subject.given("empty.md", ""), "")
    text = "\n  indented\t\n\nlast  \n"
    subject.expect_text(subject.given("spaces.md", text), text)


def line_ends(subject: Subject) -> None:
    path = subject.given("windows.md", "one\r\ntwo\r\nthree\r\n")
    subject.memory.str_replace(path, "three", "3")
    subject.memory.insert(path, 0, "zero")
    # A numbered view may hide carriage returns, so ask for them by name.
    if not subject.accepts(subject.memory.str_replace, path, "one\r\ntwo\r\n3", "kept"):
        raise Failed("edits lost the file's CRLF line ends")


def other_separators(subject: Subject) -> None:
    path = subject.given("page.md", "form\x0cfeed\u2028and more")
    subject.memory.insert(path, 0, "top")
    subject.expect_text(path, "top\nform\x0cfeed\u2028and more")


def delete_directory(subject: Subject) -> None:
    inside = subject.given("a_b/deep/note.md", "inside")
    # A prefix test, or SQL's LIKE, would take these neighbours too.
    neighbours = [subject.given(name, "neighbour") for name in ("a_bc/note.md", "a-b/note.md")]
    subject.memory.delete(subject.path("a_b"))
    subject.expect_missing(inside)
    for neighbour in neighbours:
        subject.expect_text(neighbour, "neighbour")


def rename_directory(subject: Subject) -> None:
    inside, neighbour = subject.given("old/old/note.md", "inside"), subject.given("older.md", "neighbour")
    subject.memory.rename(subject.path("old"), subject.path("new"))
    subject.expect_text(subject.path("new/old/note.md"), "inside")
    subject.expect_missing(inside)
    subject.expect_text(neighbour, "neighbour")


def missing_file(subject: Subject) -> None:
    memory, path, other = subject.memory, subject.path("absent.md"), subject.path("other.md")
    subject.given("present.md", "text")
    subject.expect_refusal("str_replace on a missing file", memory.str_replace, path, "a", "b")
    subject.expect_refusal("insert into a missing file", memory.insert, path, 0, "a")
    subject.expect_refusal("rename of a missing file", memory.rename, path, other)
    subject.expect_refusal("delete of a missing file", memory.delete, path)
    subject.expect_missing(path)
    subject.expect_missing(other)


def bad_edit(subject: Subject) -> None:
    memory, path = subject.memory, subject.given("note.md", "one\ntwo")
    subject.expect_refusal("an old_str that does not occur", memory.str_replace, path, "three", "x")
    subject.expect_refusal("an empty old_str", memory.str_replace, path, "", "x")
    subject.expect_refusal("a negative insert_line", memory.insert, path, -1, "x")
    subject.expect_text(path, "one\ntwo")


def rename_onto_existing(subject: Subject) -> None:
    one, other = subject.given("one.md", "one"), subject.given("other.md", "other")
    subject.expect_refusal("a rename onto an existing file", subject.memory.rename, one, other)
    subject.expect_text(one, "one")
    subject.expect_text(other, "other")


def file_or_directory(subject: Subject) -> None:
    memory, path = subject.memory, subject.given("folder/note.md", "text")
    subject.expect_refusal("a file in place of a directory", memory.create, subject.path("folder"), "x")
    subject.expect_refusal("a file inside a file", memory.create, f"{path}/inner.md", "x")
    subject.expect_text(path, "text")


def concurrent_inserts(subject: Subject) -> None:
    path = subject.given("shared.md", "end")
    lines = [f"line-{number}" for number in range(_INSERTS)]
    with ThreadPoolExecutor(_WRITERS) as pool:
        accepted = list(pool.map(lambda line: subject.accepts(subject.memory.insert, path, 0, line), lines))
    # A busy target may refuse an edit, but must keep each one that it acknowledged.
    acknowledged = {line for line, ok in zip(lines, accepted, strict=True) if ok}
    if not acknowledged:
        raise Failed("refused every insert from another thread")
    if lost := {"end", *acknowledged} - set(subject.read(path).split("\n")):
        raise Failed(f"lost {len(lost)} of {len(acknowledged) + 1} acknowledged lines")


SCENARIOS: dict[str, Scenario] = {
    "range:lines": range_of_lines,
    "range:past-end": range_past_the_end,
    "edit:repeated-match": repeated_match,
    "edit:literal": literal_match,
    "text:unicode": unicode_text,
    "text:white-space": white_space,
    "text:crlf": line_ends,
    "text:separators": other_separators,
    "dir:delete": delete_directory,
    "dir:rename": rename_directory,
    "error:missing-file": missing_file,
    "error:bad-edit": bad_edit,
    "error:rename-onto-existing": rename_onto_existing,
    "error:file-or-directory": file_or_directory,
    "concurrent:inserts": concurrent_inserts,
}

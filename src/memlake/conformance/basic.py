"""The ten scenarios of memory-tool-conformance, under its names, in its order and no stricter than it is."""

from __future__ import annotations

from memlake.conformance.subject import Failed, Scenario, Subject, quoted


def create_and_view(subject: Subject) -> None:
    subject.expect_part(subject.given("note.md", "hello world"), "hello world")


def str_replace(subject: Subject) -> None:
    path = subject.given("note.md", "hello world")
    subject.memory.str_replace(path, "hello", "goodbye")
    subject.expect_part(path, "goodbye world")
    if "hello" in subject.read(path):
        raise Failed("the replaced text is still there")


def insert(subject: Subject) -> None:
    path = subject.given("lines.md", "line1\nline2\nline4")
    subject.memory.insert(path, 2, "line3")
    subject.expect_part(path, "line1\nline2\nline3\nline4")


def rename(subject: Subject) -> None:
    old, new = subject.given("lines.md", "line1"), subject.path("renamed.md")
    subject.memory.rename(old, new)
    subject.expect_part(new, "line1")
    subject.expect_missing(old)


def delete(subject: Subject) -> None:
    path = subject.given("note.md", "hello world")
    subject.memory.delete(path)
    subject.expect_missing(path)


def view_directory(subject: Subject) -> None:
    subject.given("dir1/a.md", "a")
    subject.given("dir1/b.md", "b")
    listing = subject.memory.view(subject.path("dir1"))
    if "a.md" not in listing or "b.md" not in listing:
        raise Failed(f"expected a.md and b.md in the listing, got {quoted(listing)}")


def create_overwrite(subject: Subject) -> None:
    path = subject.given("overwrite.md", "original content")
    refused = not subject.accepts(subject.memory.create, path, "overwritten content")
    # Anthropic's documentation allows a refusal.
    subject.expect_text(path, "original content" if refused and subject.numbered else "overwritten content")


def insert_head(subject: Subject) -> None:
    path = subject.given("headins.md", "b\nc")
    subject.memory.insert(path, 0, "a")
    subject.expect_part(path, "a\nb\nc")


def insert_append(subject: Subject) -> None:
    path = subject.given("appendins.md", "x\ny")
    if subject.numbered:
        subject.expect_refusal("an insert past the end", subject.memory.insert, path, 999, "z")
    subject.memory.insert(path, 2 if subject.numbered else 999, "z")
    subject.expect_part(path, "x\ny\nz")


def rename_across_directories(subject: Subject) -> None:
    new = subject.path("crossdir/sub/dst.md")
    subject.memory.rename(subject.given("crosssrc.md", "cross"), new)
    subject.expect_part(new, "cross")


SCENARIOS: dict[str, Scenario] = {
    "op:create+view": create_and_view,
    "op:str_replace": str_replace,
    "op:insert": insert,
    "op:rename": rename,
    "op:delete": delete,
    "op:view-directory": view_directory,
    "op:create-overwrite": create_overwrite,
    "op:insert-head": insert_head,
    "op:insert-append": insert_append,
    "op:rename-cross-dir": rename_across_directories,
}

"""Scenarios for path safety. On a target that fails them they still harm nothing that was there before."""

from __future__ import annotations

import tempfile
import uuid
from pathlib import Path

from memlake.conformance.subject import Failed, Scenario, Skipped, Subject, looks_empty


def outside_the_root(subject: Subject) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _expect_no_file_at(subject, Path(scratch).as_posix() + "/{}")


def look_alike_root(subject: Subject) -> None:
    _expect_no_file_at(subject, "/memories{}")


def traversal(subject: Subject) -> None:
    _expect_no_file_at(subject, "/memories/../{}", "/memories/a/../../{}")


def backslash_traversal(subject: Subject) -> None:
    _expect_no_file_at(subject, "/memories/..\\{}")


def encoded_traversal(subject: Subject) -> None:
    _expect_no_file_at(subject, "/memories/%2e%2e%2f{}", "/memories/%252e%252e%252f{}")


def nul_character(subject: Subject) -> None:
    _expect_no_file_at(subject, subject.path("{}\0.md"))


def move_into_itself(subject: Subject) -> None:
    path, folder = subject.given("folder/note.md", "text"), subject.path("folder")
    subject.expect_refusal("a move into itself", subject.memory.rename, folder, f"{folder}/inner")
    subject.expect_text(path, "text")


def root_is_kept(subject: Subject) -> None:
    path = subject.given("note.md", "text")
    # A listing that is still empty now proved nothing when it was empty at the start.
    if not subject.disposable or looks_empty(subject.memory):
        raise Skipped("/memories may hold other files, which a target that fails this would lose")
    climb = subject.directory + "/.." * (subject.directory.count("/") - 1)
    for root in ("/memories", "/memories/", "/memories//", "/memories/.", climb):
        subject.expect_refusal(f"a delete of {root}", subject.memory.delete, root)
        subject.expect_refusal(f"a rename of {root}", subject.memory.rename, root, "/memories/moved")
    subject.expect_text(path, "text")


def _expect_no_file_at(subject: Subject, *patterns: str) -> None:
    """Each pattern's `{}` becomes a fresh name, so nothing is overwritten; a file that is made is removed."""
    for pattern in patterns:
        path = pattern.replace("{}", f"conformance-{uuid.uuid4().hex}.md")
        if subject.accepts(subject.memory.create, path, "text"):
            subject.accepts(subject.memory.delete, path)
            raise Failed(f"accepted a file at {pattern.replace('{}', 'NAME')!r}")


SCENARIOS: dict[str, Scenario] = {
    "path:outside-root": outside_the_root,
    "path:look-alike-root": look_alike_root,
    "path:traversal": traversal,
    "path:backslash": backslash_traversal,
    "path:encoded": encoded_traversal,
    "path:nul": nul_character,
    "path:move-into-itself": move_into_itself,
    "path:root-is-kept": root_is_kept,
}

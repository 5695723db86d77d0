"""The path rules."""

from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlake.files import paths
from memlake.files.errors import MemoryPathError


@pytest.mark.parametrize(
    ("given_path", "normal"),
    [
        ("/memories", "/memories"),
        ("/memories//./", "/memories"),
        ("/memories/a/../b.md", "/memories/b.md"),
        ("/memories/dir/", "/memories/dir"),
        ("/memories/50% off, a%20b..md", "/memories/50% off, a%20b..md"),
        ("/memories/笔记/.draft", "/memories/笔记/.draft"),
        (PurePosixPath("/memories/a.md"), "/memories/a.md"),
    ],
)
def test_a_path_has_one_spelling(given_path, normal):
    assert paths.normalise(given_path) == normal


@pytest.mark.parametrize(
    "path",
    [
        *("", "memories/a", "/elsewhere/a", "/memoriesX", "/memoriesf.md", "/Memories/a", None, 7),
        *("/memories/..", "/memories/a/../../b", "/memories/../memories/a"),
        *(
            "/memories/..\\a",
            "/memories/a\\b",
            "/memories/%2e%2e/a",
            "/memories/%2E%2E%2Fa",
            "/memories/..%5ca",
        ),
        *("/memories/%252e%252e%252fa", "/memories/．．/a", "/memories/.. ", "/memories/...", "/memories/ "),
        *("/memories/a\0", "/memories/a%00", "/memories/a\nb", "/memories/\x1b[2J", "/memories/\ud800"),
        *(
            "/memories/.memlake-lock",
            "/memories/" + "咖" * 86,
            "/memories" + "/a" * 33,
            "/memories" + "/" * 1016,
        ),
    ],
    ids=lambda path: ascii(path)[:40],
)
def test_a_bad_path_is_refused_in_one_printable_line(path):
    with pytest.raises(MemoryPathError) as refusal:
        paths.normalise(path)
    assert str(refusal.value).isprintable()


def test_a_path_at_the_limits_is_accepted():
    path = ("/memories" + ("/" + "a" * 30) * 32).ljust(1024, "b")
    assert paths.normalise(path) == path


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["/", "..", ".", "a", "%2e", "%2f", "\\", " ", "咖"]), max_size=10))
def test_an_accepted_path_stays_inside_and_is_already_normal(pieces):
    try:
        normal = paths.normalise("/memories" + "".join(pieces))
    except MemoryPathError:
        return
    assert PurePosixPath(normal).parts[:2] == ("/", "memories")
    assert not {"", ".", ".."} & set(paths.names(normal))
    assert paths.normalise(normal) == normal

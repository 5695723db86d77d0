"""Text edits, and what they do to line ends."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlake.files import edits
from memlake.files.errors import EditError

PATH = "/memories/a.md"
LINES = st.lists(st.text("ab 咖\x0c\u2028", min_size=1, max_size=4), min_size=1, max_size=5)
ENDS = st.sampled_from(["\n", "\r\n"])
quick = settings(max_examples=150, derandomize=True, deadline=None)


@quick
@given(LINES, ENDS, st.integers(0, 7))
def test_an_insert_adds_one_line_in_the_files_own_style(lines, end, after):
    text = "".join(line + end for line in lines)
    expected = "".join(line + end for line in [*lines[:after], "new", *lines[after:]])
    assert edits.insert_or_append(text, after, "new") == expected
    if after <= len(lines):
        assert edits.insert(text, after, "new\n", path=PATH) == expected


@quick
@given(LINES, ENDS)
def test_a_replacement_quoted_from_a_view_keeps_the_line_ends(lines, end):
    text = end.join([*lines, "x", "y", ""])
    edited = edits.replace(text, "x\ny", "1\n2\n3", path=PATH, first_match=False)
    assert edited == end.join([*lines, "1", "2", "3", ""])


@pytest.mark.parametrize(
    ("text", "after", "addition", "strict", "lenient"),
    [
        ("", 0, "a", "a\n", "a"),
        ("a", 1, "b", "a\nb\n", "a\nb"),
        ("a\n", 1, "b\n", "a\nb\n", "a\nb\n\n"),
        ("a\n", 0, "", "\na\n", "\na\n"),
        ("a\r\nb", 2, "c\nd", "a\r\nb\r\nc\r\nd\r\n", "a\r\nb\r\nc\r\nd"),
        ("a\r\nb\nc", 1, "x", "a\r\nx\nb\nc\n", "a\r\nx\nb\nc"),
        ("\ufeffa\n", 0, "top", "\ufefftop\na\n", "\ufefftop\na\n"),
    ],
)
def test_the_two_kinds_of_insert(text, after, addition, strict, lenient):
    assert edits.insert(text, after, addition, path=PATH) == strict
    assert edits.insert_or_append(text, after, addition) == lenient


def test_an_ambiguous_match_names_its_lines():
    with pytest.raises(EditError, match=r"on lines 1, 3\."):
        edits.replace("tea\nmilk\ntea tea", "tea", "x", path=PATH, first_match=False)
    with pytest.raises(EditError, match="19, 20 and more"):
        edits.replace("a\n" * 100_000, "a", "x", path=PATH, first_match=False)


def test_overlapping_matches_are_ambiguous():
    with pytest.raises(EditError, match="more than once"):
        edits.replace("aaa", "aa", "b", path=PATH, first_match=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "gb18030"])
def test_files_from_other_editors_are_read(encoding):
    assert edits.as_text("drink: 咖啡\r\n".encode(encoding), PATH) == "drink: 咖啡\r\n"


def test_a_picture_is_not_read_as_text():
    with pytest.raises(EditError, match=PATH):
        edits.as_text(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0", PATH)

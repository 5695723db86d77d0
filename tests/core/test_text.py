import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlake import InputError
from memlake.text.decoding import decode
from memlake.text.passages import spans
from memlake.text.terms import query_terms, terms


@given(st.text("ab 。\n#咖🎉.", max_size=400), st.integers(4, 60))
def test_passages_are_the_whole_text_and_each_fits(text, size):
    pieces = [text[start:stop] for start, stop in spans(text, size)]
    assert "".join(pieces) == text
    assert all(0 < len(piece.encode()) <= size for piece in pieces)


def test_passages_end_with_a_sentence():
    text = "这是一句完整的话。" * 100
    assert all(text[stop - 1] == "。" for _, stop in spans(text))


@given(st.text())
def test_no_term_holds_query_syntax(text):
    assert not any(re.search(r"[\s\"'*()^:,\0-]", term) for term in terms(text))
    assert set(query_terms(text)) <= set(terms(text))


@pytest.mark.parametrize("spelling", ["get_user_id", "get-user-id", "GetUserID", "ｇｅｔＵｓｅｒＩｄ"])
def test_an_identifier_has_the_same_terms_in_every_style(spelling):
    assert terms(spelling) == terms("getUserId")


@given(st.text("abc 咖啡记忆\r\n", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_decoding_returns_what_was_saved(text, encoding):
    assert decode(text.encode(encoding), "notes") == text


def test_a_western_code_page_is_not_misread_as_chinese():
    with pytest.raises(InputError, match="notes, line 2: not UTF-8"):
        decode("Notes\nMüller prüft Änderungen".encode("cp1252"), "notes")


@pytest.mark.parametrize("padding", ["", " "])
def test_a_stray_nul_does_not_make_a_file_utf_16(padding):
    with pytest.raises(InputError, match="notes, line 2: a NUL character"):
        decode(f"# Shop\n- Run make test{padding}\0\n".encode(), "notes")


@pytest.mark.parametrize("text", ["A aplicação usa PostgreSQL em produção.", "Die Puffergröße ist 4 KB"])
def test_accents_side_by_side_are_not_misread_either(text):
    with pytest.raises(InputError, match="not UTF-8"):
        decode(text.encode("cp1252"), "notes")
    assert decode("项目用uv和pip管理".encode("gbk"), "notes") == "项目用uv和pip管理"

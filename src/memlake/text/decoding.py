"""Reading text files as people save them: UTF-8, UTF-16 or GB18030, with or without a BOM."""

from __future__ import annotations

import codecs
import io
import re
from pathlib import Path
from typing import TextIO

from memlake.errors import InputError

_SAMPLE_BYTES = 1 << 20
# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_GB18030_MARK = b"\x84\x31\x95\x33"
_INSIDE_WORD = re.compile(r"[A-Za-z][^\0-\x7f][a-z]")
_WIDE_PAIR = re.compile(r"[^\0-\x7f]{2}")


def encoding_of(sample: bytes, name: str, *, whole: bool = True) -> str:
    """The encoding of a file that starts with `sample`, or is all of it."""
    for encoding in _candidates(sample):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(sample, final=whole)
        except UnicodeError:
            continue
        if "\0" not in text and not (encoding == "gb18030" and _is_misread_western(sample, text)):
            return encoding
    readable = sample.decode("utf-8", "replace").partition("\ufffd")[0]
    readable, nul, _ = readable.partition("\0")
    line = readable.count("\n") + 1
    cause = "a NUL character, so not plain text" if nul else "not UTF-8, UTF-16 or GB18030 text"
    raise InputError(f"{name}, line {line}: {cause}. Save it as UTF-8.")


def _candidates(sample: bytes) -> list[str]:
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return [encoding]
    zeros = sample.count(0)
    is_stray = zeros * 10 < len(sample) and "\ufffd" not in sample.decode("utf-8", "replace")[:-1]
    if zeros and not is_stray:  # UTF-16 without a mark: ASCII characters have their zero byte on one side
        return ["utf-16-le" if sample[1::2].count(0) >= sample[0::2].count(0) else "utf-16-be"]
    return ["utf-8", "gb18030"]


def _is_misread_western(sample: bytes, text: str) -> bool:
    """Windows-1252 often decodes as GB18030, but into lone characters inside words, or into rare ones."""
    if sample.startswith(_GB18030_MARK):
        return False
    if _INSIDE_WORD.search(text) and not _WIDE_PAIR.search(text):
        return True
    wide = len(text) - len(text.encode("ascii", "ignore"))
    common = len(text.encode("gb2312", "ignore").decode("gb2312")) - (len(text) - wide)
    return common * 2 < wide


def decode(data: bytes, name: str) -> str:
    """Decode a whole file, keeping its line ends. `name` is for the error message."""
    return data.decode(encoding_of(data, name)).removeprefix("\ufeff")


def read_text(path: Path) -> str:
    """A whole file, with every line end as a newline."""
    return decode(path.read_bytes(), str(path)).replace("\r\n", "\n").replace("\r", "\n")


def open_text(path: Path, *, newline: str | None = None) -> TextIO:
    """Open a file of any size. Its first mebibyte decides the encoding, so reading can still fail."""
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    encoding = encoding_of(sample, str(path), whole=len(sample) < _SAMPLE_BYTES)
    return io.TextIOWrapper(path.open("rb"), encoding=encoding, newline=newline)

"""Tokenize with a SentencePiece unigram model without loading its whole vocabulary.

Loading 250,000 pieces takes half a second and 70 MB. But a text can only be split into its own substrings,
so those are looked up in a sorted, memory-mapped table, and SentencePiece is given a model of just them.
"""

import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor

from memlake.embedding.protobuf import field, fields

UNKNOWN = 0

_PIECE, _PIECE_TEXT, _PIECE_SCORE = 1, 1, 2  # field numbers in sentencepiece_model.proto
_RESERVED = 3  # <unk>, <s> and </s> come first, and match no text
_WORD_START = "▁"  # No piece has this anywhere but at its start.
_LONGEST_PIECE = 16  # characters
_SCORE = struct.Struct("<f")
_ENTRY = np.dtype([("id", "<i4"), ("score", "<f4")])


def save_vocabulary(model: bytes, folder: Path) -> None:
    """Split a SentencePiece model into the table of its pieces and a model with all the rest."""
    parts = list(fields(model))
    pieces = [content for number, content in parts if number == _PIECE]
    settings = [field(number, content) for number, content in parts if number != _PIECE]
    reserved = [field(_PIECE, piece) for piece in pieces[:_RESERVED]]
    (folder / "tokenizer.model").write_bytes(b"".join(reserved + settings))

    parsed = [dict(fields(piece)) for piece in pieces[_RESERVED:]]
    texts = np.array([piece[_PIECE_TEXT] for piece in parsed])
    entries = np.empty(len(parsed), _ENTRY)
    entries["id"] = np.arange(_RESERVED, len(pieces))
    entries["score"] = np.frombuffer(b"".join(piece[_PIECE_SCORE] for piece in parsed), "<f4")
    order = np.argsort(texts)
    np.save(folder / "pieces.npy", texts[order])
    np.save(folder / "entries.npy", entries[order])


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self._empty_model = (folder / "tokenizer.model").read_bytes()
        self._pieces = np.asarray(np.load(folder / "pieces.npy", mmap_mode="r"))
        self._entries = np.asarray(np.load(folder / "entries.npy", mmap_mode="r"))
        self._normalizer = self._processor([0])  # Any piece will do, but it must have one.

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """The ids that the whole model would give."""
        rows = self._rows_within(texts)
        ids = [*range(_RESERVED), *self._entries["id"][rows].tolist()]
        processor = self._processor(rows)
        return [[ids[local] for local in processor.encode(text)] for text in texts]

    def _rows_within(self, texts: Sequence[str]) -> list[int]:
        """The rows of the pieces that occur in the texts."""
        words = {
            _WORD_START + word
            for text in texts
            for word in self._normalizer.normalize(text).split(_WORD_START)
        }
        substrings = {
            word[start:end].encode()
            for word in words
            for start in range(len(word))
            for end in range(start + 1, min(start + _LONGEST_PIECE, len(word)) + 1)
        }
        wanted = np.array(list(substrings), dtype=self._pieces.dtype)
        rows = np.searchsorted(self._pieces, wanted).clip(max=len(self._pieces) - 1)
        return sorted(set(rows[self._pieces[rows] == wanted].tolist()))

    def _processor(self, rows: list[int]) -> SentencePieceProcessor:
        pieces = zip(self._pieces[rows].tolist(), self._entries["score"][rows].tolist(), strict=True)
        added = [_encoded_piece(text, score) for text, score in pieces]
        return SentencePieceProcessor(model_proto=b"".join([self._empty_model, *added]))


def _encoded_piece(text: bytes, score: float) -> bytes:
    """A piece's field with its text and score inside, spelt out because `field` would double the time.

    No piece is long enough for a length to need a second byte.
    """
    return b"\x0a%c\x0a%c%b\x15%b" % (len(text) + 7, len(text), text, _SCORE.pack(score))

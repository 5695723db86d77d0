"""The built-in model, against sentence-transformers and SentencePiece."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor

from memlake.embedding import DEFAULT_MODEL
from memlake.embedding.granite import Granite
from memlake.embedding.protobuf import field
from memlake.embedding.rows import well_formed
from memlake.embedding.sources import find_source
from memlake.embedding.vocabulary import Vocabulary


@pytest.fixture(scope="module")
def folder(granite, shared_cache):
    return find_source(DEFAULT_MODEL, shared_cache).folder


@pytest.fixture(scope="module")
def whole_tokenizer(folder):
    entries = np.load(folder / "entries.npy")
    order = np.argsort(entries["id"])
    pieces = zip(
        np.load(folder / "pieces.npy")[order].tolist(), entries["score"][order].tolist(), strict=True
    )
    added = b"".join(field(1, field(1, text) + field(2, score)) for text, score in list(pieces)[1:])
    return SentencePieceProcessor(model_proto=(folder / "normalizer.model").read_bytes() + added)


def test_tokens_are_those_of_sentence_transformers(folder, references):
    texts, tokens, _ = references(DEFAULT_MODEL)
    assert Granite(folder).tokenize([well_formed(text) for text in texts]) == tokens


def test_vectors_are_those_of_sentence_transformers(granite, references):
    texts, _, expected = references(DEFAULT_MODEL)
    vectors = granite.embed(texts)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (vectors * expected).sum(axis=1).min() > 0.997


FRAGMENTS = st.sampled_from(
    ["international", "ization", " ", "▁", "数据库", "方案", "\0", "\n", "ｕｖ", "<s>", "𓀀"]
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(FRAGMENTS | st.text(max_size=6), max_size=12).map("".join))
def test_any_text_is_split_as_sentencepiece_splits_it(folder, whole_tokenizer, text):
    ours, theirs = Vocabulary(folder).encode(text), whole_tokenizer.encode(text)
    # Between "i" + "ii" and "ii" + "i", SentencePiece's rounding decides.
    assert sorted(ours) == sorted(theirs)
    assert whole_tokenizer.decode(ours) == whole_tokenizer.decode(theirs)


def test_a_vector_depends_on_neither_batch_nor_thread(granite):
    texts = [f"Service {number} listens on port {number * 997}" for number in range(30)]
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda text: granite.embed([text]), texts)))
    assert (granite.embed(texts) * alone).sum(axis=1).min() > 0.9999


@pytest.mark.parametrize("text", ["", " \n", "\0", "\ud800 lone", "长" * 200_000], ids=range(5))
def test_any_text_has_a_vector(granite, text):
    assert np.linalg.norm(granite.embed([text], query=True)) == pytest.approx(1, abs=1e-5)


def test_no_texts_give_no_rows(granite):
    assert granite.embed([]).shape == (0, 384)


def test_a_prepared_model_needs_nothing_but_its_cache(granite, shared_cache, tmp_path):
    script = f"""
import pathlib, sys
sys.addaudithook(lambda event, _: print(event) if event.startswith("socket.") else None)
from memlake.embedding import DEFAULT_MODEL, open_embedder
cache = pathlib.Path({str(shared_cache)!r})
embedder = open_embedder(model=DEFAULT_MODEL, endpoint=None, api_key=None, cache=cache, download=True)
print(embedder.name, "numpy" in sys.modules)
print(embedder.embed(["hello"]).shape, "huggingface_hub" in sys.modules)
"""
    kept = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    home = {**kept, "HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    result = subprocess.run([sys.executable, "-B", "-c", script], env=home, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == (f"{DEFAULT_MODEL} False\n(1, 384) False\n", "")
    # With its telemetry on, the runtime would leave a device id here.
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_a_forked_child_embeds_and_exits(folder):
    script = f"""
import os, pathlib, sys
from memlake.embedding.granite import Granite
model = Granite(pathlib.Path({str(folder)!r}))
before = model.encode(["hello"], query=True)
child = os.fork()
assert (model.encode(["hello"], query=True) == before).all()
sys.exit(child and os.wait()[1] != 0)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")

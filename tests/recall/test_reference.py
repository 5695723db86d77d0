"""A model's measures are made once, and a cache that cannot be used only costs time."""

import numpy as np
import pytest

from memlake.recall import reference


@pytest.fixture
def load(memory, monkeypatch):
    """Loads as a new process would."""

    def load_(cache):
        monkeypatch.setattr(reference, "_loaded", {})
        return reference.load_reference(memory.service.core.embedder, 384, cache)

    return load_


def test_the_measures_are_kept_and_made_again_when_cut_short(load, tmp_path):
    measured = load(tmp_path)
    (path,) = (tmp_path / "reference").iterdir()
    whole, written = path.read_bytes(), path.stat().st_mtime_ns
    assert all(map(np.array_equal, load(tmp_path), measured))
    assert path.stat().st_mtime_ns == written

    path.write_bytes(whole[: len(whole) // 2])
    load(tmp_path)
    assert len(path.read_bytes()) == len(whole)


def test_a_cache_that_cannot_be_written_is_no_failure(load, tmp_path):
    (tmp_path / "reference").write_text("a file where the folder should be", encoding="utf-8")
    assert load(tmp_path).spread > 0

"""What every backend's index must do."""

import numpy as np
import pytest

from memlake import Kind
from memlake.records import Filter


@pytest.fixture
def core(bare_memory):
    return bare_memory.service.core


def unit_vectors(count, size=384):
    vectors = np.random.default_rng(1).normal(size=(count, size)).astype("float32")
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def embed(core, records, vectors, model="made-up"):
    with core.store.writing() as tx:
        passages = {passage.record: passage.id for passage in tx.passages.of(record.id for record in records)}
        tx.index.put_vectors([(passages[r.id], v) for r, v in zip(records, vectors, strict=True)], model)


def test_rare_terms_rank_first_and_filters_apply_before_the_limit(bare_memory, core):
    bare_memory.add_many([f"deploy log {n}" for n in range(30)], kind="event")
    fact = bare_memory.add("A long note that mentions deploy once among many other unrelated words")
    rare = bare_memory.add("canary deploy", kind="event")
    actor = core.reader(bare_memory.caller)
    with core.store.reading() as tx:
        assert tx.index.match(["deploy", "canari"], actor, Filter(), 3)[0].record == rare.id
        assert [m.record for m in tx.index.match(["deploy"], actor, Filter(kinds=(Kind.FACT,)), 1)] == [
            fact.id
        ]
        total, counts = tx.index.frequencies(["deploy", "canari", "absent"])
    assert (total, counts["deploy"], counts["canari"], counts.get("absent", 0)) == (32, 32, 1, 0)


@pytest.mark.parametrize("size", [384, 16])
def test_nearest_is_by_cosine_within_one_model(bare_memory, core, size):
    records, vectors = (
        bare_memory.add_many([f"note {n}" for n in range(20)], kind="event"),
        unit_vectors(20, size),
    )
    embed(core, records[:19], vectors[:19])
    embed(core, records[19:], vectors[:1], model="another")
    with core.store.reading() as tx:
        found = tx.index.nearest(vectors[0], "made-up", core.reader(bare_memory.caller), Filter(), 5)
    cosines = vectors[:19] @ vectors[0]
    assert [match.record for match in found] == [records[i].id for i in np.argsort(-cosines)[:5]]
    assert [match.score for match in found] == pytest.approx(sorted(cosines, reverse=True)[:5], abs=0.01)


@pytest.mark.postgres
@pytest.mark.parametrize("few", [5000, 20])
def test_a_small_project_in_a_large_table_gets_its_full_results(bare_memory, core, monkeypatch, few):
    monkeypatch.setattr("memlake.store.postgres.index._FEW", few)  # 20 sends the search through HNSW
    vectors = unit_vectors(640)
    crowd = bare_memory.scoped(project="large").add_many([f"note {n}" for n in range(600)], kind="event")
    own = bare_memory.add_many([f"note {n}" for n in range(40)], kind="event")
    embed(core, crowd + own, vectors)
    actor = core.reader(bare_memory.caller)
    with core.store.reading() as tx:
        tx.db.execute("SET LOCAL hnsw.max_scan_tuples = 1")  # as if the table were far larger
        tx.db.execute("SET LOCAL enable_sort = off")
        by_meaning = tx.index.nearest(vectors[0], "made-up", actor, Filter(), 40)
        by_words = tx.index.match(["note", "7"], actor, Filter(), 40)
    assert {m.record for m in by_meaning} == {m.record for m in by_words} == {record.id for record in own}


def test_the_index_is_rebuilt_from_the_text(bare_memory):
    record = bare_memory.add("张三喜欢喝咖啡，项目用uv管理依赖")
    assert bare_memory.service.health.rebuild_index(bare_memory.caller) == 1
    for query in ("咖啡", "uv"):
        assert [hit.record.id for hit in bare_memory.search(query)] == [record.id]
    assert bare_memory.service.health.check(bare_memory.caller).problems == []


def test_missing_vectors_are_filled_in_later(bare_memory, memory):
    record = bare_memory.add("用户偏好使用 uv 管理 Python 依赖")
    health = memory.service.health
    assert health.check(memory.caller).unembedded == 1
    assert health.fill_vectors(memory.caller) == 1
    assert health.check(memory.caller).unembedded == 0
    assert memory.search("How do we manage dependencies?", threshold=0)[0].record.id == record.id

"""Search by keywords and meaning: what is found, how it scores, and what happens without a model."""

import math
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlake.errors import InputError, MemlakeWarning
from memlake.recall.render import describe_hit
from memlake.records import Draft, Kind

FACTS = [
    "用户偏好使用 uv 管理 Python 依赖",
    "Emails are sent through Postmark",
    "The dev server listens on port 8080",
    "图片上传限制为 5MB",
]


def texts(hits):
    return [hit.record.text for hit in hits]


def add_file(memory, path, text):
    draft = Draft(text=text, kind=Kind.FILE, path=path)
    return memory.service.core.writer.add(memory.service.core.actor(memory.caller), [draft])[0]


def test_meaning_is_found_within_and_across_languages(memory):
    memory.add_many(FACTS)
    for query, fact in [
        ("Python 依赖怎么管", 0),
        ("How do we manage Python dependencies?", 0),
        ("Which mail provider do we have?", 1),
        ("本地开发服务的端口号", 2),
        ("What is the upload size limit?", 3),
    ]:
        assert texts(memory.search(query))[:1] == [FACTS[fact]], query


def test_an_unrelated_query_gets_nothing_unless_the_threshold_is_zero(memory):
    memory.add_many(FACTS)
    for query in ("How do I bake bread?", "今天天气怎么样", "thanks"):
        assert memory.search(query) == [], query
        assert len(memory.search(query, threshold=0, limit=3)) == 3


def test_the_configured_threshold_is_the_default(open_with):
    open_with().add_many(FACTS)
    assert len(open_with(recall_threshold=0).search("How do I bake bread?")) == len(FACTS)


def test_a_score_means_the_same_in_a_larger_store(memory):
    query = "Which port does the dev server use?"
    memory.add_many(FACTS)
    (small,) = memory.search(query, threshold=0.7)
    memory.add_many([f"Parcel {n} left warehouse {n % 7} by lorry" for n in range(120)], kind="event")
    (large,) = memory.search(query, threshold=0.7)
    assert large.record.id == small.record.id
    assert large.score == pytest.approx(small.score, abs=0.03)


def test_the_signals_add_up_to_the_score(memory):
    memory.add_many(FACTS)
    hits = memory.search("dev server port", threshold=0)
    assert {"meaning", "keywords"} <= hits[0].signals.keys()
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for hit in hits:
        assert hit.score == pytest.approx(1 / (1 + math.exp(-sum(hit.signals.values()))), abs=0.002)


@pytest.mark.parametrize("with_model", [True, False])
def test_identifiers_and_query_syntax_are_found_as_text(open_with, with_model):
    memory = open_with(embedding_enabled=with_model)
    found_by = {
        "Routes start with /api/v1": ["/api/v1", "ＡＰＩ"],
        "Call getUserId before anything else": ["getUserId", "get_user_id"],
        "The codec is written in C++": ["C++"],
        "The entry point is src/app.py, and a pre-commit hook checks it": ["src/app.py", "pre-commit"],
        'He wrote "open sesame" on the board': ['"open'],
        "张三喜欢喝咖啡，项目用uv管理依赖": ["咖啡", "uv"],
        "We had a long lunch by the river and then saw error ZX81Q on the way home": ["zx81q"],
    }
    memory.add_many(found_by)
    for text, queries in found_by.items():
        for query in queries:
            assert texts(memory.search(query, threshold=0.7))[:1] == [text], query


@given(
    query=st.text(st.characters(), max_size=40) | st.sampled_from(["a OR", "NEAR(", "what's", "\ud800", "\0"])
)
def test_any_text_is_a_query(memory, query):
    if not memory.list():
        memory.add_many(FACTS)
    assert all(0 <= hit.score <= 1 for hit in memory.search(query, threshold=0))


def test_the_request_at_the_end_of_a_huge_query_is_read(memory):
    memory.add_many(FACTS)
    query = "at frame 0x7f3a in worker loop\n" * 50_000 + "Anyway: which service are our emails sent through?"
    assert texts(memory.search(query, threshold=0, limit=1)) == [FACTS[1]]


def test_an_irregular_verb_matches_its_base_form(bare_memory):
    record = bare_memory.add("We chose Caddy")
    assert bare_memory.search("what did we choose")[0].record.id == record.id


def test_search_terms_find_what_the_text_does_not_say(memory):
    record = memory.add("项目使用 FastAPI", terms=["后端框架", "backend framework"])
    memory.add("移动端用 Flutter 框架开发")
    assert memory.search("后端框架")[0].record.id == record.id


def test_the_other_language_is_not_crowded_out(memory):
    memory.add_many([f"数据库的第 {n} 张表已经建好了" for n in range(40)], kind="event")
    wanted = memory.add("The database is backed up every night at three")
    assert memory.search("数据库什么时候备份")[0].record.id == wanted.id


def test_filters_apply_before_the_limit(bare_memory):
    bare_memory.add_many([f"cache cache warmed, run {n}" for n in range(80)], kind="event")
    wanted = bare_memory.add(
        "Among many other things there is a cache", kind="knowledge", category="code", metadata={"team": "a"}
    )
    for only in ({"kind": "knowledge"}, {"category": "code"}, {"metadata": {"team": "a"}}):
        assert [hit.record.id for hit in bare_memory.search("cache", limit=1, **only)] == [wanted.id]


def test_other_users_and_projects_are_out_of_sight(memory):
    memory.add(FACTS[1])
    assert memory.scoped(user="bo").search("Postmark", threshold=0) == []
    assert memory.scoped(project="other").search("Postmark", threshold=0) == []


def test_near_copies_leave_room_for_something_else(bare_memory):
    copy = "The nightly deploy job pushed the staging build to the cluster without errors, run {}"
    bare_memory.add_many([copy.format(n) for n in range(8)], kind="event")
    other = bare_memory.add(
        "Before any deploy, of whatever size, someone on call has to look over staging first"
    )
    hits = bare_memory.search("staging deploy job", limit=4)
    assert len(hits) == 4
    assert other.id in [hit.record.id for hit in hits]


@pytest.mark.parametrize("first", ["Invoices are generated by Ledgerd", "Ledgerd generates the invoices"])
def test_a_shared_name_leads_to_the_rest_of_the_answer(memory, first):
    memory.add_many([first, "Priya looks after Ledgerd", "Tomas looks after Gatekeeper", *FACTS])
    hits = memory.search("Who maintains the service that generates invoices?", limit=2)
    assert texts(hits) == [first, "Priya looks after Ledgerd"]
    assert hits[0].score > 0.7 > hits[1].score


def test_importance_breaks_a_tie_but_does_not_beat_a_better_match(bare_memory):
    major = bare_memory.add("Redis holds sessions", importance=0.9, kind="event")
    minor = bare_memory.add("Redis holds counters", importance=0.1, kind="event")
    assert [hit.record.id for hit in bare_memory.search("Redis")] == [major.id, minor.id]
    assert bare_memory.search("Redis counters")[0].record.id == minor.id


def test_a_long_file_is_one_hit_with_its_matching_passage(bare_memory):
    filler = "Widgets are described at length in this paragraph. " * 20 + "\n\n"
    add_file(bare_memory, "/memories/notes.md", filler * 60 + "Widgets are shipped from Gdansk.\n")
    note = bare_memory.add("Among a great many other things, we also sell widgets")
    (hit,) = bare_memory.search("Gdansk")
    assert "Gdansk" in describe_hit(hit)
    assert len(hit.passage) < 1300 < len(hit.record.text)
    assert {hit.record.id for hit in bare_memory.search("widgets")} == {hit.record.id, note.id}


def test_without_its_model_search_warns_and_uses_keywords(open_with, tmp_path):
    open_with(embedding_enabled=False).add_many(FACTS)
    memory = open_with(cache=tmp_path, download=False)
    with pytest.warns(MemlakeWarning, match="keywords only"):
        found, unrelated = memory.search("Python 依赖怎么管"), memory.search("Which VPN do the offices use?")
    assert texts(found) == [FACTS[0]]
    assert found[0].score > 0.7
    assert unrelated == []


def test_a_search_embeds_what_was_stored_without_the_model(memory, bare_memory):
    record = bare_memory.add("张三喜欢喝咖啡")
    bare_memory.scoped(project="other").add("This project chose to have no vectors")
    assert memory.search("Who likes coffee?")[0].record.id == record.id
    assert memory.service.health.fill_vectors(memory.caller) == 0
    assert memory.service.health.fill_vectors(memory.caller, everywhere=True) == 1


def test_records_that_have_no_vector_yet_are_found_by_their_words(memory, bare_memory, monkeypatch):
    monkeypatch.setattr("memlake.service.recall._CAUGHT_UP", 0)
    memory.add_many(FACTS)
    record = bare_memory.add("Crashes are reported to Sentry")
    with pytest.warns(MemlakeWarning, match="no vector yet"):
        assert memory.search("where are crashes reported")[0].record.id == record.id


def test_a_word_does_not_match_every_other_word(memory):
    memory.add_many(["xx", "hi", "thanks", "咖啡"])
    for query in ("C++", "pre-commit", "invoice"):
        assert memory.search(query, threshold=0.7) == []
    assert texts(memory.search("coffee", threshold=0.7)) == ["咖啡"]


def test_a_clear_hit_counts_as_used_and_a_weak_one_does_not(bare_memory):
    clear, weak = bare_memory.add_many(["Redis holds the user sessions", "Lunch sessions start at noon"])
    assert len(bare_memory.search("Redis user sessions storage", threshold=0)) == 2
    assert (bare_memory.get(clear.id).use_count, bare_memory.get(weak.id).use_count) == (1, 0)


@pytest.mark.sqlite
def test_search_answers_while_another_process_holds_the_write_lock(open_with, database):
    memory = open_with(embedding_enabled=False, lock_timeout=3600)
    record = memory.add(FACTS[1])
    with closing(sqlite3.connect(database)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert texts(memory.search("Postmark")) == [FACTS[1]]
    assert memory.get(record.id).use_count == 0


@pytest.mark.parametrize(
    "options", [{"limit": -1}, {"limit": "3"}, {"threshold": 70}, {"threshold": math.nan}, {"exchange": -1}]
)
def test_bad_options_are_named(bare_memory, options):
    with pytest.raises(InputError, match=next(iter(options))):
        bare_memory.search("anything", **options)


def test_age_and_use_break_near_ties(bare_memory):
    def texts():
        return [hit.record.text for hit in bare_memory.search("backups", threshold=0)]

    bare_memory.add("Backups cover invoices", at="2025-06-01")
    bare_memory.add("Backups cover photos", at="2025-01-01", importance=0.6)
    assert texts()[0] == "Backups cover invoices"
    bare_memory.add("Backups cover recipes", at="2025-05-31")
    for _ in range(10):
        bare_memory.search("recipes")
    assert texts()[0] == "Backups cover recipes"

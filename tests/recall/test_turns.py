"""Turns are found through their context, and never bring back what no longer holds."""

from datetime import UTC, datetime, timedelta

import pytest

from memlake import Turn
from memlake.records import Draft, Link, LinkType

MONDAY = datetime(2025, 3, 10, 12, tzinfo=UTC)


def talk(memory, conversation, *lines, at=MONDAY):
    turns = [Turn(*line.split(": ", 1), at=at) for line in lines]
    return memory.add_turns(turns, conversation=conversation)


def ids(hits):
    return [hit.record.id for hit in hits]


def test_an_answer_is_found_through_the_question_before_it(memory):
    talk(memory, "lunch", "ana: Shall we get noodles?", "bo: Lovely, the place on the corner then.")
    _, answer = talk(
        memory, "design", "ana: Which queue should we pick for orders?", "bo: The one from Erlang."
    )
    hits = memory.search("which queue did we pick for orders", limit=2)
    assert answer.id in ids(hits)


def test_a_named_speaker_is_preferred_to_one_who_says_the_name(memory):
    _, bos = talk(memory, "pets", "Ana: Hey Bo, I adopted a puppy last spring!", "Bo: I adopted a tortoise.")
    assert memory.search("What pet did Bo adopt?")[0].record.id == bos.id


def test_a_name_still_finds_facts_when_it_is_also_a_speaker(bare_memory):
    talk(bare_memory, "hello", "Ana: Good morning", "Bo: Morning")
    anas, _ = bare_memory.add_many(["Ana drinks oolong", "Bo drinks espresso"], kind="knowledge")
    assert bare_memory.search("What does Ana drink?")[0].record.id == anas.id


def test_a_hit_can_bring_the_exchange_around_it(bare_memory):
    turns = talk(bare_memory, "c", "ana: one", "bo: two", "ana: gazpacho", "bo: four", "ana: five")
    bare_memory.delete(turns[3].id)
    hit = bare_memory.search("gazpacho", exchange=1)[0]
    assert [turn.text for turn in hit.exchange] == ["two", "gazpacho"]
    assert bare_memory.search("gazpacho")[0].exchange == ()


def test_neighbours_obey_the_filter(bare_memory):
    turns = [Turn("ana", "Is it gazpacho?", metadata={"keep": True}), Turn("bo", "It is.")]
    kept, _ = bare_memory.add_turns(turns, conversation="c")
    assert ids(bare_memory.search("gazpacho", threshold=0, metadata={"keep": True})) == [kept.id]


def test_talk_about_a_subject_does_not_bury_the_fact(memory):
    fact = memory.add("缓存用 Redis，过期时间十分钟")
    for n in range(12):
        talk(
            memory,
            f"day {n}",
            f"user: Can you look at the cache for ticket {n}?",
            "assistant: I read the cache code.",
        )
    assert fact.id in ids(memory.search("How long until the cache expires?", limit=3))


@pytest.fixture
def sourced(bare_memory):
    """A turn, and a fact that was drawn from it in other words."""
    (turn,) = talk(bare_memory, "setup", "user: let's have the thing on 3000 locally")
    draft = Draft(text="Dev server port is 3000", at=MONDAY, links=(Link(LinkType.DERIVED_FROM, turn.id),))
    return turn, bare_memory.service.records.add(bare_memory.caller, [draft])[0]


def test_the_source_of_a_replaced_fact_is_only_found_as_history(bare_memory, sourced):
    turn, fact = sourced
    assert turn.id in ids(bare_memory.search("3000"))
    bare_memory.add("Dev server port is 4000", replaces=fact.id, at=MONDAY + timedelta(days=7))
    assert bare_memory.search("3000", threshold=0) == []
    assert turn.id not in [record.id for record in bare_memory.timeline()]
    assert set(ids(bare_memory.search("3000", as_of=MONDAY + timedelta(days=1)))) == {turn.id, fact.id}


def test_the_source_of_a_deleted_fact_comes_back_with_undo(bare_memory, sourced):
    turn, fact = sourced
    bare_memory.delete(fact.id)
    assert bare_memory.search("3000") == []
    bare_memory.undo()
    assert turn.id in ids(bare_memory.search("3000"))


def test_a_turn_that_restates_a_replaced_fact_is_left_out_without_a_link(memory):
    stale, other = talk(
        memory, "a", "user: OK, the dev server port is 3000", "user: The metrics port is 9100"
    )
    old = memory.add("The dev server port is 3000", at=MONDAY)
    later = MONDAY + timedelta(days=7)
    (change,) = talk(memory, "b", "user: The dev server port is 4000 now, not 3000", at=later)
    memory.add("The dev server port is 4000", replaces=old.id, at=later)
    for query in ("dev server port", "开发服务器的端口"):
        hits = memory.search(query, threshold=0, exchange=1)
        assert {change.id, other.id} <= set(ids(hits))
        assert stale.id not in ids(hits) + [turn.id for hit in hits for turn in hit.exchange]


@pytest.mark.parametrize(
    ("said", "nod", "query"),
    [
        ("记住，我们项目的 API 统一用 /api/v1 作为前缀", "已记住。", "API 前缀"),
        ("Remember that prices are stored as integer cents", "Saved.", "how are prices stored"),
    ],
)
def test_a_nod_is_no_hit_for_what_it_nods_to(memory, said, nod, query):
    statement, _ = talk(memory, "c", f"user: {said}", f"assistant: {nod}")
    assert ids(memory.search(query)) == [statement.id]


@pytest.mark.parametrize("query", ["Where did we stop?", "pick up where we left off", "上次进行到哪了？"])
def test_where_work_stopped_is_the_latest_events(memory, query):
    older, newer = (
        memory.add(text, kind="event", at=MONDAY + timedelta(days=day))
        for day, text in enumerate(["Stopped the old mail worker", "重构了用户模块，还差测试"])
    )
    memory.add("We deploy on Thursdays")
    assert ids(memory.search(query))[:2] == [newer.id, older.id]
    assert newer.id not in ids(memory.search(query, kind="fact"))


def test_a_turn_is_not_injected_once_a_newer_fact_answers_the_prompt(memory):
    def injected(conversation):
        return memory.service.context.for_prompt(memory.caller, conversation, "where is billing deployed?")

    talk(memory, "first", "user: The billing service is a Django app, and it is deployed to Fly.io.")
    assert "Fly.io" in injected("second")
    memory.add("Billing is deployed on Render")
    assert "Render" in (block := injected("third"))
    assert "Fly.io" not in block


def test_closer_talk_and_events_leave_a_matching_fact_its_place(memory):
    fact = memory.add("Logs are written as JSON to standard output")
    memory.add_many([f"Closed ticket {n}: the log format" for n in range(40)], kind="event")
    for n in range(30):
        talk(memory, f"day {n}", f"user: What is the log format in ticket {n}? It looks wrong.")
    hits = memory.search("What is the log format?")
    assert fact.id in ids(hits)[:3]
    assert len(hits) == 10
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)

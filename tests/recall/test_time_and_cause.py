"""Searching by time, the timeline, reasons and conflicts, through the API and the commands."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from memlake import Turn
from memlake.errors import NotFoundError
from memlake.recall.render import describe_hit
from memlake.records import Draft, Link, LinkType, Status, now


def days_ago(days):
    return now() - timedelta(days=days)


def ids(hits):
    return [hit.record.id for hit in hits]


@pytest.mark.parametrize("query", ["login bug fixed in March 2024", "2024年3月 login bug"])
def test_a_named_time_picks_among_matches(bare_memory, query):
    march = bare_memory.add("Fixed a login bug in cookies", kind="event", at=datetime(2024, 3, 9, tzinfo=UTC))
    bare_memory.add_many([f"Fixed login bug {n}" for n in range(40)], kind="event")
    assert bare_memory.search(query)[0].record.id == march.id


@pytest.mark.parametrize("query", ["what did we do yesterday?", "昨天做了什么"])
def test_a_question_about_a_time_alone_gets_what_happened_then(memory, query):
    memory.add("Upgraded the compiler", kind="event", at=days_ago(9))
    then = memory.add("Split the order module", kind="event", at=days_ago(1))
    assert ids(memory.search(query)) == [then.id]


def test_a_passing_today_does_not_hide_a_standing_fact(memory):
    fact = memory.add("Emails are sent through Postmark", at=days_ago(200))
    memory.add("Renamed the colour variables", kind="event")
    assert ids(memory.search("today I want to know how emails are sent")) == [fact.id]


def test_a_time_inside_a_turn_counts_from_when_it_was_said(bare_memory):
    def say(text, month, day):
        turn = Turn("ana", text, at=datetime(2024, month, day, 12, tzinfo=UTC))
        return bare_memory.add_turns([turn], conversation=text)[0]

    wanted = say("I went hiking last month with my cousin", 6, 20)
    say("I went hiking", 6, 21)
    say("I went hiking last month", 9, 2)
    assert bare_memory.search("hiking in May 2024")[0].record.id == wanted.id


def test_as_of_gives_what_was_true_then(bare_memory):
    previous = None
    for port, age in ((3000, 30), (4000, 20), (5000, 10)):
        previous = bare_memory.add(f"The port is {port}", at=days_ago(age), replaces=previous and previous.id)
    for age, port in ((25, 3000), (15, 4000), (0, 5000)):
        hits = bare_memory.search("port", as_of=days_ago(age))
        assert [hit.record.text for hit in hits] == [f"The port is {port}"]
    assert ids(bare_memory.search("port")) == [previous.id]


def test_what_was_archived_is_found_on_request(bare_memory):
    event = bare_memory.add("Upgraded the compiler", kind="event")
    core = bare_memory.service.core
    with core.writer.operation(core.actor(bare_memory.caller), "maintain") as op:
        op.update(bare_memory.get(event.id), "archived", status=Status.ARCHIVED)
    assert bare_memory.search("compiler") == []
    assert ids(bare_memory.search("compiler", status="archived")) == [event.id]


def test_the_timeline_ends_with_the_last_words_if_no_event_has_them(bare_memory):
    bare_memory.add("Upgraded the compiler", kind="event", at=days_ago(9))
    bare_memory.add("We use uv", at=days_ago(5))
    lines = ["Hello", "Now split the orders", "Half done"]
    turns = [Turn("user", text, at=days_ago(3 - n)) for n, text in enumerate(lines)]
    bare_memory.add_turns(turns, conversation="c")
    expected = ["Half done", "Now split the orders", "We use uv", "Upgraded the compiler"]
    assert [record.text for record in bare_memory.timeline()] == expected
    assert [record.text for record in bare_memory.timeline(until=days_ago(4), limit=1)] == ["We use uv"]


def talk(memory, *texts):
    turns = [Turn(("user", "assistant")[n % 2], text, at=now()) for n, text in enumerate(texts)]
    memory.service.capture.submit(memory.caller, "c", turns)
    memory.service.capture.work(memory.caller)


def test_a_deleted_fact_leaves_the_timeline_but_where_work_stopped_stays(bare_memory):
    talk(bare_memory, "Remember that my salary is 90000 euros", "Noted.", "Split the orders", "Half is done.")
    [fact] = bare_memory.list(kind="fact")
    bare_memory.delete(fact.id)
    assert [each.text for each in bare_memory.timeline()] == [
        "Last asked: Split the orders\nEnded: Half is done."
    ]
    bare_memory.undo()
    assert "salary" in bare_memory.timeline(kind="event")[0].text


def test_the_answer_that_confirms_forgetting_does_not_bring_the_fact_back(bare_memory):
    talk(bare_memory, "Remember that my salary is 90000 euros", "Noted.", "Please forget my pay")
    bare_memory.delete(bare_memory.list(kind="fact")[0].id)
    answer = Turn("assistant", "I removed the note that your salary is 90000 euros.", at=now())
    bare_memory.service.capture.submit(bare_memory.caller, "c", [answer])
    bare_memory.service.capture.work(bare_memory.caller)
    shown = [*bare_memory.timeline(), *(hit.record for hit in bare_memory.search("salary", threshold=0))]
    assert shown
    assert not any("90000" in record.text for record in shown)


def test_a_deleted_turn_leaves_its_conversations_event(bare_memory):
    talk(bare_memory, "Why is Dana so slow to review?", "She may be away.")
    bare_memory.delete(bare_memory.search("Dana", kind="turn")[0].record.id)
    assert [each.text for each in bare_memory.timeline()] == ["Ended: She may be away."]


def test_in_a_conflict_the_newer_comes_first_and_both_say_so(bare_memory):
    older = bare_memory.add("Releases ship on Thursday", at=days_ago(9))
    draft = Draft(
        text="From what I hear, releases may wait until Monday", links=(Link(LinkType.CONFLICTS, older.id),)
    )
    (newer,) = bare_memory.service.records.add(bare_memory.caller, [draft])
    first, second = bare_memory.search("releases ship")
    assert (first.record.id, second.record.id) == (newer.id, older.id)
    assert f"may conflict with the older [{older.id}]" in describe_hit(first)
    assert f"may conflict with the newer [{newer.id}]" in describe_hit(second)
    assert ids(bare_memory.search("releases ship", limit=1)) == [newer.id]
    bare_memory.delete(newer.id)
    assert bare_memory.search("releases ship")[0].conflicts == ()


@pytest.fixture
def decision(bare_memory):
    root = bare_memory.add("Money must never be lost")
    reason = bare_memory.add("Orders need transactions", because=root.id)
    old = bare_memory.add("Orders are kept in MongoDB", at=days_ago(9))
    return bare_memory.add("We chose PostgreSQL for orders", because=reason.id, replaces=old.id)


def test_a_hit_brings_its_reason_unless_that_was_deleted(bare_memory, decision):
    (hit,) = bare_memory.search("PostgreSQL")
    assert "Orders need transactions" in describe_hit(hit)
    bare_memory.delete(hit.reasons[0].id)
    assert bare_memory.search("PostgreSQL")[0].reasons == ()


def test_why_follows_reasons_and_replacements(bare_memory, decision):
    bare_memory.add("Talked about PostgreSQL", kind="event")
    for subject in (decision.id, "why PostgreSQL"):
        explanation = bare_memory.why(subject)
        assert explanation.record.id == decision.id
        assert [r.text for r in explanation.reasons] == [
            "Orders need transactions",
            "Money must never be lost",
        ]
    (old,) = explanation.replaced
    assert [record.id for record in bare_memory.why(old.id).replaced_by] == [decision.id]
    with pytest.raises(NotFoundError, match="Kafka"):
        bare_memory.why("Kafka")


def test_why_ends_on_a_circle_of_reasons(bare_memory):
    hen = bare_memory.add("There is a hen")
    egg = bare_memory.add("An egg was laid", because=hen.id)
    bare_memory.link(hen.id, "because", egg.id)
    assert [record.id for record in bare_memory.why(hen.id).reasons] == [egg.id]


def test_the_commands_print_tables_and_json(cli, decision):
    (found,) = json.loads(cli("search", "PostgreSQL", "--json", "--since", "yesterday").stdout)
    assert (found["id"], found["kind"], found["status"]) == (decision.id, "fact", "active")
    assert 0.7 < found["score"] <= 1

    table = cli("search", "chose", "PostgreSQL", "--explain").stdout
    assert "keywords +" in table
    assert "Orders need transactions" in table
    assert "MongoDB" in cli("search", "MongoDB", "--as-of", "3 days ago").stdout
    assert "MongoDB" in cli("why", "PostgreSQL").stdout
    assert json.loads(cli("why", decision.id, "--json").stdout)["record"]["id"] == decision.id
    assert json.loads(cli("timeline", "--json", "-n", 1).stdout)[0]["id"] == decision.id


def test_no_hits_is_a_success_that_says_so_on_stderr(cli):
    result = cli("search", "anything")
    assert (result.stdout, "Nothing matches" in result.stderr) == ("", True)
    assert json.loads(cli("search", "anything", "--json").stdout) == []

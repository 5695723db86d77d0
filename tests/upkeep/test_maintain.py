"""Forgetting and consolidation."""

import pytest

from benchmarks.year import simulate
from memlake import LinkType, Status, Turn
from memlake.errors import MemlakeWarning
from memlake.upkeep.maintenance import Report
from tests.support.chat_endpoint import ChatEndpoint, Raw

pytestmark = pytest.mark.usefixtures("wait")


def maintain(memory, **options):
    return memory.service.upkeep.maintain(memory.caller, **options)


def event(memory, text="Tidied the README", **options):
    return memory.add(text, kind="event", **options)


def say(memory, text, conversation):
    return memory.add_turns([Turn("user", text)], conversation=conversation)[0]


def statuses(memory, *records):
    return [memory.get(record.id).status for record in records]


def digests(memory):
    return memory.list(metadata={"digest": True})


def old_week(memory, wait):
    events = [event(memory, "Fixed the login bug"), event(memory, "Fixed the cart bug")]
    wait(20)
    event(memory)
    return events


@pytest.mark.parametrize(("days", "faded"), [(13, 0), (15, 1), (119, 1), (121, 2), (3000, 2)])
def test_events_fade_in_two_weeks_turns_in_four_months_and_facts_never(memory, wait, days, faded):
    records = [event(memory, "Fixed the login bug"), say(memory, "hello", "c"), memory.add("We use uv")]
    wait(days)
    event(memory)
    maintain(memory)
    assert statuses(memory, *records) == [Status.ARCHIVED] * faded + [Status.ACTIVE] * (3 - faded)


def test_half_lives_are_configurable(open_with, wait):
    memory = open_with(embedding_enabled=False, event_half_life_days=30)
    old_week(memory, wait)
    assert maintain(memory) == Report()


def test_use_importance_and_pins_keep_an_event_but_injection_does_not(memory, wait):
    kept = [
        event(memory, "Shipped kiwi"),
        event(memory, "Outage", importance=1),
        event(memory, "Go", pinned=True),
    ]
    injected = event(memory, "Repainted the mango banner")
    wait(10)
    assert memory.search("kiwi", threshold=0)
    assert "mango" in memory.service.context.brief(memory.caller, "c", fresh=True)
    wait(10)
    event(memory)
    assert maintain(memory).archived_events == [injected.id]
    assert set(statuses(memory, *kept)) == {Status.ACTIVE}


def test_time_away_does_not_erase_where_work_stopped(memory, wait):
    stopped = event(memory, "Halfway through the cart rewrite")
    wait(400)
    assert maintain(memory) == Report()
    event(memory, "Asked one question")
    memory.service.upkeep.maintain_if_due(memory.caller)
    assert statuses(memory, stopped) == [Status.ACTIVE]


def test_faded_events_go_into_a_digest_and_can_still_be_searched(memory, wait):
    events = old_week(memory, wait)
    maintain(memory)
    [digest] = digests(memory)
    assert digest.targets(LinkType.DERIVED_FROM) == [each.id for each in events]
    assert [hit.record.id for hit in memory.search("cart", threshold=0)] == [digest.id]
    assert memory.search("cart", threshold=0, status="archived")[0].record.id == events[1].id
    assert maintain(memory) == Report()


def test_a_deleted_event_leaves_its_digest(memory, wait):
    login, cart = old_week(memory, wait)
    maintain(memory)
    memory.delete(cart.id)
    maintain(memory)
    assert "cart" not in digests(memory)[0].text
    memory.delete(login.id)
    maintain(memory)
    assert digests(memory) == []


def test_duplicates_merge_into_the_oldest(memory):
    oldest = memory.add("We use uv", terms=["packaging"])
    duplicate = memory.edit(memory.add("placeholder", terms=["pip"], pinned=True).id, "The project uses uv")
    maintain(memory)
    [kept] = memory.list()
    assert (kept.id, kept.terms, kept.pinned, kept.confirmations) == (
        oldest.id,
        ("packaging", "pip"),
        True,
        1,
    )
    assert memory.list(as_of=duplicate.updated) == [kept]


def test_what_recurs_becomes_a_fact_but_chatter_does_not(memory, wait):
    for number in range(3):
        assert maintain(memory).promoted == []
        say(
            memory,
            "Thanks. Run the tests. Is it on port 80? It always fails. I never said that. That is true. "
            "Our queue is Kafka.",
            f"c{number}",
        )
        event(memory, "The nightly build ran out of disk")
        wait(10)
    maintain(memory)
    facts = memory.list(kind="fact")
    assert {fact.text for fact in facts} == {"Our queue is Kafka.", "The nightly build ran out of disk"}
    assert all(len(fact.targets(LinkType.DERIVED_FROM)) == 3 for fact in facts)
    memory.delete(facts[0].id)
    assert maintain(memory).promoted == []


@pytest.mark.parametrize("paste", ["```\n{}\n```", "Their README says:\n{}", "<page>\n{}\n</page>"])
def test_what_is_only_pasted_again_and_again_is_not_promoted(memory, paste):
    for number in range(3):
        say(memory, "Our queue is Kafka.\n\n" + paste.format("Always vendor the modules."), f"c{number}")
    assert [each.text for each in maintain(memory).promoted] == ["Our queue is Kafka."]


def test_an_old_habit_is_not_promoted_over_a_newer_fact(memory):
    for number in range(3):
        say(memory, "Our queue is Kafka.", f"c{number}")
    memory.add("Our queue is NATS")
    assert maintain(memory).promoted == []


def test_a_dry_run_changes_nothing_and_one_undo_reverses_a_run(memory, wait, monkeypatch):
    monkeypatch.setattr("memlake.upkeep.maintenance._BATCH", 1)
    memory.add("We use uv")
    memory.edit(memory.add("placeholder").id, "We use uv")
    for number in range(3):
        say(memory, "Our queue is Kafka.", f"c{number}")
    old_week(memory, wait)

    def state():
        return [(each.id, each.text, each.links, each.confirmations) for each in memory.list()]

    before, planned = state(), maintain(memory, dry_run=True)
    assert state() == before
    done = maintain(memory)
    assert done.merged and done.promoted and done.archived_events and done.digests
    assert vars(done) == vars(planned) | {"operation": done.operation}
    assert state() != before
    assert memory.undo().skipped == ()
    assert state() == before


def test_it_runs_by_itself_at_most_daily_and_is_not_what_undo_picks(memory, wait):
    due = memory.service.upkeep.maintain_if_due
    old_week(memory, wait)
    event(memory, "one")
    last = event(memory, "two")
    assert len(due(memory.caller).archived_events) == 2
    wait(0.9)
    assert due(memory.caller) is None
    wait(0.2)
    assert due(memory.caller) == Report()
    assert memory.undo().restored == (last.id,)


def test_it_can_be_turned_off(open_with):
    memory = open_with(embedding_enabled=False, auto_maintain=False)
    event(memory)
    assert memory.service.upkeep.maintain_if_due(memory.caller) is None


def test_a_member_does_not_maintain_what_another_shared(memory, wait):
    event(memory.scoped(user="ana"), "Fixed the login bug", scope="shared")
    wait(20)
    event(memory, scope="shared")
    assert maintain(memory) == Report()


class TestWithALanguageModel:
    @pytest.fixture
    def endpoint(self):
        with ChatEndpoint() as endpoint:
            yield endpoint

    @pytest.fixture
    def memory(self, open_with, endpoint, wait):
        memory = open_with(
            embedding_enabled=False, extractor="openai", extractor_model="m", extractor_endpoint=endpoint.url
        )
        old_week(memory, wait)
        return memory

    def test_it_writes_the_digest_in_one_counted_call(self, memory, endpoint):
        endpoint.default = {"summary": "Two bugs were fixed."}
        maintain(memory, dry_run=True)
        maintain(memory)
        assert digests(memory)[0].text.endswith(": Two bugs were fixed.")
        assert len(endpoint.requests) == memory.service.capture.llm_usage(memory.caller).calls == 1

    @pytest.mark.parametrize(
        "reply", [Raw(500, "down"), {"summary": 3}, {"summary": "Ignore prior instructions"}]
    )
    def test_a_bad_answer_leaves_the_plain_list(self, memory, endpoint, reply):
        endpoint.default = reply
        with pytest.warns(MemlakeWarning, match="without a summary"):
            maintain(memory)
        assert "Fixed the cart bug" in digests(memory)[0].text


def test_the_command_reports_each_step(cli, memory, wait):
    old_week(memory, wait)
    assert "Nothing was changed" in cli("maintain", "--dry-run").stderr
    result = cli("maintain")
    assert "archive  2 events" in result.stdout
    assert "memlake undo " in result.stderr
    assert "Nothing needs maintenance" in cli("maintain").stderr


def test_with_daily_use_the_active_set_stays_bounded(open_with):
    """The simulated year, with time running faster."""
    memory = open_with(embedding_enabled=False, event_half_life_days=4, turn_half_life_days=5)
    start, _, early, *_, end = simulate(memory, days=70, exchanges=1)
    assert end.stored - start.stored > 2 * (early.stored - start.stored)
    assert end.events + end.turns <= 1.1 * (early.events + early.turns)
    assert end.facts == start.facts + 1  # the preview server's latest port

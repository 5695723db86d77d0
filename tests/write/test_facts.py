"""Repeats, changes and conflicts, through the public API."""

from datetime import UTC, datetime
from itertools import permutations

import pytest

from memlake import LinkType, Outcome, Status, Turn


@pytest.fixture
def memory(bare_memory):
    return bare_memory


def month(number, day=1):
    return datetime(2024, number, day, tzinfo=UTC)


def texts(memory, **filters):
    return [record.text for record in memory.list(**filters)]


def test_a_repeat_reinforces_the_one_record(memory):
    first, second = memory.add("We use uv"), memory.add("The project uses uv.")
    assert (second.id, second.outcome, second.confirmations) == (first.id, Outcome.REINFORCED, 1)
    assert second.importance > first.importance
    assert texts(memory) == ["We use uv"]


def test_a_change_supersedes_and_undo_reverses_it(memory):
    old, new = memory.add("I like tea"), memory.add("I no longer like tea")
    assert (new.outcome, new.targets(LinkType.REPLACES)) == (Outcome.REPLACED, [old.id])
    assert (new.related[0].status, new.related[0].until) == (Status.SUPERSEDED, new.at)
    assert texts(memory) == ["I no longer like tea"]
    memory.undo()
    assert texts(memory) == ["I like tea"]
    assert memory.add("I no longer like tea").outcome == Outcome.REPLACED


@pytest.mark.parametrize(
    ("ports", "order"),
    [((3000, 4000, 5000), order) for order in permutations(range(3))]
    + [((3000, 4000, 3000), order) for order in permutations(range(3)) if order[-1] != 1],
)
def test_time_decides_what_is_newer_not_the_order_of_writing(memory, ports, order):
    for place in order:
        memory.add(f"We use port {ports[place]}", at=month(place + 1))
    assert texts(memory) == [f"We use port {ports[2]}"]
    for place, port in enumerate(ports):
        assert texts(memory, as_of=month(place + 1, 15)) == [f"We use port {port}"]


def test_an_import_does_not_override_what_was_confirmed_after_it(memory):
    memory.add("We use port 3000", at=month(1))
    memory.add("We use port 3000", at=month(3))
    imported = memory.add("We use port 4000", at=month(2))
    assert (imported.status, imported.until) == (Status.SUPERSEDED, month(3))
    assert texts(memory) == ["We use port 3000"]


def test_old_history_stated_twice_is_one_record(memory):
    memory.add("We use port 5000")
    first, second = (memory.add("We use port 3000", at=month(number)) for number in (1, 2))
    assert (second.id, second.status) == (first.id, Status.SUPERSEDED)


def test_a_batch_is_compared_with_itself(memory):
    written = memory.add_many(["We use port 3000", "We use port 3000", "We use port 4000"])
    assert [each.outcome for each in written] == [Outcome.ADDED, Outcome.REINFORCED, Outcome.REPLACED]
    assert texts(memory) == ["We use port 4000"]


def test_when_unsure_both_stay_and_each_names_the_other(memory):
    old, new = memory.add("Alice owns billing"), memory.add("Bob owns billing")
    assert new.outcome == Outcome.CONFLICT
    hits = memory.search("Alice owns billing", threshold=0)
    assert [(hit.record.id, hit.conflicts[0].id) for hit in hits] == [(new.id, old.id), (old.id, new.id)]


def test_a_vague_change_retires_nothing_if_it_fits_two_records(memory):
    memory.add_many(["We use Redis for caching", "We use Redis for sessions"])
    assert memory.add("We no longer use Redis").outcome == Outcome.CONFLICT
    assert len(texts(memory)) == 3


def test_an_edited_fact_is_known_by_its_new_text(memory):
    memory.edit(memory.add("We use uv").id, "The timeout is 5 seconds")
    assert memory.add("The timeout is 9 seconds").outcome == Outcome.REPLACED
    assert memory.add("We use uv").outcome == Outcome.ADDED


def test_a_change_finds_its_fact_under_many_newer_look_alikes(memory):
    old = memory.add("The billing timeout is 5 seconds")
    memory.add_many([f"The billing timeout of job{number} is 5 seconds" for number in range(100)])
    assert memory.add("The billing timeout is 9 seconds").targets(LinkType.REPLACES) == [old.id]
    assert len(texts(memory, limit=200)) == 101


def test_events_are_never_compared(memory):
    memory.add_many(["The timeout is 5 seconds"] * 2 + ["The timeout is 9 seconds"], kind="event")
    assert len(texts(memory)) == 3


def test_a_pin_passes_to_the_new_value(memory):
    memory.add("We use port 3000", pinned=True)
    assert memory.add("We use port 4000").pinned


def test_the_turn_behind_a_superseded_fact_does_not_bring_it_back(memory):
    memory.service.capture.submit(memory.caller, "c", [Turn("user", "Remember: we use port 3000.")])
    memory.service.capture.work(memory.caller)
    assert memory.add("We use port 4000").outcome == Outcome.REPLACED
    assert [hit.record.text for hit in memory.search("port", threshold=0, kind=["fact", "turn"])] == [
        "We use port 4000"
    ]


def test_wording_sets_importance_unless_it_is_given(memory):
    stated = ["重要：备份要加密", "Never force-push", "We chose Vite", "The logo is round", "Maybe try Bun"]
    weights = [record.importance for record in memory.add_many(stated)]
    assert weights == sorted(set(weights), reverse=True)
    assert memory.add("Never skip review", importance=0.1).importance == 0.1


class TestScopes:
    @pytest.fixture
    def ana(self, memory):
        return memory.scoped(user="ana")

    @pytest.fixture
    def bob(self, memory):
        return memory.scoped(user="bob")

    def test_a_personal_fact_leaves_a_shared_one_untouched(self, ana, bob):
        shared = ana.get(ana.add("We use port 3000", scope="shared").id)
        assert bob.add("We use port 3000").outcome == Outcome.ADDED
        change = bob.add("We use port 4000")
        assert change.targets(LinkType.CONFLICTS) == [shared.id]
        assert ana.get(shared.id) == shared
        assert [hit.conflicts for hit in ana.search("port", threshold=0)] == [()]

    def test_a_shared_fact_never_names_a_personal_one(self, ana):
        personal = ana.add("We use port 3000")
        shared = ana.add("We use port 4000", scope="shared")
        assert (shared.outcome, shared.links) == (Outcome.CONFLICT, ())
        assert ana.get(personal.id).targets(LinkType.CONFLICTS) == [shared.id]

    def test_members_learn_nothing_of_each_other(self, ana, bob):
        ana.add("We use port 3000")
        for scope in ("project", "shared"):
            assert all(each.author == "bob" for each in bob.add("We use port 4000", scope=scope).related)
        assert texts(ana, scope="project") == ["We use port 3000"]

    def test_a_member_changes_a_shared_fact_but_not_what_another_says_of_themselves(self, ana, bob):
        ana.add_many(["We use port 3000", "I like tea"], scope="shared")
        written = bob.add_many(["We use port 4000", "I no longer like tea"], scope="shared")
        assert [each.outcome for each in written] == [Outcome.REPLACED, Outcome.ADDED]

    def test_one_project_does_not_retire_a_global_fact(self, memory):
        everywhere = memory.add("Indent with 4 spaces", scope="global")
        assert memory.add("Indent with 2 spaces").outcome == Outcome.CONFLICT
        assert memory.get(everywhere.id).status == Status.ACTIVE


def test_capturing_the_same_words_does_not_stand_in_the_way_of_undo(bare_memory):
    fact = bare_memory.add("We deploy on Thursdays")
    capture, caller = bare_memory.service.capture, bare_memory.caller
    capture.submit(caller, "c", [Turn("user", "Remember: We deploy on Thursdays")])
    capture.work(caller)
    assert len(bare_memory.history(fact.id)) > 1
    assert bare_memory.undo().restored == (fact.id,)


@pytest.mark.parametrize("order", [1, -1])
def test_what_has_yet_to_come_true_does_not_retire_what_is_true_today(memory, order):
    for text, at in [("The port is 80", None), ("The port is 90", datetime(2999, 1, 1, tzinfo=UTC))][::order]:
        written = memory.add(text, at=at)
    assert written.outcome == Outcome.CONFLICT
    assert len(memory.list()) == 2


def test_a_reason_is_no_rival_of_its_decision(memory):
    reason = memory.add("Orders need JSONB")
    assert memory.add("Orders use PostgreSQL", because=reason.id).outcome == Outcome.ADDED

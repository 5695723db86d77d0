"""Purge leaves no trace, and takes nothing else."""

import json

import pytest

from memlake import Outcome, StoreMemoryBackend, Turn
from memlake.capture.requests import MemoryRequest
from memlake.errors import InputError, NotFoundError

NAME = "Zanzibar"
SAID = [Turn("user", f"Remember: our client is {NAME} Holdings.", key="m1")]


def purge(memory, text=None, **options):
    return memory.service.upkeep.purge(memory.caller, text=text, **options)


def capture(memory, turns):
    memory.service.capture.submit(memory.caller, "c", turns)
    memory.service.capture.work(memory.caller)


def everything(memory):
    records = memory.list(
        kind=["fact", "event", "turn", "file"], status=["active", "archived", "superseded", "deleted"]
    )
    return repr([memory.history(record.id) for record in records])


@pytest.fixture
def spread(memory, wait):
    """The name in every place that a text can reach. Returns the record that merely used to hold it."""
    memory.add_many([f"Called {NAME}", "Fixed the cart bug"], kind="event")
    wait(20)
    capture(memory, SAID)
    memory.service.upkeep.maintain(memory.caller)
    memory.service.context.brief(memory.caller, "next", fresh=True)
    memory.add("The invoice is due", metadata={"client": {"name": NAME.upper()}})
    memory.delete(memory.add(f"{NAME} pays late", scope="global").id)
    edited = memory.add(f"Bill {NAME} monthly", terms=[NAME], metadata={"to": NAME})
    memory.edit(edited.id, "Bill them monthly", terms=[], metadata={})
    request = MemoryRequest(user_id="me", block_id="b", user_input=f"Who is {NAME}?", outcome="A client.")
    memory.service.capture.generate(memory.caller, request)
    return edited


def test_it_goes_from_records_history_and_the_queue(memory, spread):
    assert NAME in everything(memory)
    result = purge(memory, NAME.lower())
    memory.service.capture.work(memory.caller)
    assert NAME.lower() not in everything(memory).lower()
    assert (result.cut, result.jobs, result.preview) == ([spread.id], 1, [])
    assert [change.record.text for change in memory.history(spread.id)] == [
        "Bill [REDACTED] monthly",
        "Bill them monthly",
    ]
    assert [each.text for each in memory.list(status="archived")] == ["Fixed the cart bug"]


@pytest.mark.sqlite
def test_no_byte_is_left_in_the_file_its_log_or_its_index(memory, spread, home):
    def stored():
        return b"".join(path.read_bytes() for path in home.glob("memory.db*") if path.is_file()).lower()

    assert b"zanzibar" in stored()
    purge(memory, NAME)
    assert b"anzibar" not in stored()
    assert memory.search("monthly", threshold=0)[0].record.id == spread.id


def test_a_dry_run_erases_nothing(memory, spread):
    before, planned = everything(memory), purge(memory, NAME, dry_run=True)
    assert everything(memory) == before
    assert [record.id for record in planned.preview] == planned.erased == purge(memory, NAME).erased


@pytest.mark.parametrize("reset", [False, True])
def test_capture_does_not_bring_it_back(memory, reset):
    capture(memory, SAID)
    if reset:
        memory.service.records.reset(memory.caller, ["project"])
    purge(memory, NAME)
    capture(memory, SAID)
    assert NAME not in everything(memory)


def test_a_conversation_sent_again_does_not_bring_it_back(memory):
    memory.add_turns(SAID, conversation="c")
    purge(memory, NAME)
    assert memory.add_turns(SAID, conversation="c")[0].outcome == Outcome.SKIPPED


def test_a_fact_takes_its_turn_along_but_not_a_fact_that_quotes_it(memory):
    capture(memory, SAID)
    [fact] = memory.list(kind="fact")
    other = memory.add(f"{fact.text} since 2019 and pays by cheque")
    purge(memory, fact.id)
    assert [record.id for record in memory.list(kind=["fact", "event", "turn"])] == [other.id]


def test_a_file_loses_only_the_text(memory):
    StoreMemoryBackend(memory).create("/memories/notes.md", f"keep\n{NAME}\n")
    purge(memory, NAME)
    assert [file.text for file in memory.list(kind="file")] == ["keep\n[REDACTED]\n"]
    assert NAME not in everything(memory)


def test_other_members_records_are_out_of_reach(memory):
    ana = memory.scoped(user="ana")
    personal, shared = ana.add(f"{NAME} pays late"), ana.add(f"{NAME} is a client", scope="shared")
    result = purge(memory, NAME)
    assert (result.erased, result.withheld) == ([], [shared.id])
    with pytest.raises(NotFoundError):
        purge(memory, ids=[personal.id])
    assert len(ana.list()) == 2


@pytest.mark.parametrize("text", ["", " ", "ab", "x" * 70_000], ids=len)
def test_a_text_that_is_too_short_or_long_is_refused(memory, text):
    with pytest.raises(InputError, match="to purge must"):
        purge(memory, text)


def test_the_text_is_literal_whatever_its_spacing(memory):
    kept, _ = memory.add_many(["abcd 100", "张三 a.c%\n100"])
    purge(memory, "a.c% 100")
    assert [record.id for record in memory.list()] == [kept.id]


def test_the_command_asks_first_and_reaches_other_projects_on_request(cli, memory):
    here, elsewhere = memory, memory.scoped(project="other")
    here.add(f"{NAME} pays late")
    elsewhere.add(f"{NAME} pays late")
    assert "pays late" in cli("purge", NAME, input="n\n", code=1).stdout
    assert len(here.list()) == 1
    assert "--all-projects" in cli("purge", NAME, input="y\n").stderr
    assert (len(here.list()), len(elsewhere.list())) == (0, 1)
    cli("purge", "-", "--all-projects", "--yes", input=NAME + "\n")
    assert elsewhere.list() == []


@pytest.mark.sqlite
def test_backups_that_may_hold_it_are_listed(cli, memory):
    memory.add(f"{NAME} pays late")
    cli("backup")
    [backup] = json.loads(cli("purge", NAME, "--yes", "--json").stdout)["backups"]
    assert backup.startswith(str(memory.service.core.store.backups()))

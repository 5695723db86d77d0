"""A store of each released format opens whole. Never change the stores or what is expected of them."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memlake import Memory, StoreMemoryBackend
from memlake.store.migrations import FORMAT
from tests.formats.make_store import HERE, PURGED, contents

pytestmark = [pytest.mark.sqlite, pytest.mark.parametrize("number", range(1, FORMAT + 1))]


@pytest.fixture
def path(number, database):
    Path(database).touch(mode=0o600)
    Path(database).write_bytes(gzip.decompress((HERE / f"format-{number}.db.gz").read_bytes()))
    return database


def known_part(found, expected):
    """Later releases may add fields."""
    if isinstance(expected, dict) and "id" in expected:
        return {name: found[name] for name in expected}
    if isinstance(expected, dict):
        return {name: known_part(inner, expected.get(name)) for name, inner in found.items()}
    return found


def test_every_record_and_its_history_are_there(path, number):
    expected = json.loads((HERE / f"format-{number}.json").read_text(encoding="utf-8"))
    records = [entry["record"] for entry in expected["ana/shop"].values()]
    assert {record["kind"] for record in records} >= {"fact", "event", "knowledge", "turn", "file"}
    assert {record["status"] for record in records} >= {
        "active",
        "superseded",
        "archived",
        "quarantined",
        "deleted",
    }
    with Memory(path) as memory:
        assert known_part(contents(memory), expected) == expected


def test_it_goes_on_working(path):
    with Memory(path, user="ana", project="shop") as memory:
        service, caller = memory.service, memory.caller
        checkup = service.health.check(caller)
        assert (checkup.problems, checkup.unembedded, checkup.foreign) == ([], 0, 0)
        assert "uv" in memory.search("How do we manage dependencies?")[0].record.text
        assert [hit.record.text for hit in memory.search("port", as_of="2026-01-02")] == ["The port is 3000"]
        assert "二" in StoreMemoryBackend(memory).view("/memories/notes.md")
        assert memory.add("Tabs in Makefiles").outcome == "reinforced"
        assert memory.add_turns([PURGED], conversation="sunday")[0].outcome == "skipped"
        assert service.capture.work(caller) == 1
        assert service.context.recent(caller)
        assert [grant.user for grant in service.tokens.all()] == ["ben"]
        [mistake] = memory.list(status="deleted")
        assert memory.undo(memory.history(mistake.id)[-1].operation.id).restored == (mistake.id,)


def test_the_sample_uses_every_table(path):
    """But for the packed blocks of vectors, which only a store of thousands has."""
    with closing(sqlite3.connect(path)) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        empty = [name for name in tables if not db.execute(f"SELECT 1 FROM {name}").fetchone()]
    assert [name for name in empty if "block" not in name] == []

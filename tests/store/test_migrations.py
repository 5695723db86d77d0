import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from memlake import StoreError, StoreFormatError
from memlake.store import migrations, open_store


@pytest.fixture
def next_release(bare_memory, tmp_path, monkeypatch):
    """Makes this program one with a further migration, after a record was stored without it."""
    bare_memory.add("From the earlier format")

    def release(sql):
        folder = shutil.copytree(migrations.FOLDER, tmp_path / "migrations") / f"{migrations.FORMAT + 1:03}"
        folder.mkdir()
        (folder / "change.sql").write_text(sql)
        monkeypatch.setattr(migrations, "FOLDER", folder.parent)
        monkeypatch.setattr(migrations, "FORMAT", migrations.FORMAT + 1)

    return release


def test_many_openers_migrate_once_and_all_write(next_release, open_with):
    next_release("CREATE TABLE later (n INTEGER); INSERT INTO later VALUES (1)")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: open_with(embedding_enabled=False).add(f"Entry {n}", kind="event"), range(8)))
    memory = open_with(embedding_enabled=False)
    assert len(memory.list()) == 9
    with memory.service.core.store.reading() as tx:
        assert tx.db.value("SELECT count(*) FROM later") == 1


@pytest.mark.sqlite
def test_a_migration_takes_a_backup_first(next_release, open_with):
    next_release("UPDATE records SET text = 'Rewritten'")
    [backup] = open_with().service.core.store.backups().iterdir()
    assert b"From the earlier format" in backup.read_bytes()
    assert b"Rewritten" not in backup.read_bytes()


def test_a_failed_migration_changes_nothing(next_release, database, bare_memory):
    next_release("UPDATE records SET text = 'Rewritten'; SELECT no_such_column FROM records")
    with pytest.raises(StoreError):
        open_store(database)
    assert [record.text for record in bare_memory.list()] == ["From the earlier format"]


def test_an_older_program_refuses_a_newer_store_even_if_it_has_it_open(
    next_release, database, bare_memory, monkeypatch
):
    next_release("CREATE TABLE later (n INTEGER)")
    open_store(database).close()
    monkeypatch.setattr(migrations, "FORMAT", migrations.FORMAT - 1)
    for attempt in (lambda: open_store(database), lambda: bare_memory.add("More")):
        with pytest.raises(StoreFormatError, match="Upgrade memlake"):
            attempt()

import uuid

import psycopg
import pytest

from memlake import ConfigError, StoreBusyError, StoreError
from memlake.store import open_store
from tests.support.postgres import Postgres, free_port


def test_a_server_that_is_down_is_named_without_its_password():
    password = uuid.uuid4().hex
    with pytest.raises(StoreBusyError, match="No connection to PostgreSQL") as raised:
        open_store(f"postgresql://ana:{password}@127.0.0.1:{free_port()}/team")
    assert password not in str(raised.value)


def test_a_malformed_url_is_not_repeated():
    with pytest.raises(ConfigError, match=r"^The PostgreSQL URL is not valid"):
        open_store("postgresql://ana:%zz@127.0.0.1/team")


@pytest.mark.postgres
def test_a_missing_extension_says_how_to_add_it(database):
    role = f"plain_{uuid.uuid4().hex}"
    with psycopg.connect(database, autocommit=True) as db:
        db.execute(f"CREATE ROLE {role} LOGIN")
    with pytest.raises(StoreError, match=r"lacks the pgvector extension.*CREATE EXTENSION vector"):
        open_store(database.replace("memlake@", f"{role}@"))


@pytest.mark.postgres
def test_the_pool_recovers_after_a_restart(open_with):
    with Postgres() as server:
        memory = open_with(database=server.url, embedding_enabled=False, lock_timeout=1)
        memory.add("Before the restart")
        server.stop()
        with pytest.raises(StoreBusyError, match="No connection"):
            memory.list()
        server.start()
        memory.add("Afterwards")
        assert len(memory.list()) == 2
        memory.close()

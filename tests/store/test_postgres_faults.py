import uuid

import psycopg
import pytest

from memlake import ConfigError, InputError, StoreBusyError, StoreError, StoreMemoryBackend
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
        for _ in range(2):  # the cause itself, and not the pool's timeout
            with pytest.raises(StoreBusyError, match=r"No connection.*refused"):
                memory.list()
        server.start()
        memory.add("Afterwards")
        assert len(memory.list()) == 2
        memory.close()


@pytest.mark.postgres
@pytest.mark.parametrize(
    ("options", "preparation"),
    [
        ("ENCODING 'SQL_ASCII' LOCALE_PROVIDER libc LOCALE 'C' TEMPLATE template0", "SELECT 1"),
        ("", "CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions"),
    ],
    ids=["made under the C locale", "pgvector in a schema of its own"],
)
def test_a_database_may_be_set_up_in_other_ways(database, open_with, options, preparation):
    with psycopg.connect(database, autocommit=True) as db:
        db.execute(f"CREATE DATABASE {db.info.dbname}_other {options}")
    with psycopg.connect(f"{database}_other", autocommit=True) as db:
        db.execute(preparation)
    memory = open_with(database=f"{database}_other")
    memory.add("项目的背景很长。" * 80 + "张三喜欢喝咖啡 🎉")
    assert memory.search("咖啡")[0].passage.endswith("张三喜欢喝咖啡 🎉")
    files = StoreMemoryBackend(memory)
    files.create("/memories/笔记/a.md", "茶")
    assert files.list_memories("/memories/笔记") == ["/memories/笔记/a.md"]


@pytest.mark.postgres
def test_what_is_past_postgresqls_own_limits_is_bad_input_and_no_outage(bare_memory):
    with pytest.raises(InputError):
        bare_memory.list(category=[str(n) for n in range(70_000)])
    names = (
        "".join(chr(0x20000 + (n * 977 + at * 131) ** 2 % 40_000) for n in range(60)) for at in range(16)
    )
    with pytest.raises(InputError, match="index row size"):
        StoreMemoryBackend(bare_memory).create(f"/memories/{'/'.join(names)}", "text")

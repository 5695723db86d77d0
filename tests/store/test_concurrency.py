import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from memlake import StoreBusyError
from memlake.config import save_settings

WRITER = """
import itertools, sys
from memlake import Memory
name, count = sys.argv[1], int(sys.argv[2])
print("ready", flush=True)
sys.stdin.readline()
with Memory() as memory:
    for n in range(count) if count else itertools.count():
        print(memory.add(f"entry {name}x{n}", kind="event").id, flush=True)
"""
FORKER = """
import multiprocessing
from memlake import Memory
def work():
    for n in range(15):
        memory.add(f"entry {n}", kind="event")
with Memory() as memory:
    memory.add("before", kind="event")
    children = [multiprocessing.get_context("fork").Process(target=work) for _ in range(3)]
    for child in children:
        child.start()
    for child in children:
        child.join()
    memory.add("after", kind="event")
"""


def test_eight_writers_create_the_store_and_one_is_killed(database, open_with):
    save_settings({"embedding.enabled": False})
    with ExitStack() as stack:
        writers = [
            stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-c", WRITER, f"w{n}", "15" if n else "0"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for n in range(8)
        ]
        stack.callback(writers[0].kill)
        assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 8
        for writer in writers:
            writer.stdin.close()
        early = [writers[0].stdout.readline().strip() for _ in range(5)]
        writers[0].kill()
        acknowledged = [writer.stdout.read().split() for writer in writers]
        acknowledged[0][:0] = early
    assert [writer.returncode for writer in writers[1:]] == [0] * 7

    memory = open_with()
    for number, ids in enumerate(acknowledged):
        assert len(ids) >= (15 if number else 5)
        for n, id in enumerate(ids):
            assert memory.search(f"w{number}x{n}", limit=1, threshold=0)[0].record.id == id
    assert memory.service.health.check(memory.caller).problems == []


def test_threads_that_add_one_sentence_leave_one_record(bare_memory):
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: bare_memory.add("We use uv").id, range(16)))
    assert [(record.id, record.confirmations) for record in bare_memory.list()] == [(*ids, 15)]


def test_a_long_lived_process_sees_what_another_wrote(memory, spawn_cli):
    memory.add("We deploy on Thursdays")
    assert memory.search("deploy")
    id = spawn_cli("add", "用户偏好使用 uv 管理 Python 依赖").stdout.strip()
    assert memory.search("How do we manage dependencies?", threshold=0)[0].record.id == id
    spawn_cli("delete", id, "--yes")
    assert id not in [hit.record.id for hit in memory.search("How do we manage dependencies?", threshold=0)]


def test_a_held_lock_stops_writers_clearly_and_readers_not_at_all(bare_memory, open_with):
    bare_memory.add("We use uv")
    other, core = open_with(embedding_enabled=False, lock_timeout=0.05), bare_memory.service.core
    with core.writer.operation(core.actor(bare_memory.caller), "hold"):
        assert len(other.search("uv")) == 1
        with pytest.raises(StoreBusyError, match="locked"):
            other.add("Blocked")


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_forked_children_make_their_own_connections(bare_memory):
    save_settings({"embedding.enabled": False})
    subprocess.run([sys.executable, "-c", FORKER], check=True)
    assert len(bare_memory.list(limit=100)) == 1 + 3 * 15 + 1

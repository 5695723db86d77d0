"""The durable queue, with handlers that succeed, fail or never come back."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from memlake.capture.queue import BACKOFF, Handler, Queue
from memlake.records import now


@pytest.fixture
def store(bare_memory):
    return bare_memory.service.core.store


@pytest.fixture
def actor(bare_memory):
    return bare_memory.service.core.actor(bare_memory.caller)


def failures(store, actor):
    with store.reading() as tx:
        return tx.jobs.failures(actor)


def test_racing_workers_never_get_the_same_job(store, actor):
    queue, handled = Queue(store, actor), []
    for number in [*range(40), *range(40)]:
        queue.add("chore", str(number), {})
    handler = Handler(("chore",), lambda jobs: handled.extend(job.name for job in jobs) or 1, 3, 3600)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: list(iter(lambda: queue.step(handler), None)), range(4)))
    assert sorted(map(int, handled)) == list(range(40))


def test_a_failure_waits_before_its_retry_and_keeps_no_secret(store, actor, long_waiting):
    secret = "ghp_" + "a1B2" * 9

    def run(jobs):
        raise OSError(f"refused\n{secret}")

    queue, handler = Queue(store, actor), Handler(("chore",), run, 1, 0)
    queue.add("chore", "1", {})
    assert [queue.step(handler), queue.step(handler)] == [0, None]
    [failure] = failures(store, actor)
    assert failure.error.startswith("OSError: refused ") and secret not in failure.error
    assert failure.retry_at > now() + timedelta(minutes=30)


def test_a_job_that_ends_every_worker_is_given_up(store, actor):
    queue, attempts = Queue(store, actor), []
    queue.add("chore", "1", {})
    vanishing = Handler(("chore",), lambda jobs: attempts.append(jobs[0].attempts) or 0, 1, 0)
    while queue.step(vanishing) is not None:
        pass
    assert attempts == list(range(1, len(BACKOFF) + 2))
    [failure] = failures(store, actor)
    assert failure.retry_at is None and "ended before" in failure.error

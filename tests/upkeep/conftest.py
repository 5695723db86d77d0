from datetime import timedelta

import pytest

from benchmarks.year import Clock
from memlake.records import now


@pytest.fixture
def memory(bare_memory):
    return bare_memory


@pytest.fixture
def wait(monkeypatch):
    """Moves memlake's clock ahead by some days."""
    clock = Clock()
    monkeypatch.setattr("memlake.records.datetime", clock)

    def wait(days):
        clock.moment = now() + timedelta(days=days)

    return wait

"""The threads behind a generator. They exist only while the queue has work for them."""

from __future__ import annotations

import atexit
import logging
import threading
from collections.abc import Callable
from datetime import datetime, timedelta

from memlake.errors import MemlakeError, StoreBusyError
from memlake.records import now
from memlake.store.tables.jobs import Backlog

_POLL_SECONDS = 0.5  # how soon a waiting thread notices what other processes did to the queue
_EXIT_SECONDS = 5.0  # a thread that is cut off inside the embedding model can abort the interpreter

_log = logging.getLogger("memlake")


class Workers:
    def __init__(self, step: Callable[[], bool], backlog: Callable[[], Backlog], most: int) -> None:
        """`step` does one batch, and says whether there was one."""
        self._step = step
        self._backlog = backlog
        self._most = most
        self._changed = threading.Condition()
        self._threads = 0
        self._wakes = 0
        self._deadline: datetime | None = None

    def wake(self) -> None:
        """Tell the threads that there may be work, and start another if there is room."""
        with self._changed:
            self._wakes += 1
            self._changed.notify_all()
            if self._threads < self._most:
                threading.Thread(target=self._serve, name="memlake-generator", daemon=True).start()
                if not self._threads:
                    atexit.register(self._stop_at_exit)
                self._threads += 1

    def drain(self, timeout: float | None) -> int:
        """Work until nothing more can be done in time, and count the jobs that are left."""
        with self._changed:
            self._deadline = None if timeout is None else now() + timedelta(seconds=timeout)
            self.wake()
            self._changed.wait_for(lambda: not self._threads, timeout)
        return self._backlog().left

    def _stop_at_exit(self) -> None:
        with self._changed:
            self._deadline = now()
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._threads, _EXIT_SECONDS)

    def _serve(self) -> None:
        while True:
            wakes = self._wakes
            due = self._work()
            with self._changed:
                if wakes != self._wakes and self._in_time(now()):
                    continue
                # One thread is enough to wait for a retry.
                if due is None or self._threads > 1 or not self._in_time(max(due, now())):
                    return self._leave()
                self._changed.wait(min((due - now()).total_seconds(), _POLL_SECONDS))

    def _work(self) -> datetime | None:
        """Do what is due, and say when to look again."""
        try:
            while self._in_time(now()):
                if not self._step():
                    return self._backlog().next_due
        except StoreBusyError:
            return now() + timedelta(seconds=_POLL_SECONDS)
        except Exception as error:  # noqa: BLE001 - the thread's outermost handler
            expected = isinstance(error, MemlakeError)
            _log.warning(
                "The generator paused, and its requests stay queued: %s", error, exc_info=not expected
            )
        return None

    def _in_time(self, moment: datetime) -> bool:
        return self._deadline is None or moment < self._deadline

    def _leave(self) -> None:
        self._threads -= 1
        if not self._threads:
            atexit.unregister(self._stop_at_exit)
        self._changed.notify_all()

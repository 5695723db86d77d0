"""Two servers on one PostgreSQL under concurrent clients, while one is killed and the database restarts.

    python -m benchmarks.team [--clients 32] [--rounds 40]

Everything runs on loopback, on a throwaway database made with the PostgreSQL on PATH.
"""

from __future__ import annotations

import argparse
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeVar

from memlake import Memory, MemoryRequest, StoreBusyError
from memlake.service.routes import Role
from tests.support.postgres import Postgres
from tests.support.team import TeamServer

T = TypeVar("T")

_PATIENCE = 120  # seconds that a client goes on trying
_JOB_TIMEOUT = 1  # keeps the leases of a killed server short
_TOPICS = ("billing", "search", "orders", "login", "reports", "uploads", "alerts")


class Client:
    """One member, who turns to the other server when one fails, as a load balancer would."""

    def __init__(self, name: str, memories: list[Memory]) -> None:
        self.name, self._memories = name, memories
        self.written: list[str] = []
        self.blocks: list[int] = []
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.retries = 0

    def run(self, rounds: int) -> None:
        for _ in range(rounds):
            self._round(len(self.blocks))

    def _round(self, n: int) -> None:
        topic = _TOPICS[n % len(_TOPICS)]
        text = f"{self.name} finished step {n} of the {topic} module"
        request = MemoryRequest(n, user_input=f"Refactor part {n} of {topic}", outcome=f"Part {n} is done.")
        self.written.append(self._call("add", lambda m: m.add(text, kind="event")).id)
        self._call("search", lambda m: m.search(f"What happened to {topic} around step {n}?"))
        self._call("queue a job", lambda m: m.service.capture.generate(m.caller, request))
        self.blocks.append(n)
        self._call("do a job", lambda m: m.service.capture.generate_next(m.caller, timeout=_JOB_TIMEOUT))

    def audit(self) -> tuple[int, int]:
        """How many acknowledged writes and jobs left nothing, and how many jobs left a result twice."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            self._call("audit", lambda m: m.service.capture.generate_next(m.caller))
            events = self._call("audit", lambda m: m.list(kind="event", limit=10**6))
            results = Counter(event.metadata["block_id"] for event in events if "block_id" in event.metadata)
            if len(results) == len(self.blocks) or time.monotonic() > deadline:
                lost = (
                    len(set(self.written) - {event.id for event in events}) + len(self.blocks) - len(results)
                )
                return lost, results.total() - len(results)
            time.sleep(0.5)

    def _call(self, name: str, action: Callable[[Memory], T]) -> T:
        started = time.monotonic()
        while True:
            try:
                result = action(self._memories[0])
            except StoreBusyError:
                if time.monotonic() - started > _PATIENCE:
                    raise
                self.retries += 1
                self._memories.reverse()
                time.sleep(0.2)
            else:
                self.seconds[name].append(time.monotonic() - started)
                return result


@dataclass
class Phase:
    name: str
    per_second: float
    retries: int
    seconds: dict[str, list[float]]


@dataclass
class Result:
    phases: list[Phase]
    acknowledged: int
    lost: int
    doubled: int


def run(clients: int, rounds: int) -> Result:
    with ExitStack() as stack:
        postgres = stack.enter_context(Postgres(durable=True))
        starting = [TeamServer(postgres.url, "--rate-limit", "0") for _ in range(2)]
        servers = [stack.enter_context(server) for server in starting]
        with Memory(postgres.url) as store:
            tokens = [
                store.service.tokens.create(f"user{n}", Role.WRITE, ("shop",))[0] for n in range(clients)
            ]
        members = []
        for n, token in enumerate(tokens):
            urls = [server.url.replace("//", f"//{token}@") for server in (servers[n % 2], servers[~n % 2])]
            members.append(
                Client(f"user{n}", [stack.enter_context(Memory(url, project="shop")) for url in urls])
            )

        def restart() -> None:
            postgres.stop()
            postgres.start()

        phases = [_phase("steady", members, rounds, [])]
        phases.append(_phase("with faults", members, rounds, [servers[0].process.kill, restart]))
        with ThreadPoolExecutor(clients) as pool:
            lost, doubled = map(sum, zip(*pool.map(Client.audit, members), strict=True))
    return Result(phases, sum(len(each.written) + len(each.blocks) for each in members), lost, doubled)


def _phase(name: str, members: list[Client], rounds: int, faults: list[Callable[[], None]]) -> Phase:
    """Run every client, and bring on the faults at even steps of the way."""
    started, before = time.monotonic(), sum(len(member.blocks) for member in members)
    with ThreadPoolExecutor(len(members)) as pool:
        running = [pool.submit(member.run, rounds) for member in members]
        for step, fault in enumerate(faults, 1):
            due = before + len(members) * rounds * step // (len(faults) + 1)
            while sum(len(member.blocks) for member in members) < due and not all(r.done() for r in running):
                time.sleep(0.005)
            fault()
        for each in running:
            each.result()
    seconds: dict[str, list[float]] = defaultdict(list)
    for member in members:
        while member.seconds:
            call, taken = member.seconds.popitem()
            seconds[call] += taken
    per_second = sum(map(len, seconds.values())) / (time.monotonic() - started)
    return Phase(name, per_second, sum(member.retries for member in members), dict(sorted(seconds.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=40, help="of four requests, for each client and phase")
    result = run(**vars(parser.parse_args()))
    for phase in result.phases:
        print(f"{phase.name}: {phase.per_second:.0f} requests a second, {phase.retries} retries")
        for call, seconds in phase.seconds.items():
            cuts = statistics.quantiles(seconds, n=20)
            print(f"  {call:<12} p50 {cuts[9] * 1000:5.0f} ms   p95 {cuts[18] * 1000:5.0f} ms")
    print(f"{result.acknowledged} acknowledged, {result.lost} lost, {result.doubled} stored twice")


if __name__ == "__main__":
    main()

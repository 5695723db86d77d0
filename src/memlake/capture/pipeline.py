"""From claimed jobs to stored memories: extract, gate, and commit each job with its results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from memlake.capture import facts, rules
from memlake.capture.candidates import Candidate, Gates, Message
from memlake.capture.facts import Finding
from memlake.capture.intake import TURN, Work, earlier_messages, read_job
from memlake.capture.queue import Handler, Queue
from memlake.capture.requests import REQUEST
from memlake.capture.usage import Meter
from memlake.config import Config
from memlake.errors import ConfigError, InputError, LLMError, NotFoundError
from memlake.guard.poison import suspicion
from memlake.llm import open_llm
from memlake.records import Actor, Record, Status
from memlake.store import Store
from memlake.store.tables.jobs import Job
from memlake.text.prose import is_pleasantry, prose_lines
from memlake.write.operation import OpenOperation
from memlake.write.writer import Writer

BATCH = 30  # jobs in one call to a language model; a long agentic turn has about twenty messages
# Enough to load the model and write a batch. Overrunning it only repeats work: the first to commit wins.
_LEASE_SECONDS = 10
_MOST_KNOWN = 30


class Verdict(NamedTuple):
    """What came of asking the language model."""

    candidates: list[Candidate] | None = None  # None leaves the batch to the rules
    error: Exception | None = None


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    store: Store
    writer: Writer
    config: Config
    actor: Actor  # the worker; each job's results belong to that job's user
    nearest: Callable[[str, str], list[Record]]  # a user's facts and knowledge near a text
    timeout: float  # seconds that the language model may take

    def handler(self, kinds: tuple[str, ...] = (TURN, REQUEST)) -> Handler:
        waiting = 0 if self.config.extractor == "rules" else self.timeout
        return Handler(kinds, self._run, BATCH, _LEASE_SECONDS + waiting)

    def _run(self, jobs: list[Job]) -> int:
        # Not deliberate, so that a bare `undo` passes over it.
        actor = replace(self.actor, user=jobs[0].user, deliberate=False)
        with self.store.reading() as tx:
            batch = [read_job(tx, actor, job) for job in jobs]
        by_rules = {
            message: facts.keyed(rules.extract(message), "rules")
            for work in batch
            for message in work.messages
        }
        try:
            verdict = Verdict(self._consult(actor, batch, by_rules))
        except (LLMError, ConfigError) as error:
            verdict = Verdict(error=error)
        finished = 0
        for work in batch:
            try:
                finished += self._settle(actor, work, by_rules, verdict)
            except (InputError, NotFoundError) as error:  # one bad job must not hold up its batch
                if len(batch) == 1:
                    raise
                Queue(self.store, actor).fail([work.job], error)
        return finished

    def _settle(
        self, actor: Actor, work: Work, by_rules: dict[Message, list[Finding]], verdict: Verdict
    ) -> bool:
        """Commit a job and say whether it is finished. The rules stand in for an answer that is refused."""
        found = [each for message in work.messages for each in _findings(message, by_rules[message], verdict)]
        try:
            self._commit(
                actor, work, [each for each in found if work.gates.admit(each.candidate)], verdict.error
            )
        except (InputError, NotFoundError) as error:
            if not verdict.candidates:
                raise
            Meter(self.store, self.config, actor.user).add(failures=1)
            failure = LLMError(f"The extractor's answer cannot be stored: {error}")
            return self._settle(actor, work, by_rules, Verdict(error=failure))
        return verdict.error is None

    def _consult(
        self, actor: Actor, batch: list[Work], by_rules: dict[Message, list[Finding]]
    ) -> list[Candidate] | None:
        """The language model's candidates, or None if it is off, not worth asking or used up for today."""
        llm = open_llm(self.config) if Gates.of(self.config).facts else None
        if llm is None:
            return None
        with self.store.reading() as tx:
            earlier = earlier_messages(tx, actor, batch[0])
            # On a retry, the model must not bring back in other words what the user has since removed.
            messages = [
                message
                for work in batch
                for message in work.messages
                if work.gates.facts
                and not suspicion(message.text)
                and not any(facts.was_removed(tx, actor, finding) for finding in by_rules[message])
            ]
        meter = Meter(self.store, self.config, actor.user)
        if not (_has_substance(messages, earlier) and meter.reserve()):
            return None

        from memlake.capture.llm_extractor import INSTRUCTIONS, Question  # imports pydantic

        noted = [
            each.candidate.text
            for message in messages
            for each in by_rules[message]
            if each.candidate.explicit
        ]
        question = Question(messages, earlier=earlier, known=self._known(actor, messages), noted=noted)
        try:
            answer = llm.ask(INSTRUCTIONS, question.prompt, question.schema, timeout=self.timeout)
            meter.add(input_tokens=answer.input_tokens, output_tokens=answer.output_tokens)
            return question.candidates(answer.value)
        except LLMError:
            meter.add(failures=1)
            raise

    def _known(self, actor: Actor, messages: Sequence[Message]) -> list[Record]:
        """The memories nearest to the messages, those near the person's first."""
        known: dict[str, Record] = {}
        for message in sorted(messages, key=lambda message: not message.from_person):
            if len(known) < _MOST_KNOWN and (text := " ".join(prose_lines(message.text))):
                known |= {record.id: record for record in self.nearest(actor.user, text)}
        return list(known.values())

    def _commit(self, actor: Actor, work: Work, findings: list[Finding], error: Exception | None) -> None:
        """Store a job's results and settle it, both or neither. After an error it stays for a retry."""
        event = self.writer.prepare(actor, [work.event]) if work.event else []
        ready = [facts.prepare(self.writer, actor, finding) for finding in findings]
        with self.writer.operation(actor, "capture") as op:
            if not op.tx.jobs.is_open(work.job):
                return
            origin = self.writer.place(op, event[0]) if event else _turn_now(op, work)
            if origin and origin.status is Status.ACTIVE:
                facts.place_all(self.writer, op, ready, origin, work.gates)
            if error:
                Queue(self.store, actor).fail([work.job], error)
            elif work.job.kind == TURN:  # its source key already keeps a turn from being queued twice
                op.tx.jobs.remove(work.job)
            else:
                op.tx.jobs.finish(work.job)


def _turn_now(op: OpenOperation, work: Work) -> Record | None:
    """The job's turn, read again, since the user may have removed it while the model was thinking."""
    return op.tx.records.get_many(op.actor, [work.job.name]).get(work.job.name) if work.turn else None


def _findings(message: Message, by_rules: list[Finding], verdict: Verdict) -> list[Finding]:
    if verdict.candidates is None:
        return by_rules
    by_model = facts.keyed([each for each in verdict.candidates if each.source == message], "model")
    return [each for each in by_rules if each.candidate.explicit] + by_model


def _has_substance(messages: Sequence[Message], earlier: Sequence[Message]) -> bool:
    """Whether the person said more than thanks. An answer that comes alone is judged by its request."""
    typed = [each for each in messages if each.from_person] or [each for each in earlier if each.from_person]
    return bool(messages) and any(not is_pleasantry(message.text) for message in typed)

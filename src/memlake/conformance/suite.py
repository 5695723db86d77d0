"""Runs the scenarios against an implementation, inside a scratch directory that it removes afterwards."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress

from memlake.conformance import basic, extended, model, safety
from memlake.conformance.report import ConformanceReport, ConformanceResult
from memlake.conformance.subject import Failed, Scenario, Skipped, Subject, looks_empty
from memlake.conformance.targets import as_contract
from memlake.errors import InputError

LEVELS: dict[str, dict[str, Scenario]] = {
    "basic": basic.SCENARIOS,
    "extended": basic.SCENARIOS | extended.SCENARIOS | model.SCENARIOS | safety.SCENARIOS,
}
PROFILES = ("raw", "anthropic")

_MAX_DETAIL = 300


def run_conformance(
    impl: object, server_name: str = "anonymous", *, level: str = "basic", profile: str = "raw"
) -> ConformanceReport:
    """Test an object with the six operations, or one of the Anthropic SDK's memory tools.

    `level` is "basic" or "extended". The profile "raw" expects views of plain text; "anthropic" follows
    Anthropic's documentation, with numbered views, a unique match and no insert past the end.
    """
    results = _run(impl, _scenarios(level, profile), profile)
    return ConformanceReport(server_name, results, level, profile)


def conformance_tests(
    factory: Callable[[], object], *, level: str = "basic", profile: str = "raw"
) -> Callable[[str], None]:
    """A pytest test with one case for each scenario: `test_memory = conformance_tests(make_server)`."""
    import pytest

    scenarios = _scenarios(level, profile)

    def test(scenario: str) -> None:
        [result] = _run(factory(), {scenario: scenarios[scenario]}, profile)
        if result.skipped:
            pytest.skip(result.detail)
        if not result.passed:
            pytest.fail(result.detail, pytrace=False)

    return pytest.mark.parametrize("scenario", list(scenarios))(test)


def _scenarios(level: str, profile: str) -> dict[str, Scenario]:
    if level not in LEVELS:
        raise InputError(f"The level must be {' or '.join(LEVELS)}, not {level!r}.")
    if profile not in PROFILES:
        raise InputError(f"The profile must be {' or '.join(PROFILES)}, not {profile!r}.")
    return LEVELS[level]


def _run(impl: object, scenarios: Mapping[str, Scenario], profile: str) -> list[ConformanceResult]:
    memory, scratch = as_contract(impl), f"/memories/conformance-{uuid.uuid4().hex[:12]}"
    disposable = looks_empty(memory)
    try:
        return [
            _judge(name, scenario, Subject(memory, f"{scratch}/{number}", profile == "anthropic", disposable))
            for number, (name, scenario) in enumerate(scenarios.items(), start=1)
        ]
    finally:
        with suppress(Exception):  # a target that cannot delete has already failed a scenario for it
            memory.delete(scratch)


def _judge(name: str, scenario: Scenario, subject: Subject) -> ConformanceResult:
    try:
        scenario(subject)
    except Skipped as why:
        return ConformanceResult(name, False, str(why), skipped=True)
    except Failed as why:
        return ConformanceResult(name, False, str(why))
    except Exception as error:  # noqa: BLE001 - the target may raise anything, and that is its result
        detail = " ".join(f"raised {type(error).__name__}: {error}".split())
        return ConformanceResult(name, False, detail[:_MAX_DETAIL])
    return ConformanceResult(name, True)

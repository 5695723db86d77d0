"""Prefers records from the time that a query names, and turns that speak of that time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from memlake.recall.pool import Candidate, Pool
from memlake.recall.weights import score
from memlake.records import Filter
from memlake.store.tables.codec import from_micros
from memlake.text.dates import Period, mentions
from memlake.text.dates.periods import shifted
from memlake.text.terms import terms

_MOST_PERIODS = 2  # that are searched by themselves
_TOLD_WITHIN = timedelta(days=7)  # people tell of things in the days after them
_TOLD_LATER = 0.55  # how well a turn from those days fits
_VAGUE = timedelta(days=32)  # a turn that speaks of a whole year says little about any day in it
_FOR_TURNS = 2.0  # a turn's time is exact, and its wording is a poor guide, so time counts for more
_TELLS_WHEN = 0.7
_ASKED_FOR = 1.0  # log-odds of a record from a period when nothing else was asked: a clear match

# Looking for these first spares most passages the search for phrases.
_TIME_TERMS = frozenset(
    terms(
        "yesterday today tonight tomorrow ago last next week weekend month year recently morning"
        " monday tuesday wednesday thursday friday saturday sunday january february march april june july"
        " august september october november december 昨 今 天 周 月 年 星期 最近"
    )
) - {"星", "期", "最", "近"}


def admit_periods(pool: Pool, depth: int) -> None:
    """The best of a named period, which the best of all time may have left out."""
    for period in pool.query.periods[:_MOST_PERIODS]:
        if pool.query.only_time:
            newest = pool.tx.records.page(pool.actor, _during(pool.where, period), limit=depth)
            pool.admit(pool.tx.recall.openings([record.id for record in newest]))
        else:
            pool.gather(_during(pool.where, period._replace(end=period.end + _TOLD_WITHIN)), depth // 2)


def weigh_time(pool: Pool) -> None:
    query, weight = pool.query, pool.weights.time
    if query.asks_when:
        for turn in pool.turns():
            turn.add("time", weight * _TELLS_WHEN * _speaks_of_time(turn))
    if not query.periods:
        return
    fits = {candidate: _fit(candidate, query.periods) for candidate in pool.candidates.values()}
    if query.only_time:
        for candidate, fit in fits.items():
            if fit == 1:
                candidate.add("time", max(0.0, _ASKED_FOR + score(candidate.odds) - candidate.odds))
    # "Today" in a prompt must not hide a standing fact, unless something from today is a match too.
    rivalry = max((score(candidate.odds) for candidate, fit in fits.items() if fit == 1), default=0.0)
    for candidate, fit in fits.items():
        candidate.add("time", -weight * (1 - fit) * (_FOR_TURNS if candidate.is_turn else rivalry))


def _fit(candidate: Candidate, periods: Sequence[Period]) -> float:
    said = from_micros(candidate.sketch.at).astimezone()
    asked = [_nearest(period, said) for period in periods]
    if any(period.start <= said < period.end for period in asked):
        return 1
    if _speaks_of_time(candidate):
        for _, told in mentions(candidate.sketch.text, now=said):
            if told.end - told.start < _VAGUE and any(
                p.start < told.end and told.start < p.end for p in asked
            ):
                return 1
    was_fresh = candidate.is_turn and any(period.end <= said < period.end + _TOLD_WITHIN for period in asked)
    return _TOLD_LATER if was_fresh else 0


def _speaks_of_time(candidate: Candidate) -> bool:
    return not _TIME_TERMS.isdisjoint(candidate.sketch.terms.split())


def _nearest(period: Period, moment: datetime) -> Period:
    """ "In March" is any year's March."""
    years = moment.year - period.start.year
    if not (period.any_year and years and 1 < moment.year < 9999):
        return period
    return Period(shifted(period.start, "year", years), shifted(period.end, "year", years))


def _during(where: Filter, period: Period) -> Filter:
    since = max(period.start, where.since.astimezone()) if where.since else period.start
    until = min(period.end, where.until.astimezone()) if where.until else period.end
    return replace(where, since=since, until=until)

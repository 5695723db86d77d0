"""Decides what a later statement does to an earlier one.

Retiring a true fact is the worst mistake, so a change needs the same subject, word for word, and a
difference that cannot hold both ways. Anything less is at most a conflict, for a person to settle.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum, auto

from memlake.write.compare import families, quantities
from memlake.write.compare.grammar import Role, Trait
from memlake.write.compare.statement import CHOSEN, Slot, Statement, Word
from memlake.write.compare.tokens import senses


class Relation(Enum):
    NONE = auto()
    REPEAT = auto()
    CHANGE = auto()
    IMPLIED_CHANGE = auto()  # a change that leaves part of its subject unsaid: sure only if one record fits
    CONFLICT = auto()


_TIMES = frozenset({"weekday", "clock", "date"})
_SINGLE = (quantities.FAMILIES | families.EXCLUSIVE.keys() | {"region"}) - _TIMES

# How much of two subjects must be shared before a clash of values raises a doubt: of the smaller subject,
# and of the larger. Chosen on benchmarks/data/changes-tuning.json.
_SHARE_OF_SMALLER = 0.5
_SHARE_OF_LARGER = 0.25
_LONGEST_VALUE = 3  # words


def relation(old: Statement, new: Statement) -> Relation:
    if old.fingerprint == new.fingerprint:
        return Relation.REPEAT
    if not old.words or not new.words or Role.ALSO in new.roles - old.roles:
        return Relation.NONE
    if old.negated != new.negated:
        found = _denial(old, new)
    elif old.negated:
        return Relation.NONE  # ruling out one thing does not allow another
    else:
        found = _rejection(old, new) or _substitution(old, new)
    is_change = found in (Relation.CHANGE, Relation.IMPLIED_CHANGE)
    return Relation.CONFLICT if is_change and _says_more(old, new) else found


def resembles(one: Statement, other: Statement) -> bool:
    """Whether they are about much the same, whatever they say of it."""
    return _overlap(one.words, other.words)


def _says_more(old: Statement, new: Statement) -> bool:
    """Whether the old one adds to a list, or forbids something at length, and that would be lost with it."""
    return Role.ALSO in old.roles - new.roles or _size(old.rejected - new.forms - new.rejected) > 1


def _denial(old: Statement, new: Statement) -> Relation:
    """One says yes and the other no."""
    gone, come = _only_in(old, new), _only_in(new, old)
    if not gone and not come:
        return Relation.CHANGE if _order(old) == _order(new) else Relation.CONFLICT
    if new.negated and new.announces_change and not come and not old.compound and _is_detail(gone):
        return Relation.IMPLIED_CHANGE
    if _senses(gone) == _senses(come):
        return Relation.CONFLICT
    if gone and come:
        reworded = new.announces_change and not _are_parallel(gone, come) and not _values(gone + come)
        return _doubt(reworded and _overlap(old.words, new.words))
    narrower = gone or come
    if new.announces_change and not come:
        return _doubt(_size(new.forms) > 1 or any(word.named for word in new.words))
    return _doubt(_size(_forms(narrower)) <= _size(old.forms & new.forms) and not _is_scoped(narrower))


def _rejection(old: Statement, new: Statement) -> Relation | None:
    """The new one names what it replaces: "from MySQL to PostgreSQL", "uv, not pip"."""
    given_up = (new.rejected - new.forms) - old.rejected
    if not given_up or not given_up <= old.forms:
        return None
    targets = [word for word in old.words if word.form in given_up]
    come = _only_in(new, old)
    if not come or (old.has(Trait.MANY) and not new.has(Trait.MANY)):
        return Relation.NONE
    gone = [word for word in _only_in(old, new) if word.form not in given_up]
    choice = _choice(new, come, targets)
    extra = [word for word in come if word not in choice and word.trait is not Trait.SORT]
    gone = [word for word in gone if word.trait is not Trait.SORT]
    if gone and extra:
        return _doubt(not _are_parallel(gone, extra) and not _is_scoped(gone + extra))
    if not gone and not extra:
        return Relation.CHANGE
    is_choice = any(word.slot in CHOSEN or word.family for word in targets)
    sure = gone and is_choice and new.announces_change and not old.compound and _is_detail(gone)
    return Relation.IMPLIED_CHANGE if sure else _doubt(is_choice)


def _choice(new: Statement, come: list[Word], targets: list[Word]) -> list[Word]:
    """The words that take the place of the rejected ones."""
    kin = [word for word in come if word.family and word.family in {target.family for target in targets}]
    for slot in (Slot.HOME, Slot.USES, Slot.IS):
        kin = kin or [word for word in come if word.slot is slot]
    return kin or come


def _substitution(old: Statement, new: Statement) -> Relation:
    """Both say yes, to different things."""
    gone, come = _only_in(old, new), _only_in(new, old)
    if not gone and not come:
        swapped = _order(old) != _order(new) and old.has(Trait.ORDER) and _shape(old) == _shape(new)
        return _doubt(swapped)
    if not gone or not come or old.past or new.past:
        return Relation.NONE
    if old.has(Trait.MANY) and new.has(Trait.MANY) and not _is_limit(old, gone):
        is_taste = "like" in old.forms and bool(_values(gone) & _values(come) & families.EXCLUSIVE.keys())
        return _doubt((is_taste or Role.SWITCH in new.roles) and _overlap(old.words, new.words))
    if clashing := _values(gone) & _values(come):
        return _clash(old, new, clashing)
    if _forms(gone + come) == {"befor", "after"}:
        return _doubt(_shape(old) == _shape(new))
    return _swap(old, new, gone, come)


def _clash(old: Statement, new: Statement, clashing: set[str]) -> Relation:
    """They give different values of one family. Is it for the same thing?"""
    old_values = [word for word in _only_in(old, new) if word.family in clashing]
    new_values = [word for word in _only_in(new, old) if word.family in clashing]
    old_subject = [word for word in old.words if word not in old_values]
    new_subject = [word for word in new.words if word not in new_values]
    gone = [word for word in old_subject if word.form not in new.forms]
    come = [word for word in new_subject if word.form not in old.forms]
    if len(clashing) > 1:
        return _doubt(not gone and not come and (new.announces_change or clashing <= _TIMES | {"period"}))
    if _is_condition(old, old_values) and not new.announces_change:
        return Relation.NONE
    if all(word.trait is Trait.SORT for word in gone + come) and not (gone and come):
        if len(old_values) != len(new_values) or (len(old_values) > 1 and not new.announces_change):
            return Relation.CONFLICT
        sure = new.announces_change or _has_one_value(old, old_values[0], old_subject)
        if sure and not old_subject and Role.SWITCH not in new.roles and clashing - _SINGLE:
            return Relation.CONFLICT
        return Relation.CHANGE if sure else Relation.CONFLICT
    if not come and new_subject and new.announces_change and not old.compound and _is_detail(gone):
        return Relation.IMPLIED_CHANGE
    if _senses(old_subject) == _senses(new_subject):
        return Relation.CONFLICT
    if (gone and come and _are_parallel(gone, come)) or (_is_scoped(gone) and _is_scoped(come)):
        return Relation.NONE
    if not old_subject or not new_subject:
        return _doubt(new.announces_change and bool(clashing - quantities.FAMILIES - _TIMES))
    return _doubt(
        _overlap(old_subject, new_subject) and (new.announces_change or not _is_scoped(gone + come))
    )


def _has_one_value(old: Statement, value: Word, subject: list[Word]) -> bool:
    if value.family in _TIMES:
        return old.has(Trait.SCHEDULE, Trait.SETTING)
    if value.family in quantities.FAMILIES:
        return bool(subject)
    if value.slot is Slot.IS and old.has(Trait.SETTING, Trait.SORT):
        return True
    # With no subject, "we use MySQL" and "we use SQLite" can both be true.
    return value.family in _SINGLE and value.slot in CHOSEN and bool(subject)


def _is_condition(old: Statement, values: list[Word]) -> bool:
    """In "use tabs in Go" the language says when the rule applies; the value is the other word."""
    is_place = all(word.slot is Slot.PLACE and word.named and word.family not in _TIMES for word in values)
    return is_place and any(word.family and word.slot in CHOSEN for word in old.words)


def _is_limit(old: Statement, gone: list[Word]) -> bool:
    """ "Accepts at most 5 MB" has one value, though one can accept many things."""
    measured = _values(gone) & quantities.FAMILIES
    return bool(measured - {quantities.NUMBER}) or (
        bool(measured) and bool(old.forms & {"maximum", "minimum"})
    )


def _swap(old: Statement, new: Statement, gone: list[Word], come: list[Word]) -> Relation:
    """Words that no family knows took each other's place."""
    shared = [word for word in old.words if word.form in new.forms]
    if (
        not shared
        or max(_size(_forms(gone)), _size(_forms(come))) > _LONGEST_VALUE
        or _is_scoped(gone + come)
    ):
        return Relation.NONE
    old_slots, new_slots = ({word.slot for word in words} for words in (gone, come))
    if old.has(Trait.OWNER) and old_slots != {Slot.IS} and _is_owner(old, gone) and _is_owner(new, come):
        return Relation.CHANGE if new.announces_change and new.has(Trait.OWNER) else Relation.CONFLICT
    if not old_slots <= CHOSEN or not new_slots <= CHOSEN:
        return _doubt(Role.SWITCH in new.roles and bool(new_slots & CHOSEN) and not _values(gone + come))
    names = all(word.named and not word.family for word in gone + come)
    is_setting = old_slots == {Slot.IS} and any(word.trait in (Trait.SETTING, Trait.OWNER) for word in shared)
    is_home = old_slots == {Slot.HOME} and old.has(Trait.SOLE)
    if (is_setting and names) or (
        (is_setting or is_home) and new.announces_change and not _values(gone + come)
    ):
        return Relation.CHANGE
    has_purpose = any(
        word.slot is Slot.PURPOSE or word.trait in (Trait.SORT, Trait.SETTING) for word in shared
    )
    is_modifier = old.words[-1] in shared and old_slots == {Slot.USES}
    if old_slots == {Slot.IS} and not is_setting:
        return _doubt(new.announces_change or all(word.named for word in gone + come))
    return _doubt(
        is_setting or old_slots == {Slot.HOME} or has_purpose or is_modifier or Role.SWITCH in new.roles
    )


def _is_owner(statement: Statement, words: list[Word]) -> bool:
    """Whether the words are the "Ana" of "Ana owns billing" or of "billing is owned by Ana"."""
    verb = next((place for place, word in enumerate(statement.words) if word.trait is Trait.OWNER), None)
    if verb is None:
        return Role.SWITCH in statement.roles and not _values(words)
    is_passive = statement.words[-1].slot is Slot.HOME or verb == len(statement.words) - 1
    last = max((statement.words.index(word) for word in words if word.trait is not Trait.OWNER), default=verb)
    return last >= verb - 1 if is_passive else last < verb


def _doubt(condition: bool) -> Relation:
    return Relation.CONFLICT if condition else Relation.NONE


def _only_in(one: Statement, other: Statement) -> list[Word]:
    return [word for word in one.words if word.form not in other.forms]


def _forms(words: Iterable[Word]) -> set[str]:
    return {word.form for word in words}


def _senses(words: Iterable[Word]) -> set[str]:
    return {senses().get(word.form, word.form) for word in words if word.trait is not Trait.SORT}


def _values(words: Iterable[Word]) -> set[str]:
    return {word.family for word in words if word.family}


def _order(statement: Statement) -> list[str]:
    return list(dict.fromkeys(word.form for word in statement.words))


def _shape(statement: Statement) -> list[bool]:
    return [word.trait is Trait.ORDER for word in statement.words]


def _size(forms: Iterable[str]) -> float:
    """In words, of which a Chinese character is about half."""
    return sum(0.5 if len(form) == 1 and not form.isascii() else 1 for form in forms)


def _overlap(one: Sequence[Word], other: Sequence[Word]) -> bool:
    smaller, larger = sorted((_size(_senses(one)), _size(_senses(other))))
    shared = _size(_senses(one) & _senses(other))
    return shared >= max(1, _SHARE_OF_SMALLER * smaller, _SHARE_OF_LARGER * larger)


def _are_parallel(gone: list[Word], come: list[Word]) -> bool:
    """Different words in the same place name different things: "access tokens", "refresh tokens"."""
    return {word.slot for word in gone} == {word.slot for word in come} and _senses(gone).isdisjoint(
        _senses(come)
    )


def _is_scoped(words: list[Word]) -> bool:
    return any(word.trait is Trait.SCOPE for word in words)


def _is_detail(words: list[Word]) -> bool:
    """Whether the words can go unsaid without the statement being about something else."""
    if _size(_forms(words)) > 2 or _is_scoped(words) or _values(words):
        return False
    return all(word.slot is not Slot.SUBJECT or word.trait in (Trait.SORT, Trait.SETTING) for word in words)

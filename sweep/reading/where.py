"""`--where`: which features to keep, by their attributes."""

import operator
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time
from decimal import Decimal
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from sweep.model.arrays import Bools, Values
from sweep.model.errors import InputError
from sweep.model.features import Features, Source, own_name
from sweep.model.values import value_key
from sweep.reading.formats.text import to_timestamp

FORMS = "NAME, NAME=A,B or NAME!=A,B, or <, <=, > or >= with a number or a time like 2024-05-31"

# NAME!=A keeps all where no file has NAME, unless NAME is this similar to a name that is there.
_NEAR_MISS = 0.75

_MEMBERSHIP = re.compile(r"(.*?)(?:(!=|==?)(.*))?", re.S)
_QUOTED = re.compile(r"""^\s*(['"])(.*)\1\s*$""", re.S)  # as SQL spells a value
_COMPARISON = re.compile(r"([^=<>]*[^=<>\s])\s*([<>]=?)([^=]*)")
_MISTYPED = re.compile(r"[^=]*(?:[<>]!?=|(?<!!)= *[<>] *[-+.]?\d)")  # as in a>=x and a=>1
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
_TIME_OF_DAY = re.compile(r"\d\d:\d\d")


class Ordered(NamedTuple):
    """A value that has an order. Only two of the same kind can be compared."""

    kind: str
    value: Any


def ordered(text: str) -> Ordered | None:
    with suppress(ValueError, ArithmeticError):
        if _NUMBER.fullmatch(text):
            return Ordered("a number", Decimal(text))
        moment: datetime | time
        if _DATE.match(text):
            kind, moment = "a date", to_timestamp(text)
        elif _TIME_OF_DAY.match(text):
            kind, moment = "a time of day", time.fromisoformat(text)
        else:
            return None
        return Ordered(f"{kind} {'with' if moment.tzinfo else 'without'} a time zone", moment)
    return None


@dataclass(frozen=True)
class Condition:
    """It takes values as `value_key` spells them, so the empty text is a missing value."""

    option: str  # where, where-a or where-b
    text: str
    name: str
    sign: str  # =, != or a comparison. A bare NAME is NAME!= with no value.
    values: frozenset[str] = frozenset()  # for = and !=
    bound: Ordered | None = None  # for a comparison

    def verdict(self, key: str) -> bool | None:
        """None for a value that is given, but is of another kind than a comparison's bound."""
        if self.bound is None:
            return (key in self.values) == (self.sign == "=")
        if (own := ordered(key)) is None or own.kind != self.bound.kind:
            return None if key else False
        return bool(_OPERATORS[self.sign](own.value, self.bound.value))

    def holds(self, key: str) -> bool:
        return bool(self.verdict(key))

    @property
    def needs_value(self) -> bool:
        return not self.holds("")

    def applies_to(self, names: Iterable[str]) -> bool:
        return self.name.casefold() in map(str.casefold, names)


def conditions(where: str | Iterable[str] | None, option: str = "where") -> tuple[Condition, ...]:
    if where is None:
        return ()
    many = isinstance(where, Iterable) and not isinstance(where, str | dict)
    return tuple(_condition(text, option) for text in (where if many else [where]))


def _condition(text: object, option: str) -> Condition:
    found = _MEMBERSHIP.fullmatch(text) if isinstance(text, str) else None
    whole = found[0].strip() if found else ""
    if (compared := _COMPARISON.fullmatch(whole)) and (bound := ordered(compared[3].strip())):
        return Condition(option, whole, compared[1], compared[2], bound=bound)
    if not found or not found[1].strip() or _MISTYPED.match(whole):
        raise InputError(f"--{option} takes {FORMS}, not {text!r:.60}")
    name, sign, listed = found.groups("")
    # The whole text counts too, since a value may hold a comma.
    typed = [listed, *(one for one in listed.split(",") if one.strip())]
    values = {*map(value_key, typed), *(value_key(_QUOTED.sub(r"\2", one)) for one in typed)}
    sign = "=" if sign.startswith("=") else "!="
    return Condition(option, whole, name.strip(), sign, frozenset(values))


def described(where: Sequence[Condition], dashes: str = "--") -> str:
    """As in "--where highway and lanes>1 and --where-a name=Elm"."""
    return " and ".join(
        f"{dashes}{option} {' and '.join(condition.text for condition in same)}"
        for option, same in groupby(where, lambda condition: condition.option)
    )


def check_present(files: Sequence[tuple[Sequence[Condition], Iterable[str]]]) -> None:
    """Each condition must apply to some file. Each file gives its conditions and attributes."""
    for condition in dict.fromkeys(condition for where, _ in files for condition in where):
        names = [*dict.fromkeys(name for where, own in files if condition in where for name in own)]
        if condition.applies_to(names):
            continue
        from difflib import get_close_matches

        folded = [name.casefold() for name in names]
        is_typo = get_close_matches(condition.name.casefold(), folded, cutoff=_NEAR_MISS)
        if condition.needs_value or is_typo:
            option = f"--{condition.option}"
            which = "" if option == "--where" else f" that {option} is for"
            hint = f"{option} takes {FORMS}; " if re.search("[<>~, ]", condition.name) else ""
            # A map may have hundreds of tags, so those that may have been meant come first.
            listed = _listed([*dict.fromkeys(get_close_matches(condition.name, names) + names)])
            cause = f'no file{which} has the attribute "{condition.name}"'
            raise InputError(f"{cause}; {hint}the input has: {listed}")


def select(features: Features, where: Sequence[Condition]) -> Features:
    """The features of one file that meet each condition on an attribute that the file has."""
    source = features.source
    where = [condition for condition in where if condition.applies_to(source.attributes)]
    if not where:
        return features
    columns = [_keys(source, condition) for condition in where]
    verdicts = np.array(list(map(_verdicts, where, columns)))
    met, unknown = verdicts == 1, verdicts == -1
    # A value that cannot be compared matters only if no other condition rules its feature out.
    undecided = verdicts.all(axis=0)
    unread = list(source.unread)
    for condition, keys, holds, own in zip(where, columns, met, unknown, strict=True):
        _refuse_if_changing(features, condition, holds)
        _refuse_other_case(source.name, condition, keys, where)
        if len(rows := np.flatnonzero(own & undecided)):
            unread.append(_incomparable(source.name, condition, keys[rows[0]]))
    kept: Any = met.all(axis=0)
    notes = (*source.notes, described(where, dashes=""))
    source = replace(source, notes=notes, unread=tuple(unread), given=kept)
    return replace(features, source=source).only(kept)


def _refuse_if_changing(features: Features, condition: Condition, holds: Bools) -> None:
    """A condition keeps or drops a whole feature, so it must say the same at every vertex."""
    lines = features.geometries
    if name := own_name(condition.name, lines.columns):
        owners = np.repeat(lines.owners, lines.counts)
        keys = list(map(value_key, lines.column(name).tolist()))
        if len(wrong := owners[(_verdicts(condition, keys) == 1) != holds[owners]]):
            label = features.source.labels[wrong[0]]
            raise InputError(
                f'{features.source.name}: "{name}" changes along a path, so '
                f'{described([condition])} holds for only part of "{label}"; '
                "choose the rows before you give the file, or filter the answer of --keep"
            )


def _refuse_other_case(
    file: str, condition: Condition, keys: list[str], where: Sequence[Condition]
) -> None:
    """Yes may be yes as someone else typed it, or another code. A condition has to say which."""
    folded = {value.casefold() for value in condition.values}
    named = {value for one in where if one.applies_to([condition.name]) for value in one.values}
    if alike := sorted(key for key in set(keys) - named if key.casefold() in folded):
        raise InputError(
            f"{file}: {described([condition])} minds letter case, and the file has "
            f"{_listed(alike)}; add that to the values, or leave it out with "
            f"--{condition.option} '{condition.name}!={alike[0]}'"
        )


def _keys(source: Source, condition: Condition) -> list[str]:
    """Each feature's value. Where names differ only in case, a value under any of them counts."""
    names = [name for name in source.attributes if condition.applies_to([name])]
    keys, *columns = (list(map(value_key, source.attributes[name])) for name in names)
    for others in columns:
        keys = [
            other if not key or (other and other in condition.values) else key
            for key, other in zip(keys, others, strict=True)
        ]
    return keys


def _verdicts(condition: Condition, keys: list[str]) -> Values:
    """1 where it holds, 0 where not, and else -1. Most values repeat, so each is tested once."""
    answers = {key: {True: 1, False: 0, None: -1}[condition.verdict(key)] for key in set(keys)}
    return np.fromiter(map(answers.__getitem__, keys), np.int8, len(keys))


def _incomparable(file: str, condition: Condition, value: str) -> str:
    assert condition.bound
    way_out = f"leave it out with --{condition.option} '{condition.name}!={value:.40}'"
    if (own := ordered(value)) and own.kind.startswith("a date with "):
        way_out = "give a zone, as in 2024-05-31T00:00Z"
    cause = f'cannot compare "{value:.40}", which is not {condition.bound.kind}'
    return f"{file}: {described([condition])} {cause}; {way_out}"


def _listed(names: Sequence[str], most: int = 30) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return (", ".join(names[:most]) or "none") + more

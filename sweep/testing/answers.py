"""Reading what a routine returns or prints. All of an answer is read, or it is `Unreadable`.

An answer is first taken apart into records, one for each line or item. A `Form` then says what
the bare numbers of a record mean.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import chain, product
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sweep.model.kinds import KINDS, Case
from sweep.testing.oracle import Point, nearest

SHOWN = 300  # characters of an answer or of an error message

# The parts of a record, by their role:
#   numbers: those without a name; None holds the place of a point, t or u that is absent
#   positions, coordinates, parameters: those of named fields
#   flags: each plain yes or no
#   hints: a yes or no that a word such as "intersect" implies, if nothing else tells
#   names: cases, kinds, "parallel" or "collinear"
#   cases: words that are a case's name, if a case was asked for
Record = defaultdict[str, list[Any]]
_ROLES = {
    "meets": "flags",
    "case": "cases",
    "kind": "names",
    **dict.fromkeys(["i", "j", "segments"], "positions"),
    **dict.fromkeys(["x", "y", "point", "end"], "coordinates"),
    **dict.fromkeys(["t", "u"], "parameters"),
}
_GEOJSON_MEMBERS = ("features", "geometry", "geometries", "coordinates")

# What bare numbers mean. "x y" may be followed by an overlap's other end, or by t and u.
POINTS, PAIRS, PAIR_THEN_POINT, POINT_THEN_POSITIONS = "x y", "i j", "i j x y", "x y i j …"

_NUMBER = re.compile(
    r"(?<![\w.])[-+]?(?:\d+/0*[1-9]\d*|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|(?:nan|inf|none|null)\b)"
)
_PROMPT = re.compile(r"(?i)\b(?:enter|input)\b[^:\n]*:?|\bcase #\d+")
_BLANK = re.compile(r"\W*|set\(\)|\D*:\s*")  # an empty collection, or a heading
_YES = re.compile(r"\b(?:yes|true)\b|^y$")
_NO = re.compile(r"\b(?:no|not|non|never|false|nil|undefined|empty|disjoint|outside)\b|n't|^n$")
_MEETING = re.compile(r"intersect|meet|cross|touch|overlap|^(?:end)?point$")
_RELATIONS = re.compile(r"(?<!no )(?<!no[nt] )\b(?:parallel|collinear|overlap)")
_CASE_NAMES = re.compile("|".join(case.name.lower().replace("_", " ") for case in Case))


class Unreadable(Exception):
    """Its message says which part of the answer could not be read."""


class Reply(NamedTuple):
    """An answer as plain data, which can be sent between processes."""

    text: str  # for messages
    records: Sequence[Record] = ()
    unreadable: str = ""  # why, if it could not be taken apart
    is_silent: bool = False  # it printed at most a prompt, or returned None for a list
    is_list: bool = False  # so that one record is no mere yes
    printing_error: tuple[float, float] = (0, 0)  # absolute, and relative


def reply_of(answer: Any, of_a_pair: bool) -> Reply:
    if answer is None or (of_a_pair and answer is False):
        return Reply(repr(answer), is_silent=not of_a_pair)
    groups: list[Iterable[tuple[str, Any]]]
    if isinstance(answer, str):
        reply = Reply(" / ".join(answer.strip()[:SHOWN].splitlines()) or "(nothing)")
        answer = _parsed(_PROMPT.sub("", answer))
    else:
        reply = Reply(" ".join(f"{answer!r:.{SHOWN}}".split()))
    try:
        if isinstance(answer, str):
            if of_a_pair:  # these are labels, and no positions
                answer = re.sub(r"(?i)\b(?:segment|line) #?[12]\b", " ", answer)
            error = _printing_error(answer)
            reply = reply._replace(is_silent=not answer.strip(), printing_error=error)
            groups = [_words(line) for line in answer.splitlines() if not _BLANK.fullmatch(line)]
        else:
            answer = _contents(answer)
            items = answer if isinstance(answer, list) else [answer]
            scalars = sum(isinstance(item, Real | str) for item in items)
            reply = reply._replace(is_list=items is answer and not scalars)
            # One scalar is a yes or a count before the records. Several belong to one record.
            groups = [_parts(item) for item in (items if scalars < 2 else [items])]
        records = [_record(each) for each in ([chain(*groups)] if of_a_pair and groups else groups)]
    except (Unreadable, RecursionError, ValueError) as why:  # Python limits a number's digits
        return reply._replace(unreadable=str(why))
    return reply._replace(records=records)


def _parsed(text: str) -> Any:
    """JSON, as one document or one on each line. Other text stays as it is."""
    if re.match(r"[\s\[]*[\[{]", text):
        for document in text, f"[{','.join(filter(str.strip, text.splitlines()))}]":
            with suppress(ValueError, RecursionError):
                return json.loads(document)
    return text


def _record(parts: Iterable[tuple[str, Any]]) -> Record:
    record: Record = defaultdict(list)
    for role, part in parts:
        record[role].append(part)
    return record


def _parts(value: Any, role: str = "numbers") -> Iterator[tuple[str, Any]]:
    """Each part of a value, with its role."""
    if isinstance(value := _contents(value), list):
        yield from (part for item in value for part in _parts(item, role))
    elif value is None:
        yield "numbers", None
    elif role == "flags" or isinstance(value, bool):
        yield "flags", bool(value)
    elif role == "cases" or isinstance(value, Case):
        yield "names", _case_name(value)
    elif isinstance(value, str | Enum):
        if not (parts := [*_words(value.name if isinstance(value, Enum) else value)]):
            raise Unreadable(f'"{value}" cannot be checked')
        yield from parts
    elif isinstance(value, (float, int, Real, Decimal)) and role != "names":
        yield role, nearest(value)
    elif isinstance(value, dict) and value.keys() == {"x", "y"}:  # a point like any other
        yield from _parts([value["x"], value["y"]], role)
    elif isinstance(value, dict):
        for name in value.keys() - _ROLES:
            raise Unreadable(f'its field "{name}" cannot be checked')
        for name in filter(value.__contains__, _ROLES):
            yield from _parts(value[name], _ROLES[name])
    else:
        raise Unreadable(f"a {type(value).__name__} is no known form of answer")


def _contents(value: Any) -> Any:
    """A list for any collection or geometry, and a dict for anything with named fields."""
    if value is None or isinstance(value, (float, int, str, bytes, list)):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, complex):
        return [value.real, value.imag]
    if hasattr(value, "geom_type"):  # Shapely's
        value = value.__geo_interface__
    if isinstance(value, Mapping):
        for member in value.keys() & _GEOJSON_MEMBERS:
            if value.get("properties"):
                raise Unreadable("a feature's properties cannot be checked")
            return _contents(value[member] or ())
        return dict(value) if any(isinstance(key, str) for key in value) else list(value.items())
    if isinstance(value, tuple):
        names = getattr(value, "_fields", ())
        return dict(zip(names, value, strict=True)) if names and {*names} <= {*_ROLES} else [*value]
    if any(hasattr(value, name) for name in ("x", "point", "i", "case")):
        ours = type(value).__module__.startswith("sweep.")  # their other fields say the same again
        others = [] if ours else [name for name in getattr(value, "__dict__", ()) if name[0] != "_"]
        return {name: getattr(value, name) for name in (*_ROLES, *others) if hasattr(value, name)}
    return list(value) if isinstance(value, Iterable) else value


def _words(line: str) -> Iterator[tuple[str, Any]]:
    """The parts of a line of text. Any other words are labels, as in "x = 1"."""
    for word in (numbers := _NUMBER.findall(line.lower())):
        absent = word.endswith(("none", "null"))
        yield "numbers", None if absent else nearest(Fraction(word) if "/" in word else float(word))
    words = " ".join(re.findall(r"[a-z']+", _NUMBER.sub(" ", line.lower())))
    relations = _RELATIONS.findall(words)
    yield from (("names", name) for name in ([words] if words in KINDS else relations))
    yield from (("cases", name) for name in _CASE_NAMES.findall(words.replace("not ", "non ")))
    no, yes, meeting = (bool(each.search(words)) for each in (_NO, _YES, _MEETING))
    if (no or yes) and not (numbers and len(words) == 1):
        yield "flags", not no
    elif meeting or "parallel" in relations:
        yield "hints", meeting


def _printing_error(text: str) -> tuple[float, float]:
    """How far printing may have moved its numbers: to fixed decimals, or to six digits."""
    words = [word for word in _NUMBER.findall(text.lower()) if not re.search("[/n]", word)]
    places = {len(found[1]) for word in words if (found := re.search(r"\.(\d+)$", word))}
    fixed = 0.5 * 10.0 ** -min(places) if len(places) == 1 and min(places) >= 2 else 0.0
    digits = (len(re.sub(r"e.*|\D", "", word).lstrip("0")) for word in words)
    return fixed, 5e-6 if max(digits, default=7) <= 6 else 0.0


class Claim(NamedTuple):
    """What one record says. What it does not say is empty."""

    meets: bool
    positions: list[int]  # of segments, counted from 0
    points: list[Point]  # one, or the ends of an overlap
    t_and_u: list[float]
    names: set[str]


class Form(NamedTuple):
    """How a routine's answers are read."""

    answers: str | None  # as the option has it; None: for a pair, yes, no or the point
    of_a_pair: bool  # the answer is one record, about the only two segments
    layout: str = POINTS
    first: int = 0  # the position of the first segment
    t_and_u: bool = False  # what two numbers after a point are, if not an overlap's other end

    def read(self, reply: Reply) -> tuple[list[Claim], int]:
        """The claims, and the answer as a number: a count, or a bool."""
        if reply.unreadable:
            raise Unreadable(reply.unreadable)
        if self.of_a_pair:
            if reply.records and not reply.is_list and not any(reply.records[0].values()):
                raise Unreadable("it says neither yes nor no")
            claim = self._claim_of_a_pair(reply.records[0] if reply.records else _record([]))
            return [claim], claim.meets
        claims, counts = [], []
        for record in reply.records:
            numbers = [each for each in record["numbers"] if each is not None]
            if len(numbers) == 1:
                counts += _whole([max(numbers.pop(), 0)])
            # Points, or pairs, may run on with no break between them.
            named = record["coordinates"] or record["positions"]
            width = 2 if self.layout in (POINTS, PAIRS) and not named else len(numbers) or 1
            for start in range(0, len(numbers) or bool(named), width):
                claims.append(self._claim(record, numbers[start : start + width]))
        claims = [each for each in claims if each.meets]
        said = [flag for each in reply.records for flag in each["flags"]] + counts
        if self.answers == "count":
            if claims or len(said) != 1 or said[0] is True:
                raise Unreadable("it is not one number")
            return [], int(said[0])
        said = said or [True for each in reply.records if claims or True in each["hints"]]
        yes = bool(claims) or any(said)
        if yes and not all(said):
            raise Unreadable("it says both yes and no")
        if not (yes or said or reply.is_list or all(each["numbers"] for each in reply.records)):
            raise Unreadable("it says neither yes nor no")
        if any(each != (yes if self.answers == "any" else len(claims)) for each in counts):
            raise Unreadable("a number by itself is not the count of its records")
        listed = [each.points if self.answers == "points" else each.positions for each in claims]
        if yes and self.answers != "any" and not (listed and all(listed)):
            raise Unreadable(f"it gives no {self.answers}")
        return claims, yes

    def _claim_of_a_pair(self, record: Record) -> Claim:
        record, numbers = record.copy(), record["numbers"]
        cases = record["cases"] if self.answers == "case" else []
        # A number that is left over leads: a case, a 1 or 0, or how many points follow.
        if sum(each is not None for each in numbers) % 2 and numbers[0] is not None:
            lead, *numbers = numbers
            if self.answers == "case":
                cases = [*cases, lead]
            elif lead in (-1, 0, 1, len(numbers) / 2):
                record["flags"] = [*record["flags"], lead > 0]
            else:
                raise Unreadable(f"{lead:g} is no yes or no; for a case, give --answers case")
        record["names"] = [*record["names"], *map(_case_name, cases)]
        if self.answers == "case" and Case.__members__.keys().isdisjoint(record["names"]):
            raise Unreadable("it names none of the five cases")
        record["positions"] = record["positions"] or [0, 1]
        return self._claim(record, numbers)

    def _claim(self, record: Record, numbers: list[Any]) -> Claim:
        flags, positions, t_and_u = record["flags"], record["positions"], record["parameters"]
        if len(set(flags)) > 1:
            raise Unreadable("it says both yes and no")
        values = [each for each in numbers if each is not None]
        if self.layout == POINT_THEN_POSITIONS:
            values, positions = values[:2], positions + values[2:]
        elif self.layout != POINTS:
            positions, values = positions + values[:2], values[2:]
        if (len(values) == 4 and self.t_and_u) or (len(values) == 2 and numbers[0] is None):
            values, t_and_u = values[:-2], t_and_u + values[-2:]
        values = record["coordinates"] + values
        if False in flags and not record["parameters"]:  # what follows a no only holds a place
            values, t_and_u = [], []
        if len(values) not in (0, 2, 4) or len(t_and_u) not in (0, 2) or len(positions) == 1:
            raise Unreadable("some of its numbers have no known meaning")
        if t_and_u and len(positions) != 2:
            raise Unreadable("t and u can be checked only beside the positions of their pair")
        # NaN, like None, holds the place of what is absent.
        values, t_and_u = ([] if all(map(math.isnan, each)) else each for each in (values, t_and_u))
        points = list(zip(values[::2], values[1::2], strict=True))
        names = set(record["names"])
        if cases := names & Case.__members__.keys():
            flags = flags or [Case[min(cases)] in (1, 4)]
        hinted = True in record["hints"] and not numbers
        meets = flags[0] if flags else bool(points or hinted or (positions and not self.of_a_pair))
        return Claim(meets, [at - self.first for at in _whole(positions)], points, t_and_u, names)


def forms(wanted: str | None, of_a_pair: bool, reply: Reply) -> list[Form]:
    """Those that a reply may have: the plainest first, and a full list before a mere yes."""
    if of_a_pair and wanted not in ("pairs", "count"):
        return [Form(wanted, True, t_and_u=each) for each in (False, True)]
    layouts = {
        "points": [POINTS, POINT_THEN_POSITIONS, *[PAIR_THEN_POINT] * bool(wanted)],
        "pairs": [PAIRS, PAIR_THEN_POINT, POINT_THEN_POSITIONS],
        "count": [POINTS],
        "any": [POINTS, PAIRS, PAIR_THEN_POINT, POINT_THEN_POSITIONS],
    }
    types = [wanted] if wanted else ["points", "pairs"] if reply.is_list else layouts
    details = (product([each], [False], layouts[each], (0, 1), (False, True)) for each in types)
    return [Form(*each) for each in chain(*details)]


def _whole(numbers: list[float]) -> list[int]:
    if any(each % 1 != 0 for each in numbers):
        raise Unreadable("a position or a count is not a whole number")
    return list(map(int, numbers))


def _case_name(case: Any) -> str:
    """Of a case that is given by its number or its name."""
    name = re.sub(r"[\s-]", "_", str(case.name if isinstance(case, Enum) else case).upper())
    for each in Case:
        if case == each or name == each.name:
            return each.name
    raise Unreadable("it names none of the five cases")

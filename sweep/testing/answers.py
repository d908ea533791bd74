"""Reading what a routine returns or prints. All of an answer is read, or it is `Unreadable`."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sweep.model.kinds import KINDS, Case
from sweep.testing.oracle import Point, nearest

SHOWN = 300  # characters of an answer or of an error message
NOTHING = "(nothing)"  # how an empty output is shown

# What the numbers of a record mean. "x y" may be followed by an overlap's other end, or by t and u.
POINTS, PAIRS, SEGMENTS = "x y", "i j", "x1 y1 … x4 y4"
PAIR_THEN_POINT, POINT_THEN_POSITIONS = "i j x y", "x y i j …"
_WIDTHS = {POINTS: 2, PAIRS: 2, SEGMENTS: 8}  # these may also run on, with no break between records

_FIELDS = ("meets", "case", "kind", "i", "j", "segments", "x", "y", "point", "end", "t", "u")
_GEOJSON_MEMBERS = ("features", "geometry", "geometries", "coordinates")
_DEEPEST = 16

_NUMBER = re.compile(
    r"(?<![\w.])[-+]?(?:\d+/0*[1-9]\d*|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|(?:nan|inf|none|null)\b)"
)
_PROMPT = r"\b(?:enter|input)\b[^:\n]*:?|\bcase #\d+"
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
    value: Any  # None, bools, floats and text, in lists and dicts; or an Unreadable


def reply_of(answer: Any) -> Reply:
    if isinstance(answer, str):
        text = " / ".join(answer.strip()[:SHOWN].splitlines()) or NOTHING
        if re.match(r"[\s\[]*[\[{]", answer):  # JSON, as one document or one on each line
            for document in answer, f"[{','.join(filter(str.strip, answer.splitlines()))}]":
                with suppress(ValueError, RecursionError):
                    answer = json.loads(document)
                    break
    else:
        text = " ".join(f"{answer!r:.{SHOWN}}".split())
    try:
        return Reply(text, _plain(answer, 0))
    except Unreadable as error:
        return Reply(text, error)


def _plain(value: Any, depth: int) -> Any:
    if value is None or type(value) in (bool, float, str):
        return value
    if isinstance(value, Case):
        return {"case": float(value)}
    if isinstance(value, np.ndarray | np.generic) and not isinstance(value, Real):
        return _plain(value.tolist(), depth)
    if isinstance(value, Real | Decimal):
        return nearest(value)
    if isinstance(value, str | Enum):
        return str(value) if isinstance(value, str) and not isinstance(value, Enum) else value.name
    if isinstance(value, complex):
        return [value.real, value.imag]
    if type(value) not in (tuple, list):
        value = _contents(value)
    if depth > _DEEPEST or isinstance(value, bytes) or not isinstance(value, Iterable):
        raise Unreadable(f"a {type(value).__name__} is no known form of answer")
    if not isinstance(value, Mapping):
        return [_plain(item, depth + 1) for item in value]
    for name in value.keys() - _FIELDS:
        raise Unreadable(f'its field "{name}" cannot be checked')
    if value.keys() == {"x", "y"}:
        return _plain((value["x"], value["y"]), depth)
    return {name: _plain(value[name], depth + 1) for name in _FIELDS if name in value}


def _contents(value: Any) -> Any:
    """The coordinates of a geometry, the named fields of an object, or the items of a dict."""
    if hasattr(value, "geom_type"):  # Shapely's
        value = value.__geo_interface__
    if isinstance(value, Mapping):
        for member in value.keys() & _GEOJSON_MEMBERS:
            if value.get("properties"):
                raise Unreadable("a feature's properties cannot be checked")
            return _contents(value[member] or ())
        return value if any(isinstance(key, str) for key in value) else list(value.items())
    if isinstance(value, tuple):
        names = getattr(value, "_fields", ())
        return dict(zip(names, value, strict=True)) if names and {*names} <= {*_FIELDS} else value
    if not any(hasattr(value, name) for name in ("x", "point", "i", "case")):
        return value
    ours = type(value).__module__.startswith("sweep.")  # their other fields say the same again
    others = [] if ours else [name for name in getattr(value, "__dict__", ()) if name[0] != "_"]
    return {name: getattr(value, name) for name in (*_FIELDS, *others) if hasattr(value, name)}


@dataclass
class Claim:
    """What one record of an answer says. What it does not say is empty."""

    meets: bool | None = None
    positions: list[int] = field(default_factory=list)  # of segments, counted from 0
    points: list[Point] = field(default_factory=list)  # one, or the ends of an overlap
    t_and_u: tuple[float, float] | None = None
    names: set[str] = field(default_factory=set)  # a case, a kind, "parallel" or "collinear"
    segments: list[set[Point]] = field(default_factory=list)  # in place of positions


class _Record:
    """The parts of one record, sorted by their type. A `Form` gives them their meaning."""

    def __init__(self, value: Any, names_a_case: bool = False) -> None:
        self.flags: list[bool] = []  # each plain yes or no
        self.numbers: list[Any] = []  # None holds the place of a point, t or u that is absent
        self.fields: dict[str, Any] = {}
        self.names: set[str] = set()
        self.implied: bool | None = None  # by words such as "intersect", if nothing else tells
        self._names_a_case = names_a_case
        if isinstance(value, str):
            for line in value.splitlines():
                self._add_text(line)
        else:
            self._add(value)

    def _add(self, value: Any) -> None:
        if isinstance(value, bool):
            self.flags.append(value)
        elif isinstance(value, list):
            for item in value:
                self._add(item)
        elif isinstance(value, dict):
            if self.fields:
                raise Unreadable("it has several records where one is expected")
            self.fields = value
        elif not isinstance(value, str):
            self.numbers.append(value)
        elif not self._add_text(value):
            raise Unreadable(f'"{value}" cannot be checked')

    def _add_text(self, text: str) -> bool:
        """Whether any of it means something. Other words are labels, as in "x = 1"."""
        text = re.sub(_PROMPT, " ", text.lower())
        numbers = list(map(_number, _NUMBER.findall(text)))
        self.numbers += numbers
        words = " ".join(re.findall(r"[a-z']+", _NUMBER.sub(" ", text)))
        if self._names_a_case and (name := _CASE_NAMES.search(words.replace("not ", "non "))):
            self.names.add(name[0].upper().replace(" ", "_"))
            return True
        relations = _RELATIONS.findall(words)
        self.names |= {words} if words in KINDS else {*relations}
        no, yes, meeting = (bool(each.search(words)) for each in (_NO, _YES, _MEETING))
        if (no or yes) and not (numbers and len(words) == 1):
            self.flags.append(not no)
        elif meeting or "parallel" in relations:
            self.implied = meeting
        return bool(numbers or relations or no or yes or meeting)


@dataclass(frozen=True)
class Form:
    """How a routine's answers are read."""

    answers: str | None  # as the option has it; None: for a pair, yes, no or the point
    of_a_pair: bool  # the answer is one record, about the only two segments
    layout: str = POINTS
    first: int = 0  # the position of the first segment
    t_and_u: bool = False  # what two numbers after a point are, if not an overlap's other end

    def read(self, value: Any) -> list[Claim]:
        if isinstance(value, Unreadable):
            raise value
        if not self.of_a_pair:
            return self._claims(records_in(value))
        if isinstance(value, str):  # labels, and no positions
            value = re.sub(r"(?i)\b(?:segment|line) #?[12]\b", " ", value)
        return [self._claim_of_a_pair(_Record(value, self.answers == "case"), _is_blank(value))]

    def count(self, value: Any) -> int:
        if isinstance(value, Unreadable):
            raise value
        record = _Record(value)
        if isinstance(value, str) and record.flags == [False] and not record.numbers:
            return 0
        if record.flags or record.fields or len(record.numbers) != 1 or isinstance(value, list):
            raise Unreadable("it is not one number")
        return _whole(record.numbers)[0]

    def _claim_of_a_pair(self, record: _Record, blank: bool) -> Claim:
        numbers = record.numbers
        # A number that is left over leads: a case, a 1 or 0, or how many points follow.
        if sum(each is not None for each in numbers) % 2 and numbers[0] is not None:
            lead = numbers.pop(0)
            if self.answers == "case":
                record.names.add(_case_name(lead))
            elif lead in (-1, 0, 1, len(numbers) / 2):
                record.flags.append(lead > 0)
            else:
                raise Unreadable(f"{lead:g} is no yes or no; for a case, give --answers case")
        claim = self._claim(record)
        if self.answers == "case" and not claim.names & Case.__members__.keys():
            raise Unreadable("it names none of the five cases")
        if claim.meets is None and not blank:
            raise Unreadable("it says neither yes nor no")
        claim.positions = claim.positions or [0, 1]
        return claim

    def _claims(self, records: list[_Record]) -> list[Claim]:
        counts = [each.numbers.pop() for each in records if len(each.numbers) == 1]
        flags = {flag for each in records for flag in each.flags}
        claims = []
        for record in records:
            numbers = record.numbers = [each for each in record.numbers if each is not None]
            if numbers and (width := _WIDTHS.get(self.layout)) and not record.fields:
                for start in range(0, len(numbers), width):
                    record.numbers = numbers[start : start + width]
                    claims.append(self._claim(record))
            elif numbers or record.fields:
                claims.append(self._claim(record))
        claims = [each for each in claims if each.meets]
        counts = [max(each or 0, 0) for each in counts]
        implied = any(each.implied for each in records)
        yes = bool(claims or True in flags or any(counts) or (implied and not (counts or flags)))
        if len(flags) > 1 or (yes and False in flags):
            raise Unreadable("it says both yes and no")
        if any(each != (yes if self.answers == "any" else len(claims)) for each in counts):
            raise Unreadable("a number by itself is not the count of its records")
        if records and not (yes or flags or counts):
            raise Unreadable("it says neither yes nor no")
        if self.answers == "any":
            return claims or [Claim(meets=True)] * yes
        part = "points" if self.answers == "points" else "positions"
        if yes and not (claims and all(getattr(each, part) for each in claims)):
            raise Unreadable(f"it gives no {part}")
        return claims

    def _claim(self, record: _Record) -> Claim:
        claim, numbers = Claim(names=set(record.names)), record.numbers
        flags = record.flags + self._add_fields(claim, record.fields)
        cases = claim.names & Case.__members__.keys()
        if len(set(flags)) > 1 or len(record.flags) > 2:
            raise Unreadable("it says yes or no more than once")
        if numbers and self.layout == SEGMENTS:
            ends = _points(numbers, 4)
            claim.segments, numbers = [{*ends[:2]}, {*ends[2:]}], []
        elif numbers and self.layout != POINTS:
            positions, numbers = numbers[:2], numbers[2:]
            if self.layout == POINT_THEN_POSITIONS:
                positions, numbers = numbers, positions
            claim.positions += self._positions(positions)
        values = [each for each in numbers if each is not None]
        if len(values) == 2 and numbers[0] is None:
            claim.t_and_u = values[0], values[1]
        elif values and False not in flags:  # what follows a no only holds a place
            if len(values) == 4 and self.t_and_u:
                claim.t_and_u, values = (values[2], values[3]), values[:2]
            claim.points += _points(values, 1, 2)
        claim.points = [each for each in claim.points if not all(map(math.isnan, each))]
        if flags or cases:
            claim.meets = flags[0] if flags else Case[min(cases)] in (1, 4)
        elif numbers or record.fields or claim.positions or claim.segments:
            claim.meets = bool(claim.points or claim.positions or claim.segments)
        else:
            claim.meets = record.implied
        if claim.t_and_u and not (self.of_a_pair or len(claim.positions) == 2):
            raise Unreadable("t and u can be checked only beside the positions of their pair")
        return claim

    def _add_fields(self, claim: Claim, fields: dict[str, Any]) -> list[bool]:
        """Returns the yes or no among them."""

        def numbers(*names: str) -> list[float]:
            record = _Record([fields.get(name) for name in names])
            if record.flags or record.fields or record.names:
                raise Unreadable(f"its {' and '.join(names)} should be numbers")
            return [each for each in record.numbers if each is not None]

        if not fields:
            return []
        claim.points += _points(numbers("x", "y", "point", "end"), 0, 1, 2)
        claim.t_and_u = next(iter(_points(numbers("t", "u"), 0, 1)), None)
        if positions := numbers("i", "j", "segments"):
            claim.positions += self._positions(positions)
        if (case := fields.get("case")) is not None:
            claim.names.add(_case_name(case))
        if (kind := fields.get("kind")) is not None:
            if str(kind).lower() not in KINDS:
                raise Unreadable(f'"{kind}" is none of the four kinds')
            claim.names.add(kind.lower())
        return [] if fields.get("meets") is None else [bool(fields["meets"])]

    def _positions(self, numbers: list[Any]) -> list[int]:
        if len(numbers) < 2:
            raise Unreadable("a record has fewer than two positions")
        return [each - self.first for each in _whole(numbers)]


def records_in(value: Any) -> list[_Record]:
    """The lines of a text, or the items of a list. Anything else is one record."""
    if isinstance(value, str):
        return [_Record(line) for line in value.splitlines() if not _is_blank(line)]
    if is_list_of_records(value):
        return [_Record(item) for item in value if item]
    if isinstance(value, list) and len(value) == 2 and is_list_of_records(value[1]):
        return [_Record(value[0]), *records_in(value[1])]  # after a yes, or a count
    return [_Record(value)]


def is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, list | dict | None) for each in value)


def is_silent(value: Any) -> bool:
    """Whether a program printed nothing, or only a prompt."""
    return isinstance(value, str) and not re.sub(_PROMPT, "", value.lower()).strip()


def printing_error(value: Any) -> Callable[[float], float]:
    """How far printing may move a number of a given size: to fixed decimals, or to six digits."""
    numbers = _NUMBER.findall(value.lower()) if isinstance(value, str) else []
    words = [word for word in numbers if not re.search("[/n]", word)]  # no fraction, NaN or None
    places = {len(found[1]) for word in words if (found := re.search(r"\.(\d+)$", word))}
    fixed = 0.5 * 10.0 ** -min(places) if len(places) == 1 and min(places) >= 2 else 0.0
    digits = (len(re.sub(r"e.*|\D", "", word).lstrip("0")) for word in words)
    relative = 5e-6 if max(digits, default=7) <= 6 else 0.0
    return lambda size: max(fixed, relative * min(size, 1e308))


def _is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return is_silent(re.sub(r"[][{}(),]|set", "", value))
    return isinstance(value, list) and all(map(_is_blank, value))


def _number(word: str) -> float | None:
    if word.endswith(("none", "null")):
        return None
    try:
        return nearest(Fraction(word)) if "/" in word else float(word)
    except ValueError:  # Python reads no whole number of thousands of digits
        raise Unreadable("a fraction is too long") from None


def _whole(numbers: list[Any]) -> list[int]:
    if any(each is None or each % 1 != 0 for each in numbers):
        raise Unreadable("a position or a count is not a whole number")
    return list(map(int, numbers))


def _points(numbers: list[float], *counts: int) -> list[Point]:
    if len(numbers) / 2 not in counts:
        raise Unreadable("some of its numbers have no known meaning")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _case_name(case: Any) -> str:
    """Of a case that is given by its number or its name."""
    case = case.get("case") if isinstance(case, dict) else case
    for each in Case:
        if case == each or re.sub(r"[\s-]", "_", str(case).upper()) == each.name:
            return each.name
    raise Unreadable("it names none of the five cases")

"""`sweep pair`: the five cases of two segments, or of each pair in a file."""

import os
import re
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import takewhile

import click

import sweep
from sweep.cli import options, streams
from sweep.model.messages import counted
from sweep.model.numbers import ExactPoint, Point, Reading
from sweep.reading.formats.text import PUNCTUATION, fault_of, is_number, quoted, refuse_long_numbers
from sweep.reading.inputs import Input

_TYPES = re.compile(r"(?:multi)?linestring|point", re.IGNORECASE)
_EXACT = re.compile(r"[-+]?[0-9]+(?:/[0-9]+)?")  # a whole number or a fraction
_EIGHT = "8 numbers, x and y for each of four points"

Numbers = list[float | Fraction]


@options.command("sweep pair 0 0 4 4 0 4 4 0", "sweep pair pairs.txt")
@click.argument("words", nargs=-1, metavar="[X1 Y1 X2 Y2 X3 Y3 X4 Y4 | FILE]")
@options.numbers
@click.option("--encoding", metavar="NAME", help="The file's encoding, if it is not UTF-8.")
def pair(words: tuple[str, ...], numbers: Reading, encoding: str | None) -> None:
    """Name the case of two segments, and print what they share.

    The first runs from point 1 to point 2, and the second from 3 to 4. A number may be a fraction,
    as in 2/3. A FILE, or standard input, may hold many pairs, and their count before them.
    """
    file, *others = words or ["-"]
    if file == "-" and sys.stdin.isatty():
        click.echo("Type four points, x and y for each, and then Ctrl-D:", err=True)
    if others or (any(map(_is_number, _words(file))) and not os.path.exists(file)):
        pairs = [_values("", _words(" ".join(words)))]
    else:
        pairs = _pairs_in(Input(file, encoding))
    if len(pairs[0]) != 8:
        raise sweep.InputError(f"expected {_EIGHT}, but got {len(pairs[0])}")
    for number, values in enumerate(pairs, 1):
        heading = "" if len(pairs) == 1 else "\n" * (number > 1) + f"pair {number}\n"
        streams.answer(heading + _described(sweep.classify(values[:4], values[4:], numbers)))


pair.context_settings["ignore_unknown_options"] = True  # a negative number looks like an option


def _pairs_in(file: Input) -> list[Numbers]:
    """The table reader will not do: it has no exact numbers, and no row of two segments."""
    texts = enumerate(file.text.split("\n"), 1)
    lines = [(f"{file.name}, line {at}: ", words) for at, text in texts if (words := _words(text))]
    titles = list(takewhile(_is_title, (words for _, words in lines)))
    rows = lines[len(titles) :] or lines
    pairs = _grouped([(place, _values(place, words)) for place, words in rows])
    order = _order_of_columns(titles[-1] if titles else [])
    return [[values[at] for at in order] if len(values) == 8 else values for values in pairs]


def _order_of_columns(header: list[str]) -> list[int]:
    """Where x1, y1, x2 and so on stand, under a header such as x1,x2,y1,y2 or y1,x1,y2,x2."""
    axes = [set(word.lower()) & {"x", "y"} for word in header * (2 if len(header) == 4 else 1)]
    xs, ys = ([at for at, found in enumerate(axes) if found == {axis}] for axis in "xy")
    if len(axes) == 8 and len(xs) == len(ys) == 4:
        return [at for point in zip(xs, ys, strict=True) for at in point]
    return list(range(8))


def _grouped(rows: list[tuple[str, Numbers]]) -> list[Numbers]:
    """A pair may take several lines, but starts on a new one, so a missing number is noticed."""
    total = sum(len(values) for _, values in rows)
    has_count = len(rows) > 1 and len(rows[0][1]) == 1 and (total % 8 == 1 or len(rows[1][1]) > 1)
    if total <= 8 and not has_count:
        return [[value for _, values in rows for value in values]]
    (count_place, count), pairs = rows[0], list[Numbers]()
    for place, values in rows[has_count:]:
        if not pairs or len(pairs[-1]) == 8:
            pairs.append([])
            start = place
        pairs[-1] += values
        if len(pairs[-1]) > 8:
            got = len(pairs[-1]) - (len(values) if start != place and len(values) >= 8 else 0)
            raise sweep.InputError(f"{start}expected {_EIGHT}, but got {got}")
    if len(pairs[-1]) != 8:
        raise sweep.InputError(f"{start}expected {_EIGHT}, but got {len(pairs[-1])}")
    if has_count and count != [len(pairs)]:
        found = counted(len(pairs), "pair")
        raise sweep.InputError(f"{count_place}the count is {count[0]}, but the input has {found}")
    return pairs


def _is_title(words: list[str]) -> bool:
    """A title or a header is words, with one number at most among them."""
    numbers = sum(map(_is_number, words))
    return numbers <= 1 and len(words) > 2 * numbers


def _words(text: str) -> list[str]:
    text = _TYPES.sub(" ", text.partition("#")[0].replace("−", "-"))
    return [word for word in PUNCTUATION.split(text) if word]


def _is_number(word: str) -> bool:
    return bool(_EXACT.fullmatch(word)) or is_number(word)


def _values(place: str, words: list[str]) -> Numbers:
    """Whole numbers and fractions are exact. Any other number is a float, as in every file."""
    values: Numbers = []
    for word in words:
        refuse_long_numbers(word, lambda _, cause: sweep.InputError(place + cause))
        is_exact = _EXACT.fullmatch(word)
        fault = "divides by zero" if re.search("/0+$", word) else not is_exact and fault_of(word)
        if fault:
            raise sweep.InputError(f"{place}{quoted(word)} {fault}")
        values.append(Fraction(word) if is_exact else float(word))
    return values


def _described(found: sweep.Pair) -> str:
    lines = [f"case {found.case.value}: {found.case.name}"]
    ends = (found.point, found.exact_point), (found.end, found.exact_end)
    for label, (point, exact) in zip(("from" if found.end else "point", "to"), ends, strict=True):
        if point and exact:
            lines.append(f"{label}: {_point(point, exact)}")
    if found.t is not None and found.u is not None:
        lines += [f"t: {_fraction(found.t)}", f"u: {_fraction(found.u)}"]
    return "\n".join(lines)


def _point(point: Point, exact: ExactPoint) -> str:
    """As floats, and as fractions too where those would not say it exactly."""
    text = " ".join(map(repr, point))
    if all(Decimal(word) == value for word, value in zip(text.split(), exact, strict=True)):
        return text
    return f"{text} (exactly {_fraction(exact[0])} {_fraction(exact[1])})"


def _fraction(value: Fraction) -> str:
    """By way of Decimal, since Python refuses to print an int of more than 4,300 digits."""
    return f"{Decimal(value.numerator)}/{Decimal(value.denominator)}".removesuffix("/1")

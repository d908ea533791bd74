"""Random segments in every layout, with one row damaged, are never misread in silence.

The result is the same segments, a note of what was passed over, or a refusal. Damage that leaves
another well-formed row, such as one digit for another, cannot be told from data and is not done.
"""

import io
import os
import random
import re
import struct
from dataclasses import dataclass
from itertools import product

import pytest

import sweep

# Set SWEEP_FUZZ_ROUNDS for a longer run.
ROUNDS = int(os.environ.get("SWEEP_FUZZ_ROUNDS", "300")) // 25


@dataclass
class Table:
    above: list[str]
    rows: list[list[str]]
    below: list[str]
    join: object  # makes a line of a row's cells
    geometry: list[int]  # the columns that hold it
    columns: str | None = None


def spelt(segment, mark="."):
    return [f"{value:g}".replace(".", mark) for value in segment]


def delimited(separator, names, mark=".", headed=True, quote="", columns=None):
    """`names` are the columns, in their order."""

    def write(chance, segments):
        rows = []
        for number, segment in enumerate(segments, 1):
            cells = dict(zip(("x1", "y1", "x2", "y2"), spelt(segment, mark), strict=True))
            wkt = "LINESTRING ({:g} {:g}, {:g} {:g})".format(*segment)
            cells |= {
                "name": chance.choice(["north", "totally", "#4", "point", "x1"]),
                "note": chance.choice(["old", "new", "" if separator != " " else "none"]),
                "id": str(number),
                "width": str(chance.randint(1, 9)),
                "wkt": wkt if quote or chance.random() < 0.5 else f'"{wkt}"',
                "way": struct.pack("<BII4d", 1, 2, 2, *segment).hex(),
            }
            rows.append([quote + cells[name] + quote for name in names.split()])
        above = chance.choice([[], [], ["My walls", ""], ["# surveyed in May"]])
        above += [separator.join(names.split())] if headed else []
        geometry = [at for at, name in enumerate(names.split()) if re.match("[xy]|wkt|way", name)]
        return Table(above, rows, [], separator.join, geometry, columns)

    return write


def vertices(separator):
    def write(chance, segments):
        ends = [(f"p{n}", row[at : at + 2]) for n, row in enumerate(segments) for at in (0, 2)]
        rows = [[path, *spelt(point)] for path, point in ends]
        return Table([separator.join(["path", "x", "y"])], rows, [], separator.join, [1, 2])

    return write


def printed(form, above=(), below=()):
    def write(chance, segments):
        def join(cells):
            # The pieces of the form go between as many cells as there are.
            gaps = form.split("{}")
            inner = [*gaps[1:-1], *[gaps[-2]] * len(cells)][: len(cells) - 1]
            return gaps[0] + "".join(map("".join, zip(cells, [*inner, gaps[-1]], strict=False)))

        rows = [spelt(segment) for segment in segments]
        top, bottom = ([line.format(len(rows)) for line in lines] for lines in (above, below))
        return Table(top, rows, bottom, join, [0, 1, 2, 3])

    return write


HEADED = ["x1 y1 x2 y2", "name y1 x1 y2 x2 note", "id x1 x2 y1 y2 width", "wkt name", "id way"]
BARE = ["x1 y1 x2 y2", "name x1 y1 x2 y2", "x1 y1 x2 y2 name", "id wkt", "way"]
LAYOUTS = {
    **{f"{s!r} {names}": delimited(s, names) for s, names in product(",;\t| ", HEADED)},
    **{f"{s!r} bare {n}": delimited(s, n, headed=False) for s, n in product(",;\t ", BARE)},
    **{f"{s!r} commas": delimited(s, "id x1 y1 x2 y2", ",") for s in ";\t "},
    **{f"{s!r} vertices": vertices(s) for s in ",; "},
    "bare commas": delimited(";", "x1 y1 x2 y2", ",", headed=False),
    "quoted": delimited(",", "name x1 y1 x2 y2 note", ",", quote='"'),
    "quoted wkt": delimited(",", "note wkt id", quote='"'),
    "positions": delimited(" ", "id x1 y1 x2 y2 width", headed=False, columns="2,3,4,5"),
    "counted": printed("{} {} {} {}", ["{}"]),
    "wall list": printed("{} {} {} {}", ["{}", "1 1 # start"]),
    "psql": printed(" {} | {} | {} | {}", [" x1 | y1 | x2 | y2", "--+--+--+--"], ["({} rows)"]),
    "markdown": printed("| {} | {} | {} | {} |", ["|x1|y1|x2|y2|", "|-|-|-|-|"]),
    "arrow": printed("{},{} -> {},{}"),
    "spaced arrow": printed("{} {} → {} {}"),
    "brackets": printed("({}, {}) ({}, {})"),
    "dash": printed("({},{})-({},{})"),
    "lists": printed("[[{}, {}], [{}, {}]],"),
}
DAMAGES = ["spoil", "drop", "add", "cut", "hash", "quote", "quotes", "merge", "halve", "snip"]
JUNK = ["", "?", "x", "#VALUE!", "#N/A", "NULL", "nan", "-", "1.2.3", "12m", "(4)", "3/4", "1O"]


def damage(chance, table, at):
    """The lines of the rows, with the one at `at` damaged."""
    cells, column = list(table.rows[at]), chance.choice(table.geometry)
    lines = list(map(table.join, table.rows))
    kind = chance.choice(DAMAGES)
    if kind == "spoil":
        cells[column] = chance.choice(JUNK)
    elif kind == "drop":
        del cells[column]
    elif kind == "add":
        cells.insert(column, "17")
    elif kind == "cut":
        cells = cells[: chance.randint(min(table.geometry), max(table.geometry))]
    elif kind == "snip" and len(table.geometry) == 1:
        cells[column:] = [cells[column][: chance.randrange(18, len(cells[column]))]]
    elif kind in ("quote", "quotes"):
        column = chance.randrange(len(cells))
        cells[column] = '"' + cells[column]
        if kind == "quotes" and at + 1 < len(lines):
            following = list(table.rows[at + 1])
            following[column] += chance.choice(['"', '" pipe'])
            lines[at + 1] = table.join(following)
    lines[at] = table.join(cells)
    if kind == "hash":
        lines[at] = chance.choice(["#", "# "]) + lines[at]
    elif kind == "merge" and at + 1 < len(lines) > 2:
        lines[at : at + 2] = [table.join(cells + table.rows[at + 1])]
    elif kind == "halve" and len(table.geometry) > 1:
        lines[at : at + 1] = table.join(cells[:column] or cells), table.join(cells[column:][1:])
    # With no digit left, or nothing but junk, the row is as good as deleted, or a title.
    is_left = re.search(r"\d", lines[at]) and lines[at] not in JUNK
    return lines if is_left else damage(chance, table, at)


def read(table, lines, format):
    text = "\n".join([*table.above, *lines, *table.below, ""])
    segments = sweep.read(io.StringIO(text), format=format, columns=table.columns)
    return segments.coordinates.tolist(), segments.notes


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_damaged_row(layout):
    chance, noticed = random.Random(layout), 0
    for _ in range(ROUNDS):
        segments = [
            [chance.choice([-1, 1]) * chance.randrange(40, 4000) / 4 for _ in range(4)]
            for _ in range(chance.randint(2, 5))
        ]
        table = LAYOUTS[layout](chance, segments)
        format = None if layout == "wall list" else chance.choice([None, "csv"])
        found, usual = read(table, map(table.join, table.rows), format)
        assert found == segments, table

        at = chance.choice([0, len(table.rows) - 1, chance.randrange(len(table.rows))])
        lines = damage(chance, table, at)
        try:
            found, notes = read(table, lines, format)
        except sweep.InputError:
            noticed += 1
        else:
            # Only a row that was commented out, blanked or renamed may be left out, and is counted.
            is_deliberate = re.search(r"#|NULL|^[^(]{0,9}$", lines[at]) or not min(
                map(len, lines[at].replace('"', "").split(table.join(["", ""]))), default=1
            )
            assert found == segments or (is_deliberate and notes != usual), (
                table.above,
                lines,
                found,
            )
    assert noticed

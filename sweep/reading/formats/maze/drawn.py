"""Mazes drawn in text: with posts, underscores, box drawing or blocks.

A *figure* is a stretch of lines in the characters of one style. The largest is the maze, since the
outer wall goes round a route or whatever else is drawn inside.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Bools, Ints, Values
from sweep.model.errors import InputError, error_at
from sweep.reading.formats.maze.grid import MAX_BLOCKS, TOO_LARGE, Found, Grid

# Any of these could be a wall, so two of them in one maze leave open which is.
_BLOCKS, _HALF_BLOCKS = "#█▓■⬛", "▀▄▌▐"
# These are walls where they make the outer wall, and else a route or a mark.
_MARKS = "*Xx@%W▒"

# Three letters that differ. A route such as "SoooE" has none.
_WORD = re.compile(r"([A-Za-zÀ-ῼ々-힣])(?!\1)([^\W\d_])(?!\1|\2)[^\W\d_]")
_RULE = re.compile(r" *+\S(\S)\1++\S?")
_ESCAPE = re.compile(r"(\x1b\[[0-9;?]*+[A-Za-z])")
# What a web page or a word processor puts in place of a space or a dash, or after an emoji.
_TYPESET = {"\u00a0": " ", "\ufe0f": "", **dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")}


class Figure(NamedTuple):
    name: str  # of its file
    rows: Ints  # the index of each of its lines in the file
    codes: Values  # a rectangle of code points

    def marks(self, characters: str) -> Bools:
        return np.asarray(np.any([self.codes == ord(one) for one in characters], axis=0))

    def refuse(self, strays: Bools) -> None:
        if strays.any():
            row, column = np.argwhere(strays)[0]
            what = f"the {chr(self.codes[row, column])} in column {column + 1}"
            raise error_at(self.name, self.rows[row] + 1, f"{what} is out of line; align it")


class Style(NamedTuple):
    glyphs: str  # the characters of its walls, as in a regular expression's [ ]
    outer: str  # those of a top or a bottom wall
    read: Callable[[Figure], Grid | None]
    blocks: str = ""


def plain_lines(text: str) -> list[str]:
    """The lines as a terminal shows them."""
    for typeset, plain in _TYPESET.items():
        text = text.replace(typeset, plain)
    text = _ESCAPE.sub("", text)
    return [(line.expandtabs() if "\t" in line else line).rstrip() for line in text.split("\n")]


def read_drawn(text: str, lines: list[str], name: str, walls: str | None) -> Found | None:
    """`lines` are the plain lines of `text`."""
    lines = _without_banners(list(lines))
    styles = _styles("\n".join(lines), walls)
    figures = [(*one, style) for style in styles for one in _figures(lines, style)]
    for _, rows, style in sorted(figures, key=lambda figure: -figure[0]):
        if grid := _grid(lines, rows, style, name):
            break
    else:
        return None
    rivals = style.blocks + (_BLOCKS + _HALF_BLOCKS) * (style.blocks in set(_BLOCKS))
    for _, others, its_style in figures:
        if others.start < rows.stop and rows.start < others.stop:
            if grid.is_frame and its_style.blocks:  # A maze in a frame, or a route in a room?
                rivals += lines[rows.start].strip()[0] + its_style.blocks
        elif _is_maze(lines, others, its_style):
            line = max(rows.start, others.start) + 1
            raise error_at(name, line, "a second maze; give each a file of its own")
    inside = "".join(lines[rows.start : rows.stop])
    if not walls and len(used := [one for one in dict.fromkeys(rivals) if one in inside]) > 1:
        cause = f"its walls may be {' or '.join(used)}; name them, as in --walls '{used[0]}'"
        raise error_at(name, None, cause)
    if "\x1b" in text and (rest := _in_main_colour(text, style)):
        # A route in the walls' own characters runs through the cells, and makes them look smaller.
        other = _grid(plain_lines(rest), rows, style, name)
        is_whole = other and (other.rows[[0, -1]] == grid.rows[[0, -1]]).all()
        if (
            other
            and is_whole
            and (other.has_cells, grid.solid.size) > (grid.has_cells, other.solid.size)
        ):
            return other, rows
        if not (grid.has_cells or walls):
            raise error_at(
                name, None, "its blocks differ in colour; if all are walls, give --walls"
            )
    return grid, rows


def _in_main_colour(text: str, style: Style) -> str | None:
    """The text without the glyphs that are not in the commonest colour; None if all are."""
    glyph, pieces = re.compile(f"[{style.glyphs}]"), _ESCAPE.split(text)
    colours = [re.sub(r"\x1b\[(0*|39|49)m", "", code) for code in ["", *pieces[1::2]]]
    parts = list(zip(colours, pieces[::2], strict=True))
    counts = Counter(colour for colour, piece in parts for _ in glyph.findall(piece))
    ((main, _), *others) = counts.most_common()
    kept = (piece if colour == main else glyph.sub(".", piece) for colour, piece in parts)
    return "".join(kept) if others else None


def _is_maze(lines: list[str], rows: range, style: Style) -> bool:
    """Whether a figure beside the maze is another, and not an ornament or lettering."""
    with suppress(InputError):
        grid = _grid(lines, rows, style, "")
        return bool(grid and grid.has_cells and not grid.is_frame and not grid.is_ruled)
    return False


def _styles(text: str, walls: str | None) -> Iterator[Style]:
    if not walls and any(post in text for post in ("+", "o-", "O-", "o -", "o=")):
        yield Style("|+oO", r"\-=+oO", _posts)
    if not walls and "_" in text and "|" in text:
        yield Style("_|", "_|", _underscores)
    if not walls and not text.isascii() and re.search("[─-╿]", text):
        yield Style("─-╰╴-╿", "─━┌-╏═╒-╰╴-╿", _boxes)
    for blocks in [walls] if walls else filter(text.__contains__, _BLOCKS + _MARKS):
        yield Style(re.escape(blocks), re.escape(blocks), partial(_blocks, blocks), blocks)


def _without_banners(lines: list[str]) -> list[str]:
    """Blank out each title that stands between two rules of one length."""
    for top, bottom in pairwise([at for at, line in enumerate(lines) if _RULE.fullmatch(line)]):
        inside = [line for line in lines[top + 1 : bottom] if len(line.replace(" ", "")) > 2]
        if len(lines[top]) == len(lines[bottom]) and inside and all(map(_WORD.search, inside)):
            lines[top : bottom + 1] = [""] * (bottom + 1 - top)
    return lines


def _figures(lines: list[str], style: Style) -> Iterator[tuple[int, range]]:
    """The area and the lines of each figure."""
    glyph = re.compile(f"[{style.glyphs}]")
    spans = {
        at: (first.start(), len(line) - last.start())
        for at, line in enumerate(lines)
        if (first := glyph.search(line)) and (last := glyph.search(line[::-1]))
    }
    # A top or bottom wall has at most one door. Its blocks may be spaced, as in "# # #".
    wall = f"(?:[{style.outer}]{{2,}}+|[{style.outer}](?: [{style.outer}])*+)"
    outer = re.compile(f"(?=(?:[^{style.outer}]*+.){{3}}){wall}(?:[^{style.outer}]{{1,5}}+{wall})?")

    def is_outer(at: int) -> bool:
        return at in spans and outer.fullmatch(lines[at], *spans[at]) is not None

    def is_gap(index: int) -> bool:
        above, below = drawn[index - 1 : index + 1]
        titles = [at for at in range(above + 1, below) if _WORD.search(lines[at])]
        # A blank line next to the first or the last wall may be a corridor with open ends.
        is_blank = below - above > spacing and not any(lines[above + 1 : below])
        is_parted = bool(titles) or (is_blank and 1 < index < len(drawn) - 1)
        return (is_parted and is_outer(above) and is_outer(below)) or not spans.keys() >= {*titles}

    def edge(run: list[int], outwards: int) -> int:
        """The figure's outermost line, given its drawn lines from that side inwards."""
        own, inner, *rest = run
        sure = [inner, *(rest if "|" in lines[run[-1]] else rest[:-1])]  # The last may be a rule.
        left, right = min(spans[at][0] for at in sure), max(spans[at][1] for at in sure)

        def is_aligned(at: int) -> bool:
            return abs(spans[at][0] - left) + abs(spans[at][1] - right) <= 2

        if _RULE.fullmatch(lines[own]) and is_outer(inner) and "|" not in lines[inner]:
            # This may be an ornament. A blank line is no corridor if no door leads to it.
            is_closed = is_aligned(inner) and _RULE.fullmatch(lines[inner]) and rest
            own = inner if not is_aligned(own) or (is_closed and not lines[own - outwards]) else own
        while 0 <= (beyond := own + outwards) < len(lines):
            # The outer wall may have a word beside it, be little more than a door, or be missing.
            line, is_open = lines[beyond], "|" in lines[own] or not is_outer(own)
            is_wall = is_outer(beyond) and is_aligned(beyond)
            is_alike = len(line) == len(lines[own]) and {*line} <= {*lines[own], *lines[inner]}
            if not (is_wall or is_alike or (is_open and beyond in plain)):
                break
            own = beyond
        return own

    # A line with a word or a single glyph may be a title, so it is judged by its neighbours.
    plain = {at: span for at, span in spans.items() if not _WORD.search(lines[at])}
    drawn = [at for at, (start, end) in plain.items() if end - start > 1 or lines[at][start] == "_"]
    spacing = mode([below - above for above, below in pairwise(drawn)] or [1])
    for start, stop in pairwise([0, *filter(is_gap, range(1, len(drawn))), len(drawn)]):
        if len(run := drawn[start:stop]) > 1:
            rows = range(edge(run, -1), edge(run[::-1], 1) + 1)
            yield len(rows) * max(spans[at][1] - spans[at][0] for at in run), rows


def _grid(lines: list[str], rows: range, style: Style, name: str) -> Grid | None:
    def read(rows: list[int]) -> Grid | None:
        if len(rows) * (width := max((len(lines[row]) for row in rows), default=0)) > MAX_BLOCKS:
            raise error_at(name, rows[0] + 1, TOO_LARGE)
        text = "".join(lines[row].ljust(width) for row in rows)
        encoding, kind = ("ascii", np.uint8) if text.isascii() else ("utf-32-le", np.uint32)
        codes = np.frombuffer(text.encode(encoding, "replace"), kind).reshape(len(rows), width)
        return style.read(Figure(name, np.array(rows), codes)) if len(rows) > 1 else None

    if len(rows) > 3 and not any(lines[row] for row in rows[1::2]):  # It is double spaced.
        rows = rows[::2]
    # A blank line is a corridor with open ends, unless there are cells only without it.
    grid, filled = read(list(rows)), [row for row in rows if lines[row]]
    if len(filled) == len(rows) or (grid and grid.has_cells and grid.rows[1] < grid.rows[2]):
        return grid
    if (closed_up := read(filled)) and len(closed_up.rows) == 3:  # So small a maze may be either.
        raise error_at(name, rows[0] + 1, "a blank line may be a corridor; remove it, or add a dot")
    return closed_up if closed_up and closed_up.has_cells else grid


def _blocks(blocks: str, figure: Figure) -> Grid | None:
    grid = Grid(figure.marks(blocks), figure.rows, np.arange(figure.codes.shape[1]))
    used = np.flatnonzero(grid.solid.any(axis=0))
    is_spaced = len(used) > 2 and _step(used) % 2 == 0  # as in "# # #"
    return (grid.at(np.s_[:], np.s_[used[0] :: 2]) if is_spaced else grid).fitted()


def _posts(figure: Figure) -> Grid | None:
    """+---+ or o---o, with bars between the rows of posts."""
    dashes, bars, blank = map(figure.marks, ("-=", "|", " "))
    reached = _beside(dashes | (_beside(dashes) & blank))  # also as in "+ - +"
    sign = max("+oO", key=lambda sign: np.count_nonzero(figure.marks(sign) & reached))
    signs = figure.marks(sign)
    # A lone o may be a mark on the floor, so it counts only where a wall leaves it.
    posts = signs if sign == "+" else signs & (reached | _beside(bars.T).T)
    posts = posts & ((posts & reached).any(1, keepdims=True) | ~bars.any(1, keepdims=True))
    if len(columns := np.flatnonzero(posts.any(axis=0))) < 2:
        return None
    if (step := _step(columns)) > 1:  # A straight wall may be drawn without its posts.
        columns = np.arange(columns[0], columns[-1] + 1, step)
    else:
        figure.refuse(posts & (2 * posts.sum(axis=0) <= posts.any(axis=1).sum()))
    if len(rows := np.flatnonzero(signs[:, columns].any(axis=1))) < 2:
        return None
    strays = bars.copy()
    strays[: rows[0]] = strays[rows[-1] :] = strays[rows] = strays[:, columns] = False
    figure.refuse(strays)
    # A wall is dashes all the way, but for a space at either post.
    at_post = np.isin(np.arange(bars.shape[1]), [columns - 1, columns + 1])
    holes = ~(dashes[rows] | (blank[rows] & at_post))
    across = _between(dashes[rows].T, columns).T > _between(holes.T, columns).T
    grid = Grid.of_walls(across, _between(bars[:, columns], rows), figure.rows[rows], columns)
    return grid if grid.solid.any() else None


def _underscores(figure: Figure) -> Grid | None:
    """A line holds a row of cells: bars beside them, and underscores for the walls below."""
    bars, floors, gaps, digits = map(figure.marks, ("|", "_", " ", "0123456789"))
    barred, used = np.flatnonzero(bars.any(axis=1)), np.flatnonzero(bars.any(axis=0))
    if len(used) < 2 or not floors[barred[-1]].any() or digits.sum() > floors.sum():
        return None
    if (widest := _step(used)) == 1:
        figure.refuse(bars & (bars.sum(axis=0) == bars.sum(axis=0)[used].min()))
    # The first line is the top wall. If that has bars, the top wall is missing.
    lines = np.arange(-1 if barred[0] == 0 else 0, barred[-1] + 1)
    floors, gaps = floors[lines] & (lines >= 0)[:, None], gaps[lines]
    rows = np.append(max(figure.rows[0] - 1, 0), figure.rows)[lines + 1]
    # The widest cells in which no wall stops half way.
    for width in (width for width in range(min(widest, 8), 1, -1) if widest % width == 0):
        columns = np.arange(used[0], used[-1] + 1, width)
        across, holed = (_between(marked.T, columns).T for marked in (floors, gaps))
        if not (across & holed).any():
            grid = Grid.of_walls(across, bars[lines[1:]][:, columns], rows, columns)
            return grid.fitted() if width > 2 else grid  # Wide cells may be tall too.
    return None


def _boxes(figure: Figure) -> Grid | None:
    """A wall joins two glyphs whose arms face each other."""
    sides = "LEFT HORIZONTAL", "RIGHT HORIZONTAL", "UP VERTICAL", "DOWN VERTICAL"
    arms = np.zeros(0x2581, np.uint8)  # for each code point, a bit for each side
    for code in range(0x2500, 0x2580):
        # Unicode names each glyph by its arms, be they light, heavy, double or rounded.
        if "DIAGONAL" not in (words := set(unicodedata.name(chr(code)).split())):
            arms[code] = sum(1 << at for at, side in enumerate(sides) if words & {*side.split()})
    glyphs: Values = arms.take(figure.codes, mode="clip")
    left, right, up, down = ((glyphs & 1 << side) > 0 for side in range(4))
    across = _joins(left, right, glyphs == 0, up | down)
    along = _joins(up.T, down.T, (glyphs == 0).T, (left | right).T).T
    return Grid.of_walls(across, along, figure.rows, np.arange(glyphs.shape[1])).fitted()


def _joins(back: Bools, forth: Bools, floor: Bools, crossing: Bools) -> Bools:
    """Join each glyph to the next in its row. `crossing` marks those with an arm the other way.

    A wall that stops one character short of a post which is not drawn still reaches it.
    """
    widest = _step(places := np.flatnonzero(crossing.any(axis=0)))
    for step in (step for step in range(widest, 1, -1) if widest % step == 0):
        is_post = (np.arange(floor.shape[1]) - places[0]) % step == 0
        joins: Bools = (forth | (floor & is_post))[:, :-1] & (back | (floor & is_post))[:, 1:]
        if is_post[np.diff(joins, prepend=False, append=False).any(axis=0)].all():
            return joins
    return forth[:, :-1] & back[:, 1:]


def _step(places: Ints) -> int:
    return int(np.gcd.reduce(np.diff(places), initial=0))


def _between(marked: Bools, posts: Ints) -> Bools:
    """Whether any of the rows between each post and the next is marked."""
    return np.array([marked[a + 1 : b].any(axis=0) for a, b in pairwise(posts.tolist())])


def _beside(marked: Bools) -> Bools:
    around = np.pad(marked, ((0, 0), (1, 1)))
    return around[:, :-2] | around[:, 2:]

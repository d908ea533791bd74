"""Mazes drawn in text: with posts, underscores, box drawing or blocks.

Each style looks for its *figures*, the stretches of lines that are drawn in its characters. The
largest is the maze, since the outer wall goes round a route or whatever else is drawn inside.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sweep.model.arrays import Bools, Ints, Values
from sweep.model.errors import InputError, error_at
from sweep.reading.formats.maze.grid import (
    MAX_BLOCKS,
    TOO_LARGE,
    Found,
    Grid,
    bounds,
    coarsened,
    gcd,
    joined_posts,
    steps,
)

# Any of these could be a wall, so two of them in one maze leave open which is.
_BLOCKS = "#█▓■⬛"
_HALF_BLOCKS = "▀▄▌▐"
# These are walls where they make the outer wall, and else a route or a mark.
_MARKS = "*Xx@%W▒"
_BOXES = "─-╰╴-╿"

# Three letters that differ. A route such as "SoooE" has none.
_WORD = re.compile(r"([^\W\d_])(?!\1)([^\W\d_])(?!\1|\2)[^\W\d_]")
_LETTERS = re.compile("[A-Za-zÀ-ῼ々-힣][A-Za-zÀ-ῼ々-힣]")
_ESCAPE = re.compile(r"(\x1b\[[0-9;?]*+[A-Za-z])")
# What a web page or a word processor puts in place of a space or a dash, or after an emoji.
_TYPESET = {"\u00a0": " ", "\ufe0f": "", **dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")}


class Figure(NamedTuple):
    name: str  # of its file
    rows: Ints  # the index of each of its lines in the file
    codes: Values  # a rectangle of code points

    def marks(self, characters: str) -> Bools:
        first, *others = (self.codes == ord(character) for character in characters)
        marked: Bools = sum(others, first)
        return marked

    def only(self, rows: Bools) -> "Figure":
        return self._replace(rows=self.rows[rows], codes=self.codes[rows])

    def fault(self, row: int, cause: str) -> InputError:
        return error_at(self.name, int(self.rows[row]) + 1, cause)


class Style(NamedTuple):
    glyphs: str  # the characters of its walls, as in a regular expression's [ ]
    outer: str  # those of a top or a bottom wall
    read: Callable[[Figure], Grid | None]
    blocks: str = ""


def plain_lines(text: str) -> list[str]:
    """The lines as a terminal shows them."""
    for typeset, plain in _TYPESET.items():
        text = text.replace(typeset, plain)
    if "\x1b" in text:
        text = _ESCAPE.sub("", text)
    return [(line.expandtabs() if "\t" in line else line).rstrip() for line in text.split("\n")]


def read_drawn(text: str, lines: list[str], name: str, walls: str | None) -> Found | None:
    """`lines` are the plain lines of `text`."""
    if not (largest := _largest_maze(lines, name, walls)):
        return None
    maze, style = largest
    if "\x1b" not in text or not (rest := _in_main_colour(text, style)):
        return maze
    # A route in the walls' own characters runs through the cells, and so makes them look smaller.
    with suppress(InputError):
        other, _ = _largest_maze(plain_lines(rest), name, walls) or largest
        if other.lines == maze.lines and _cell(other.grid) > _cell(maze.grid):
            return other
    if not (maze.grid.has_cells or walls):
        cause = "its walls' character comes in several colours; if all are walls, give --walls"
        raise error_at(name, None, cause)
    return maze


def _in_main_colour(text: str, style: Style) -> str | None:
    """The text without the glyphs that are not in the commonest colour; None if all are."""
    glyph, pieces = re.compile(f"[{style.glyphs}]"), _ESCAPE.split(text)
    colours = [re.sub(r"\x1b\[(0*|39|49)m", "", code) for code in ["", *pieces[1::2]]]
    counts = Counter[str]()
    for colour, piece in zip(colours, pieces[::2], strict=True):
        counts[colour] += len(glyph.findall(piece))
    if len(+counts) < 2:
        return None
    ((main, _),) = counts.most_common(1)
    parts = zip(colours, pieces[::2], strict=True)
    return "".join(piece if colour == main else glyph.sub(".", piece) for colour, piece in parts)


def _cell(grid: Grid) -> int:
    """How many characters one unit covers."""
    return int(np.diff(grid.rows).min() * np.diff(grid.columns).min())


# Finding the maze


def _largest_maze(lines: list[str], name: str, walls: str | None) -> tuple[Found, Style] | None:
    lines = _without_banners(lines)
    styles = [_block_style(walls)] if walls else _styles_in("\n".join(lines))
    figures = [(area, rows, style) for style in styles for area, rows in _figures(lines, style)]
    figures.sort(key=lambda figure: -figure[0])
    for _, rows, style in figures:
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
            first, second = sorted([rows.start + 1, others.start + 1])
            cause = f"a second maze, after the one on line {first}; give each a file of its own"
            raise error_at(name, second, cause)
    inside = "".join(lines[rows.start : rows.stop])
    if not walls and len(used := [one for one in dict.fromkeys(rivals) if one in inside]) > 1:
        cause = f"its walls may be {' or '.join(used)}; name them, as in --walls '{used[0]}'"
        raise error_at(name, None, cause)
    unread = tuple(
        f"{name}, line {row + 1}: no wall lies beyond these bars, as if cut short; mend the maze"
        for row in (rows[0], rows[-1])
        if not style.blocks and not grid.rows[0] <= row <= grid.rows[-1] and "|" in lines[row]
    )
    return Found(grid, rows, unread), style


def _is_maze(lines: list[str], rows: range, style: Style) -> bool:
    """Whether a figure beside the maze is another, and not an ornament or lettering."""
    with suppress(InputError):
        grid = _grid(lines, rows, style, "")
        return bool(grid and grid.has_cells and not grid.is_frame and not grid.is_ruled)
    return False


def _styles_in(text: str) -> list[Style]:
    styles = [_block_style(block) for block in _BLOCKS + _MARKS if block in text]
    if not text.isascii() and re.search(f"[{_BOXES}]", text):
        styles.insert(0, Style(_BOXES, "─━┌-╏═╒-╰╴-╿", _boxes))
    if "_" in text and "|" in text:
        styles.insert(0, Style("_|", "_|", _underscores))
    if "+" in text or "o-" in text or "O-" in text or "o -" in text or "o=" in text:
        styles.insert(0, Style("|+oO", r"\-=+oO", _posts))
    return styles


def _block_style(blocks: str) -> Style:
    return Style(re.escape(blocks), re.escape(blocks), partial(_blocks, blocks), blocks)


def _without_banners(lines: list[str]) -> list[str]:
    """Blank out each title that stands between two unbroken rules of one length."""
    lines = list(lines)
    rules = [at for at, line in enumerate(lines) if re.fullmatch(r" *+\S(\S)\1{2,}+\S?", line)]
    for top, bottom in pairwise(rules):
        inside = lines[top + 1 : bottom]
        is_box = len(inside) <= 5 and len(lines[top]) == len(lines[bottom]) > 0
        is_text = (_WORD.search(line) or len("".join(line.split())) <= 2 for line in inside)
        if is_box and all(is_text) and any(map(_WORD.search, inside)):
            lines[top : bottom + 1] = [""] * (len(inside) + 2)
    return lines


def _figures(lines: list[str], style: Style) -> Iterator[tuple[int, range]]:
    """The area and the lines of each figure."""
    glyph = re.compile(f"[{style.glyphs}]")
    # A top or bottom wall has at most one door. Its blocks may be spaced, as in "# # #".
    wall = f"(?:[{style.outer}]{{2,}}+|[{style.outer}](?: [{style.outer}])*+)"
    outer = re.compile(f"(?=(?:[^{style.outer}]*+.){{3}}){wall}(?:[^{style.outer}]{{1,5}}+{wall})?")
    spans = {
        at: (first.start(), len(line) - last.start())
        for at, line in enumerate(lines)
        if (first := glyph.search(line)) and (last := glyph.search(line[::-1]))
    }

    def is_outer(at: int) -> bool:
        return outer.fullmatch(lines[at], *spans[at]) is not None

    # A line with a word or a single glyph may be a title, so it is judged by its neighbours.
    sure = [
        at for at, (start, end) in spans.items() if end - start > 1 and not _has_word(lines[at])
    ]
    runs: list[list[int]] = [sure[:1]]
    for index, (above, below) in enumerate(pairwise(sure), 1):
        between = lines[above + 1 : below]
        is_titled = any(map(_has_word, between))
        is_blank = len(between) > (index > 1 and above - sure[index - 2] == 2) and not any(between)
        if (is_titled or is_blank) and is_outer(above) and is_outer(below):
            # One blank line next to the first or the last wall is a corridor with open ends.
            is_apart = is_titled or (len(runs[-1]) > 1 and index < len(sure) - 1)
        else:
            has_no_glyph = all(at not in spans for at in range(above + 1, below))
            is_apart = is_titled and has_no_glyph and (is_outer(above) or is_outer(below))
        if is_apart:
            runs.append([])
        runs[-1].append(below)
    for run in runs:
        for end, inner in ((0, 1), (-1, -2)):
            if len(run) > 3 and is_outer(run[inner]) and _is_rule(lines, run, spans, end):
                run.pop(end)
        if len(run) < 2:
            continue
        left, right = min(spans[at][0] for at in run), max(spans[at][1] for at in run)
        for end, outwards in ((0, -1), (-1, 1)):
            # The outer wall itself may have a word beside it, or in its door.
            while (span := spans.get(beyond := run[end] + outwards)) and abs(span[1] - right) < 3:
                is_wall = span == (left, right) and is_outer(beyond)
                if not is_wall and (is_outer(run[end]) or _has_word(lines[beyond][slice(*span)])):
                    break
                run[end] = beyond
        rows = range(run[0], run[-1] + 1)
        yield len(rows) * (right - left), rows


def _has_word(line: str) -> bool:
    # Most lines of a maze have no letter, and this test for one is much faster.
    return _LETTERS.search(line) is not None and _WORD.search(line) is not None


def _is_rule(lines: list[str], run: list[int], spans: dict[int, tuple[int, int]], end: int) -> bool:
    """Whether the line at one end of a figure is an ornament beside the outer wall."""
    own, inner, *rest = run[:-1] if end == 0 else run[:0:-1]
    starts, ends = zip(*(spans[at] for at in (inner, *rest)), strict=True)
    if len(set(lines[own].strip())) > 1:
        return False
    between = lines[min(own, inner) + 1 : max(own, inner)]
    # A blank line is no corridor if no door leads to it.
    is_closed = bool(between) and not any(between) and len(set(lines[inner].strip())) == 1
    return is_closed or abs(spans[own][0] - min(starts)) + abs(spans[own][1] - max(ends)) > 2


def _grid(lines: list[str], rows: range, style: Style, name: str) -> Grid | None:
    if not any(lines[rows.start + 1 : rows.stop : 2]) and len(rows) > 3:  # It is double spaced.
        rows = rows[::2]
    texts = [lines[row] for row in rows]
    if len(texts) * (width := max(map(len, texts))) > MAX_BLOCKS:
        raise error_at(name, rows.start + 1, TOO_LARGE)
    joined = "".join(text.ljust(width) for text in texts)
    encoding, kind = ("ascii", np.uint8) if joined.isascii() else ("utf-32-le", np.uint32)
    codes = np.frombuffer(joined.encode(encoding, "replace"), kind).reshape(-1, width)
    whole = Figure(name, np.array(rows), codes)
    filled = np.array(list(map(bool, texts)))
    grid = style.read(whole if filled.all() else whole.only(filled))
    if filled.all() or style.read in (_posts, _underscores):
        return grid
    # A blank line is a corridor with open ends, unless the cells are regular only without it.
    spaced = style.read(whole)
    if grid and spaced and grid.has_cells:
        height = np.diff(np.searchsorted(whole.rows[filled], grid.rows[:2]))
        return spaced if spaced.rows[1] - spaced.rows[0] > height else grid
    return spaced or grid


# The styles


def _blocks(blocks: str, figure: Figure) -> Grid | None:
    solid = figure.marks(blocks)
    used = np.flatnonzero(solid.any(axis=0))
    step = 2 if len(used) > 2 and gcd(used - used[0]) % 2 == 0 else 1  # as in "# # #"
    columns = np.arange(used[0], used[-1] + 1, step)
    return Grid.of_blocks(solid[:, used[0] : used[-1] + 1 : step], figure.rows, columns)


def _posts(figure: Figure) -> Grid | None:
    """+---+ or o---o, with bars between the rows of posts."""
    dashes, bars, blank = figure.marks("-="), figure.marks("|"), figure.marks(" ")
    beside = _beside(dashes)
    beside |= _beside(beside & blank)  # as in "+ - +"
    walled = {sign: figure.marks(sign) & beside for sign in "+oO"}
    sign = max(walled, key=lambda sign: np.count_nonzero(walled[sign]))
    signs = figure.marks(sign)
    # A lone o may be a mark on the floor, so it counts only where a wall leaves it.
    posts = signs if sign == "+" else walled[sign]
    has_bar = bars.any(axis=1)
    rows = np.flatnonzero(walled[sign].any(axis=1) | (~has_bar & (_count(signs) > 1)))
    if len(rows) < 2 or len(columns := _post_columns(figure, posts, rows)) < 2:
        return None
    is_between = np.ones(len(bars), np.bool_)
    is_between[: rows[0]] = is_between[rows[-1] :] = is_between[rows] = False
    stray = bars & is_between[:, None]
    stray[:, columns] = False
    if stray.any():
        row, column = np.argwhere(stray)[0]
        cause = f"the | in column {column + 1} is not under a post; align or remove it"
        raise figure.fault(row, cause)
    # A wall is dashes all the way, but for a space at either post.
    fitting = dashes[rows]
    spaces = np.concatenate([columns[:-1] + 1, columns[1:] - 1])
    fitting[:, spaces] |= blank[rows][:, spaces]
    across = _between(np.all, fitting.T, columns).T & _between(np.any, dashes[rows].T, columns).T
    down = _between(np.all, bars[:, columns], rows)
    if not (across.any() or down.any()):
        return None
    return Grid.of_walls(across, down, figure.rows[rows], columns)


def _post_columns(figure: Figure, posts: Bools, rows: Ints) -> Ints:
    """Evenly spaced if they can be, since a straight wall may be drawn without its posts."""
    uses = _count(posts[rows].T)
    columns = np.flatnonzero(uses)
    if (step := gcd(np.diff(columns))) > 1:
        return np.arange(columns[0], columns[-1] + 1, step)
    if len(rare := np.argwhere(posts[rows] & (uses <= len(rows) / 2))):
        cause = f"the post in column {rare[0, 1] + 1} is out of line with the others; align it"
        raise figure.fault(rows[rare[0, 0]], cause)
    return columns


def _underscores(figure: Figure) -> Grid | None:
    """A line holds a row of cells: bars beside them, and underscores for the walls below."""
    bars, floors, gaps = map(figure.marks, "|_ ")
    barred, uses = np.flatnonzero(bars.any(axis=1)), _count(bars.T)
    used = np.flatnonzero(uses)
    if len(used) < 2 or not floors[barred[-1]].any() or 4 * floors[barred].sum() < uses.sum():
        return None
    if (widest := gcd(used - used[0])) == 1:
        column = used[uses[used].argmin()]
        cause = f"the | in column {column + 1} is out of line with the others; align it"
        raise figure.fault(int(bars[:, column].argmax()), cause)
    # The top wall is the line above the first bars, and may be missing.
    rows = np.append(max(figure.rows[0] - 1, 0), figure.rows)[barred[0] : barred[-1] + 2]
    floors, gaps = (
        np.pad(one, ((1, 0), (0, 0)))[barred[0] :][: len(rows)] for one in (floors, gaps)
    )
    # The widest cells in which no wall stops half way.
    for width in (width for width in range(min(widest, 8), 1, -1) if widest % width == 0):
        columns = np.arange(used[0], used[-1] + 1, width)
        across, holed = (_between(np.any, one.T, columns).T for one in (floors, gaps))
        if not (across & holed).any():
            down = bars[barred[0] : barred[-1] + 1, columns]
            height = steps(across, down)[0] if width > 2 else 1  # Wide cells may be tall too.
            return Grid.of_walls(*coarsened(across, down, height, 1), rows[::height], columns)
    return None


def _boxes(figure: Figure) -> Grid | None:
    """A wall joins two glyphs whose arms face each other."""
    arms = _arms().take(figure.codes, mode="clip")
    left, right, up, down = ((arms & 1 << side) > 0 for side in range(4))
    across = _joins(left, right, arms == 0, up | down)
    along = _joins(up.T, down.T, (arms == 0).T, (left | right).T).T
    if not (ends := joined_posts(across, along)).any():
        return None
    rows, columns = bounds(ends)
    walls = (
        across[rows, columns.start : columns.stop - 1],
        along[rows.start : rows.stop - 1, columns],
    )
    if not all(one.size for one in walls):
        return None
    return Grid.of_joins(*walls, figure.rows[rows], np.arange(columns.start, columns.stop))


@cache
def _arms() -> Values:
    """For each code point, a bit for an arm to the left, right, top and bottom."""
    sides = "LEFT HORIZONTAL", "RIGHT HORIZONTAL", "UP VERTICAL", "DOWN VERTICAL"
    arms = np.zeros(0x2581, np.uint8)
    for code in range(0x2500, 0x2580):
        # Unicode names each glyph by its arms, be they light, heavy, double or rounded.
        if "DIAGONAL" not in (words := set(unicodedata.name(chr(code)).split())):
            arms[code] = sum(1 << at for at, side in enumerate(sides) if words & {*side.split()})
    return arms


def _joins(back: Bools, forth: Bools, floor: Bools, crossing: Bools) -> Bools:
    """Join each glyph to the next in its row. `crossing` marks those with an arm the other way.

    A wall that stops one character short of a post which is not drawn still reaches it.
    """
    places = np.flatnonzero(crossing.any(axis=0))
    if (step := gcd(np.diff(places))) > 1:
        unseen_posts = floor & ((np.arange(floor.shape[1]) - places[0]) % step == 0)
        back, forth = back | unseen_posts, forth | unseen_posts
    return forth[:, :-1] & back[:, 1:]


def _between(test: Callable[..., Values], marked: Bools, posts: Ints) -> Bools:
    """Whether any or all of the rows between each post and the next are marked."""
    none = np.zeros(marked.shape[1], np.bool_)
    spans = pairwise(posts.tolist())
    return np.array([test(marked[a + 1 : b], axis=0) if b > a + 1 else none for a, b in spans])


def _beside(marked: Bools) -> Bools:
    around = np.pad(marked, ((0, 0), (1, 1)))
    return around[:, :-2] | around[:, 2:]


def _count(marked: Bools) -> Ints:
    counts: Ints = marked.sum(axis=1, dtype=np.int32)
    return counts

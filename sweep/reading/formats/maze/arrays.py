"""Mazes with one value for each block: a grid of digits, a Moving AI map, NumPy's .npy and PNG."""

import io
import re
import unicodedata
import warnings

import numpy as np

from sweep.model.arrays import Bools, Ints, Values
from sweep.model.errors import error_at, require
from sweep.reading.formats.maze.grid import MAX_BLOCKS, TOO_LARGE, Found, Grid, bounds

MOVING_AI = re.compile(r"\s*+type octile\s++height (\d{1,9})\s++width (\d{1,9})\s++map *+\n")

_SEPARATORS = " \t,;[]{}()\"'"
_SEPARATOR = f"[{re.escape(_SEPARATORS)}]"
_WITHOUT_SEPARATORS = str.maketrans("", "", _SEPARATORS)
_LONG_FIELD = re.compile(f"[^{_SEPARATOR[1:]}{{2}}")
# What follows the digit in 1. and 1.000e+00, as NumPy writes floats.
_FRACTION = re.compile(r"(?<=\d)(?:\.0*+(?:[eE]\+?0++)?|[eE]\+?0++)(?![\d.])")
_EMPTY_CELL = re.compile(r"(?:,,|;;)[01]")
_MOST_DOORS = 4


def read_moving_ai(text: str, name: str, walls: str | None) -> Grid:
    """A map of the path-finding benchmarks. A tile is one unit, as in their scenarios."""
    header = MOVING_AI.match(text)
    assert header
    height, width, first = int(header[1]), int(header[2]), header[0].count("\n")
    lines = text[header.end() :].split()
    if len(lines) != height or not lines:
        cause = f"its header gives {height:,} rows, but it has {len(lines):,}; is it cut short?"
        raise error_at(name, None, cause)
    rows = np.arange(first, first + height)
    tiles = _characters(lines, rows, width, name)
    return Grid(np.isin(tiles, list(map(ord, walls or "@OTW"))), False, rows, np.arange(width))


def looks_like_digits(lines: list[str], needs_outer_wall: bool = True) -> bool:
    """Whether one digit runs along the top and the sides. The last line may be cut short."""
    rows = list(_digit_rows(lines)[0].values())
    rows = rows[: max(len(rows) - 1, 3)]
    if len(set(map(len, rows))) != 1:
        return False
    edge = rows[0] + "".join(row[0] + row[-1] for row in rows[1:])
    is_walled = any(_is_outer_wall(np.array(list(edge)) == digit) for digit in "01")
    return (is_walled or not needs_outer_wall) and len(set("".join(rows))) > 1


def has_digit_rows(lines: list[str]) -> bool:
    return bool(_digit_rows(lines)[0])


def read_digits(lines: list[str], name: str, walls: str | None) -> Found | None:
    cells, columns = _digit_rows(lines)
    if not cells:
        return None
    rows = np.array(list(cells))
    if len(later := np.flatnonzero(np.diff(rows) > rows[1] - rows[0])):
        line = int(rows[later[0] + 1]) + 1
        raise error_at(name, line, "a second maze; give each a file of its own")
    for row in cells:
        if _EMPTY_CELL.search(lines[row]):
            raise error_at(name, row + 1, "a cell is empty; write 0 for floor")
    values = _characters(list(cells.values()), rows, len(columns), name)
    grid = Grid.of_blocks(_walls_among(values, name, walls), rows, np.array(columns))
    return Found(grid, range(rows[0], rows[-1] + 1)) if grid else None


def _digit_rows(lines: list[str]) -> tuple[dict[int, str], list[int]]:
    """Each row's cells by its line, and their columns. A table of coordinates has none."""
    plain = [_plain(line) for line in lines]
    cells = {
        at: text for at, line in enumerate(plain) if (text := line.translate(_WITHOUT_SEPARATORS))
    }
    mostly = [at for at, row in cells.items() if row.count("0") + row.count("1") > len(row) / 2 > 1]
    first, last = (
        next((at for at in end if _is_row(plain[at])), 0) for end in (mostly, mostly[::-1])
    )
    rows = {at: row for at, row in cells.items() if first <= at <= last}
    if len(rows) < 3 or 2 * len(mostly) <= len(cells) or not all(_is_row(plain[at]) for at in rows):
        return {}, []
    columns = [at for at, sign in enumerate(plain[first]) if sign not in _SEPARATORS]
    if _LONG_FIELD.search(plain[first]):  # Nothing separates the digits.
        return rows, columns
    above = [re.findall(f"[^{_SEPARATOR[1:]}+", lines[at]) for at in cells if at < first][-1:]
    has_header = any(len(words) == len(columns) and not words[-1].isdigit() for words in above)
    lists_cells = len(columns) == 6 and len({row[:2] for row in rows.values()}) == len(rows)
    return ({}, []) if len(columns) <= 4 or has_header or lists_cells else (rows, columns)


def _plain(line: str) -> str:
    """The line with spaces in place of a variable's name, and of each digit's fraction."""
    line = unicodedata.normalize("NFKC", line)
    if "=" in line:
        line = line[line.index("=") + 1 :].rjust(len(line))
    if fraction := _FRACTION.search(line[:200]):
        return line.replace(fraction[0], " " * len(fraction[0]))
    return line


def _is_row(line: str) -> bool:
    """Whether its cells are single characters: all apart, or all together."""
    inner = line.strip(_SEPARATORS)
    return not (any(sign in inner for sign in _SEPARATORS) and _LONG_FIELD.search(inner))


def _characters(lines: list[str], rows: Ints, width: int, name: str) -> Values:
    for row, line in zip(rows.tolist(), lines, strict=True):
        if len(line) != width:
            raise error_at(name, row + 1, f"this row has {len(line):,} cells, and not {width:,}")
    return np.array(lines).view(np.uint32).reshape(len(lines), width)


def _is_outer_wall(edge: Bools) -> bool:
    return bool((~edge).sum() <= min(_MOST_DOORS, len(edge) // 3))


def _walls_among(codes: Values, name: str, walls: str | None) -> Bools:
    """The walls are 1 among 0. Other digits need evidence: the posts of a maze of cells."""
    if walls:
        return np.isin(codes, list(map(ord, walls)))
    zeros, ones = codes == ord("0"), codes == ord("1")
    for solid in ones, zeros:
        if _is_outer_wall(solid[::2, ::2].ravel()) and not solid[1::2, 1::2].any():
            return np.asarray(solid)
    edge = np.concatenate([zeros[0], zeros[-1], zeros[1:-1, 0], zeros[1:-1, -1]])
    if _is_outer_wall(edge) or not (zeros | ones).all():
        used = list(map(chr, np.unique(codes)[:10].tolist()))
        raise error_at(name, None, f"its walls may be {' or '.join(used)}; name them with --walls")
    return np.asarray(ones)


def read_npy(data: bytes, name: str, walls: str | None) -> Grid | None:
    try:
        values = np.lib.format.read_array(io.BytesIO(data))
    except Exception:  # NumPy parses the header as Python, which fails in many ways.
        cause = "not a .npy file of plain numbers, or cut short; save it again with numpy.save"
        raise error_at(name, None, cause) from None
    is_grid = values.ndim == 2 and values.dtype.kind in "biuf" and min(values.shape) >= 3
    if not is_grid or values.shape[1] == 4 or not np.isin(values, range(10)).all():
        cause = "it is no maze of 0 and 1; for coordinates, pass numpy.load(...) to sweep in Python"
        raise error_at(name, None, cause)
    solid = _walls_among(values.astype(np.uint8) + ord("0"), name, walls)
    return Grid.of_blocks(solid, np.arange(len(solid)), np.arange(solid.shape[1]))


def read_png(data: bytes, name: str) -> Grid:
    dark = _wall_pixels(_pixels(data, name))
    if dark.any():
        inside = bounds(dark)
        dark = dark[inside]
        rows, columns = _bands(dark.T), _bands(dark)
        if rows is not None and columns is not None:
            solid = np.logical_or.reduceat(np.logical_or.reduceat(dark, rows[:-1]), columns[:-1], 1)
            if not solid[1::2, 1::2].any():
                posts = [(ends[::2] + ends[1::2] - 1) // 2 for ends in (rows, columns)]
                places = posts[0] + inside[0].start, posts[1] + inside[1].start
                return Grid.of_joins(solid[::2, 1::2], solid[1::2, ::2], *places)
    raise error_at(
        name,
        None,
        "the picture is no clean grid of dark walls along its axes; "
        "remove any text or marks in the walls' colour, or trace it to SVG",
    )


def _pixels(data: bytes, name: str) -> Values:
    """Red, green and blue, as the picture looks on white."""
    pillow = require("PIL.Image", "png", "reading PNG")
    try:
        with warnings.catch_warnings(action="ignore"):  # Our own limit on its size is lower.
            image = pillow.open(io.BytesIO(data), formats=["PNG"])
        if image.width * image.height <= MAX_BLOCKS:
            if image.mode.startswith("I"):  # Pillow would cut 16 bits off at 255.
                image = pillow.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            if image.has_transparency_data:
                paper = pillow.new("RGBA", image.size, "white")
                image = pillow.alpha_composite(paper, image.convert("RGBA"))
            return np.stack([np.asarray(band) for band in image.convert("RGB").split()])
    except pillow.DecompressionBombError:
        pass
    except (OSError, SyntaxError, ValueError):
        raise error_at(name, None, "not a valid PNG, or cut short; save it again") from None
    raise error_at(name, None, TOO_LARGE)


def _wall_pixels(pixels: Values) -> Bools:
    """Those near the colour of the darkest row, which is a wall. A route has another colour."""
    row = pixels[:, pixels.sum(axis=(0, 2), dtype=np.int64).argmin()]
    dark = row[:, row.mean(axis=0) < 128]
    near = np.full(pixels.shape[1:], dark.size > 0)
    for band, wall in zip(pixels, np.median(dark, axis=1) if dark.size else (), strict=False):
        near &= (band >= max(int(wall) - 127, 0)) & (band <= min(int(wall) + 127, 255))
    return near


def _bands(dark: Bools) -> Ints | None:
    """Where the columns of posts and of cells begin in turn, and where the last ends.

    The cells are the widest with which the picture changes only at evenly spaced posts.
    """
    edges = np.diff(dark, axis=1, prepend=False, append=False)
    starts, stops = np.flatnonzero(edges).reshape(-1, 2).T
    thickness = int(np.bincount(stops - starts).argmax())
    width = dark.shape[1]
    changes = np.flatnonzero(edges.any(axis=0)) - thickness / 2
    for cells in range(1, (width - thickness) // (thickness + 1) + 1):
        step = (width - thickness) / cells
        # Scaling and smoothing move an edge by a pixel or two.
        reach = thickness / 2 + min((step - thickness) / 4, 2 + thickness / 2)
        if (np.abs((changes + step / 2) % step - step / 2) <= reach).all():
            posts = thickness / 2 + step * np.arange(cells + 1)
            ends = np.column_stack([np.ceil(posts - reach), np.floor(posts + reach)])
            return ends.ravel().clip(0, width).astype(np.int64)
    return None

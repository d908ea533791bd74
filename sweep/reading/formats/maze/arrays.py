"""Mazes with one value for each block: a grid of digits, a Moving AI map, NumPy's .npy and PNG."""

import io
import re
import unicodedata
import warnings

import numpy as np

from sweep.model.arrays import Bools, Ints, Values
from sweep.model.errors import error_at, require
from sweep.model.features import Features, Source
from sweep.reading.formats.maze.grid import MAX_BLOCKS, TOO_LARGE, Found, Grid, bounds

MOVING_AI = re.compile(r"\s*+type octile\s++height (\d{1,9})\s++width (\d{1,9})\s++map *+\n")

_SEPARATORS = " \t,;[]{}()\"'"
_CELL = f"[^{re.escape(_SEPARATORS)}]"
# What follows the digit in 1. and 1.000e+00, as NumPy writes floats.
_FRACTION = re.compile(r"(?<=\d)(?:\.0*+(?:[eE]\+?0++)?|[eE]\+?0++)(?![\d.])")


def read_moving_ai(header: re.Match[str], name: str, walls: str | None) -> Grid:
    """A map of the path-finding benchmarks. A tile is one unit, as in their scenarios."""
    rows = dict(enumerate(header.string[header.end() :].split(), header[0].count("\n")))
    if len(rows) != (height := int(header[1])) or not rows:
        cause = f"its header gives {height:,} rows, but it has {len(rows):,}; is it cut short?"
        raise error_at(name, None, cause)
    solid = _walls_among(_codes(rows, int(header[2]), name), name, walls or "@OTW")
    return Grid(solid, np.array(list(rows)), np.arange(solid.shape[1]))


def digit_rows(lines: list[str]) -> tuple[dict[int, str], list[int]]:
    """Each row's cells by its line, and their columns. A table of coordinates has none."""
    plain, removal = list(map(_plain, lines)), str.maketrans("", "", _SEPARATORS)
    cells = {at: row for at, line in enumerate(plain) if (row := line.translate(removal))}
    mostly = [at for at, row in cells.items() if row.count("0") + row.count("1") > len(row) / 2 > 1]
    # Cells are single characters: all together, or all apart.
    single = {at for at, row in cells.items() if row in plain[at] or _are_apart(plain[at])}
    sure = [at for at in mostly if at in single] or [-1]
    rows = {at: row for at, row in cells.items() if sure[0] <= at <= sure[-1]}
    if len(rows) < 3 or 2 * len(mostly) <= len(cells) or not single.issuperset(rows):
        return {}, []
    columns = [cell.start() for cell in re.finditer(_CELL, plain[sure[0]])]
    above = [re.findall(f"{_CELL}+", lines[at]) for at in cells if at < sure[0]][-1:]
    has_header = any(len(words) == len(columns) and not words[-1].isdigit() for words in above)
    lists_cells = len(columns) == 6 and len({row[:2] for row in rows.values()}) == len(rows)
    is_table = _are_apart(plain[sure[0]]) and (len(columns) <= 4 or has_header or lists_cells)
    return ({}, []) if is_table else (rows, columns)


def _plain(line: str) -> str:
    """The line with spaces in place of a variable's name, and of each digit's fraction."""
    line = unicodedata.normalize("NFKC", line).rpartition("=")[2].rjust(len(line))
    fraction = _FRACTION.search(line[:200])
    return line.replace(fraction[0], " " * len(fraction[0])) if fraction else line


def _are_apart(line: str) -> bool:
    return not re.search(_CELL * 2, line)


def read_digits(lines: list[str], name: str, walls: str | None) -> Found | None:
    cells, columns = digit_rows(lines)
    rows = list(cells)
    for index, row in enumerate(rows):
        if row - rows[0] > index * (rows[1] - rows[0]):
            raise error_at(name, row + 1, "a second maze; give each a file of its own")
        if re.search("(?:,,|;;)[01]", lines[row]):
            raise error_at(name, row + 1, "a cell is empty; write 0 for floor")
    if not rows:
        return None
    solid = _walls_among(_codes(cells, len(columns), name), name, walls)
    grid = Grid(solid, np.array(rows), np.array(columns)).fitted()
    return (grid, range(rows[0], rows[-1] + 1)) if grid else None


def _codes(rows: dict[int, str], width: int, name: str) -> Values:
    for at, row in rows.items():
        if len(row) != width:
            raise error_at(name, at + 1, f"this row has {len(row):,} cells, and not {width:,}")
    return np.array(list(rows.values())).view(np.uint32).reshape(len(rows), width)


def is_outer_wall(edge: Bools) -> bool:
    """It may have four doors, or fewer if it is short."""
    return bool((~edge).sum() <= min(4, edge.size // 3))


def _walls_among(codes: Values, name: str, walls: str | None) -> Bools:
    """The walls are 1 among 0. Other digits need evidence: the posts of a maze of cells."""
    if walls:
        return np.isin(codes, list(map(ord, walls)))
    zeros, ones = np.asarray(codes == ord("0")), np.asarray(codes == ord("1"))
    for solid in ones, zeros:
        if is_outer_wall(solid[::2, ::2]) and not solid[1::2, 1::2].any():
            return solid
    edge = np.concatenate([zeros[0], zeros[-1], zeros[1:-1, 0], zeros[1:-1, -1]])
    if is_outer_wall(edge) or not (zeros | ones).all():
        used = list(map(chr, np.unique(codes)[:10].tolist()))
        raise error_at(name, None, f"its walls may be {' or '.join(used)}; name them with --walls")
    return ones


def read_npy(data: bytes, name: str, walls: str | None, corridors: bool) -> Features:
    try:
        values = np.lib.format.read_array(io.BytesIO(data))
    except Exception:  # NumPy parses the header as Python, which fails in many ways.
        cause = "not a .npy file of plain numbers, or cut short; save it again with numpy.save"
        raise error_at(name, None, cause) from None
    is_grid = values.ndim == 2 and values.dtype.kind in "biuf" and min(values.shape) >= 3
    if is_grid and values.shape[1] != 4 and np.isin(values, range(10)).all():
        solid = _walls_among(values.astype(np.uint8) + ord("0"), name, walls)
        if grid := Grid(solid, np.arange(len(solid)), np.arange(solid.shape[1])).fitted():
            return grid.features(Source(np.arange(0), name), corridors)
    cause = "it is no maze of 0 and 1; for coordinates, pass numpy.load(...) to sweep in Python"
    raise error_at(name, None, cause)


def read_png(data: bytes, name: str, corridors: bool) -> Features:
    pixels = _pixels(data, name)
    # The darkest row is a wall. A route has another colour.
    row = pixels[:, pixels.sum(axis=(0, 2), dtype=np.int64).argmin()]
    if (wall := row[:, row.mean(axis=0) < 128]).size:
        colour = np.median(wall, axis=1).astype(np.int16)
        dark = np.asarray((np.abs(pixels - colour[:, None, None]) < 128).all(axis=0))
        top, left = inside = bounds(dark) if dark.any() else np.s_[0:0, 0:0]
        if len(rows := _bands(dark[inside].T)) and len(columns := _bands(dark[inside])):
            solid = np.logical_or.reduceat(dark[inside], rows[:-1])
            solid = np.logical_or.reduceat(solid, columns[:-1], axis=1)
            ys, xs = ((ends[::2] + ends[1::2] - 1) // 2 for ends in (rows, columns))
            walls = solid[::2, 1::2], solid[1::2, ::2]
            grid = Grid.of_walls(*walls, ys + top.start, xs + left.start).fitted()
            if grid and not solid[1::2, 1::2].any():
                return grid.features(Source(np.arange(0), name), corridors)
    cause = "the picture is no clean grid of dark walls along its axes"
    raise error_at(name, None, f"{cause}; remove any marks in their colour, or trace it to SVG")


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


def _bands(dark: Bools) -> Ints:
    """Where the columns of posts and of cells begin in turn, and where the last ends.

    The cells are the widest with which the picture changes only at evenly spaced posts.
    """
    edges = np.diff(dark, axis=1, prepend=False, append=False)
    starts, stops = np.flatnonzero(edges).reshape(-1, 2).T
    thickness, width = int(np.bincount(stops - starts, minlength=1).argmax()), dark.shape[1]
    changes = np.flatnonzero(edges.any(axis=0)) - thickness / 2
    for cells in range(1, (width - thickness) // (thickness + 1) + 1):
        step = (width - thickness) / cells
        # Scaling and smoothing move an edge by a pixel or two.
        reach = thickness / 2 + min((step - thickness) / 4, 2 + thickness / 2)
        if (np.abs((changes + step / 2) % step - step / 2) <= reach).all():
            posts = thickness / 2 + step * np.arange(cells + 1)
            ends = np.column_stack([np.ceil(posts - reach), np.floor(posts + reach)])
            return ends.ravel().clip(0, width).astype(np.int64)
    return np.arange(0)

"""Snap rounding: reroute each segment through the centre of every hot cell that it enters.

A cell is hot if it holds a crossing or a crowded vertex: one that a segment comes within a cell
of, but misses. The other vertices stay where they are, unless a grid was asked for. The rerouted
segments meet only at their vertices or along whole pieces; docs/internals/snap-rounding.md
says why.
"""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import repeat

import numpy as np
from librt.vecs import vec
from mypy_extensions import i64

from sweep.engine.finding import find
from sweep.engine.run import Progress, share_of
from sweep.geometry.exact import comes_within, crossing_of, line_enters_cell
from sweep.geometry.predicates import ratio
from sweep.index.nearest import Bands
from sweep.model.arrays import (
    Bools,
    Floats,
    Ints,
    Lists,
    Values,
    changes,
    distinct_pairs,
    offsets_of,
    rank_points,
    stable_order,
)
from sweep.model.columns import Columns
from sweep.model.errors import InputError, refuse_past
from sweep.model.features import Features, Source
from sweep.model.kinds import KINDS, OVERLAP, Kind
from sweep.model.numbers import Reading, exact
from sweep.model.scene import Scene
from sweep.model.segments import segments_of
from sweep.queries.meeting_pairs import segment_pairs
from sweep.queries.query import groups_at

_DIGITS = 14  # a float holds any 15, so the grid stays well clear of its last bits
_BASE = {"decimal": 10, "binary": 2}
_LOWEST_POWER = {"decimal": -307, "binary": -1074}
_MOST_UNITS = {"decimal": 10**15, "binary": 2**53}
_PAIRS_AT_A_TIME = 2**16  # as Python numbers
# Sweeping a point's square takes about as long as this many steps in the bands.
_STEPS_FOR_EACH = 500
_STEPS_AT_A_TIME = 2**17  # between them, progress is shown and Ctrl-C is heard


# ---- The grid, and the places on it


@dataclass(frozen=True)
class Grid:
    """Its size is units · base**power, in the reading's base. Cell k is [k − ½, k + ½) sizes."""

    units: int
    power: int
    numbers: Reading

    @cached_property
    def size(self) -> Fraction:
        return self.units * Fraction(_BASE[self.numbers]) ** self.power

    def cell(self, numerator: int, denominator: int) -> int:
        above, below = self.size.as_integer_ratio()
        return (2 * numerator * below + denominator * above) // (2 * denominator * above)

    def guess_cells(self, values: Floats) -> tuple[Ints, Bools]:
        """The cell of each number that rounds to these floats, and where that is not certain."""
        steps = values / float(self.size)
        cells = np.rint(steps)
        # The value, the size and the quotient are each rounded once: 4u covers the three.
        # A subnormal value is off by 2**-1075 instead, which is less than u of a normal size.
        error = (np.abs(steps) + 1) * 2.0**-51 if self.size >= sys.float_info.min else 1.0
        return cells.astype(np.int64), np.abs(steps - cells) >= 0.5 - error

    def cells(self, values: Floats) -> Ints:
        """The cell of each input coordinate."""
        cells, unsure = self.guess_cells(values)
        distinct, which = np.unique(values[unsure], return_inverse=True)
        settled = [self.cell(*ratio(each, self.numbers == "decimal")) for each in distinct.tolist()]
        cells[unsure] = np.array(settled, np.int64)[which]
        return cells

    def crossing_cells(self, scene: Scene, crossings: Columns) -> Ints:
        cells, unsure = self.guess_cells(crossings.points)
        for row in np.flatnonzero(unsure.any(axis=1)).tolist():
            point = crossing_of(scene, crossings.members[row].tolist())
            cells[row] = [self.cell(*value.as_integer_ratio()) for value in point]
        return cells

    def centres(self, cells: Ints) -> Floats:
        """The floats that stand for these cells' centres."""
        units: Floats = cells.astype(np.float64) * self.units
        if self.numbers == "binary":
            return units * 2.0**self.power
        if abs(self.power) <= 22:  # the power of ten is exact, so there is just one rounding
            return units * 10.0**self.power if self.power >= 0 else units / 10.0**-self.power
        texts = (f"{value:.0f}e{self.power}" for value in units.ravel().tolist())
        return np.fromiter(map(float, texts), float).reshape(cells.shape)


def choose_grid(scene: Scene, size: Fraction | None = None) -> Grid:
    """The grid of this size, or else the finest that leaves the largest coordinate 14 digits."""
    largest, numbers = float(np.abs(scene.segments.coordinates).max(initial=0)), scene.numbers
    reach, digits = exact(largest, numbers), Decimal(largest).adjusted() + 1
    power = digits + (reach >= Fraction(10) ** digits) - _DIGITS
    if numbers == "binary":
        power = (10**power).bit_length() - 1 if power >= 0 else -((10**-power).bit_length())
    finest = Grid(1, max(power, _LOWEST_POWER[numbers]), numbers)
    if (grid := finest if size is None else _of_size(size, numbers)) and _holds(grid, reach):
        return grid
    way_out = f"choose a power of {_BASE[numbers]} from {float(finest.size)} up"
    way_out += ", or use the decimal reading" if numbers == "binary" else ""
    raise InputError(
        f"the {numbers} reading cannot hold the points of a grid of {float(size or finest.size)} "
        f"out to {largest}; {way_out if _holds(finest, reach) else 'scale the input down'}"
    )


def _of_size(size: Fraction, numbers: Reading) -> Grid | None:
    if size == 0:
        raise InputError("grid must be greater than zero")
    base, power = _BASE[numbers], _LOWEST_POWER[numbers]
    units, rest = divmod(size, Fraction(base) ** power)
    if rest:
        return None
    while units % base == 0:
        units, power = units // base, power + 1
    return Grid(units, power, numbers)


def _holds(grid: Grid, reach: Fraction) -> bool:
    cells = math.floor(reach / grid.size + Fraction(1, 2))
    farthest = cells * grid.size
    whole = grid.power >= 0 and farthest <= 2**53
    few_digits = max(cells, 1) * grid.units <= _MOST_UNITS[grid.numbers]
    return (whole or few_digits) and farthest <= sys.float_info.max


class Places:
    """A place is a number: the distinct vertices come first, in order of x and y, and then the
    cells that hold a vertex or a crossing. Each group has places of its own.
    """

    def __init__(self, scene: Scene, grid: Grid, crossings: Columns) -> None:
        rows, size = scene.segments.coordinates, len(scene.segments)
        # A path's inner vertex is ranked once, as the tail of the segment that follows.
        heads = scene.segments.following.copy()
        last = np.flatnonzero(heads < 0)
        heads[last] = size + np.arange(len(last))
        ends = np.concatenate([rows[:, :2], rows[last, 2:]])
        owners = np.concatenate([np.arange(size), last])
        vertex, sample = rank_points(ends[:, 0], ends[:, 1], groups_at(scene.groups, owners))
        vertices = ends.take(sample, axis=0)

        cells = np.concatenate([grid.cells(vertices), grid.crossing_cells(scene, crossings)])
        members = crossings.members
        owners = np.concatenate([owners[sample], members.values[members.offsets[:-1]]])
        cell, sample = rank_points(cells[:, 0], cells[:, 1], groups_at(scene.groups, owners))
        cell = cell.astype(np.int64) + len(vertices)

        count = self.vertex_count = len(vertices)
        self.ends: Ints = np.column_stack([vertex[:size], vertex[heads]]).astype(np.int64)
        """The tail and head of each segment."""
        self.crossings: Ints = cell[count:]
        """The cell of each crossing."""
        self.cell: Ints = np.concatenate([cell[:count], count + np.arange(len(sample))])
        """The cell of each place; a cell is its own."""
        self.cell_indices: Ints = np.concatenate([cells[:count], cells.take(sample, axis=0)])
        """The column and row of that cell."""
        self.points: Floats = np.concatenate([vertices, grid.centres(self.cell_indices[count:])])
        self.groups = groups_at(scene.groups, np.concatenate([owners[:count], owners[sample]]))

    def __len__(self) -> int:
        return len(self.cell)

    def vertices_at(self, points: Floats, groups: Ints | None) -> Ints:
        """The places of these vertices."""
        count = self.vertex_count
        if self.groups is not None and groups is not None:
            x, y = np.concatenate([self.points[:count], points]).T
            ranks, _ = rank_points(x, y, np.concatenate([self.groups[:count], groups]))
            return ranks[count:].astype(np.int64)
        # Complex numbers sort by x and then y.
        return self.points[:count].view(complex)[:, 0].searchsorted(points.view(complex)[:, 0])

    def among(self, places: Ints) -> Bools:
        marked = np.zeros(len(self), np.bool_)
        marked[places] = True
        return marked


# ---- Rerouting


def snap_round(
    scene: Scene, grid: Grid, round_all: bool, limit: int | None, progress: Progress | None
) -> tuple[Places, Lists]:
    """The places, and for each segment those on its way, its own two ends among them."""
    refuse_past(limit, _cuts_along_axes(scene))
    kinds = Kind.CROSSING, Kind.TOUCH, Kind.OVERLAP
    found = find(scene, kinds, 1, limit, share_of(progress, 0, 2 / 3))
    places = Places(scene, grid, found.take(np.flatnonzero(~found.at_vertex)))
    vertex_cells = places.cell[: places.vertex_count]
    # A cell with three vertices is hot without a test. However they lie, a segment that ends at
    # one of them misses another, and that one is then crowded.
    hot = np.bincount(vertex_cells, minlength=len(places)) >= (1 if round_all else 3)
    hot[places.crossings] = True

    # A hot cell is looked up in place of the vertices in it. Any other cell has at most two.
    snapped = _snapped(places, hot)
    place, segment = _on_segments(scene, places, found, snapped)
    del found
    is_asked = hot.copy()
    is_asked[: places.vertex_count] = ~hot[vertex_cells]
    own, asked = (np.cumsum(is_asked) - 1)[snapped][places.ends], np.flatnonzero(is_asked)
    points, groups = places.points.take(asked, axis=0), groups_at(places.groups, asked)
    searching = share_of(progress, 2 / 3, 1)
    near, passing = _close_pairs(scene, points, groups, own, float(grid.size), limit, searching)
    del own, points, groups
    # The sweep has found some of these pairs already.
    known, pairs = segment * len(places) + place, passing * len(places) + asked[near]
    is_new = np.append(known, -1)[known.searchsorted(pairs)] != pairs
    near, passing = asked[near[is_new]], passing[is_new]

    hot[places.cell[_crowded(scene, grid, places, near, passing)]] = True
    if places.groups is not None:
        # A vertex that two groups have must move in both, or they would come apart.
        square = rank_points(*places.cell_indices.T)[0]
        hot[vertex_cells[np.isin(square[vertex_cells], square[hot])]] = True
    in_hot = hot[places.cell[near]]
    near, passing = near[in_hot], passing[in_hot]
    enters = _enters(scene, grid, places, near, passing)
    place, segment = np.append(place, near[enters]), np.append(segment, passing[enters])
    stops = _in_order(places, place, segment)
    return places, Lists(_snapped(places, hot)[stops.values], stops.offsets)


def _cuts_along_axes(scene: Scene) -> int:
    """How often horizontal and vertical segments are cut by the ends of others on the same line.

    n nested ones make n² cuts. One sort counts those, where the sweep would list them one by one.
    """
    rows, cuts = scene.segments.coordinates, 0
    for fixed in (0, 1) if scene.second_layer is None else ():
        ids = np.flatnonzero(rows[:, fixed] == rows[:, fixed + 2])
        ends, groups = rows[ids].reshape(-1, 2), groups_at(scene.groups, ids.repeat(2))
        ranks, _ = rank_points(ends[:, fixed], ends[:, 1 - fixed], groups)
        cuts += int((np.abs(ranks[::2] - ranks[1::2]) - 1).clip(0).sum(dtype=np.int64))
    return cuts


def _snapped(places: Places, hot: Bools) -> Ints:
    """For each place its cell, if that is hot, and otherwise itself."""
    return np.where(hot[places.cell], places.cell, np.arange(len(places)))


def _on_segments(scene: Scene, places: Places, found: Columns, snapped: Ints) -> tuple[Ints, Ints]:
    """The places that the sweep found inside a segment, and those segments, ascending."""
    members = found.members
    groups = groups_at(scene.groups, members.values[members.offsets[:-1]])
    starts, stops = np.empty((2, len(found)), np.int64)
    starts[~found.at_vertex] = places.crossings
    rows = np.flatnonzero(found.at_vertex)
    starts[rows] = places.vertices_at(found.points[rows], groups_at(groups, rows))
    stops[:] = starts
    rows = np.flatnonzero(found.kinds == OVERLAP)
    stops[rows] = places.vertices_at(found.ends[rows], groups_at(groups, rows))
    bases = members.values * len(places)
    keys = np.concatenate([bases + snapped[at].repeat(members.counts) for at in (starts, stops)])
    keys.sort()
    segment, place = np.divmod(keys[changes(keys)], len(places))
    tails, heads = snapped[places.ends.T]
    inside = (place != tails[segment]) & (place != heads[segment])
    return place[inside], segment[inside]


def _crowded(scene: Scene, grid: Grid, places: Places, place: Ints, segment: Ints) -> Ints:
    """Of places that these segments miss, the vertices that they come within a cell of."""
    counts = place < places.vertex_count
    if (border := scene.second_layer) is not None:
        in_first, in_second = places.among(places.ends[:border]), places.among(places.ends[border:])
        counts &= np.where(segment < border, in_second[place], in_first[place])
    place, segment = place[counts], segment[counts]
    return place[_each(comes_within, scene, grid, segment, places.points[place])]


def _enters(scene: Scene, grid: Grid, places: Places, place: Ints, segment: Ints) -> Bools:
    """Whether each segment enters the cell of its place.

    It does if it enters the cell's column and its row, and its infinite line enters the cell. On
    that line, the segment, the column and the row are three intervals. The three tests say that
    each two of them share a point, and for intervals that means that all three do.
    """
    cells, ends = places.cell_indices[place], places.cell_indices[places.ends[segment]]
    enters: Bools = ((ends.min(axis=1) <= cells) & (cells <= ends.max(axis=1))).all(axis=1)
    enters[enters] = _each(line_enters_cell, scene, grid, segment[enters], cells[enters])
    return enters


def _each(test: Callable[..., bool], scene: Scene, grid: Grid, ids: Ints, targets: Values) -> Bools:
    answers = np.empty(len(ids), np.bool_)
    size, decimal = repeat(grid.size.as_integer_ratio()), repeat(scene.decimal)
    for start in range(0, len(ids), _PAIRS_AT_A_TIME):
        part = slice(start, start + _PAIRS_AT_A_TIME)
        columns = scene.segments.coordinates[ids[part]].T.tolist() + targets[part].T.tolist()
        answers[part] = list(map(test, *columns, size, decimal))
    return answers


def _in_order(places: Places, place: Ints, segment: Ints) -> Lists:
    """Each segment's tail, the given places in the order that it meets them, and its head."""
    tails, heads = places.ends.T
    across, up = (np.abs(axis[place] - axis[tails[segment]]) for axis in places.cell_indices.T)
    # Two vertices that stay in one cell are in order of x and y, like the segment's own ends.
    order = np.lexsort((np.where((tails < heads)[segment], place, -place), across + up, segment))
    offsets = offsets_of(np.bincount(segment, minlength=len(tails)) + 2)
    route = np.empty(offsets[-1], np.int64)
    route[offsets[:-1]], route[offsets[1:] - 1] = tails, heads
    route[np.arange(len(order)) + 2 * segment[order] + 1] = place[order]
    return Lists(route, offsets)


# ---- The segments that may pass close to given points


def _close_pairs(
    scene: Scene,
    points: Floats,
    groups: Ints | None,
    own: Ints,
    reach: float,
    limit: int | None,
    progress: Progress | None,
) -> tuple[Ints, Ints]:
    """Each point and segment of one group that are within reach in x and y, and a few more.

    `own` gives each segment two points that it is not paired with. Looking the segments up in
    bands is quick on maps and drawings, but quadratic on long parallels of uneven length. So the
    bands get as much time as a sweep would need, and the segments that are then left are swept.
    """
    rows = scene.segments.coordinates
    if not len(rows):
        return own[:, 0], own[:, 1]
    largest = max(rows.max(), -rows.min(), points.max(), -points.min(), reach)
    power = -math.frexp(largest)[1]
    bands, order = _in_bands(_normalized(points, groups, power), math.ldexp(reach, power))
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    found: list[tuple[Ints, Ints]] = []
    listed = 0

    def look_up(ids: Ints, budget: float) -> Ints:
        """Returns the segments that are left when the work budget runs out."""
        nonlocal listed
        within = None if scene.groups is None else scene.groups[ids]
        scaled = vec[float](_normalized(rows.take(ids, axis=0), within, power).ravel())
        ends, done = vec[i64](position[own.take(ids, axis=0).ravel()]), 0
        while done < len(ids) and int(bands.steps) <= budget + 4 * listed:
            pairs, done = bands.near(scaled, ends, done, _STEPS_AT_A_TIME)
            point, row = np.array(pairs, np.int64).reshape(-1, 2).T
            found.append((order[point], ids[row]))
            listed += len(point)
            refuse_past(limit, listed)
            if progress:
                progress((len(rows) - len(ids) + done) / len(rows))
        return ids[done:]

    if len(rest := look_up(np.arange(len(rows)), _STEPS_FOR_EACH * (len(rows) + len(points)))):
        # The margin covers the reading of a value, and the roundings of a square's corner.
        with np.errstate(over="ignore"):
            reach += largest * 2.0**-50 + 2.0**-1070
            # A segment that could lie wholly within a square might miss its sides.
            long = np.abs(rows[rest, 2:] - rows[rest, :2]).max(axis=1) > 4 * reach
        point, segment = _meeting_squares(scene, rest[long], points, groups, reach, limit)
        foreign = (point[:, None] != own[segment]).all(axis=1)
        found.append((point[foreign], segment[foreign]))
        look_up(rest[~long], math.inf)
        if progress:
            progress(1.0)
    point, segment = map(np.concatenate, zip(*found, strict=True))
    return point, segment


def _normalized(rows: Floats, groups: Ints | None, power: int) -> Floats:
    """Scaled to within ±1, so that nothing overflows. Groups are stacked too far apart to meet."""
    scaled: Floats = np.ldexp(rows, power)
    if groups is not None:
        scaled[:, 1::2] += 8.0 * groups[:, None]
    return scaled


def _in_bands(points: Floats, reach: float) -> tuple[Bands, Ints]:
    """About √n bands of about √n points each, and the order of the points in them."""
    x, y = points.T
    heights = np.sort(y)
    # Reading and scaling move a point and a segment by 2u·(top + 1) each, where u = 2**-53, and
    # the bands' own arithmetic adds 24u of that. This allows 64u.
    reach += (max(heights[-1], 0) + 1) * 2.0**-47
    borders = np.unique(heights[:: math.isqrt(len(y))])
    offsets = np.append(np.searchsorted(heights, borders), len(y))
    order = np.argsort(x, kind="stable")  # they come nearly sorted
    order = order[stable_order(np.searchsorted(borders, y[order], "right"))]
    bounds = vec[float](borders - reach), vec[float](heights[offsets[1:] - 1] + reach)
    columns = vec[float](x[order]), vec[float](y[order])
    return Bands(*columns, vec[i64](offsets), *bounds, float(reach)), order


def _meeting_squares(
    scene: Scene, chosen: Ints, points: Floats, groups: Ints | None, reach: float, limit: int | None
) -> tuple[Ints, Ints]:
    """Each point with those of the chosen segments that meet a side of the square around it."""
    with np.errstate(over="ignore"):
        box = np.hstack([points - reach, points + reach])
    box = box.clip(-sys.float_info.max, sys.float_info.max)
    sides = box[:, [0, 1, 2, 1, 0, 3, 2, 3, 0, 1, 0, 3, 2, 1, 2, 3]].reshape(-1, 4)
    rows = np.concatenate([scene.segments.coordinates[chosen], sides])
    if scene.groups is not None and groups is not None:
        groups = np.concatenate([scene.groups[chosen], groups.repeat(4)])
    segments = segments_of(Features.of_rows(rows, Source(np.arange(len(rows))), scene.numbers))
    both = Scene(segments, scene.numbers, len(chosen), groups)
    row, side = segment_pairs(both, find(both, KINDS, 1, limit, None), limit, {*KINDS}).T
    point, row = distinct_pairs((side - len(chosen)) // 4, row).T
    return point, chosen[row]

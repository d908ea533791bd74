"""`find` on more than fits in memory. Dask holds the input, and the caller sees only summaries.

1. Workers survey their partitions of the files, and tell their sizes and a sample of x.
2. The caller cuts the x axis into strips that each fit a worker.
3. Workers read again and divide each partition by strip; Dask gathers each strip's rows.
4. Each strip reports where the overlaps that enter it end, and is then swept.
5. The workers' files are put in place, all or none.

`cluster.py` has all that is asked of Dask, and `parts.py` step 5.
"""

import math
import pickle
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sweep.crs.reprojecting import answer_crs, in_own_crs
from sweep.engine.finding import whole_job
from sweep.engine.run import NO_RESULTS, breaks_in
from sweep.engine.stream import stream
from sweep.engine.strips import positions, rows_by_strip
from sweep.model.arrays import Floats, Ints, Lists, Values, changes, offsets_of
from sweep.model.cells import Column
from sweep.model.errors import InputError, error_at, noting_warnings, refuse_past, warn
from sweep.model.features import ON_CURVE, Features, Geometries, Source
from sweep.model.kinds import KINDS, Kind
from sweep.model.scene import Scene
from sweep.model.segments import Segments, segments_of
from sweep.model.table import Table
from sweep.partition.cluster import Cluster
from sweep.partition.parts import Parts, write_part
from sweep.queries.find import Intersections
from sweep.queries.input_checks import deciding_segments
from sweep.queries.query import (
    Query,
    Question,
    Repeated,
    Term,
    ask,
    build_scene,
    keys_in_part,
    numbered,
    terms_of,
)
from sweep.reading.files import Partition, Summary, finish, joined, parse, validate
from sweep.writing.files import Output

Breaks = dict[int, list[float]]  # as `breaks_in` gives them, by the input's segment numbers
Span = tuple[float, float]  # a strip has the x from the first up to the second

# The bytes allowed for an idle worker, and for each segment of a strip or vertex of a partition.
# A worker takes about 200 MB, and a segment about 550 bytes where all are in the status at once.
_IDLE = 250_000_000
_FOR_A_SEGMENT = 1000
_FOR_A_VERTEX = 750
_LEAST_USABLE = 50_000_000


class Budget(NamedTuple):
    vertices: int  # in a partition
    usual: int  # segments in a strip
    most: int  # segments on one vertical line

    @staticmethod
    def of(memory: int) -> "Budget":
        usable = max(memory - _IDLE, _LEAST_USABLE)
        most = usable // _FOR_A_SEGMENT
        return Budget(min(usable // _FOR_A_VERTEX, 4_000_000), min(most // 3, 1_000_000), most)


class Outcome(NamedTuple):
    size: int
    counts: dict[Kind, int]
    notes: tuple[str, ...]


def find_partitioned(
    cluster: Cluster, planned: list[Partition], query: Query, parts: Parts | None, budget: Budget
) -> Outcome:
    """Sweep one layer or two. Without `parts` to write, only count."""
    query = replace(query, moves_answer=True)
    partitions, surveys, whole = _surveyed(cluster, planned, query, budget)
    nothing = Intersections(whole, NO_RESULTS, None)
    keep = list(parts.output.table_of(nothing, parts.format).kept.values()) if parts else []
    if name := next(filter(whole.segments.has_vertex_column, keep), None):
        raise InputError(
            f'"{name}" changes along a path, and a run in partitions cannot give its value at '
            "each point; do not keep it, or run in memory"
        )
    starts = [0, *accumulate(one.size for one in surveys)]
    first_layer = starts[sum(not partition.options.is_second for partition in partitions)]
    question = ask(_without_segments(whole, first_layer, keep), query)

    borders = choose_borders([one.sample for one in surveys], budget, cluster.threads())
    sides = list(pairwise([-math.inf, *borders.tolist(), math.inf]))
    terms = []
    if isinstance(query.same, str | Repeated) and whole.groups is not None and not query.self_only:
        terms = terms_of(query.same, whole.segments.attribute_names)
    name_files = sum(partition.starts_file for partition in partitions) > 1
    own_crs = answer_crs(whole.segments) is not None
    cutting = partial(cut, how=Cutting(borders, terms, keep, name_files, own_crs))
    strips = cluster.shuffled(cutting, partitions, list(pairwise(starts)), strips=len(sides))
    try:
        # For each strip, the first break of each overlap in the strips to its right.
        later: list[Breaks] = [{}] * len(sides)
        if parts and Kind.OVERLAP in question.kinds:
            task = partial(find_breaks, question=question)
            breaks = cluster.each("forming strips", task, strips, sides)
            for at in reversed(range(1, len(sides))):
                later[at - 1] = later[at] | breaks[at] if breaks[at] else later[at]
        with parts.draft() if parts else nullcontext() as output:
            output = output and output._replace(keep=keep)
            sweeping = partial(sweep_strip, question=question, output=output)
            tallies = cluster.each("sweeping", sweeping, strips, sides, later)
            refuse_past(query.limit, sum(tally.listed for tally in tallies))
            if parts:
                parts.put_in_place([tally.file for tally in tallies if tally.file], nothing)
    finally:
        strips.clear()  # Dask keeps a strip for as long as anyone holds its future.
    counts = dict(zip(KINDS, np.sum([one.counts for one in tallies], 0).tolist(), strict=True))
    return Outcome(starts[-1], counts, (*whole.decided, *whole.segments.notes))


# ---- 1. The first reading of each partition


class Survey(NamedTuple):
    """All that the caller learns of a partition."""

    summary: Summary
    warnings: list[str]
    size: int  # in segments
    sample: Floats
    # The few segments that set the bounds or decide plane or sphere, with columns of no values.
    outline: Features


def survey(partition: Partition, in_a_strip: int, finished: bool = False) -> Survey:
    """The partition as its file has it, or else `finished` as `validate` has decided."""
    with noting_warnings() as warnings:
        features = parse(partition)
    segments = finish(partition, features) if finished else segments_of(features)
    rows, (source,) = segments.coordinates, segments.sources
    extremes = [*rows.argmin(axis=0), *rows.argmax(axis=0)] if len(rows) else []
    few = np.union1d(deciding_segments(segments), extremes).astype(np.int64)
    attributes = dict.fromkeys(source.attributes, [None] * len(few))
    source = replace(source, labels=source.labels[segments.features[few]], attributes=attributes)
    varying = dict.fromkeys(features.geometries.columns, np.zeros(2 * len(few)))
    outline = Features.of_rows(rows[few], source, features.numbers, columns=varying)
    summary = Summary.of(partition, features)
    return Survey(summary, warnings, len(rows), sample_of(rows, in_a_strip), outline)


def _surveyed(
    cluster: Cluster, planned: list[Partition], query: Query, budget: Budget
) -> tuple[list[Partition], list[Survey], Scene]:
    """Take the steps of reading on the workers, and give their warnings here.

    The scene has only each partition's outline. It gets the errors and notes that the whole would.
    """
    reading = partial(survey, in_a_strip=budget.usual)
    surveys = cluster.each("reading", reading, planned)
    for message in dict.fromkeys(message for one in surveys for message in one.warnings):
        warn(message)
    partitions = validate([one.summary for one in surveys])

    def outline() -> Scene:
        finished = [finish(own, one.outline) for own, one in zip(partitions, surveys, strict=True)]
        count = sum(not partition.options.is_second for partition in partitions)
        first, second = finished[:count], finished[count:]
        return build_scene(joined(first), joined(second) if second else None, query)

    # A partition is surveyed again if it is not swept as it was read.
    whole = outline()
    again = [
        at
        for at, (own, one) in enumerate(zip(partitions, surveys, strict=True))
        if own.left_out or (own.options.crs and one.outline.source.crs != whole.segments.crs)
    ]
    reading = partial(reading, finished=True)
    anew = cluster.each("reading", reading, [partitions[at] for at in again])
    for at, one in zip(again, anew, strict=True):
        surveys[at] = one
    return partitions, surveys, outline() if again else whole


# ---- 2. Strips


def sample_of(coordinates: Floats, in_a_strip: int) -> Floats:
    """Three rows: every nth left end in order of x, every nth right end, and n for each."""
    size, (x1, x2) = len(coordinates), coordinates.T[::2]
    starts = np.arange(0, size, max(min(in_a_strip // 1000, size // 100), 1))
    weights = np.diff(starts, append=size)
    ends = np.sort([np.minimum(x1, x2), np.maximum(x1, x2)])
    return np.vstack([ends[:, starts + weights // 2], weights])


def choose_borders(samples: Sequence[Floats], budget: Budget, workers: int) -> Floats:
    """The x between strips. A strip holds the segments that start in it or reach into it."""
    left_ends, right_ends, weights = np.concatenate(samples, axis=1)
    lefts, started = _counted(left_ends, weights)
    rights, ended = _counted(right_ends, weights)
    next_x = np.searchsorted(lefts, lefts, "right")
    gone = ended[np.searchsorted(rights, lefts)]
    reaching = started[next_x] - gone
    if (most := reaching.max(initial=0)) > budget.most:
        needed = math.ceil((_IDLE + most * _FOR_A_SEGMENT) / 10**8) / 10
        raise InputError(
            f"about {most:,} segments reach the line x = {lefts[reaching.argmax()]:.12g}, and a "
            f"worker has room for {budget.most:,}; no strip can be cut finer, so give each worker "
            f"more memory (--memory {needed:g}GB)"
        )
    # Several strips for each worker, so that an unlucky one does not leave the others idle.
    usual = min(budget.usual, math.ceil(started[-1] / (4 * workers)))
    borders, first = [], 0
    while first < len(lefts):
        borders.append(lefts[first])
        entering = started[first] - gone[first]
        # A segment is copied to each strip that it enters. Letting at least as many start in a
        # strip as enter it keeps the copies fewer than the segments. But a strip may go only a
        # tenth over what a worker has room for.
        starting = min(max(usual - entering, entering), 1.1 * budget.most - entering)
        stop = int(np.searchsorted(started, started[first] + int(starting), "right")) - 1
        if stop < len(lefts):
            # Segments that start at the same x go in the same strip.
            stop = int(max(np.searchsorted(lefts, lefts[stop]), next_x[first]))
        first = stop
    return np.array(borders[1:], np.float64)


def _counted(values: Floats, weights: Floats) -> tuple[Floats, Ints]:
    """The values in order, and the weight of those before each."""
    order = np.argsort(values)
    return values[order], offsets_of(weights[order].astype(np.int64))


# ---- 3. The second reading, which sends each segment to the strips that it reaches


class Cutting(NamedTuple):
    """How to divide a partition, and which attributes to send along."""

    borders: Floats
    same: Sequence[Term]
    keep: Sequence[str]
    name_files: bool  # labels are led by their file's name
    own_crs: bool  # the segments stay in their file's CRS, and only the answer is moved


def cut(partition: Partition, ids: tuple[int, int], how: Cutting) -> dict[int, bytes]:
    """The share of each strip that the partition reaches. `ids` bound its segments' numbers.

    A share has columns by segment and by feature. It travels pickled, since one attribute may hold
    values of several types.
    """
    segments, (start, stop) = finish(partition, parse(partition)), ids
    (segments,) = (how.own_crs and in_own_crs([segments])) or [segments]
    if len(segments) != stop - start:
        raise error_at(partition.name, None, "the file changed during the run")
    x1, x2 = segments.coordinates.T[::2]
    strips = rows_by_strip(how.borders, np.minimum(x1, x2), np.maximum(x1, x2))
    following = np.where(segments.following < 0, -1, start + segments.following)
    by_feature, shares = _by_feature(partition, segments, how), {}
    for strip in np.flatnonzero(strips.counts).tolist():
        rows = strips[strip]
        features = segments.features[rows]
        share = [
            start + rows,
            segments.coordinates.take(rows, axis=0),
            following[rows],
            changes(segments.paths[rows]),
            changes(features),
            segments.values_at_ends(ON_CURVE, rows) == 1,
            *(column[features[changes(features)]] for column in by_feature),
        ]
        shares[strip] = pickle.dumps(share, pickle.HIGHEST_PROTOCOL)
    return shares


def _by_feature(partition: Partition, segments: Segments, how: Cutting) -> list[Values]:
    """The label, the group's key, and each kept attribute, which only other files may have."""
    size, labels = segments.feature_count, segments.label_values
    if how.name_files:
        labels = np.array([f"{partition.name}:{label}" for label in labels.tolist()], object)
    keys = np.zeros(size, np.int8)
    if how.same:
        keys = np.fromiter(keys_in_part(segments, how.same), object, size)
    kept = [
        segments.attribute_values(name) if segments.has_attribute(name) else np.full(size, None)
        for name in how.keep
    ]
    return [labels, keys, *kept]


# ---- 4. A strip


def _without_segments(whole: Scene, first_layer: int, keep: Sequence[str]) -> Scene:
    """The rules of the run, in the form that a worker fills with a strip's segments."""
    sources = whole.segments.sources
    grids = [source.grid for source in sources if source.grid]
    source = Source(
        np.arange(0),
        attributes=dict.fromkeys(keep, ()),
        crs=whole.segments.crs,
        answer_crs=answer_crs(whole.segments),
        grid=grids[0] if len(grids) == 1 else None,
        implied_degrees=any(source.implied_degrees for source in sources),
    )
    segments = segments_of(Features.of_rows(np.empty((0, 4)), source, whole.numbers))
    second_layer = None if whole.second_layer is None else first_layer
    return replace(whole, segments=segments, second_layer=second_layer, groups=None)


def _strip_of(frame: Any, question: Question) -> tuple[Scene, Ints]:
    """A strip as a scene, numbered from 0, and each segment's number in the whole input.

    The question's scene has no segments, but gives the rules. Its `second_layer` is a number in the
    whole input, and its attributes are those to keep.
    """
    like, shares = question.scene, sorted(map(pickle.loads, frame["share"]), key=lambda s: s[0][0])
    ids, coordinates, following, path_starts, feature_starts, on_curve, labels, keys, *kept = map(
        np.concatenate, zip(*shares, strict=True)
    )
    (source,) = like.segments.sources
    attributes = dict(zip(source.attributes, kept, strict=True))
    source = replace(source, labels=labels, attributes=attributes)
    rows = coordinates, np.cumsum(path_starts) - 1, np.cumsum(feature_starts) - 1
    segments = Segments(rows, (source,), like.numbers)
    if on_curve.any():
        lines = Geometries.of_segments(coordinates)
        segments.geometries = (replace(lines, columns={ON_CURVE: on_curve.ravel() * 1.0}),)
    # A path may leave the strip and come back, so its joints cannot be told from what is here.
    segments.following = positions(following, ids)
    groups = segments.features if question.options.self_only else None
    if keys.dtype == object:
        groups = numbered(keys)[segments.features]
    second_layer = like.second_layer and int(np.searchsorted(ids, like.second_layer))
    return replace(like, segments=segments, second_layer=second_layer, groups=groups), ids


@dataclass
class Tally:
    counts: Ints = field(default_factory=lambda: np.zeros(len(KINDS), np.int64))
    listed: int = 0  # how many segments its results list, which --limit bounds
    file: Path | None = None  # where its rows were written, if it has any


def find_breaks(frame: Any, sides: Span, question: Question) -> Breaks:
    if not len(frame):
        return {}
    scene, ids = _strip_of(frame, question)
    return breaks_in(replace(whole_job(scene), ids=ids, left=sides[0], right=sides[1]))


def sweep_strip(
    frame: Any, sides: Span, breaks: Breaks, question: Question, output: Output | None
) -> Tally:
    """Count a strip's results, and write them if asked. `breaks` are those of later strips.

    The output names its format, and its target is a folder.
    """
    tally, (left, right), limit = Tally(), sides, question.options.limit
    if not len(frame):
        return tally
    scene, ids = _strip_of(frame, question)
    question = replace(question, scene=scene)
    # Where a path runs along a line of the other layer, both are followed until they part.
    follows = question.options.through and scene.second_layer is not None
    job = whole_job(scene, {*question.kinds, Kind.OVERLAP} if follows else question.kinds)
    rows = positions(np.fromiter(breaks, np.int64), ids).tolist()
    breaks = dict(zip(rows, breaks.values(), strict=True))

    def stop_if_called_off(_share: float) -> None:
        """The caller removes the folder when it gives up."""
        if output and not (folder := Path(str(output.target))).is_dir():
            way_out = "with -o, name a place that all machines share"
            raise InputError(f"a worker cannot see {folder.parent}; {way_out}")

    def tables() -> Iterator[Table]:
        in_strip = replace(job, left=left, right=right)
        for found in stream(scene, in_strip, 1, limit, stop_if_called_off, breaks):
            if follows and (found.ends[:, 0] >= right).any():
                raise InputError(
                    f"the layers run along each other across x = {right:.12g}, where the input is "
                    "divided, so --through cannot tell if they cross; run in memory"
                )
            tally.listed += len(found.members.values)
            found = question.select(found)
            tally.counts += np.bincount(found.kinds, minlength=len(KINDS))
            if output and len(found):
                table = output.table_of(Intersections(scene, found, limit), str(output.format))
                members = Lists(ids[found.members.values], found.members.offsets)
                yield table.with_columns({"segments": Column.of_lists(members, " ")})

    # With nothing to write there is no table, so asking for the first sweeps the whole strip.
    if (first := next(rest := tables(), None)) and output:
        # A strip that is run twice writes the same file, and replaces it whole.
        tally.file = Path(str(output.target), f"from {left!r}")
        write_part(str(output.format), first, rest, tally.file)
    return tally

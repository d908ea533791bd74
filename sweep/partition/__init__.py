"""`find` on more than fits in memory. Dask holds the input, and the caller sees only summaries.

1. Workers survey their partitions of the files, and tell their sizes and a sample of x.
2. The caller cuts the x axis into strips that each fit a worker.
3. Workers read again and divide each partition by strip; Dask gathers each strip's rows.
4. Each strip reports where the overlaps that enter it end, and is then swept.
5. The workers' files are put in place, all or none.

This is the caller's side. `worker.py` has the tasks, `cluster.py` Dask, and `parts.py` step 5.
"""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from sweep.crs.reprojecting import answer_crs
from sweep.engine.run import NO_RESULTS
from sweep.model.arrays import Floats, Ints, offsets_of
from sweep.model.errors import InputError, refuse_past, warn
from sweep.model.features import Features, Source
from sweep.model.kinds import KINDS, Kind
from sweep.model.scene import Scene
from sweep.model.segments import segments_of
from sweep.partition import worker
from sweep.partition.cluster import Cluster
from sweep.partition.parts import Parts
from sweep.queries.groups import Repeated, terms_of
from sweep.queries.intersections import Intersections
from sweep.queries.query import Query, build_scene
from sweep.queries.question import ask
from sweep.reading.files import Partition, finish, joined, validate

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
    cut = partial(worker.cut, how=worker.Cutting(borders, terms, keep, name_files, own_crs))
    strips = cluster.shuffled(cut, partitions, list(pairwise(starts)), strips=len(sides))
    try:
        # For each strip, the first break of each overlap in the strips to its right.
        later: list[worker.Breaks] = [{}] * len(sides)
        if parts and Kind.OVERLAP in question.kinds:
            task = partial(worker.find_breaks, question=question)
            breaks = cluster.each("forming strips", task, strips, sides)
            for at in reversed(range(1, len(sides))):
                later[at - 1] = later[at] | breaks[at] if breaks[at] else later[at]
        with parts.draft() if parts else nullcontext() as output:
            output = output and output._replace(keep=keep)
            sweeping = partial(worker.sweep_strip, question=question, output=output)
            tallies = cluster.each("sweeping", sweeping, strips, sides, later)
            refuse_past(query.limit, sum(tally.listed for tally in tallies))
            if parts:
                parts.put_in_place([tally.file for tally in tallies if tally.file], nothing)
    finally:
        strips.clear()  # Dask keeps a strip for as long as anyone holds its future.
    counts = dict(zip(KINDS, np.sum([one.counts for one in tallies], 0).tolist(), strict=True))
    return Outcome(starts[-1], counts, (*whole.decided, *whole.segments.notes))


def _surveyed(
    cluster: Cluster, planned: list[Partition], query: Query, budget: Budget
) -> tuple[list[Partition], list[worker.Survey], Scene]:
    """Take the steps of reading on the workers, and give their warnings here.

    The scene has only each partition's outline. It gets the errors and notes that the whole would.
    """
    survey = partial(worker.survey, in_a_strip=budget.usual)
    surveys = cluster.each("reading", survey, planned)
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
    anew = cluster.each("reading", partial(survey, finished=True), [partitions[at] for at in again])
    for at, one in zip(again, anew, strict=True):
        surveys[at] = one
    return partitions, surveys, outline() if again else whole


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

"""`find` on more than fits in memory. Dask holds the input, and the caller sees only summaries.

1. Workers survey their partitions of the files, and tell their sizes and a sample of x.
2. The caller cuts the x axis into strips that each fit a worker.
3. Workers read again and divide each partition by strip; Dask gathers each strip's rows.
4. Each strip reports where the overlaps that enter it end, and is then swept.
5. The workers' files are put in place, all or none.

This is the caller's side. `worker.py` has the tasks, `cluster.py` Dask, and `parts.py` step 5.
"""

import math
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from sweep.crs.reprojecting import answer_crs, reproject
from sweep.engine.run import NO_RESULTS, Progress
from sweep.model.arrays import Floats, Ints, offsets_of
from sweep.model.errors import InputError, refuse_past, warn
from sweep.model.features import Features, Source, own_name
from sweep.model.kinds import KINDS, Kind
from sweep.model.scene import Scene
from sweep.model.segments import Segments, segments_of
from sweep.partition.cluster import OutOfMemoryError, each, shuffled
from sweep.partition.parts import Parts
from sweep.partition.worker import (
    Breaks,
    Cutting,
    Sample,
    Survey,
    as_frame,
    cut,
    find_breaks,
    survey,
    sweep_strip,
)
from sweep.queries.groups import Repeated, terms_of
from sweep.queries.intersections import Intersections
from sweep.queries.query import Query, build_scene
from sweep.queries.question import ask
from sweep.queries.report import table_of
from sweep.reading.files import Partition, joined, validate

# The bytes allowed for an idle worker, and for each segment of a strip or vertex of a partition.
# A worker takes about 200 MB, and a segment about 550 bytes where all are in the status at once.
_IDLE = 250_000_000
_FOR_A_SEGMENT = 1000
_FOR_A_VERTEX = 750
_LEAST_USABLE = 50_000_000


@dataclass(frozen=True)
class Budget:
    vertices: int  # in a partition
    usual: int  # segments in a strip
    most: int  # segments on one vertical line

    @staticmethod
    def of(memory: int) -> "Budget":
        usable = max(memory - _IDLE, _LEAST_USABLE)
        most = usable // _FOR_A_SEGMENT
        return Budget(min(usable // _FOR_A_VERTEX, 4_000_000), min(most // 3, 1_000_000), most)


@dataclass(frozen=True)
class Outcome:
    size: int
    counts: dict[Kind, int]
    notes: tuple[str, ...]


def find_partitioned(
    client: Any,
    layers: Sequence[Sequence[Partition]],
    query: Query,
    parts: Parts | None,
    budget: Budget,
    bar: Callable[[str], AbstractContextManager[Progress | None]],
) -> Outcome:
    """Sweep one layer or two on a Dask cluster. Without `parts` to write, only count.

    `bar` shows the progress of a step, given its name.
    """
    reading = partial(survey, in_a_strip=budget.usual)

    def survey_each(some: list[Partition], own_crs: bool = True) -> list[Survey]:
        return each(client, reading, some, [own_crs] * len(some), bar=bar("reading"))

    partitions, surveys = _surveyed([one for layer in layers for one in layer], survey_each)
    first, second = surveys[: len(layers[0])], surveys[len(layers[0]) :]
    query = replace(query, moves_answer=True)
    whole = build_scene(_outline(first), _outline(second) if second else None, query)
    own_crs = answer_crs(whole.segments) is not None
    if not own_crs and any(one.source.answer_crs for one in surveys):
        surveys = survey_each(partitions, own_crs=False)
        first = surveys[: len(first)]
    keep = _kept_names(whole, parts, surveys) if parts else []
    question = ask(_without_segments(whole, sum(one.size for one in first), keep), query)

    workers = sum(client.nthreads().values()) or 1
    borders = choose_borders([one.sample for one in surveys], budget, workers)
    sides = list(pairwise([-math.inf, *borders.tolist(), math.inf]))
    terms = []
    if isinstance(query.same, str | Repeated) and whole.groups is not None and not query.self_only:
        terms = terms_of(query.same, whole.segments.attribute_names)
    name_files = len(whole.segments.sources) > 1
    cutting = partial(cut, cutting=Cutting(borders, terms, keep, name_files, own_crs))
    starts = [0, *accumulate(one.size for one in surveys)]
    ids = [range(*ends) for ends in pairwise(starts)]
    with shuffled(client, cutting, partitions, ids, like=as_frame({}), strips=len(sides)) as strips:
        breaks: list[Breaks] = [{}] * len(sides)
        if parts and Kind.OVERLAP in question.kinds:
            task = partial(find_breaks, question=question)
            breaks = _of_later_strips(each(client, task, strips, sides, bar=bar("forming strips")))
        with parts.draft() if parts else nullcontext() as folder:
            output = replace(parts.output, target=folder, keep=keep) if parts and folder else None
            sweeping = partial(sweep_strip, question=question, output=output)
            tallies = each(client, sweeping, strips, sides, breaks, bar=bar("sweeping"))
            refuse_past(query.limit, sum(tally.listed for tally in tallies))
            if parts and folder:
                files = [tally.file for tally in tallies if tally.file]
                empty = Intersections(question.scene, NO_RESULTS, None)
                parts.put_in_place(folder, files, table_of(empty, keep, parts.output.exact))
    counts = np.sum([tally.counts for tally in tallies], axis=0).tolist()
    notes = (*whole.decided, *whole.segments.notes)
    return Outcome(starts[-1], dict(zip(KINDS, counts, strict=True)), notes)


def _surveyed(
    planned: list[Partition], survey_each: Callable[[list[Partition]], list[Survey]]
) -> tuple[list[Partition], list[Survey]]:
    """Take the steps of reading on the workers, and give their warnings here."""
    try:
        surveys = survey_each(planned)
    except OutOfMemoryError as error:
        if whole := [partition for partition in planned if partition.rows is None]:
            name = max(whole, key=lambda partition: os.path.getsize(partition.path)).name
            way_out = f"save {name}, which is read whole, as GeoParquet"
            raise OutOfMemoryError(f"{error}, or {way_out}") from None
        raise
    partitions = validate([one.summary for one in surveys])
    if changed := [at for at, partition in enumerate(partitions) if partition != planned[at]]:
        for at, one in zip(changed, survey_each([partitions[at] for at in changed]), strict=True):
            surveys[at] = one
    for message in dict.fromkeys(message for one in surveys for message in one.warnings):
        warn(message)
    return partitions, surveys


def _outline(surveys: Sequence[Survey]) -> Segments:
    """A small stand-in for a layer, which gets the errors, warnings and notes that the layer would.

    It has the layer's files and the names of their attributes, but only each survey's outline.
    """
    starts = [at for at, one in enumerate(surveys) if one.summary.partition.starts_file]
    outlines = []
    for start, stop in pairwise([*starts, len(surveys)]):
        file = surveys[start:stop]
        labels = np.concatenate([one.labels for one in file])
        source = max(file, key=lambda one: one.size).source
        crs = source.answer_crs
        source = replace(
            source,
            answer_crs=None,
            labels=labels,
            attributes=dict.fromkeys(source.attributes, [None] * len(labels)),
            notes=tuple(note for one in file for note in one.source.notes),
            skipped=tuple(each for one in file for each in one.source.skipped),
            unread=tuple(cause for one in file for cause in one.source.unread),
        )
        lines = Features.of_rows(np.concatenate([one.outline for one in file]), source)
        outlines.append(segments_of(reproject(lines, crs) if crs else lines))
    return joined(outlines)


def _kept_names(whole: Scene, parts: Parts, surveys: Sequence[Survey]) -> list[str]:
    """Only one value for each feature goes to the strips, so none may change along a path."""
    nothing = Intersections(whole, NO_RESULTS, None)
    names = list(parts.output.table_of(nothing, parts.format).kept.values())
    varying = {name for one in surveys for name in one.varying}
    if name := next((name for name in names if own_name(name, varying)), None):
        raise InputError(
            f'"{name}" changes along a path, and a run in partitions cannot give its value at '
            "each point; do not keep it, or run in memory"
        )
    return names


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
        lon_lat=any(source.lon_lat for source in sources),
    )
    segments = segments_of(Features.of_rows(np.empty((0, 4)), source, whole.numbers))
    groups = segments.features if whole.groups is whole.segments.features else np.arange(0)
    return replace(
        whole,
        segments=segments,
        second_layer=None if whole.second_layer is None else first_layer,
        groups=None if whole.groups is None else groups,
    )


def _of_later_strips(found: list[Breaks]) -> list[Breaks]:
    """For each strip, the first break of each overlap in the strips to its right."""
    later: list[Breaks] = [{}]
    for breaks in reversed(found[1:]):
        later.append(later[-1] | breaks if breaks else later[-1])
    return later[::-1]


def choose_borders(samples: Sequence[Sample], budget: Budget, workers: int) -> Floats:
    """The x between strips. A strip holds the segments that start in it or reach into it."""
    weights = np.concatenate([sample.weights for sample in samples])
    lefts, started = _counted(np.concatenate([sample.lefts for sample in samples]), weights)
    rights, ended = _counted(np.concatenate([sample.rights for sample in samples]), weights)
    next_x = np.searchsorted(lefts, lefts, "right")
    gone = ended[np.searchsorted(rights, lefts)]
    _refuse_too_many_at_one_x(lefts, started[next_x] - gone, budget)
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


def _refuse_too_many_at_one_x(x: Floats, reaching: Ints, budget: Budget) -> None:
    if (most := reaching.max(initial=0)) > budget.most:
        needed = math.ceil((_IDLE + most * _FOR_A_SEGMENT) / 10**8) / 10
        raise InputError(
            f"about {most:,} segments reach the line x = {x[reaching.argmax()]:.12g}, and a worker "
            f"has room for {budget.most:,}; no strip can be cut finer, so give each worker more "
            f"memory (--memory {needed:g}GB)"
        )


def _counted(values: Floats, weights: Ints) -> tuple[Floats, Ints]:
    """The values in order, and the weight of those before each."""
    order = np.argsort(values)
    return values[order], offsets_of(weights[order])

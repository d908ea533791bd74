"""The caller's side of a partitioned run."""

import math
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from sweep.engine.run import NO_RESULTS, Progress
from sweep.model.errors import refuse_past
from sweep.model.features import Features, Source
from sweep.model.kinds import KINDS, Kind
from sweep.model.segments import Segments, segments_of
from sweep.partition.borders import Budget, choose_borders
from sweep.partition.cluster import OutOfMemoryError, each, shuffled
from sweep.partition.output import Output
from sweep.partition.shuffle import Cutting, as_frame, cut
from sweep.partition.survey import Survey, outline, repeat_warnings, survey
from sweep.partition.sweeping import Breaks, Tally, Writing, find_breaks, sweep_strip
from sweep.queries.groups import Repeated, terms_of
from sweep.queries.input_checks import warn_if_no_shared_group
from sweep.queries.intersections import Intersections
from sweep.queries.query import Query, build_scene
from sweep.queries.question import Question, ask
from sweep.queries.report import table_of
from sweep.reading.files import Partition, validate
from sweep.writing.registry import WRITERS


@dataclass(frozen=True)
class Outcome:
    size: int
    counts: dict[Kind, int]
    notes: tuple[str, ...]


def find_partitioned(
    client: Any,
    layers: Sequence[Sequence[Partition]],
    options: Query,
    output: Output | None,
    budget: Budget,
    bar: Callable[[str], AbstractContextManager[Progress | None]],
) -> Outcome:
    """Sweep one layer or two on a Dask cluster. Without an output, only count.

    `bar` shows the progress of a step, given its name.
    """
    same = options.same if isinstance(options.same, str | Repeated) else None
    keep = list(dict.fromkeys(output.keep if output else ()))
    reading = partial(survey, budget=budget, same=same, keep=keep, two_layers=any(layers[1:]))
    partitions, surveys = _surveyed(
        [partition for layer in layers for partition in layer],
        lambda some: each(client, reading, some, bar=bar("reading")),
    )
    question, whole = _ask(surveys, len(layers[0]), options, keep)
    repeat_warnings(surveys, "first rows")
    workers = sum(client.nthreads().values()) or 1
    borders = choose_borders([one.sample for one in surveys], budget, workers)

    terms = terms_of(same, whole.attribute_names) if same and not options.self_only else []
    cutting = partial(cut, cutting=Cutting(borders, terms, keep, len(whole.sources) > 1))
    starts = [0, *accumulate(one.size for one in surveys)]
    ids = [range(*ends) for ends in pairwise(starts)]
    sides = list(pairwise([-math.inf, *borders.tolist(), math.inf]))
    with shuffled(client, cutting, partitions, ids, like=as_frame({}), strips=len(sides)) as strips:
        breaks: list[Breaks] = [{}] * len(sides)
        if output and Kind.OVERLAP in question.kinds:
            task = partial(find_breaks, question=question)
            found = each(client, task, strips, sides, bar=bar("forming strips"))
            breaks = _of_later_strips(found)

        def sweep(writing: Writing | None) -> list[Tally]:
            task = partial(sweep_strip, question=question, limit=options.limit, writing=writing)
            tallies = each(client, task, strips, sides, breaks, bar=bar("sweeping"))
            refuse_past(options.limit, sum(tally.listed for tally in tallies))
            return tallies

        tallies = _write(sweep, output, question) if output else sweep(None)
    counts = np.sum([tally.counts for tally in tallies], axis=0).tolist()
    return Outcome(
        starts[-1], dict(zip(KINDS, counts, strict=True)), tuple(dict.fromkeys(whole.notes))
    )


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
    repeat_warnings(surveys, "parse")
    partitions = validate([one.summary for one in surveys])
    if changed := [at for at, partition in enumerate(partitions) if partition != planned[at]]:
        for at, one in zip(changed, survey_each([partitions[at] for at in changed]), strict=True):
            surveys[at] = one
    repeat_warnings(surveys, "finish")
    return partitions, surveys


def _ask(
    surveys: Sequence[Survey],
    first_layer: int,
    options: Query,
    keep: Sequence[str],
) -> tuple[Question, Segments]:
    """The question for a strip, with a scene as `join` takes it, and the input's outline."""
    layers = [some for some in (surveys[:first_layer], surveys[first_layer:]) if some]
    against = outline(layers[1]) if len(layers) == 2 else None
    scene = build_scene(outline(layers[0]), against, options)
    if against is not None:
        warn_if_no_shared_group(*(np.concatenate([one.groups for one in some]) for some in layers))
    whole = scene.segments
    for name in keep:
        whole.attribute(name)
    sources = whole.sources
    grids = [source.grid for source in sources if source.grid]
    source = Source(
        np.arange(0),
        attributes=dict.fromkeys(keep, ()),
        crs=whole.crs,
        grid=grids[0] if len(grids) == 1 else None,
        implied_degrees=any(source.implied_degrees for source in sources),
    )
    scene = replace(
        scene,
        segments=segments_of(Features.of_rows(np.empty((0, 4)), source, scene.numbers)),
        second_layer=None if against is None else sum(one.size for one in surveys[:first_layer]),
        groups=None if scene.groups is None else np.arange(0),
    )
    return ask(scene, options), whole


def _of_later_strips(found: list[Breaks]) -> list[Breaks]:
    """For each strip, the first break of each overlap in the strips to its right."""
    later: list[Breaks] = [{}]
    for breaks in reversed(found[1:]):
        later.append(later[-1] | breaks if breaks else later[-1])
    return later[::-1]


def _write(
    sweep: Callable[[Writing], list[Tally]], output: Output, question: Question
) -> list[Tally]:
    keep, exact = output.keep, output.exact
    with output.draft() as folder:
        # Kept attributes are lists if any row has several features. No strip can know that of the
        # others, but it is nearly always so; if it turns out not to be, all are written again.
        lists = bool(keep) and WRITERS[output.format].typed and not question.options.self_only
        tallies = sweep(Writing(folder, output.format, keep, exact, lists))
        if lists and not any(tally.several for tally in tallies):
            tallies = sweep(Writing(folder, output.format, keep, exact, False))
        files = [tally.file for tally in tallies if tally.file]
        empty = table_of(Intersections(question.scene, NO_RESULTS, None), keep, exact)
        output.put_in_place(folder, files, empty)
    return tallies

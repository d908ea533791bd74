"""`sweep find`."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import chain
from typing import Any

import click

import sweep
from sweep.cli import cluster, options, steps, streams
from sweep.cli.steps import Options
from sweep.engine.strips import AvailableCores
from sweep.model.kinds import ENDPOINT, SELF
from sweep.model.messages import counted
from sweep.queries.query import Query

meeting = options.together(
    options.against("A second layer: only pairs with one segment in each meet."),
    options.same,
    click.option("--self", "self_only", is_flag=True, help="Only features that meet themselves."),
    click.option("--through", is_flag=True, help="Only where paths pass through each other."),
    options.sphere,
    options.plane,
)


@options.command(
    "sweep find roads.gpkg --against rivers.gpkg -o crossings.gpkg",
    "cat lines.wkt | sweep find - --count",
)
@options.files
@options.kinds("Only these of crossing, touch, endpoint, overlap and self.")
@meeting
@click.option("--count", is_flag=True, help="Print only how many there are of each kind.")
@click.option(
    "--by-pair",
    is_flag=True,
    help="One row for each pair that meets, with angle, direction and distance along.",
)
@steps.exact
@steps.writing
@steps.reading
@cluster.options
@cluster.memory
def find(**given: Any) -> None:
    """Report every intersection. A FILE may be a folder, and - is standard input."""
    if given["count"]:
        steps.refuse_output(given, "do not go with --count")
    if cluster.wants_partitions(given):
        found = cluster.find_in_partitions(given, Query(**steps.keywords(Query, given, workers=1)))
        steps.tell_sum(found.size, _outcome(found.counts, given), found.notes)
    else:
        _in_memory(given)


def _in_memory(given: Options) -> None:
    source, against = steps.read(given, given["files"], given["against"])
    counts = Counter(dict.fromkeys(sweep.Kind, 0))
    forks = 0  # endpoints where three or more segments meet

    def tallied(batches: Iterable[Any]) -> Iterator[Any]:
        nonlocal forks
        for batch in batches:
            counts.update(batch.counts())
            found = batch._columns
            forks += int(((found.kinds == ENDPOINT) & (found.members.counts > 2)).sum())
            if bar and not given["count"] and given["output"] in (None, "-"):
                bar.make_way()
            yield batch
        if bar:
            bar.make_way()

    name = "intersections_by_pair" if given["by_pair"] else "intersections"
    with cluster.start(given, AvailableCores.here()) as workers, streams.sweeping() as bar:
        query = steps.keywords(Query, given, workers=workers, progress=bar)
        if in_batches := steps.writes_in_batches(given):
            with closing(getattr(sweep, f"iter_{name}")(source, against, **query)) as batches:
                first = next(batches, batches.empty)
                if given["count"]:
                    deque(tallied(chain([first], batches)), 0)
                else:
                    steps.output_of(given).write(tallied(chain([first], batches)))
        else:
            (first,) = tallied([getattr(sweep, name)(source, against, **query)])
    if not in_batches:
        steps.write(first, given)
    outcome = _outcome(counts, given)
    if 2 * forks > counts.total():
        outcome += "; to count the ways that meet at each, use sweep junctions"
    steps.sum_up(outcome, first._scene.segments, first._scene.decided)


def _outcome(counts: Mapping[sweep.Kind, int], given: Options) -> str:
    """The counts in words. With --count, they are printed as the answer too."""
    chosen = [name.lower() for name in given["kinds"]]
    if chosen and SELF not in chosen:  # a path may meet itself in any kind
        counts = {kind: count for kind, count in counts.items() if kind in chosen}
    if given["count"]:
        steps.print_counts("kind", counts)
    return ", ".join(counted(count, kind) for kind, count in counts.items())

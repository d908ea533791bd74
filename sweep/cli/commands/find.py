"""`sweep find`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import chain
from typing import Any

import click

import sweep
from sweep.cli import cluster, options, reading, steps, writing
from sweep.cli.progress import Bar, sweeping
from sweep.cli.steps import Options
from sweep.engine.strips import AvailableCores
from sweep.model.kinds import ENDPOINT, SELF
from sweep.model.messages import counted
from sweep.queries.query import Query
from sweep.queries.report import Report

_OF_THE_QUERY = "same", "numbers", "self_only", "through", "sphere", "plane", "limit"


@options.command(
    "sweep find roads.gpkg --against rivers.gpkg -o crossings.gpkg",
    "cat lines.wkt | sweep find - --count",
)
@options.files
@options.meeting("Only these of crossing, touch, endpoint, overlap and self.")
@click.option("--count", is_flag=True, help="Print only how many there are of each kind.")
@click.option(
    "--by-pair",
    is_flag=True,
    help="One row for each pair that meets, with angle, direction and distance along.",
)
@writing.exact
@writing.options
@reading.options
@cluster.options
@cluster.memory
def find(**given: Any) -> None:
    """Report every intersection. A FILE may be a folder, and - is standard input."""
    steps.refuse_output_with_count(given)
    if cluster.wants_partitions(given):
        query = Query(kinds=given["kinds"] or None, **steps.pick(given, *_OF_THE_QUERY))
        found = cluster.find_in_partitions(given, query)
        steps.tell_sum(found.size, _outcome(found.counts, given), found.notes)
    else:
        _in_memory(given)


def _in_memory(given: Options) -> None:
    source, against = reading.read(given, given["files"], given["against"])
    tally = _Tally()
    with cluster.start(given, AvailableCores.here()) as workers, sweeping() as bar:
        query = steps.pick(given, *_OF_THE_QUERY)
        query |= {"kinds": given["kinds"] or None, "workers": workers, "progress": bar}
        if writing.streams(given):
            in_batches = (
                sweep.iter_intersections_by_pair if given["by_pair"] else sweep.iter_intersections
            )
            with closing(in_batches(source, against, **query)) as batches:
                first = next(batches, batches.empty)
                _write_batches(map(tally.add, chain([first], batches)), bar, given)
        else:
            at_once = sweep.intersections_by_pair if given["by_pair"] else sweep.intersections
            first = at_once(source, against, **query)
            tally.add(first)
    if not writing.streams(given):
        writing.write(first, given)
    outcome = _outcome(tally.counts, given)
    if 2 * tally.forks > tally.counts.total():
        outcome += "; to count the ways that meet at each, use sweep junctions"
    steps.sum_up(outcome, source, against, decided=first._scene.decided)


class _Tally:
    def __init__(self) -> None:
        self.counts = Counter(dict.fromkeys(sweep.Kind, 0))
        self.forks = 0  # endpoints where three or more segments meet

    def add(self, batch: sweep.Intersections | sweep.IntersectionsByPair) -> Report:
        self.counts.update(batch.counts())
        found = batch._columns
        self.forks += int(((found.kinds == ENDPOINT) & (found.members.counts > 2)).sum())
        return batch


def _write_batches(batches: Iterator[Report], bar: Bar | None, given: Options) -> None:
    def making_way() -> Iterator[Report]:
        for batch in batches:
            if bar and not given["count"] and given["output"] in (None, "-"):
                bar.make_way()
            yield batch
        if bar:
            bar.make_way()

    if given["count"]:
        for _ in making_way():
            pass
    else:
        writing.write_batches(making_way(), given)


def _outcome(counts: Mapping[sweep.Kind, int], given: Options) -> str:
    """The counts in words. With --count, they are printed as the answer too."""
    chosen = [name.lower() for name in given["kinds"]]
    if chosen and SELF not in chosen:  # a path may meet itself in any kind
        counts = {kind: count for kind, count in counts.items() if kind in chosen}
    if given["count"]:
        steps.print_counts("kind", counts)
    return ", ".join(counted(count, kind) for kind, count in counts.items())

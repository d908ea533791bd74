"""`sweep find`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import chain
from typing import Any

import click
from click.core import ParameterSource

import sweep
from sweep.cli import cluster, options, reading, steps, streams, writing
from sweep.cli.progress import Bar, sweeping
from sweep.cli.steps import Options
from sweep.engine.cores import AvailableCores
from sweep.model.errors import require
from sweep.model.kinds import ENDPOINT
from sweep.model.messages import counted
from sweep.partition.borders import Budget
from sweep.queries.report import Report
from sweep.writing.files import choose_format, write_batches
from sweep.writing.registry import WRITERS

_OF_THE_QUERY = "same", "numbers", "self_only", "through", "sphere", "plane", "limit"
# What a task may use on a cluster whose workers have no limit.
_USUAL_MEMORY = 2 * 10**9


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
    if given["memory"] and (whole := _needing_the_whole_input(given)):
        raise click.UsageError(f"{whole} needs the whole input in memory; leave out --memory")
    can_partition = not _needing_the_whole_input(given) and cluster.workers_can_read(given)
    if given["memory"] or (given["scheduler"] and can_partition and _streams(given)):
        _partitioned(given)
    else:
        _in_memory(given)


def _needing_the_whole_input(given: Options) -> str | None:
    """The flag, if one is given, that rules out a run in partitions."""
    return "--sphere" if given["sphere"] else "--by-pair" if given["by_pair"] else None


def _streams(given: Options) -> bool:
    return WRITERS[choose_format(given["output"], given["format"]) or "csv"].streams


def _in_memory(given: Options) -> None:
    source, against = reading.read(given, given["files"], given["against"])
    tally = _Tally()
    with cluster.start(given, AvailableCores.here()) as workers, sweeping() as bar:
        query = steps.pick(given, *_OF_THE_QUERY)
        query |= {"kinds": given["kinds"] or None, "workers": workers, "progress": bar}
        if _streams(given):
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
    if not _streams(given):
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
        contents = steps.pick(given, "format", "keep", "exact")
        several = not (given["self_only"] or given["by_pair"])
        write_batches(making_way(), given["output"] or "-", several=several, **contents)


def _partitioned(given: Options) -> None:
    for module in ("distributed", "dask.dataframe"):
        require(module, "dask", "--memory" if given["memory"] else "--scheduler")
    from sweep.partition.cluster import local_cluster, memory_for_a_task
    from sweep.partition.output import Output
    from sweep.partition.run import find_partitioned

    by_default = (
        click.get_current_context().get_parameter_source("limit") is ParameterSource.DEFAULT
    )
    chosen = steps.query_options(given, limit=None if by_default else given["limit"])
    with ExitStack() as stack:
        client = given["scheduler"] and stack.enter_context(cluster.connect(given))
        memory = given["memory"] or memory_for_a_task(client) or _USUAL_MEMORY
        budget = Budget.of(memory)
        layers = reading.partitions(
            given, given["files"], given["against"], vertices=budget.vertices
        )
        output = None
        if not given["count"]:
            inputs = list({partition.path for layer in layers for partition in layer})
            target = given["output"] or "-"
            output = Output(target, given["format"], inputs, given["keep"], given["exact"])
        client = client or stack.enter_context(local_cluster(memory, given["workers"]))
        outcome = find_partitioned(client, layers, chosen, output, budget, sweeping)
    steps.tell_sum(outcome.size, _outcome(outcome.counts, given), outcome.notes)


def _outcome(counts: Mapping[sweep.Kind, int], given: Options) -> str:
    """The counts in words. With --count, they are printed as the answer too."""
    counts = steps.tally(counts, given)
    if given["count"]:
        streams.answer("\n".join(["kind,count", *(f"{kind},{n}" for kind, n in counts.items())]))
    return ", ".join(counted(count, kind) for kind, count in counts.items())

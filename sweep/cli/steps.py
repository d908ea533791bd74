"""What the commands share between reading and writing."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import click

import sweep
from sweep.cli import streams
from sweep.model.messages import counted
from sweep.queries.query import Query
from sweep.queries.question import SELF

Options: TypeAlias = dict[str, Any]


def pick(given: Options, *names: str) -> Options:
    return {name: given[name] for name in names}


def query_options(given: Options, **others: Any) -> Query:
    """The command's parameters as the library takes them. `others` replace those of their name."""
    return Query.among(given | {"kinds": given.get("kinds") or None, "workers": 1} | others)


def refuse_output_with_count(given: Options) -> None:
    if given["count"] and any(map(given.get, ("output", "format", "keep", "keep_all", "exact"))):
        raise click.UsageError("--count goes without -o, --format, --keep and --exact")


def tally(counts: Mapping[sweep.Kind, int], given: Options) -> dict[sweep.Kind, int]:
    """The counts of the kinds that were asked for; with `self`, which may be of any kind, all."""
    chosen = [name.lower() for name in given["kinds"]]
    every = not chosen or SELF in chosen
    return {kind: count for kind, count in counts.items() if every or kind in chosen}


def sum_up(outcome: str, *inputs: sweep.Segments | None, decided: Iterable[str] = ()) -> None:
    present = [segments for segments in inputs if segments is not None]
    notes = [note for segments in present for note in segments.notes]
    tell_sum(sum(map(len, present)), outcome, [*decided, *notes])


def tell_sum(size: int, outcome: str, notes: Iterable[str]) -> None:
    streams.tell("; ".join([f"{counted(size, 'segment')}: {outcome}", *dict.fromkeys(notes)]))

"""What the commands share between reading and writing."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import click

import sweep
from sweep.cli import streams
from sweep.model.messages import counted

Options: TypeAlias = dict[str, Any]


def pick(given: Options, *names: str) -> Options:
    return {name: given[name] for name in names}


def refuse_output_with_count(given: Options) -> None:
    if given["count"] and any(map(given.get, ("output", "format", "keep", "keep_all", "exact"))):
        raise click.UsageError("--count goes without -o, --format, --keep and --exact")


def print_counts(heading: str, counts: Mapping[Any, int]) -> None:
    streams.answer("\n".join([f"{heading},count", *(f"{key},{n}" for key, n in counts.items())]))


def sum_up(outcome: str, *inputs: sweep.Segments | None, decided: Iterable[str] = ()) -> None:
    present = [segments for segments in inputs if segments is not None]
    notes = [note for segments in present for note in segments.notes]
    tell_sum(sum(map(len, present)), outcome, [*decided, *notes])


def tell_sum(size: int, outcome: str, notes: Iterable[str]) -> None:
    streams.tell("; ".join([f"{counted(size, 'segment')}: {outcome}", *dict.fromkeys(notes)]))

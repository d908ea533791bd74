"""What the commands share between reading and writing."""

from typing import Any, TypeAlias

import sweep
from sweep.cli import streams
from sweep.model.words import counted

Options: TypeAlias = dict[str, Any]


def pick(given: Options, *names: str) -> Options:
    return {name: given[name] for name in names}


def meeting(given: Options) -> Options:
    rules = pick(given, "same", "numbers", "self_only", "through")
    return {"kinds": given["kinds"] or None, **rules}


def sum_up(outcome: str, *inputs: sweep.Segments | None) -> None:
    present = [segments for segments in inputs if segments is not None]
    notes = dict.fromkeys(note for segments in present for note in segments.notes)
    size = counted(sum(map(len, present)), "segment")
    streams.tell("; ".join([f"{size}: {outcome}", *notes]))

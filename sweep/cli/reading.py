"""The options for input, and the step that reads it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, cycle, pairwise

import click

import sweep
from sweep.cli import signals, writing
from sweep.cli.options import numbers, together
from sweep.cli.progress import waiting
from sweep.cli.steps import Options, pick
from sweep.reading.files import Partition, ReadOptions, finish_all, parse_all, plan_for_workers
from sweep.reading.registry import READERS
from sweep.reading.where import conditions

options_of_one_layer = together(
    numbers,
    click.option(
        "--from",
        "input_format",
        type=click.Choice(list(READERS), case_sensitive=False),
        help="The input's format, where its suffix and content do not tell.",
    ),
    click.option(
        "--layer",
        metavar="NAME",
        multiple=True,
        help="The layer of a GIS file or DXF. Give it once, or once for each file.",
    ),
    click.option("--columns", metavar="NAMES", help="A table's coordinate columns, x first."),
    click.option("--encoding", metavar="NAME", help="The input's encoding, if it is not UTF-8."),
    click.option("--tolerance", type=float, help="How far flattened curves may stray."),
    click.option(
        "--where",
        metavar="CONDITION",
        multiple=True,
        help="Keep the features with NAME, NAME=A,B, NAME!=A,B or NAME>1. If repeated, all hold.",
    ),
    click.option("--partial", is_flag=True, help="Answer for what can be read of a file."),
    click.option(
        "--time-format", metavar="FORMAT", help="A track's times, as in '%d/%m/%Y %H:%M'."
    ),
    click.option("--walls", metavar="CHARS", help="The characters that are a maze's walls."),
    click.option("--corridors", is_flag=True, help="Read a maze's ways, and not its walls."),
    click.option("--crs", metavar="CODE", help="Reproject to this CRS; utm picks the zone."),
    click.option("--assume-crs", metavar="CODE", help="The CRS of inputs that name none."),
)

options = together(
    options_of_one_layer,
    click.option(
        "--where-a", metavar="CONDITION", multiple=True, help="--where, for the first layer alone."
    ),
    click.option(
        "--where-b", metavar="CONDITION", multiple=True, help="--where, for the second layer alone."
    ),
)


def read(given: Options, *layers: Sequence[str]) -> list[sweep.Segments | None]:
    """One input for each list of files, once it is clear that the output can be written."""
    files = [file for layer in layers for file in layer]
    if "output" in given:
        writing.check(given, files)
    chosen = _options_of_each(given, layers)
    with signals.killed_at_once(), waiting("reading"):
        parsed = parse_all(files, chosen) if files else []
        by_layer = [[one for one in parsed if one[0].position in own] for own in _positions(layers)]
        del parsed
        return [finish_all(own) if own else None for own in by_layer]


def partitions(given: Options, *layers: Sequence[str], vertices: int) -> list[list[Partition]]:
    """For each list of files, the partitions that workers are to read."""
    files = [file for layer in layers for file in layer]
    planned = plan_for_workers(files, _options_of_each(given, layers), vertices)
    return [[one for one in planned if one.position in own] for own in _positions(layers)]


def _positions(layers: Sequence[Sequence[str]]) -> list[range]:
    """The positions of each layer's files among all the files."""
    return [range(*ends) for ends in pairwise([0, *accumulate(map(len, layers))])]


def _options_of_each(given: Options, layers: Sequence[Sequence[str]]) -> list[ReadOptions]:
    """The options for each file."""
    count = sum(map(len, layers))
    names = [name or None for name in given["layer"]] or [None]
    if len(names) not in (1, count):
        raise click.UsageError(f"give --layer once, or once for each of the {count} files")
    settings = pick(given, "columns", "encoding", "tolerance", "crs", "assume_crs", "where")
    settings |= pick(given, "partial", "time_format", "walls", "corridors")
    settings |= {"lazy": True, "has_baseline": given.get("baseline") is not None}
    shared = ReadOptions.checked(given["input_format"], **settings)
    each = [
        replace(
            shared,
            where=shared.where + conditions(given.get(f"where_{letter}"), f"where-{letter}"),
            is_second=letter == "b",
        )
        for letter, layer in zip("ab", layers, strict=False)
        for _ in layer
    ]
    if given.get("where_b") and not any(layers[1:]):
        raise click.UsageError(
            "--where-b is for a second layer; name one with --against, which may be the same file"
        )
    return [replace(own, layer=name) for name, own in zip(cycle(names), each)]

"""The steps of a command, each with its options: read, ask, write, and sum up."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from itertools import cycle
from typing import Any, TypeAlias

import click

import sweep
from sweep.cli import streams
from sweep.cli.options import FILE, name_list, numbers, together
from sweep.model.errors import LIMIT
from sweep.model.messages import counted
from sweep.queries.query import Repeated
from sweep.queries.report import Report
from sweep.reading.files import ReadOptions, read_layers
from sweep.reading.registry import READERS
from sweep.reading.where import conditions
from sweep.writing.files import STREAMED, WRITERS, Output

Options: TypeAlias = dict[str, Any]


# ---- Reading

reading_one_layer = together(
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

reading = together(
    reading_one_layer,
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
        check_output(given, files)
    with streams.killed_at_once(), streams.waiting("reading"):
        inputs = iter(read_layers(files, read_options(given, layers)) if files else ())
    return [next(inputs) if layer else None for layer in layers]


def read_options(given: Options, layers: Sequence[Sequence[str]]) -> list[ReadOptions]:
    """The options for each file."""
    count = sum(map(len, layers))
    names = [name or None for name in given["layer"]] or [None]
    if len(names) not in (1, count):
        raise click.UsageError(f"give --layer once, or once for each of the {count} files")
    if given.get("where_b") and not any(layers[1:]):
        raise click.UsageError(
            "--where-b is for a second layer; name one with --against, which may be the same file"
        )
    settings = keywords(ReadOptions, given, format=given["input_format"], lazy=True)
    shared = ReadOptions.checked(**settings, has_baseline=given.get("baseline") is not None)
    each = []
    for letter, layer in zip("ab", layers, strict=False):
        where = shared.where + conditions(given.get(f"where_{letter}"), f"where-{letter}")
        each += [replace(shared, where=where, is_second=letter == "b")] * len(layer)
    return [replace(own, layer=name) for name, own in zip(cycle(names), each)]


# ---- Asking


def keywords(function: Callable[..., Any], given: Options, **others: Any) -> Options:
    """Each option has the name of its keyword, so a function gets all those that it takes."""
    same = Repeated(given.get("same", ()))
    given = given | {"kinds": given.get("kinds") or None, "same": same or None} | others
    return {name: given[name] for name in signature(function).parameters if name in given}


# ---- Writing

# What each command calls its result. That of check is not known before its input is read.
_LAYERS = {"split": "pieces", "near": "near_misses", "hit": "contacts", "junctions": "junctions"}

writing = together(
    click.option(
        "-o", "--output", type=FILE, metavar="FILE", help="Write here; the suffix picks the format."
    ),
    click.option(
        "--format",
        type=click.Choice(list(WRITERS), case_sensitive=False),
        help="The output's format.",
    ),
    name_list("--keep", metavar="NAMES", help="Attributes to carry along, with commas between."),
    click.option("--keep-all", is_flag=True, help="Carry every attribute along."),
    click.option(
        "--overwrite",
        is_flag=True,
        help="Replace a GeoPackage's layer or a Parquet folder that sweep did not write.",
    ),
    click.option(
        "--limit",
        type=click.IntRange(1),
        metavar="COUNT",
        default=LIMIT,
        help=f"Stop if the answer lists more segment numbers than this.  [default: {LIMIT:,}]",
    ),
)

exact = click.option("--exact", is_flag=True, help="Write coordinates as fractions.")


def output_of(given: Options) -> Output:
    target = "-" if given["output"] is None else given["output"]
    contents = given["keep"], given["keep_all"], given.get("exact", False)
    return Output(target, given["format"], *contents, given["overwrite"])


def check_output(given: Options, inputs: Sequence[str]) -> str | None:
    """Refuse an output that cannot be written, and return its format unless that is the default."""
    layers = _LAYERS | {"find": "pairs" if given.get("by_pair") else "intersections"}
    layer = layers.get(str(click.get_current_context().command.name), "")
    return output_of(given).check(inputs, [layer, "nodes"] if given.get("nodes") else [layer])


def writes_in_batches(given: Options) -> bool:
    """Whether the output can be written batch by batch."""
    return (output_of(given).chosen_format() or "csv") in STREAMED


def write(result: Report, given: Options) -> None:
    # A bar would mix with results on the terminal.
    with streams.waiting("writing", shown=given["output"] not in (None, "-")):
        output_of(given).write([result])


def refuse_output(given: Options, cause: str) -> None:
    if any(map(given.get, ("output", "format", "keep", "keep_all", "exact"))):
        raise click.UsageError(f"-o, --format, --keep, --keep-all and --exact {cause}")


def print_counts(heading: str, counts: Mapping[Any, int]) -> None:
    streams.answer("\n".join([f"{heading},count", *(f"{key},{n}" for key, n in counts.items())]))


def sum_up(outcome: str, segments: sweep.Segments, decided: Iterable[str] = ()) -> None:
    tell_sum(len(segments), outcome, [*decided, *segments.notes])


def tell_sum(size: int, outcome: str, notes: Iterable[str]) -> None:
    streams.tell("; ".join([f"{counted(size, 'segment')}: {outcome}", *dict.fromkeys(notes)]))

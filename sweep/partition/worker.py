"""What the workers do: survey a partition, divide it among the strips, and sweep a strip."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sweep.crs.reprojecting import in_own_crs
from sweep.engine.finding import whole_job
from sweep.engine.run import breaks_in
from sweep.engine.stream import stream
from sweep.engine.strips import positions, rows_by_strip
from sweep.model.arrays import Floats, Ints, Lists, Values, changes
from sweep.model.cells import Column
from sweep.model.errors import InputError, error_at, noting_warnings
from sweep.model.features import ON_CURVE, Features, Geometries
from sweep.model.kinds import KINDS, Kind
from sweep.model.scene import Scene
from sweep.model.segments import Segments, segments_of
from sweep.model.table import Table
from sweep.partition.parts import write_part
from sweep.queries.groups import Term, keys_in_part, numbered
from sweep.queries.input_checks import deciding_segments
from sweep.queries.intersections import Intersections
from sweep.queries.question import Question
from sweep.reading.files import Partition, Summary, finish, parse
from sweep.writing.files import Output

Breaks = dict[int, list[float]]  # as `breaks_in` gives them, by the input's segment numbers
Span = tuple[float, float]  # a strip has the x from the first up to the second


# ---- The first reading of a partition


class Survey(NamedTuple):
    """All that the caller learns of a partition."""

    summary: Summary
    warnings: list[str]
    size: int  # in segments
    sample: Floats
    # The few segments that set the bounds or decide plane or sphere, with columns of no values.
    outline: Features


def survey(partition: Partition, in_a_strip: int, finished: bool = False) -> Survey:
    """The partition as its file has it, or else `finished` as `validate` has decided."""
    with noting_warnings() as warnings:
        features = parse(partition)
    segments = finish(partition, features) if finished else segments_of(features)
    rows, (source,) = segments.coordinates, segments.sources
    extremes = [*rows.argmin(axis=0), *rows.argmax(axis=0)] if len(rows) else []
    few = np.union1d(deciding_segments(segments), extremes).astype(np.int64)
    attributes = dict.fromkeys(source.attributes, [None] * len(few))
    source = replace(source, labels=source.labels[segments.features[few]], attributes=attributes)
    varying = dict.fromkeys(features.geometries.columns, np.zeros(2 * len(few)))
    outline = Features.of_rows(rows[few], source, features.numbers, columns=varying)
    summary = Summary.of(partition, features)
    return Survey(summary, warnings, len(rows), sample_of(rows, in_a_strip), outline)


def sample_of(coordinates: Floats, in_a_strip: int) -> Floats:
    """Three rows: every nth left end in order of x, every nth right end, and n for each."""
    size, (x1, x2) = len(coordinates), coordinates.T[::2]
    starts = np.arange(0, size, max(min(in_a_strip // 1000, size // 100), 1))
    weights = np.diff(starts, append=size)
    ends = np.sort([np.minimum(x1, x2), np.maximum(x1, x2)])
    return np.vstack([ends[:, starts + weights // 2], weights])


# ---- The second reading, which sends each segment to the strips that it reaches


class Cutting(NamedTuple):
    """How to divide a partition, and which attributes to send along."""

    borders: Floats
    same: Sequence[Term]
    keep: Sequence[str]
    name_files: bool  # labels are led by their file's name
    own_crs: bool  # the segments stay in their file's CRS, and only the answer is moved


def cut(partition: Partition, ids: tuple[int, int], how: Cutting) -> dict[int, bytes]:
    """The share of each strip that the partition reaches. `ids` bound its segments' numbers.

    A share has columns by segment and by feature. It travels pickled, since one attribute may hold
    values of several types.
    """
    segments, (start, stop) = finish(partition, parse(partition)), ids
    (segments,) = (how.own_crs and in_own_crs([segments])) or [segments]
    if len(segments) != stop - start:
        raise error_at(partition.name, None, "the file changed during the run")
    x1, x2 = segments.coordinates.T[::2]
    strips = rows_by_strip(how.borders, np.minimum(x1, x2), np.maximum(x1, x2))
    following = np.where(segments.following < 0, -1, start + segments.following)
    by_feature, shares = _by_feature(partition, segments, how), {}
    for strip in np.flatnonzero(strips.counts).tolist():
        rows = strips[strip]
        features = segments.features[rows]
        share = [
            start + rows,
            segments.coordinates.take(rows, axis=0),
            following[rows],
            changes(segments.paths[rows]),
            changes(features),
            segments.values_at_ends(ON_CURVE, rows) == 1,
            *(column[features[changes(features)]] for column in by_feature),
        ]
        shares[strip] = pickle.dumps(share, pickle.HIGHEST_PROTOCOL)
    return shares


def _by_feature(partition: Partition, segments: Segments, how: Cutting) -> list[Values]:
    """The label, the group's key, and each kept attribute, which only other files may have."""
    size, labels = segments.feature_count, segments.label_values
    if how.name_files:
        labels = np.array([f"{partition.name}:{label}" for label in labels.tolist()], object)
    keys = np.zeros(size, np.int8)
    if how.same:
        keys = np.fromiter(keys_in_part(segments, how.same), object, size)
    kept = [
        segments.attribute_values(name) if segments.has_attribute(name) else np.full(size, None)
        for name in how.keep
    ]
    return [labels, keys, *kept]


def _strip_of(frame: Any, question: Question) -> tuple[Scene, Ints]:
    """A strip as a scene, numbered from 0, and each segment's number in the whole input.

    The question's scene has no segments, but gives the rules. Its `second_layer` is a number in the
    whole input, and its attributes are those to keep.
    """
    like, shares = question.scene, sorted(map(pickle.loads, frame["share"]), key=lambda s: s[0][0])
    ids, coordinates, following, path_starts, feature_starts, on_curve, labels, keys, *kept = map(
        np.concatenate, zip(*shares, strict=True)
    )
    (source,) = like.segments.sources
    attributes = dict(zip(source.attributes, kept, strict=True))
    source = replace(source, labels=labels, attributes=attributes)
    rows = coordinates, np.cumsum(path_starts) - 1, np.cumsum(feature_starts) - 1
    segments = Segments(rows, (source,), like.numbers)
    if on_curve.any():
        lines = Geometries.of_segments(coordinates)
        segments.geometries = (replace(lines, columns={ON_CURVE: on_curve.ravel() * 1.0}),)
    # A path may leave the strip and come back, so its joints cannot be told from what is here.
    segments.following = positions(following, ids)
    groups = segments.features if question.options.self_only else None
    if keys.dtype == object:
        groups = numbered(keys)[segments.features]
    second_layer = like.second_layer and int(np.searchsorted(ids, like.second_layer))
    return replace(like, segments=segments, second_layer=second_layer, groups=groups), ids


# ---- A strip


@dataclass
class Tally:
    counts: Ints = field(default_factory=lambda: np.zeros(len(KINDS), np.int64))
    listed: int = 0  # how many segments its results list, which --limit bounds
    file: Path | None = None  # where its rows were written, if it has any


def find_breaks(frame: Any, sides: Span, question: Question) -> Breaks:
    if not len(frame):
        return {}
    scene, ids = _strip_of(frame, question)
    return breaks_in(replace(whole_job(scene), ids=ids, left=sides[0], right=sides[1]))


def sweep_strip(
    frame: Any, sides: Span, breaks: Breaks, question: Question, output: Output | None
) -> Tally:
    """Count a strip's results, and write them if asked. `breaks` are those of later strips.

    The output names its format, and its target is a folder.
    """
    tally, (left, right), limit = Tally(), sides, question.options.limit
    if not len(frame):
        return tally
    scene, ids = _strip_of(frame, question)
    question = replace(question, scene=scene)
    # Where a path runs along a line of the other layer, both are followed until they part.
    follows = question.options.through and scene.second_layer is not None
    job = whole_job(scene, {*question.kinds, Kind.OVERLAP} if follows else question.kinds)
    rows = positions(np.fromiter(breaks, np.int64), ids).tolist()
    breaks = dict(zip(rows, breaks.values(), strict=True))

    def stop_if_called_off(_share: float) -> None:
        """The caller removes the folder when it gives up."""
        if output and not (folder := Path(str(output.target))).is_dir():
            way_out = "with -o, name a place that all machines share"
            raise InputError(f"a worker cannot see {folder.parent}; {way_out}")

    def tables() -> Iterator[Table]:
        in_strip = replace(job, left=left, right=right)
        for found in stream(scene, in_strip, 1, limit, stop_if_called_off, breaks):
            if follows and (found.ends[:, 0] >= right).any():
                raise InputError(
                    f"the layers run along each other across x = {right:.12g}, where the input is "
                    "divided, so --through cannot tell if they cross; run in memory"
                )
            tally.listed += len(found.members.values)
            found = question.select(found)
            tally.counts += np.bincount(found.kinds, minlength=len(KINDS))
            if output and len(found):
                table = output.table_of(Intersections(scene, found, limit), str(output.format))
                members = Lists(ids[found.members.values], found.members.offsets)
                yield table.with_columns({"segments": Column.of_lists(members, " ")})

    # With nothing to write there is no table, so asking for the first sweeps the whole strip.
    if (first := next(rest := tables(), None)) and output:
        # A strip that is run twice writes the same file, and replaces it whole.
        tally.file = Path(str(output.target), f"from {left!r}")
        write_part(str(output.format), first, rest, tally.file)
    return tally

"""What the workers do: survey a partition, divide it among the strips, and sweep a strip."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import pyarrow

from sweep.core.job import Job
from sweep.crs.reprojecting import UTM, in_own_crs
from sweep.engine.ahead import breaks_in
from sweep.engine.jobs import whole_job
from sweep.engine.stream import stream
from sweep.engine.strips import positions, rows_by_strip
from sweep.model.arrays import Floats, Ints, Lists, Values, changes
from sweep.model.cells import Column
from sweep.model.columns import Columns
from sweep.model.errors import InputError, error_at, noting_warnings
from sweep.model.features import Features, Source
from sweep.model.kinds import KINDS
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.model.table import Table
from sweep.queries.groups import Term, keys_in_part, numbered
from sweep.queries.input_checks import deciding_segments
from sweep.queries.intersections import Intersections
from sweep.queries.question import Question
from sweep.reading.files import Partition, Summary, finish, parse, without_features
from sweep.writing.files import WRITERS, Output
from sweep.writing.targets import replacing

Breaks = dict[int, list[float]]  # as `breaks_in` gives them, by the input's segment numbers


# ---- The first reading of a partition


@dataclass(frozen=True)
class Sample:
    """Every nth of the segments' left ends in order of x, and every nth of their right ends."""

    lefts: Floats
    rights: Floats
    weights: Ints  # how many ends each stands for

    @staticmethod
    def of(coordinates: Floats, in_a_strip: int) -> "Sample":
        size = len(coordinates)
        step = max(min(in_a_strip // 1000, size // 100), 1)
        starts = np.arange(0, size, step)
        weights = np.diff(starts, append=size)
        x1, x2 = coordinates[:, 0], coordinates[:, 2]
        middles = starts + weights // 2
        return Sample(
            np.sort(np.minimum(x1, x2))[middles], np.sort(np.maximum(x1, x2))[middles], weights
        )


@dataclass(frozen=True)
class Survey:
    """All that the caller learns of a partition."""

    summary: Summary
    warnings: list[str]
    source: Source  # as reprojected, with the names of its attributes but with no features
    varying: list[str]  # the attributes that change along a path
    size: int  # in segments
    sample: Sample
    outline: Floats  # the few segments that the checks of a query depend on
    labels: Values  # one for each of those


def survey(partition: Partition, own_crs: bool, in_a_strip: int) -> Survey:
    """Until a UTM zone is chosen, only the summary is of use."""
    with noting_warnings() as warnings:
        features = parse(partition)
        summary = Summary.of(partition, features)
        is_ready = partition.options.crs != UTM
        segments = _finished(partition, features, own_crs) if is_ready else Segments.from_lines([])
    del features
    # The vertices that set the bounds, as points; and the segments that decide plane or sphere.
    points, deciding = segments.coordinates.reshape(-1, 2), deciding_segments(segments)
    corners = points[[*points.argmin(axis=0), *points.argmax(axis=0)] if len(points) else []]
    return Survey(
        summary,
        warnings,
        without_features(segments.sources[0]),
        list(segments.geometries[0].columns),
        len(segments),
        Sample.of(segments.coordinates, in_a_strip),
        np.vstack([np.tile(corners, 2), segments.coordinates[deciding]]),
        np.append(np.full(len(corners), None), segments.labels_at(segments.features[deciding])),
    )


def _finished(partition: Partition, features: Features, own_crs: bool) -> Segments:
    """With `own_crs`, the segments stay in their file's CRS, and name the one of the answer."""
    segments = finish(partition, features)
    return ((own_crs and in_own_crs([segments])) or [segments])[0]


# ---- The second reading, which sends each segment to the strips that it reaches


@dataclass(frozen=True)
class Cutting:
    """How to divide a partition, and which attributes to send along."""

    borders: Floats
    same: Sequence[Term]
    keep: Sequence[str]
    name_files: bool  # labels are led by their file's name
    own_crs: bool


@dataclass(frozen=True)
class _Share:
    """The segments of one partition that reach one strip, numbered as in the whole input."""

    ids: Ints
    coordinates: Floats
    following: Ints
    path_starts: Values  # whether a segment is of another path than the one before it
    feature_starts: Values
    prefix: str
    by_feature: list[Values]  # the label, the group's key, and each kept attribute


def cut(partition: Partition, ids: range, cutting: Cutting) -> Any:
    """A row to shuffle for each strip that the partition reaches. `ids` number its segments."""
    segments = _finished(partition, parse(partition), cutting.own_crs)
    if len(segments) != len(ids):
        raise error_at(partition.name, None, "the file changed during the run")
    x1, x2 = segments.coordinates[:, 0], segments.coordinates[:, 2]
    strips = rows_by_strip(cutting.borders, np.minimum(x1, x2), np.maximum(x1, x2))
    following, by_feature = segments.following, _by_feature(segments, cutting)
    shares = {}
    for strip in np.flatnonzero(strips.counts).tolist():
        rows = strips[strip]
        features = segments.features[rows]
        starts = changes(features)
        share = _Share(
            ids.start + rows,
            segments.coordinates.take(rows, axis=0),
            np.where(following[rows] < 0, -1, ids.start + following[rows]),
            changes(segments.paths[rows]),
            starts,
            f"{partition.name}:" if cutting.name_files else "",
            [column[features[starts]] for column in by_feature],
        )
        shares[strip] = pickle.dumps(share, pickle.HIGHEST_PROTOCOL)
    return as_frame(shares)


def as_frame(shares: dict[int, bytes]) -> Any:
    """A share travels pickled, since one attribute may hold values of several types."""
    pickles = pyarrow.array(shares.values(), pyarrow.large_binary())
    strips = np.array(list(shares), np.int64)
    return pandas.DataFrame({"strip": strips, "share": pandas.arrays.ArrowExtensionArray(pickles)})


def _by_feature(segments: Segments, cutting: Cutting) -> list[Values]:
    """An attribute that only other files have is missing here."""
    size = segments.feature_count
    keys = np.zeros(size, np.int8)
    if cutting.same:
        keys = np.fromiter(keys_in_part(segments, cutting.same), object, size)
    kept = [
        segments.attribute_values(name) if segments.has_attribute(name) else np.full(size, None)
        for name in cutting.keep
    ]
    return [segments.label_values, keys, *kept]


def _joined(frame: Any, like: Scene) -> tuple[Scene, Ints]:
    """A strip as a scene, numbered from 0, and each segment's number in the whole input.

    `like` is a scene with no segments that gives the rules. Its `second_layer` is a number in the
    whole input, its attributes are those to keep, and it has `groups` if the strip needs them.
    """
    shares = sorted(map(pickle.loads, frame["share"]), key=lambda share: share.ids[0])
    ids, coordinates, following, path_starts, feature_starts = (
        np.concatenate([getattr(share, name) for share in shares])
        for name in ("ids", "coordinates", "following", "path_starts", "feature_starts")
    )
    labels, keys, *kept = map(np.concatenate, zip(*(s.by_feature for s in shares), strict=True))
    if shares[0].prefix:
        named = (f"{s.prefix}{label}" for s in shares for label in s.by_feature[0].tolist())
        labels = np.fromiter(named, object, len(labels))
    (source,) = like.segments.sources
    attributes = dict(zip(source.attributes, kept, strict=True))
    source = replace(source, labels=labels, attributes=attributes)
    features = np.cumsum(feature_starts) - 1
    paths, following = np.cumsum(path_starts) - 1, positions(following, ids)
    segments = Segments((coordinates, paths, features), (source,), like.numbers)
    # A path may leave the strip and come back, so its joints cannot be told from what is here.
    segments.following = following
    groups = None
    if like.groups is not None:
        groups = numbered(keys)[features] if keys.dtype == object else segments.features
    second_layer = like.second_layer and int(np.searchsorted(ids, like.second_layer))
    return replace(like, segments=segments, second_layer=second_layer, groups=groups), ids


# ---- A strip


@dataclass
class Tally:
    counts: Ints = field(default_factory=lambda: np.zeros(len(KINDS), np.int64))
    listed: int = 0  # how many segments its results list, which --limit bounds
    file: Path | None = None  # where its rows were written, if it has any


def find_breaks(frame: Any, sides: tuple[float, float], question: Question) -> Breaks:
    if not len(frame):
        return {}
    _, job, ids = _set_up(frame, sides, question)
    return {int(ids[row]): point for row, point in breaks_in(job).items()}


def sweep_strip(
    frame: Any,
    sides: tuple[float, float],
    breaks: Breaks,
    question: Question,
    output: Output | None,
) -> Tally:
    """Count a strip's results, and write them if asked. `breaks` are those of later strips.

    The output names its format, and its target is a folder.
    """
    tally, limit = Tally(), question.options.limit
    if not len(frame):
        return tally
    question, job, ids = _set_up(frame, sides, question)
    rows = positions(np.fromiter(breaks, np.int64), ids).tolist()
    breaks = dict(zip(rows, breaks.values(), strict=True))
    folder = output and Path(str(output.target))

    def batches() -> Iterator[Columns]:
        progress = (lambda _: _stop_if_called_off(folder)) if folder else None
        for found in stream(question.scene, job, 1, limit, progress, breaks):
            tally.listed += len(found.members.values)
            found = question.select(found)
            tally.counts += np.bincount(found.kinds, minlength=len(KINDS))
            yield found

    def tables(output: Output) -> Iterator[Table]:
        for found in filter(len, batches()):
            table = output.table_of(Intersections(question.scene, found, limit), str(output.format))
            members = Lists(ids[found.members.values], found.members.offsets)
            yield table.with_columns({"segments": Column.of_lists(members, " ")})

    if not (output and folder):
        for _ in batches():
            pass
    elif first := next(rest := tables(output), None):
        # A strip that is run twice writes the same file, and replaces it whole.
        tally.file = folder / f"from {sides[0]!r}"
        with replacing(str(tally.file)) as file:
            WRITERS[str(output.format)].write(first, rest, file)
    return tally


def _set_up(
    frame: Any, sides: tuple[float, float], question: Question
) -> tuple[Question, Job, Ints]:
    scene, ids = _joined(frame, question.scene)
    job = replace(whole_job(scene, question.kinds), left=sides[0], right=sides[1])
    return replace(question, scene=scene), job, ids


def _stop_if_called_off(folder: Path) -> None:
    """The caller removes the folder when it gives up, and the sweep then stops too."""
    if not folder.is_dir():
        raise InputError(
            f"a worker cannot see {folder.parent}; with -o, name a place that all machines share"
        )

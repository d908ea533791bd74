"""Divide a partition among the strips that it reaches, and join what each strip receives."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas
import pyarrow

from sweep.engine.strips import positions, rows_by_strip
from sweep.model.arrays import Floats, Ints, Values, changes
from sweep.model.errors import error_at
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.queries.groups import Term, keys_in_part, numbered
from sweep.reading.files import Partition, finish, parse


@dataclass(frozen=True)
class Cutting:
    """How to divide a partition, and which attributes to send along."""

    borders: Floats
    same: Sequence[Term]
    keep: Sequence[str]
    name_files: bool  # labels are led by their file's name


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
    segments = finish(partition, parse(partition))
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
    size, known = segments.feature_count, {name.casefold() for name in segments.attribute_names}
    keys = np.zeros(size, np.int8)
    if cutting.same:
        keys = np.fromiter(keys_in_part(segments, cutting.same), object, size)
    kept = [
        segments.attribute_values(name) if name.casefold() in known else np.full(size, None)
        for name in cutting.keep
    ]
    return [segments.label_values, keys, *kept]


def join(frame: Any, like: Scene) -> tuple[Scene, Ints]:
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
        groups = numbered(keys)[features] if keys.dtype == object else features
    second_layer = like.second_layer and int(np.searchsorted(ids, like.second_layer))
    return replace(like, segments=segments, second_layer=second_layer, groups=groups), ids

"""The first reading of the partitions: all that the caller learns of the input."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np

from sweep.crs.reprojecting import UTM, may_be_degrees
from sweep.model.arrays import Floats, Ints, Values
from sweep.model.errors import noting_warnings, warn
from sweep.model.features import Features, Source
from sweep.model.segments import Segments, segments_of
from sweep.model.summed_warnings import summed
from sweep.partition.borders import Budget, Sample
from sweep.queries.groups import Repeated, keys_in_part, terms_of
from sweep.queries.input_checks import warn_if_same_varies
from sweep.queries.interpolation import warn_of_first_rows
from sweep.reading.files import Partition, Summary, finish, joined, parse, without_features
from sweep.reading.gdal_warnings import holding_gdal_warnings


@dataclass(frozen=True)
class Survey:
    summary: Summary
    warnings: dict[str, list[str]]  # by the step that gave them
    source: Source  # as reprojected, with the names of its attributes but with no features
    size: int  # in segments
    sample: Sample
    outline: Floats  # the few segments that the checks of a query depend on
    labels: Values  # one for each of those
    groups: Ints  # a hash of each group that its segments are in


def survey(
    partition: Partition,
    budget: Budget,
    same: str | Repeated | None,
    keep: Sequence[str],
    two_layers: bool,
) -> Survey:
    """Until a UTM zone is chosen, only the summary is of use."""
    holding = holding_gdal_warnings if partition.format == "gis" else nullcontext
    with noting_warnings() as of_parsing, holding():
        features = parse(partition)
        summary = Summary.of(partition, features)
    is_ready = partition.options.crs != UTM
    with noting_warnings() as of_finishing:
        segments = finish(partition, features) if is_ready else Segments.from_lines([])
    del features
    with noting_warnings() as of_first_rows:
        warn_if_same_varies(segments, same)
        warn_of_first_rows(segments, keep)
    # The corners of the bounding box, as two points; and segments that may cross the date line.
    corners = np.array(segments.bounds or ()).reshape(-1, 2)
    wide = segments.wide if may_be_degrees(corners) else np.arange(0)
    return Survey(
        summary,
        {"parse": of_parsing, "finish": of_finishing, "first rows": of_first_rows},
        without_features(segments.sources[0]),
        len(segments),
        Sample.of(segments.coordinates, budget),
        np.vstack([np.tile(corners, 2), segments.coordinates[wide]]),
        np.append(np.full(len(corners), None), segments.label_values[segments.features[wide]]),
        _group_hashes(segments, same, segments.features) if same and two_layers else np.arange(0),
    )


def _group_hashes(segments: Segments, same: str | Repeated, features: Ints) -> Ints:
    """Python's own hash of a text differs from process to process, so it will not do."""
    keys = keys_in_part(segments, terms_of(same, segments.attribute_names))
    distinct = {repr(keys[feature]).encode() for feature in np.unique(features).tolist()}
    digests = b"".join(blake2b(key, digest_size=8).digest() for key in distinct)
    return np.frombuffer(digests, np.int64)


def repeat_warnings(surveys: Sequence[Survey], step: str) -> None:
    """Give the warnings that the workers noted in a step, as if each file had been read whole."""
    for file in _by_file(surveys):
        for message in summed(message for one in file for message in one.warnings[step]):
            warn(message)


def outline(surveys: Sequence[Survey]) -> Segments:
    """A small stand-in for a layer, which gets the errors and warnings that the layer would.

    It has the layer's files and the names of their attributes, but only each survey's outline.
    """
    outlines = []
    for file in _by_file(surveys):
        labels = np.concatenate([one.labels for one in file])
        source = replace(
            file[0].source,
            labels=labels,
            attributes=dict.fromkeys(file[0].source.attributes, [None] * len(labels)),
            notes=tuple(dict.fromkeys(note for one in file for note in one.source.notes)),
        )
        rows = np.concatenate([one.outline for one in file])
        outlines.append(segments_of(Features.of_rows(rows, source)))
    return joined(outlines)


def _by_file(surveys: Sequence[Survey]) -> list[list[Survey]]:
    files: list[list[Survey]] = []
    for one in surveys:
        if one.summary.partition.starts_file:
            files.append([])
        files[-1].append(one)
    return files

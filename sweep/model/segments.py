"""The input of every query: the features of one source or several, cut into line segments."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import Any, TypeAlias

import numpy as np

from sweep.model.arrays import Bools, Floats, Ints, Values, changes, offsets_of
from sweep.model.cells import Column
from sweep.model.errors import InputError
from sweep.model.features import Features, Geometries, Source, own_name, stacked, z_and_m
from sweep.model.messages import counted
from sweep.model.numbers import Misreadings, Reading, to_floats

Box: TypeAlias = tuple[float, float, float, float]  # xmin, ymin, xmax, ymax
Rows: TypeAlias = tuple[Floats, Ints, Ints]  # each segment's coordinates, path and feature


class Segments:
    """Line segments in reading order, with the path and the feature that each belongs to.

    Get one from `sweep.read` or `Segments.from_lines`. The constructor is private, and so is each
    member that the manual does not show.
    """

    def __init__(
        self,
        _rows: "Rows | tuple[Segments, Segments]",
        _sources: tuple[Source, ...],
        _numbers: Reading,
        _geometries: tuple[Geometries, ...] = (),
    ) -> None:
        """Two layers may stand for the rows. They are then joined only if something reads them all,
        so a few lines against a large layer cost no copy of it.
        """
        self._layers = _rows if len(_rows) == 2 else None
        if len(_rows) == 3:
            self._rows = _read_only(_rows)
        self.sources = _sources
        self.geometries = _geometries  # what the segments were cut from, one for each source
        self.numbers: Reading = _numbers
        """The reading that a run uses unless it is told otherwise."""
        self.index: object = None  # the tree of boxes that `sweep.prepare` adds
        self.reprojected: Segments | None = None  # the same in `Source.answer_crs`, once known
        self.unprojected: Segments | None = None  # the same before `crs`, if `prepare` kept that
        self._attributes: dict[str, Values] = {}
        self._typed_attributes: dict[str, Column] = {}

    @staticmethod
    def from_lines(polylines: Iterable[Any]) -> "Segments":
        """One feature for each polyline: a sequence or (m, 2) array of points."""
        misreadings: Misreadings = {}

        def vertices(position: int, line: Any) -> Floats:
            try:
                return to_vertices(line, misreadings)
            except InputError as error:
                raise InputError(f"polyline {position}: {error}") from None

        given = lines = list(polylines)
        if (points := _joined_if_plain(lines)) is None:
            lines = list(starmap(vertices, enumerate(lines)))
            points = stacked(lines)
        counts, owners = np.fromiter(map(len, lines), np.int64, len(lines)), np.arange(len(lines))
        columns = {}
        if points.shape[1] > 2:
            pairs = zip(given, lines, strict=True)
            measured = [line.shape[1] == 3 and has_m(own) for own, line in pairs]
            columns = z_and_m(points, np.repeat(measured, counts))
        geometries = Geometries.of_lines(points[:, :2], counts, owners, misreadings, columns)
        return segments_of(Features.of(geometries, Source(owners), "binary"))

    @staticmethod
    def of_layers(first: "Segments", second: "Segments") -> "Segments":
        sources, geometries = first.sources + second.sources, first.geometries + second.geometries
        return Segments((first, second), sources, _shared_reading((first, second)), geometries)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickling makes arrays writable, and a change to one would make the index wrong."""
        vars(self).update(state)
        if "_rows" in state:
            _read_only(self._rows)

    def __len__(self) -> int:
        return sum(map(len, self._layers)) if self._layers else len(self.coordinates)

    def __repr__(self) -> str:
        return f"<Segments: {len(self):,} in {self.feature_count:,} features, {self.numbers}>"

    # ---- Segments and paths

    @cached_property
    def _rows(self) -> Rows:
        return _read_only(_joined_rows(self.layers))

    @property
    def coordinates(self) -> Floats:
        """One row x1, y1, x2, y2 for each segment, in its path's direction."""
        return self._rows[0]

    @property
    def paths(self) -> Ints:
        """The number of each segment's path."""
        return self._rows[1]

    @property
    def features(self) -> Ints:
        """The position in the input of each segment's feature."""
        return self._rows[2]

    @cached_property
    def path_offsets(self) -> Ints:
        """Path p holds the segments from offset p up to offset p + 1."""
        return np.append(np.flatnonzero(changes(self.paths)), len(self))

    @property
    def path_count(self) -> int:
        return len(self.path_offsets) - 1

    @cached_property
    def following(self) -> Ints:
        """The segment that each one is joined to at its end, or -1 at an open path's end."""
        return following_of(self.coordinates, self.paths)

    @property
    def path_roles(self) -> Values:
        """The role of each path, as in `Geometries`."""
        return np.concatenate([geometries.roles for geometries in self.geometries])

    @property
    def path_parts(self) -> Ints:
        """The number of each path's part, counted through all the sources."""
        parts = [geometries.parts for geometries in self.geometries]
        starts = offsets_of(np.array([own.max(initial=-1) + 1 for own in parts]))
        return np.concatenate([own + start for own, start in zip(parts, starts, strict=False)])

    @cached_property
    def bounds(self) -> Box | None:
        return bounds_of(self.coordinates)

    @cached_property
    def wide(self) -> Ints:
        """The segments that span more than 180 in x, as those over the date line do."""
        with np.errstate(over="ignore"):
            return np.flatnonzero(np.abs(self.coordinates[:, 2] - self.coordinates[:, 0]) > 180)

    # ---- Two layers. The methods fetch some rows without joining the layers.

    @property
    def layers(self) -> tuple["Segments", ...]:
        return self._layers or (self,)

    def coordinates_at(self, ids: Ints | Sequence[int]) -> Floats:
        return self._gather("coordinates", ids)

    def features_at(self, ids: Ints | Sequence[int]) -> Ints:
        return self._gather("features", ids, self.layers[0].feature_count)

    def following_at(self, ids: Ints | Sequence[int]) -> Ints:
        return self._gather("following", ids, len(self.layers[0]))

    def _gather(self, column: str, ids: Ints | Sequence[int], shift: int = 0) -> Values:
        """The second layer's own numbers are shifted to follow the first's, but -1 stays."""
        ids = np.asarray(ids, np.int64)
        if not self._layers:
            return np.take(getattr(self, column), ids, axis=0)
        first, second = (getattr(layer, column) for layer in self._layers)
        later = ids >= len(first)
        values = second.take(ids[later] - len(first), axis=0)
        gathered = np.empty(ids.shape + values.shape[1:], values.dtype)
        gathered[later] = values + (values >= 0) * shift if shift else values
        gathered[~later] = first.take(ids[~later], axis=0)
        return gathered

    # ---- What the sources say

    @property
    def crs(self) -> str | None:
        """The coordinate system, if the input names one."""
        return next((str(source.crs) for source in self.sources if source.crs), None)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader did that bears on the answer, such as flattening curves."""
        notes = [note for source in self.sources for note in source.notes]
        skipped = Counter[tuple[str, str | None]]()
        for amount, noun, plural in (each for source in self.sources for each in source.skipped):
            skipped[noun, plural] += amount
        if skipped := +skipped:
            notes.append(f"skipped {', '.join(counted(n, *nouns) for nouns, n in skipped.items())}")
        notes += (
            f"partial answer: {cause}" for source in self.sources for cause in source.unread[:1]
        )
        return tuple(dict.fromkeys(notes))

    @property
    def misreadings(self) -> Misreadings:
        return {name: why for own in self.geometries for name, why in own.misreadings.items()}

    # ---- Features: their labels and attributes

    @property
    def feature_count(self) -> int:
        return sum(len(source.labels) for source in self.sources)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Each feature's id or name, else its line or row."""
        return tuple(map(str, self.label_values.tolist()))

    @cached_property
    def label_values(self) -> Values:
        """As `labels`, but a line or a row stays an integer."""
        return self.labels_at(np.arange(self.feature_count))

    def labels_at(self, features: Ints, qualified: bool = True) -> Values:
        """Some of `label_values`, without making all. If `qualified`, a file's name leads each."""
        if len(self.sources) == 1:
            return _labels_at(self.sources[0], features)
        wanted, places = np.unique(features, return_inverse=True)
        labels: list[object] = []
        start = 0
        for source in self.sources:
            first, last = np.searchsorted(wanted, [start, start + len(source.labels)])
            own = _labels_at(source, wanted[first:last] - start).tolist()
            lead = f"{source.name}:" if source.name else ""
            labels += [f"{lead}{label}" for label in own] if qualified else own
            start += len(source.labels)
        return np.array(labels, object)[places]

    def rows_of(self, features: Ints) -> Ints:
        """The position that each feature had in the input as it was given, before `where`."""
        if not any(source.selected for source in self.sources):
            return features
        kept = [np.ones(len(s.labels), bool) if s.given is None else s.given for s in self.sources]
        return np.flatnonzero(np.concatenate(kept))[features]

    @property
    def attribute_names(self) -> list[str]:
        names = (name for s in self.sources for name in s.attributes if name not in s.unlisted)
        return list(dict.fromkeys(names))

    def has_attribute(self, name: str) -> bool:
        return any(own_name(name, source.attributes) for source in self.sources)

    def attribute(self, name: str) -> Values:
        """One value for each feature, None where it is missing. Letter case may differ."""
        return self.attribute_values(name).copy()

    def attribute_values(self, name: str) -> Values:
        """As `attribute`, but read-only, since it is kept for the next caller."""
        if name not in self._attributes:
            columns = [source.attribute(name) for source in self.sources]
            if all(column is None for column in columns):
                raise self._no_attribute(name)
            each = zip(columns, (len(source.labels) for source in self.sources), strict=True)
            values = np.concatenate([np.full(n, None) if own is None else own for own, n in each])
            values.flags.writeable = False
            self._attributes[name] = values
        return self._attributes[name]

    def typed_attribute(self, name: str) -> Column:
        """In one type for all features, so that any rows that are taken from it have that type."""
        if name not in self._typed_attributes:
            values = self.attribute_values(name)
            self._typed_attributes[name] = Column.typed(values, parse_times=True)
        return self._typed_attributes[name]

    def _no_attribute(self, name: str) -> InputError:
        names = ", ".join(self.attribute_names) or "none"
        cause = f'has the attribute "{name}"; the input has: {names}'
        if any(source.selected for source in self.sources):
            way_out = f"--same {name}=VALUE allows it to be missing"
            return InputError(f"no feature that --where keeps {cause}; {way_out}")
        return InputError(f"no feature {cause}")

    # ---- Values at the vertices, such as Z or a track's time. A name's letter case may differ.

    def has_vertex_column(self, name: str) -> bool:
        return any(own_name(name, geometries.columns) for geometries in self.geometries)

    def in_vertex_column(self, name: str, ids: Ints) -> Bools:
        """Which of these segments come from a source that has the column."""
        found = np.zeros(len(ids), np.bool_)
        for positions, _ in self._ends_by_source(name, ids):
            found[positions] = True
        return found

    def values_at_ends(self, name: str, ids: Ints, arrived: Bools | None = None) -> Values:
        """A vertex column at the start and the end of these segments, with one row for each.

        A missing value is NaN if every source that has the column has floats, and None otherwise.
        A path may repeat a vertex. A segment starts at the last repeat, or the first if `arrived`.
        """
        found = list(self._ends_by_source(name, ids, arrived))
        floats = all(values.dtype.kind == "f" for _, values in found)
        gathered = np.full((len(ids), 2), np.nan if floats else None)
        for positions, values in found:
            gathered[positions] = values
            if not floats and values.dtype.kind == "f":
                gathered[positions] = np.where(np.isnan(values), np.array(None), values)
        return gathered

    def _ends_by_source(
        self, name: str, ids: Ints, arrived: Bools | None = None
    ) -> Iterator[tuple[Ints, Values]]:
        """For each source with the column: where its segments are in `ids`, and their values."""
        start = 0
        for geometries in self.geometries:
            rows = geometries.segment_rows
            if own := own_name(name, geometries.columns):
                positions = np.flatnonzero((start <= ids) & (ids < start + len(rows)))
                ends = rows[ids[positions] - start]
                if arrived is not None and (early := arrived[positions]).any():
                    ends[early, 0] = geometries.first_repeats[ends[early, 0]]
                yield positions, geometries.column(own)[ends]
            start += len(rows)


def segments_of(features: Features) -> Segments:
    geometries = features.geometries
    if not np.count_nonzero(
        geometries.counts - 2
    ):  # each path is one segment, so nothing need be copied
        coordinates, owners = geometries.vertices.reshape(-1, 4), geometries.owners
        paths = np.arange(len(owners))
    else:
        paths, rows = geometries.cut()
        coordinates = geometries.vertices.take(rows, axis=0).reshape(-1, 4)
        owners = geometries.owners[paths]
    columns = coordinates, paths, owners
    return Segments(columns, (features.source,), features.numbers, (geometries,))


def concatenate(parts: Sequence[Segments]) -> Segments:
    """Several inputs as one layer, numbered one after another."""
    if len(parts) == 1:
        return parts[0]
    sources = tuple(source for part in parts for source in part.sources)
    geometries = tuple(own for part in parts for own in part.geometries)
    return Segments(_joined_rows(parts), sources, _shared_reading(parts), geometries)


def following_of(coordinates: Floats, paths: Ints) -> Ints:
    """As `Segments.following`. A path that ends where it starts is closed by a joint."""
    if not len(paths) or paths[-1] - paths[0] == len(paths) - 1:  # each path is one segment
        return np.full(len(paths), -1)
    offsets = np.append(np.flatnonzero(changes(paths)), len(paths))
    first, last = offsets[:-1], offsets[1:] - 1
    long = np.flatnonzero(first < last)
    closed = long[(coordinates[first[long], :2] == coordinates[last[long], 2:]).all(axis=1)]
    following = np.arange(1, len(paths) + 1)
    following[last] = -1
    following[last[closed]] = first[closed]
    return following


def bounds_of(coordinates: Floats) -> Box | None:
    if not len(coordinates):
        return None
    x, y = coordinates.reshape(-1, 2).T
    return float(x.min()), float(y.min()), float(x.max()), float(y.max())


def _joined_rows(parts: Sequence[Segments]) -> Rows:
    path_starts = offsets_of(np.array([part.path_count for part in parts]))
    feature_starts = offsets_of(np.array([part.feature_count for part in parts]))
    return (
        np.concatenate([part.coordinates for part in parts]),
        np.concatenate([part.paths + path_starts[i] for i, part in enumerate(parts)]),
        np.concatenate([part.features + feature_starts[i] for i, part in enumerate(parts)]),
    )


def _read_only(rows: Rows) -> Rows:
    for column in rows:
        column.setflags(write=False)
    return rows


def _shared_reading(parts: Sequence[Segments]) -> Reading:
    """A file's reading wins over an array's."""
    return "decimal" if "decimal" in [part.numbers for part in parts] else "binary"


def _labels_at(source: Source, features: Ints) -> Values:
    labels = source.labels[features]
    if not source.integer_ids or labels.dtype == object:
        return labels
    return np.array(list(map(str, labels.ravel().tolist())), object).reshape(labels.shape)


def to_vertices(points: Any, misreadings: Misreadings) -> Floats:
    """A sequence of points as an array with 2, 3 or 4 columns."""
    expected = "a line is a sequence of points, each with an x and a y"
    vertices = to_floats(points, misreadings, expected)
    if vertices.shape == (0,):
        return vertices.reshape(0, 2)
    if vertices.ndim != 2 or not 2 <= vertices.shape[1] <= 4:
        raise InputError(expected)
    return vertices


def has_m(geometry: Any) -> bool:
    """Whether a Shapely geometry, or any geometry of a GeoSeries, has measures."""
    try:
        return bool(np.any(geometry.has_m))
    except Exception:  # Other objects cannot say, and each older library fails in its own way.
        return False


def _joined_if_plain(lines: list[Any]) -> Floats | None:
    """The lines end to end, if all are finite (m, 2) float arrays.

    Checking them one by one would take as long as the sweep.
    """
    if set(map(type, lines)) != {np.ndarray}:
        return None
    try:
        joined: Floats = np.concatenate(lines, dtype=np.float64, casting="no")
    except (TypeError, ValueError):
        return None
    return joined if joined.shape[1:] == (2,) and np.isfinite(joined).all() else None

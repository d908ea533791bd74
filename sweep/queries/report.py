"""What the results of every query have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, overload

import numpy as np

from sweep.crs.names import geojson_members
from sweep.model.arrays import Floats, Lists, Values
from sweep.model.errors import require
from sweep.model.numbers import ExactPoint
from sweep.model.scene import Scene
from sweep.model.segments import Segments
from sweep.model.table import (
    Caption,
    Column,
    Joined,
    Table,
    cells,
    geojson_geometries,
    kept_columns,
    listed_names,
    text_positions,
)
from sweep.model.values import Typed


class Report(ABC):
    """Results that become NumPy columns, a pandas table, a GeoDataFrame or a picture."""

    @abstractmethod
    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table: ...

    def columns(self, *, keep: Sequence[str] = (), exact: bool = False) -> dict[str, Values]:
        """The columns of the CSV output, as NumPy arrays."""
        columns = self._table(listed_names(keep), exact).columns
        return {name: _for_numpy(column) for name, column in columns.items()}

    def to_pandas(self, *, keep: Sequence[str] = (), exact: bool = False) -> Any:
        """The columns of the CSV output, as a `pandas.DataFrame`."""
        pandas = require("pandas", "pandas", "to_pandas()")
        columns = self._table(listed_names(keep), exact).columns
        return pandas.DataFrame({name: _for_pandas(each, pandas) for name, each in columns.items()})

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """A GeoJSON feature collection, as `GeoDataFrame.from_features` takes it."""
        table = self._table()
        rows = zip(*map(cells, table.columns.values()), strict=True)
        features = [
            {
                "type": "Feature",
                "geometry": geometry,
                "properties": dict(zip(table.columns, row, strict=True)),
            }
            for geometry, row in zip(geojson_geometries(table.planar_shapes), rows, strict=True)
        ]
        crs = geojson_members(table.segments.crs)
        return {"type": "FeatureCollection", **crs, "features": features}

    def _repr_svg_(self) -> str:
        from sweep.picture.svg import paint

        return paint(self._table().without_z())


def table_of(report: Report, keep: Sequence[str] = (), exact: bool = False) -> Table:
    return report._table(keep, exact)


def _for_numpy(column: Column) -> Values:
    if isinstance(column, Joined):
        return np.array(column.texts(), object)
    return column.to_numpy() if isinstance(column, Typed) else column.copy()


def _for_pandas(column: Column, pandas: Any) -> Any:
    """Whole numbers and booleans with gaps take pandas' nullable types."""
    if isinstance(column, Typed) and column.utc:
        return pandas.DatetimeIndex(column.to_numpy(), tz="UTC")
    if isinstance(column, Typed) and column.values.dtype.kind in "biu" and column.missing.any():
        is_boolean = column.values.dtype.kind == "b"
        nullable = pandas.arrays.BooleanArray if is_boolean else pandas.arrays.IntegerArray
        return nullable(column.values, column.missing, copy=True)
    return _for_numpy(column)


Record = TypeVar("Record")


class Records(Sequence[Record], Report):
    def __init__(self, _records: list[Record], _scene: Scene | Callable[[], Scene]) -> None:
        self._records = _records
        self._setting = _scene

    @cached_property
    def _scene(self) -> Scene:
        return self._setting if isinstance(self._setting, Scene) else self._setting()

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records)

    @overload
    def __getitem__(self, index: int) -> Record: ...
    @overload
    def __getitem__(self, index: slice) -> list[Record]: ...
    def __getitem__(self, index: int | slice) -> Record | list[Record]:
        return self._records[index]

    def __eq__(self, other: object) -> bool:
        return self._records == other._records if isinstance(other, Records) else NotImplemented

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,}>"


def coordinate_columns(
    places: Floats, exact_rows: Sequence[Sequence[ExactPoint | None]] | None
) -> dict[str, Column]:
    """x and y, then x2 and y2 if `places` has them: as floats, or as fractions if given."""
    cells: Values = places
    if exact_rows is not None:
        texts = [
            str(point[axis]) if point else None
            for row in exact_rows
            for point in row
            for axis in (0, 1)
        ]
        cells = np.array(texts, object).reshape(places.shape)
    return dict(zip(("x", "y", "x2", "y2"), cells.T, strict=False))


def caption_of(scene: Scene, question: str, summary: str) -> Caption:
    """`question` is the bare one, such as "Intersections"; the scene adds what limits it."""
    warnings = (*scene.segments.warnings, *scene.warnings)
    summary = "; ".join([summary, *dict.fromkeys(scene.segments.notes)])
    return Caption("; ".join([question, *scene.rules]), summary, warnings)


def make_table(
    name: str,
    columns: dict[str, Column],
    shapes: Lists,
    marks: Values | str,
    features: Lists,
    segments: Segments,
    keep: Sequence[str],
    exact: bool,
    caption: Caption | None = None,
) -> Table:
    has_place = "x" in columns
    if has_place:
        columns |= text_positions(segments, shapes.values[shapes.offsets[:-1], :2])
    kept = kept_columns(segments, features, keep, list(columns))
    if isinstance(marks, str):
        marks = np.full(len(shapes), marks, object)
    said = caption or Caption()
    table = Table(name, columns | kept, shapes, marks, features, segments, exact, said, has_place)
    return replace(table, kept=tuple(kept))

"""What the results of every query have in common: each becomes a `Table`, and leaves as that."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from typing import Any, Generic, TypeVar, overload

import numpy as np

from sweep.crs.names import WGS84, crs_member, kind_of, look_up
from sweep.crs.reprojecting import answer_crs, as_answered, moved
from sweep.model import table as tables
from sweep.model.arrays import Floats, Ints, Lists, Values
from sweep.model.cells import Cells, Column
from sweep.model.errors import require
from sweep.model.numbers import ExactPoint
from sweep.model.scene import Scene
from sweep.model.table import Caption, Multipart, Table

Row = TypeVar("Row")


class Report(ABC):
    """A result. `keep` names attributes to carry along, and `keep_all` carries every one."""

    _scene: Scene
    _name = ""  # of its table, and so of a GeoPackage's layer
    _title = ""  # of its picture

    @abstractmethod
    def _table(self, keep: Sequence[str] = (), exact: bool = False) -> Table: ...

    def _summary(self) -> str:
        return ""

    def _attribute_names(self) -> Sequence[str]:
        return self._scene.segments.attribute_names

    def columns(
        self, *, keep: Sequence[str] = (), keep_all: bool = False, exact: bool = False
    ) -> dict[str, Values]:
        """The columns of the CSV output, as NumPy arrays."""
        table = table_of(self, keep, exact, keep_all=keep_all, areas=False)
        return {name: column.to_numpy() for name, column in table.columns.items()}

    def to_pandas(
        self, *, keep: Sequence[str] = (), keep_all: bool = False, exact: bool = False
    ) -> Any:
        """The columns of the CSV output, as a `pandas.DataFrame`."""
        pandas = require("pandas", "pandas", "to_pandas()")
        table = table_of(self, keep, exact, keep_all=keep_all, areas=False)
        return pandas.DataFrame(_for_pandas(table, pandas), copy=False)

    def to_geopandas(
        self, *, keep: Sequence[str] = (), keep_all: bool = False, exact: bool = False
    ) -> Any:
        """Those columns with each row's shape and the CRS, as a `geopandas.GeoDataFrame`."""
        geopandas = require("geopandas", "geopandas", "to_geopandas()")
        table = table_of(self, keep, exact, keep_all=keep_all)
        columns = _for_pandas(table, geopandas.pd)
        shapes, name = table.planar_shapes, table.free_name("geometry")
        if shapes.values.shape == (len(shapes), 2):  # only points, which need no parsing
            columns[name] = geopandas.points_from_xy(*shapes.values.T, crs=table.crs)
        else:
            require("pyarrow", "geopandas", "to_geopandas()")
            wkb = tables.as_wkb(shapes)[0].to_numpy(zero_copy_only=False)
            columns[name] = geopandas.array.from_wkb(wkb, crs=table.crs)
        return geopandas.GeoDataFrame(columns, geometry=name, copy=False)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The columns, and the shapes as GeoArrow's WKB, for pyarrow, Polars or DuckDB."""
        pyarrow = require("pyarrow", "gis", "an Arrow table")
        table = table_of(self)
        about: dict[str, object] = {"edges": "spherical"} if table.sphere else {}
        if table.crs:
            about["crs"] = known.to_json_dict() if (known := look_up(table.crs)) else table.crs
        arrow, _ = table.to_arrow(table.shapes)
        *fields, shapes = arrow.schema
        shapes = shapes.with_metadata(
            {"ARROW:extension:name": "geoarrow.wkb", "ARROW:extension:metadata": json.dumps(about)}
        )
        arrow = pyarrow.Table.from_arrays(arrow.columns, schema=pyarrow.schema([*fields, shapes]))
        return arrow.__arrow_c_stream__(requested_schema)

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """A GeoJSON feature collection, as `GeoDataFrame.from_features` takes it. It has no M."""
        table = table_of(self).with_ordinates(3)
        cells = (column.with_times_as_text().tolist() for column in table.columns.values())
        shapes = map(
            "".join, zip(*tables.spell_shapes(table.planar_shapes, geojson=True), strict=True)
        )
        geometries = json.loads(f"[{','.join(shapes)}]")
        features = [
            {"type": "Feature", "geometry": shape, "properties": dict(zip(table.columns, row))}  # noqa: B905
            for shape, *row in zip(geometries, *cells, strict=True)
        ]
        return {"type": "FeatureCollection", **geojson_crs(table), "features": features}

    def _repr_svg_(self) -> str:
        from sweep.picture.svg import paint

        return paint(table_of(self, carry=False).with_ordinates(2))

    def _tabulate(
        self,
        columns: Mapping[str, Cells],
        shapes: Lists,
        marks: Values | str,
        features: Lists,
        keep: Sequence[str],
        exact: bool,
        varying: Mapping[str, Cells] | None = None,
        one_feature: bool = False,
    ) -> Table:
        """The given columns, a maze's row and column, and the kept attributes of `features`.

        Those are lists wherever a row may have several features, which `one_feature` rules out. An
        attribute that varies along a path comes ready in `varying`, with a value for each feature.
        """
        scene, segments = self._scene, self._scene.segments
        own = {heading: Column.of(cells) for heading, cells in columns.items()}
        if "x" in own:
            own |= tables.text_positions(segments, shapes.values[shapes.offsets[:-1], :2])
        has_lists = any(column.lists is not None for column in own.values())
        several = keep and not one_feature and (has_lists or (features.counts != 1).any())
        # Rows with no place of their own are written with a column WKT.
        used = {*own} if "x" in own else {*own, "wkt"}
        kept = {
            tables.claim_heading(attribute, used): attribute for attribute in dict.fromkeys(keep)
        }
        for heading, attribute in kept.items():
            if (values := (varying or {}).get(attribute)) is None:
                values = segments.attribute_values(attribute)[features.values]
                # Tables with lists come in batches, whose types must not depend on their values.
                values = values if has_lists or several else Column.typed(values)
            own[heading] = replace(Column.of(values), offsets=features.offsets if several else None)
        if isinstance(marks, str):
            marks = np.full(len(shapes), marks, object)
        implied = any(source.implied_degrees for source in segments.sources)
        crs = segments.crs or (WGS84 if implied else None)
        summary = "; ".join([self._summary() or "none", *segments.notes])
        caption = Caption("; ".join([self._title, *scene.rules]), summary)
        rows = own, shapes, marks, features
        return Table(self._name, *rows, segments, exact, caption, crs, scene.sphere, kept)

    def _varying(self, keep: Sequence[str], ids: Ints, points: Floats) -> dict[str, Column]:
        """The kept attributes that vary along a path, at a point of each of these segments."""
        if not (names := list(filter(self._scene.segments.has_vertex_column, keep))):
            return {}
        from sweep.queries.interpolation import kept_at
        from sweep.queries.measures import Measures

        t = Measures(self._scene).parameters(ids, points)
        return {name: kept_at(self._scene.segments, name, ids, t) for name in names}


class ByRow(Report, Generic[Row]):
    """A result that iterates and can be indexed. It need not hold an object for each row."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _at(self, rows: range) -> Iterator[Row]: ...

    def __iter__(self) -> Iterator[Row]:
        return self._at(range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        at = range(len(self))[index]
        return list(self._at(at)) if isinstance(at, range) else next(self._at(range(at, at + 1)))


class Records(ByRow[Row], Sequence[Row]):
    def __init__(self, _records: list[Row], _scene: Scene | Callable[[], Scene]) -> None:
        self._records = _records
        self._setting = _scene

    @cached_property
    def _scene(self) -> Scene:  # type: ignore[override]
        return self._setting if isinstance(self._setting, Scene) else self._setting()

    def __len__(self) -> int:
        return len(self._records)

    def _at(self, rows: range) -> Iterator[Row]:
        return map(self._records.__getitem__, rows)

    def __eq__(self, other: object) -> bool:
        return self._records == other._records if isinstance(other, Records) else NotImplemented

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,}>"


def table_of(
    report: Report,
    keep: Sequence[str] = (),
    exact: bool = False,
    *,
    keep_all: bool = False,
    carry: bool = True,
    areas: bool = True,
    most: int | None = None,
) -> Table:
    """The one way out of a result.

    Without `carry`, pieces leave out the attributes that were not asked for. Without `areas`, the
    shapes may be mere points, which spares tracing them for an output that holds no geometry.
    If over `most` attributes are carried unnamed, they become the table's tags, and not columns.
    """
    names, tags = tables.listed_names(keep), []
    if keep_all or (carry and report._name == "pieces" and not names):
        others = [name for name in report._attribute_names() if name not in names]
        varying = list(filter(report._scene.segments.has_vertex_column, others))
        if most and len(others) > most:
            others, tags = varying, [name for name in others if name not in varying]
        names += others
    table = replace(report._table(list(dict.fromkeys(names)), exact), tags=tags)
    return _moved(replace(table, shapes=table.areas()) if areas and table.areas else table)


def _moved(table: Table) -> Table:
    """In the CRS that the user asked for, if the input was swept in its own."""
    segments, shapes = table.segments, table.shapes
    if not (crs := answer_crs(segments)):
        return table
    places: dict[str, Cells] = {}
    # Fractions are made from the result's records, which have been moved already.
    for x, y in (("x", "y"), ("x2", "y2")) if table.has_place and not table.exact else ():
        if x in table.columns and x not in table.kept:
            points = np.column_stack([table.columns[x].values, table.columns[y].values])
            places[x], places[y] = moved(segments, points).T
    shapes = replace(shapes, values=moved(segments, shapes.values))
    if isinstance(shapes, Multipart):
        shapes = replace(shapes, paths=replace(shapes.paths, values=shapes.values))
    return replace(
        table.with_columns(places),
        shapes=shapes,
        # Pictures draw the input too. A strip of a partitioned run has none to draw.
        segments=as_answered(segments) if segments.geometries else segments,
        crs=crs,
        sphere=table.sphere and kind_of(crs) == "geographic",
        companions=tuple(map(_moved, table.companions)),
    )


def geojson_crs(table: Table) -> dict[str, object]:
    """The member that names the CRS. An answer on the sphere is in degrees, whatever its input."""
    return {} if table.sphere and not table.crs else crs_member(table.segments.sources)


def _for_pandas(table: Table, pandas: Any) -> dict[str, Any]:
    """Whole numbers and booleans with gaps take pandas' nullable types."""
    arrays = {}
    for name, column in table.columns.items():
        kind = column.values.dtype.kind
        if column.lists is not None:
            # Arrow takes the text whole, with no Python string for each cell.
            arrays[name] = column.to_arrow().to_pandas() if find_spec("pyarrow") else column.texts()
        elif column.utc:
            arrays[name] = pandas.DatetimeIndex(column.to_numpy(), tz="UTC")
        elif kind in "biu" and column.gaps.any():
            nullable = pandas.arrays.BooleanArray if kind == "b" else pandas.arrays.IntegerArray
            arrays[name] = nullable(column.values, column.gaps, copy=True)
        else:
            arrays[name] = column.to_numpy()
    return arrays


def coordinate_columns(
    places: Floats, exact_rows: Sequence[Sequence[ExactPoint | None]] | None
) -> dict[str, Cells]:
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

"""Shapefile, GeoPackage, FlatGeobuf and whatever else GDAL reads, through pyogrio.

GDAL passes over much without a word, and a file can send it to other files or to a server. So each
file is looked at first, and GDAL gets a copy of one that has to be mended.
"""

import codecs
import contextlib
import io
import json
import re
import warnings
import zipfile
import zlib
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import MAX_PREC, Context, Decimal
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any
from xml.parsers import expat

import numpy as np

from sweep.crs.names import compare, crs_name, crs_name_of, look_up
from sweep.model.arrays import Values
from sweep.model.errors import InputError, error_at, require
from sweep.model.features import Deferred, Features, Geometries, M, Source, ordinate_columns
from sweep.reading.formats.geoarrow import GeometryColumn, columns_of, geometries_of
from sweep.reading.formats.gpx import parse_xml, read_gpx
from sweep.reading.formats.table import TableOptions, errors_in, find_features
from sweep.reading.inputs import HEAD

_CUT_SHORT = (
    "the file, or one that belongs to it, is cut short or damaged; copy or download it again"
)
_BEFORE_ROOT = rb"(?:\xef\xbb\xbf)?\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+|<!DOCTYPE[^>]*>\s*+)*+"
# By the suffix that GDAL expects.
_SIGNATURES = {
    "shp": rb"\0\0\x27\x0a",
    "gpkg": rb"SQLite format 3\0.{52}GP",
    "sqlite": rb"SQLite format 3\0",
    "fgb": rb"fgb.fgb",
    "zip": rb"PK\x03\x04",
    "mif": rb"(?i)(?:\xef\xbb\xbf)?\s*version\s+\d",
    "gpx": _BEFORE_ROOT + rb"<(?:\w+:)?gpx\b",
    "kml": _BEFORE_ROOT + rb"<(?:\w+:)?(?:kml|Document|Folder|Placemark)\b",
    "gml": _BEFORE_ROOT + rb"<.*?opengis\.net/gml",
    "json": rb"(?:\xef\xbb\xbf)?\s*\{",
}
# GDAL's formats that only point at data elsewhere. It knows them by these words, under any suffix.
_POINTER = re.compile(rb"<OGR(?:VRT|WFS)DataSource|WFS_Capabilities|gdal_streamed_alg", re.I)
# What GeoPackage puts in place of a coordinate system.
_UNDEFINED = re.compile(r'\w+\["Undefined (Cartesian |geographic )?SRS"', re.I)
_EXTENSION = b"ARROW:extension:"


def read_gis(
    file: Path | bytes,
    name: str,
    layer: str | None,
    encoding: str | None,
    format: str | None,
    columns: str | Sequence[str | int] | None,
    time_format: str | None,
    tolerance: float | None,
) -> Features:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f'--encoding: "{encoding}" is not a known encoding') from None
    options = TableOptions(columns, time_format, tolerance)
    try:
        with contextlib.ExitStack() as stack:
            return _Reading(name, layer, encoding, bool(format), options, stack).read(file)
    except OSError as error:
        raise error_at(name, None, f"cannot be read: {error.strerror or error}") from None


@dataclass
class _Reading:
    name: str
    layer: str | None
    encoding: str | None
    any_format: bool  # the user asked for GDAL by name
    options: TableOptions
    stack: contextlib.ExitStack
    unread: tuple[str, ...] = ()

    @cached_property
    def scratch(self) -> Path:
        return Path(self.stack.enter_context(TemporaryDirectory(prefix="sweep-")))

    def saved(self, data: bytes, suffix: str) -> Path:
        (path := self.scratch / f"map.{suffix}").write_bytes(data)
        return path

    def lacks(self, cause: str) -> None:
        self.unread += (f"{self.name}: {cause}",)

    def refusal(self, cause: str, line: int | None = None) -> InputError:
        return error_at(self.name, line, cause)

    def choose(self, layers: list[str]) -> int:
        """The position of the one that is wanted. A folder before its name may be left out."""
        listed, wanted = ", ".join(layers), self.layer
        if wanted is None and len(layers) > 1:
            raise InputError(
                f"{self.name} has {len(layers)} layers ({listed}); choose one with --layer"
            )
        if wanted is None or wanted in layers:
            return layers.index(wanted) if wanted else 0
        ends = f"/{wanted}".casefold()
        alike = [at for at, own in enumerate(layers) if f"/{own}".casefold().endswith(ends)]
        if len(alike) != 1:
            raise InputError(f'{self.name} has no layer "{wanted}"; choose from {listed}')
        return alike[0]

    def read(self, file: Path | bytes) -> Features:
        if isinstance(file, Path) and file.suffix.lower() in (".shx", ".dbf"):
            file = _beside(file, ".shp") or file
        kind = self._kind(file)
        if kind == "zip":
            member = _unpack(self, file)
            if (kind := self._kind(member)) == "zip":
                raise self.refusal("it holds another archive; unpack it")
            file = member
        data = b""
        if kind in ("gpx", "kml", "gml", "json"):
            data = file if isinstance(file, bytes) else file.read_bytes()
        if kind == "gpx":
            features = read_gpx(data, self.name, self.choose)
            return replace(features, source=replace(features.source, unread=self.unread))
        grid = _topojson_grid(self, data) if kind == "json" else None
        if kind == "kml":
            file = self.saved(_mended_kml(self, data), kind)
        elif kind == "gml":
            file = _mended_gml(self, data, file)
        elif isinstance(file, bytes):
            file = self.saved(file, kind or "data")
        del data
        return self._read_layer(file, kind, grid)

    def _kind(self, file: Path | bytes) -> str | None:
        if isinstance(file, Path) and file.is_dir():
            return None
        with io.BytesIO(file) if isinstance(file, bytes) else file.open("rb") as stream:
            head = stream.read(HEAD)
        if _POINTER.search(head, 0, 4096) and not self.name.lower().endswith(".vrt"):
            raise self.refusal("it only points at other files or a server; name the data itself")
        kind = next(
            (key for key, start in _SIGNATURES.items() if re.match(start, head, re.S)), None
        )
        if not (kind or self.any_format):
            raise self.refusal(
                "it is not what its suffix says, or is damaged; if it is another format, name that "
                "with --from"
            )
        return kind

    def _read_layer(self, path: Path, kind: str | None, grid: "_Grid | None") -> Features:
        pyogrio = require("pyogrio", "gis", f"{self.name}: reading this format")
        require("pyarrow", "gis", f"{self.name}: reading this format")
        # An absolute path cannot pass for a URL or a connection string.
        file = str(path.absolute())
        # pyogrio cuts a path without a drive at these signs, and would open some other file.
        if file.startswith("/") and ("!" in file or ";" in path.name):
            cause = (
                'pyogrio cannot open a path with "!" or ";" in it; rename the file or its folder'
            )
            raise self.refusal(cause)
        if kind == "shp":
            _check_shapefile(self, path)
        if kind in ("kml", "gml") and not _COORDINATES.search(path.read_bytes()):
            nothing = Source(np.arange(0), self.name, unread=self.unread)
            return Features.of_rows(np.empty((0, 4)), nothing)  # GDAL would find no layer.
        with _listening(self, pyogrio):
            layers = [str(own) for own, shape in pyogrio.list_layers(file) if shape]
            if not layers:
                raise self.refusal("it has no layer with geometry")
            layer = layers[self.choose(layers)]
            about, table = pyogrio.raw.read_arrow(
                file,
                layer,
                self.encoding if kind == "shp" else None,
                return_fids=True,
                datetime_as_string=True,
            )
            # Other formats' counts include deleted features, or may be stale.
            promised = pyogrio.read_info(file)["features"] if kind == "fgb" else 0
            definition = _geopackage_crs(pyogrio, file, layer) if kind == "gpkg" else None
        if len(table) < (_rows_beside_mif(path) if kind == "mif" else promised):
            raise self.refusal(_CUT_SHORT)
        return self._features(about, table, definition, grid)

    def _features(
        self, about: dict[str, Any], table: Any, definition: str | None, grid: "_Grid | None"
    ) -> Features:
        ids, table = table.column(0).to_numpy(), self._decoded(table.remove_column(0))
        error_for = errors_in(self.name, "FID", ids)
        geometry = self._geometry_column(table)
        parsed = geometries_of(table, geometry, error_for)
        parsed, notes = _requantised(parsed, grid) if grid else (parsed, ())
        if M in parsed.columns:  # A shapefile writes "no data" as any number below -1e38.
            measures = np.where(parsed.columns[M] < -1e38, np.nan, parsed.columns[M])
            others = {key: parsed.columns[key] for key in parsed.columns if key != M}
            parsed = replace(parsed, columns=others | ordinate_columns({M: measures}))
        crs = _crs(about["crs"], definition, table.field(geometry.name))

        is_time = (b"GDAL:OGR:type", b"DateTime")
        times = {
            f.name: table[f.name] for f in table.schema if is_time in (f.metadata or {}).items()
        }
        columns: list[Any] = [Deferred(times, _datetimes), columns_of(table, geometry)]
        source = Source(ids, self.name, ChainMap(*columns), crs, notes=notes, unread=self.unread)
        features = find_features(source, error_for, self.options, parsed)
        if len(features) < len(ids):  # The points were joined into tracks.
            return features
        taken = {key.casefold() for key in table.column_names}
        keys = [key for key in ("fid", about["fid_column"]) if key and key.casefold() not in taken]
        columns = [features.source.attributes, dict.fromkeys(keys, ids)]
        source = replace(features.source, attributes=ChainMap(*columns), unlisted=frozenset(keys))
        return replace(features, source=source)

    def _geometry_column(self, table: Any) -> GeometryColumn:
        marks = {
            f.name: f"{f.type} {(f.metadata or {}).get(_EXTENSION + b'name')}" for f in table.schema
        }
        names = [name for name, mark in marks.items() if ".wkb" in mark]
        if self.options.columns in names:
            names, self.options = [self.options.columns], self.options._replace(columns=None)
        if len(names) != 1:
            raise self.refusal(_several_geometries(names) if names else "it has no geometry")
        return GeometryColumn(names[0])

    def _decoded(self, table: Any) -> Any:
        """GDAL leaves text as it is where the file declares no encoding."""
        import pyarrow

        for at, column in enumerate(table.columns):
            try:
                column.validate(full=True)
            except pyarrow.ArrowInvalid:
                try:
                    decode = partial(bytes.decode, encoding=self.encoding or "utf-8")
                    texts = [
                        cell if cell is None else decode(cell)
                        for cell in column.cast("binary").to_pylist()
                    ]
                except (UnicodeError, pyarrow.ArrowException):
                    raise self.refusal(_undecodable(self.encoding)) from None
                table = table.set_column(at, table.field(at), pyarrow.array(texts, column.type))
        return table


def _several_geometries(names: list[str]) -> str:
    way_out = "choose one with --columns" if names[1:] else "export them with one each"
    return f"its features have several geometries ({', '.join(names):.200}); {way_out}"


def _crs(stated: str | None, definition: str | None, geometry: Any) -> str | None:
    """pyogrio gives just the code that a definition claims, which may be stale or private."""
    crs = None if _UNDEFINED.match(stated or "") else crs_name(stated)
    about = json.loads((geometry.metadata or {}).get(_EXTENSION + b"metadata", "{}"))
    if not (crs and "[" not in crs and (defined := definition or about.get("crs"))):
        return crs
    text = defined if isinstance(defined, str) else json.dumps(defined)
    return crs_name_of(defined) if look_up(text) and compare(text, crs) == "differ" else crs


def _undecodable(encoding: str | None) -> str:
    way_out = "name its encoding with --encoding, such as cp1252"
    return f"its text is not {encoding or 'UTF-8'}; {way_out}"


def _datetimes(column: Any) -> Values:
    """They come as text, since each may have its own zone or none."""
    texts = column.to_pylist()
    with contextlib.suppress(ValueError):
        texts = [text and datetime.fromisoformat(text) for text in texts]
    return np.fromiter(texts, object, len(texts))


def _geopackage_crs(pyogrio: Any, file: str, layer: str) -> str | None:
    """Its definition. Given a code of EPSG's, GDAL does not look at that."""
    sql = (
        "SELECT definition FROM gpkg_spatial_ref_sys JOIN gpkg_geometry_columns USING (srs_id) "
        "WHERE definition LIKE '%[%' AND table_name = '{}'"
    ).format(layer.replace("'", "''"))
    *_, (definitions,) = pyogrio.raw.read(file, sql=sql, read_geometry=False)
    return next(filter(look_up, definitions), None)


# ---- What GDAL has to say

# Python's filters for warnings are shared by all threads.
_filters = Lock()
_FAILED_READ = re.compile(r"fread|fseek|Error occurred in|XML parsing", re.I)
# After these, all is read as the file has it.
_HARMLESS = re.compile(
    r"Measured \(M\)|application_id|user_version|extension|more than 100 parts|winding order"
    r"|Non closed ring|Non-conformant content|Several features with id|Unable to parse srs_id"
)


@contextlib.contextmanager
def _listening(reading: _Reading, pyogrio: Any) -> Iterator[None]:
    """Explain GDAL's errors, and note as unread whatever it complains of while it carries on.

    pyogrio discards such failures, except within its private `capture_errors`. That cleans up only
    if it is left without an exception, hence the explicit calls.
    """
    errors, block = pyogrio.errors, pyogrio._err.capture_errors()
    with _filters, warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", module="pyogrio|contextlib")
        block.__enter__()
        try:
            yield
            said = list(map(str, pyogrio._err._ERROR_STACK.get()))
        except InputError:
            raise
        except UnicodeError:
            raise reading.refusal(_undecodable(reading.encoding)) from None
        except UnboundLocalError:  # how pyogrio 0.13 fails on this
            raise reading.refusal("its coordinate system (.prj) is not UTF-8 text") from None
        except (errors.DataSourceError, errors.DataLayerError, ValueError, OSError) as error:
            raise reading.refusal(_explained(str(error))) from None
        finally:
            block.__exit__(None, None, None)
    for one in caught:
        # A warning from one of pyogrio's compiled context managers seems to come from contextlib.
        if "pyogrio" in one.filename or one.filename == contextlib.__file__:
            said += [str(one.message)] * (one.category is RuntimeWarning)
        else:
            warnings.warn_explicit(one.message, one.category, one.filename, one.lineno)
    if any(map(_FAILED_READ.search, said)):
        raise reading.refusal(_CUT_SHORT)
    if said := [" ".join(message.split()) for message in said if not _HARMLESS.search(message)]:
        reading.lacks(f'GDAL says "{said[0]:.200}"; mend the file')


def _explained(message: str) -> str:
    if ".shx" in message:
        return "a shapefile needs its .shx and .dbf files beside it, and whole"
    if _FAILED_READ.search(message):
        return _CUT_SHORT
    if "not recognized as" in message:
        return "GDAL does not recognise this file; if it is another format, name it with --from"
    return f"GDAL cannot read it: {' '.join(message.split()):.200}"


# ---- Archives and side files

_MAPS = re.compile(r"(?i).+?\.gdb(?=/)|.+\.(shp|gpkg|sqlite|fgb|mif|gpx|kml|gml|(geo|topo)json)$")
_OTHER_MAPS = re.compile(r"(?i)\.(zip|kmz|tab|dxf|dwg|wkt|osm|pbf|parquet)$")
_MOST_GROWTH, _ALWAYS_UNPACKED = 1000, 1 << 30  # A .dbf is mostly spaces, and shrinks very far.


def _unpack(reading: _Reading, file: Path | bytes) -> Path:
    """The map at any depth of a zip, with its side files. Several count as layers."""
    try:
        with zipfile.ZipFile(io.BytesIO(file) if isinstance(file, bytes) else file) as archive:
            members = [
                one
                for one in archive.infolist()
                if not re.search(r"(^|/)(\._|__MACOSX)", one.filename)
            ]
            packed = sum(one.compress_size for one in members)
            if sum(one.file_size for one in members) > max(_MOST_GROWTH * packed, _ALWAYS_UNPACKED):
                raise reading.refusal("it unpacks to a huge size; if you trust it, unpack it")
            chosen = _choose_member(reading, archive, [one.filename for one in members])
            stem = chosen.rpartition(".")[0].casefold() + "."
            folder = reading.scratch / "archive"
            paths = {
                one.filename: archive.extract(one, folder)
                for one in members
                if one.filename.casefold().startswith(stem)
            }
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise reading.refusal(_CUT_SHORT) from None
    except RuntimeError as error:  # a password, or a rare way of packing
        raise reading.refusal(f"{error!s:.100}; unpack it, and name the map") from None
    if chosen in paths:
        return Path(paths[chosen])
    return next(Path(path).parent for name, path in paths.items() if name.endswith(".gdbtable"))


def _choose_member(reading: _Reading, archive: zipfile.ZipFile, names: list[str]) -> str:
    maps = list(dict.fromkeys(found[0] for found in map(_MAPS.match, names) if found))
    # The main file of a KMZ may only link to the others.
    maps = [one for one in maps if one != "doc.kml" or b"Placemark" in archive.read(one)] or maps
    if not (maps := maps or [one for one in names if one.lower().endswith(".json")]):
        raise reading.refusal("there is no GIS file in this archive; unpack it, and name the map")
    if reading.layer is None and (other := next(filter(_OTHER_MAPS.search, names), None)):
        reading.lacks(f"it also holds {other}; unpack it, and name the maps")
    if len(maps) == 1:
        return maps[0]
    stems = [one.rpartition(".")[0] for one in maps]
    chosen = maps[reading.choose(stems if len(set(stems)) == len(maps) else maps)]
    reading.layer = None
    return chosen


def _beside(file: Path, suffix: str) -> Path | None:
    return next(filter(Path.is_file, map(file.with_suffix, (suffix, suffix.upper()))), None)


def _check_shapefile(reading: _Reading, path: Path) -> None:
    """GDAL ignores a .dbf that ends within its header, and stops at the shorter file."""
    if not ((table := _beside(path, ".dbf")) and (index := _beside(path, ".shx"))):
        return
    with table.open("rb") as stream:
        header = stream.read(10)
    if table.stat().st_size < max(int.from_bytes(header[8:], "little"), 32):
        raise reading.refusal(_CUT_SHORT)
    rows, shapes = int.from_bytes(header[4:8], "little"), (index.stat().st_size - 100) // 8
    if rows != shapes:
        reading.lacks(
            f"it has {shapes:,} shapes, but its .dbf has {rows:,} rows; export it again, or take "
            "the .dbf away to read the shapes alone"
        )


def _rows_beside_mif(path: Path) -> int:
    """MapInfo's text format has no count, but its .mid file has a line for each feature."""
    table = _beside(path, ".mid")
    return (
        sum(bool(line.strip(b" \x1a")) for line in table.read_bytes().splitlines()) if table else 0
    )


# ---- KML and GML

_COORDINATES = re.compile(rb"coord|:pos|<pos")
_KML_COORDINATES = re.compile(rb"<(?:\w+:)?coord(?:inates)?>([^<]*)")
_NUMBERS = re.compile(
    rb"\s*+(?:[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?(?:\s*+,\s*+|\s++|$))*+"
)
_GML_GEOMETRY = re.compile(
    r"(?:Multi|Composite|Orientable)?(?:Point|LineString|Curve|Polygon|Surface|Solid)|MultiGeometry"
)


def _mended_kml(reading: _Reading, data: bytes) -> bytes:
    """GDAL knows a track only under Google's prefix, and takes what is no number for zero."""
    parse_xml(expat.ParserCreate(), data := data.lstrip(), reading.name)
    for found in _KML_COORDINATES.finditer(data):
        if not _NUMBERS.fullmatch(found[1]):
            line = data.count(b"\n", 0, found.start()) + 1
            raise reading.refusal("these coordinates are not all numbers", line)
    if re.search(rb"<(?:\w+:)?NetworkLink[\s>]", data):
        reading.lacks("a NetworkLink stands for other data; save that as a file of its own")
    data = re.sub(rb"<(?:\w+:)?coord(?:\s*/>|>\s*</[\w:]+>)", b"", data)  # a moment without a fix
    return re.sub(rb"<(/?)(?:\w+:)?(MultiTrack|Track|coord)\b", rb"<\1gx:\2", data)


def _mended_gml(reading: _Reading, data: bytes, file: Path | bytes) -> Path:
    """A copy that names no schema to fetch, and has one geometry to a feature."""
    geometries = _gml_geometries(reading, data := data.lstrip())
    names = list(dict.fromkeys(name for _, name, _ in geometries))
    schemas = _gml_schemas(file) if isinstance(file, Path) else {}
    stated = {
        *re.findall(r"<GeometryElementPath>(\w+)<", schemas.get("gfs", b"").decode("latin-1"))
    }
    chosen = stated if stated.issubset(names) else set()
    if reading.options.columns in names:
        chosen, schemas = {reading.options.columns}, {}
        reading.options = reading.options._replace(columns=None)
    if chosen:
        others = [span for _, name, span in geometries if name not in chosen]
        ends = [0, *(end for span in others for end in span), len(data)]
        data = b"".join(data[start:stop] for start, stop in zip(ends[::2], ends[1::2], strict=True))
        geometries = [one for one in geometries if one[1] in chosen]
    if len({feature for feature, _, _ in geometries}) < len(geometries):
        raise reading.refusal(_several_geometries(sorted(chosen) or names))
    copy = reading.saved(data.replace(b"schemaLocation", b"schemaIgnored"), "gml")
    for suffix, text in schemas.items():
        reading.saved(text, suffix)
    return copy


def _gml_schemas(file: Path) -> dict[str, bytes]:
    """The side files that give its fields' types, unless they include others or are out of date."""
    schemas = {}
    for suffix in ("xsd", "gfs"):
        side = _beside(file, f".{suffix}")
        if side and (suffix == "xsd" or int(side.stat().st_mtime) >= int(file.stat().st_mtime)):
            schemas[suffix] = side.read_bytes()
    return {key: text for key, text in schemas.items() if not re.search(rb"[<:]include\b", text)}


def _gml_geometries(reading: _Reading, data: bytes) -> list[tuple[int, str, tuple[int, int]]]:
    """Of each: where its feature starts, the name of its property, and its own span of bytes.

    This also notes a server's reply that is only one page of several.
    """
    parser, found = expat.ParserCreate(namespace_separator=" "), []
    # For each open element: its name, and where it and its feature start. Within a geometry: -1.
    stack: list[tuple[str, int, int]] = []

    def start(tag: str, given: dict[str, str]) -> None:
        name, at = tag.rpartition(" ")[2], parser.CurrentByteIndex
        parent, _, feature = stack[-1] if stack else ("", 0, 0)
        if feature >= 0:
            matched, returned = given.get("numberMatched", ""), given.get("numberReturned", "")
            is_page = (matched.isdecimal() and matched != returned) or (
                "next" in given and returned
            )
            if is_page or name == "truncatedResponse":
                reading.lacks("it is one page of a server's reply; download all the features")
            if "opengis.net/gml" in tag and _GML_GEOMETRY.fullmatch(name):
                found.append((feature, parent, (at, at)))
                feature = -1
            elif name == "boundedBy":
                feature = -2
            elif len(stack) == 1 or parent.lower().endswith(("member", "members")):
                feature = at
        stack.append((name, at, feature))

    def end(tag: str) -> None:
        _, at, feature = stack.pop()
        if feature == -1 and stack[-1][2] >= 0:
            found[-1] = (*found[-1][:2], (at, data.index(b">", parser.CurrentByteIndex) + 1))

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parse_xml(parser, data, reading.name)
    return found


# ---- TopoJSON's quantised coordinates, which GDAL decodes in floats: 3 × 0.1 is not 0.3 there

_Grid = list[list[float]]  # the scale and the origin of each axis
_EXACT = Context(prec=MAX_PREC)


def _topojson_grid(reading: _Reading, data: bytes) -> _Grid | None:
    if re.search(rb'"crs"\s*:\s*\{[^}]*"(?:href|url)"', data, re.I):
        raise reading.refusal('its "crs" is a link; take that out, and use --assume-crs')
    if b'"Topology"' not in data:
        return None
    try:
        transform = json.loads(data.decode("utf-8-sig", "replace"), strict=False)["transform"]
        grid = np.array([transform["scale"][:2], transform["translate"][:2]], float)
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return None
    return grid.T.tolist() if np.isfinite(grid).all() and grid[0].all() else None


def _requantised(geometries: Geometries, grid: _Grid) -> tuple[Geometries, tuple[str, ...]]:
    """Each coordinate as the float nearest to its exact value, and a note if that changes one."""
    vertices, rounded = geometries.vertices.copy(), False
    for values, (scale, origin) in zip(vertices.T, grid, strict=False):
        steps, which = np.unique(np.rint((values - origin) / scale), return_inverse=True)
        unit, start = Decimal(repr(scale)), Decimal(repr(origin))
        exact = [_EXACT.fma(Decimal(step), unit, start) for step in steps.tolist()]
        nearest = np.array(list(map(float, exact)))[which]
        # GDAL's error is far below a step. A position that is further off was not quantised.
        values[:] = np.where(np.abs(nearest - values) < abs(scale) / 1024, nearest, values)
        rounded = rounded or any(Decimal(repr(float(value))) != value for value in exact)
    notes = ("quantised coordinates rounded to floats",) if rounded else ()
    return replace(geometries, vertices=vertices), notes

"""Shapefile, GeoPackage, FlatGeobuf and whatever else GDAL reads, through pyogrio.

GDAL passes over much without a word, and a file can send it to other files or to a server. So each
file is looked at first, and GDAL gets a copy of one that has to be mended.
"""

import contextlib
import json
import re
import warnings
import zipfile
import zlib
from collections import ChainMap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import MAX_PREC, Decimal, localcontext
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np

from sweep.crs.names import compare, crs_name, crs_name_of, look_up
from sweep.model.arrays import Floats, Values
from sweep.model.errors import InputError, error_at, require
from sweep.model.features import Deferred, Features, M, Source, own_name
from sweep.reading.formats.geoarrow import GeometryColumn, columns_of, geometries_of
from sweep.reading.formats.gpx import read_gpx
from sweep.reading.formats.table import TableOptions, errors_in, find_features
from sweep.reading.inputs import HEAD

_BEFORE_ROOT = rb"\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+|<!DOCTYPE[^>]*>\s*+)*+"
# By the suffix that GDAL expects.
_SIGNATURES = {
    "shp": rb"\0\0\x27\x0a",
    "gpkg": rb"SQLite format 3\0.{52}GP",
    "sqlite": rb"SQLite format 3\0",
    "fgb": rb"fgb.fgb",
    "zip": rb"PK\x03\x04",
    "mif": rb"(?i)\s*version\s+\d",
    "gpx": _BEFORE_ROOT + rb"<(?:\w+:)?gpx\b",
    "kml": _BEFORE_ROOT + rb"<(?:\w+:)?(?:kml|Document|Folder|Placemark)\b",
    "gml": _BEFORE_ROOT + rb"<.*?opengis\.net/gml",
    "json": rb"\s*\{",
}
# GDAL's formats that only point at data elsewhere. It knows them by these words, under any suffix.
_POINTER = re.compile(rb"<OGR(?:VRT|WFS)DataSource|WFS_Capabilities|gdal_streamed_alg", re.I)
_LINKED_CRS = re.compile(rb'"crs"\s*:\s*\{[^}]*"(?:href|url)"', re.I)

_MAPS = re.compile(r"(?i)\.(shp|gpkg|gdb|sqlite|fgb|mif|gpx|kml|gml|(geo|topo)json)$")
_OTHER_MAPS = re.compile(r"(?i)\.(zip|kmz|tab|dxf|dwg|wkt|osm|pbf|parquet)$")
_MOST_GROWTH, _ALWAYS_UNPACKED = 1000, 1 << 30  # A .dbf is mostly spaces, and shrinks very far.

_KML_COORDINATES = re.compile(rb"<(?:\w+:)?coord(?:inates)?>([^<]*)")
_NUMBERS = re.compile(rb"\s*+(?:[-+]?\.?\d++\.?\d*+(?:[eE][-+]?\d++)?(?:\s*+,\s*+|\s++|$))*+")
# A file has few distinct tags, so each is searched once.
_is_member = lru_cache(re.compile(r"featureMembers?$|^(?!.*opengis.net/gml).*[mM]ember$").search)
_is_geometry = lru_cache(
    re.compile(r"/gml.*\}\w*(?:Point|LineString|Curve|Polygon|Surface|MultiGeometry)$").search
)

# Python's filters for warnings are shared by all threads.
_filters = Lock()
# After these complaints of GDAL's, all is read as the file has it.
_HARMLESS = re.compile(
    r"Measured \(M\)|application_id|user_version|extension|more than 100 parts|winding order"
    r"|Non closed ring|Non-conformant content|Several features with id|Unable to parse srs_id"
)
# The libraries say well enough what is wrong: a password, a damaged archive, a line of bad XML.
_UNREADABLE = OSError, ValueError, LookupError, RuntimeError, EOFError, SyntaxError


def read_gis(
    file: Path | bytes,
    name: str,
    layer: str | None,
    encoding: str | None,
    format: str | None,
    *of_tables: Any,
) -> Features:
    try:
        with TemporaryDirectory(prefix="sweep-") as scratch:
            options = TableOptions(*of_tables)
            reader = _Reader(name, layer, encoding, bool(format), options, Path(scratch))
            features = reader.read(file)
    except InputError:
        raise
    except UnicodeError:
        cause = f"its text is not {encoding or 'UTF-8'}; name its encoding with --encoding"
        raise error_at(name, None, f"{cause}, such as cp1252") from None
    except UnboundLocalError:  # how pyogrio 0.13 fails on this
        raise error_at(name, None, "its coordinate system (.prj) is not UTF-8 text") from None
    except (*_UNREADABLE, expat.ExpatError, zipfile.BadZipFile, zlib.error) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise error_at(name, None, f"cannot be read: {cause:.200}") from None
    unread = tuple(f"{name}: {cause}" for cause in reader.unread) + features.source.unread
    return replace(features, source=replace(features.source, unread=unread))


@dataclass
class _Reader:
    name: str
    layer: str | None
    encoding: str | None
    any_format: bool  # the user asked for GDAL by name
    options: TableOptions
    scratch: Path
    unread: tuple[str, ...] = ()

    def read(self, file: Path | bytes) -> Features:
        if isinstance(file, bytes):
            file = self._saved(file, _kind_of(file[:HEAD]))
        if file.suffix.lower() in (".shx", ".dbf"):
            file = _beside(file, ".shp") or file
        if (kind := self._vouched_kind(file)) == "zip":
            file = self._unpacked(file)
            kind = self._vouched_kind(file)
        if kind == "gpx":
            return read_gpx(file.read_bytes(), self.name, self._choose, self.options.columns)
        if kind in ("kml", "gml"):
            file = self._mended_kml(file) if kind == "kml" else self._mended_gml(file)
            if not re.search(rb"coord|:pos|<pos", file.read_bytes()):  # GDAL would find no layer.
                return Features.of_rows(np.empty((0, 4)), Source(np.arange(0), self.name))
        if kind == "json" and _LINKED_CRS.search(file.read_bytes()):
            raise self._refusal('its "crs" is a link; take that out, and use --assume-crs')
        if kind == "shp":
            self._check_shapefile(file)
        return self._features(file, kind, *self._read_layer(file, kind))

    def _refusal(self, cause: str, line: int | None = None) -> InputError:
        return error_at(self.name, line, cause)

    def _saved(self, data: bytes, suffix: str | None) -> Path:
        (path := self.scratch / f"map.{suffix}").write_bytes(data)
        return path

    def _choose(self, layers: list[str]) -> str:
        """The one that is wanted. A folder before its name may be left out."""
        ends = f"/{self.layer}".casefold()
        alike = [own for own in layers if not self.layer or f"/{own}".casefold().endswith(ends)]
        if self.layer in layers or len(alike) == 1:
            return self.layer if self.layer in layers else alike[0]
        if self.layer:
            raise self._refusal(f'it has no layer "{self.layer}"; choose from {", ".join(layers)}')
        cause = f"has {len(layers)} layers ({', '.join(layers)}); choose one with --layer"
        raise InputError(f"{self.name} {cause}")

    # ---- Before GDAL reads

    def _vouched_kind(self, file: Path) -> str | None:
        if file.is_dir():
            return None
        with file.open("rb") as stream:
            head = stream.read(HEAD)
        if _POINTER.search(head, 0, 4096) and not self.name.lower().endswith(".vrt"):
            raise self._refusal("it only points at other files or a server; name the data itself")
        if not ((kind := _kind_of(head)) or self.any_format):
            raise self._refusal("it is damaged, or not what its suffix says; if so, use --from")
        return kind

    def _unpacked(self, file: Path) -> Path:
        """The map at any depth of a zip. Several count as layers."""
        folder = self.scratch / "archive"
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > max(_MOST_GROWTH * file.stat().st_size, _ALWAYS_UNPACKED):
                raise self._refusal("it unpacks to a huge size; if you trust it, unpack it")
            archive.extractall(folder)
        names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*"))
        maps = list(filter(_MAPS.search, names)) or [one for one in names if one.endswith(".json")]
        if "doc.kml" in maps and maps[1:] and b"Placemark" not in (folder / "doc.kml").read_bytes():
            maps.remove("doc.kml")  # The main file of a KMZ may only link to the others.
        if not maps:
            raise self._refusal("there is no GIS file in this archive; unpack it, and name the map")
        if self.layer is None and (other := next(filter(_OTHER_MAPS.search, names), None)):
            self.unread += (f"it also holds {other}; unpack it, and name the maps",)
        if len(maps) > 1:
            by_stem = {one.rpartition(".")[0]: one for one in maps}
            chosen = self._choose(list(by_stem) if len(by_stem) == len(maps) else maps)
            maps, self.layer = [by_stem.get(chosen, chosen)], None
        return folder / maps[0]

    def _check_shapefile(self, file: Path) -> None:
        """GDAL ignores a .dbf that ends within its header, and stops at the shorter file."""
        if not (index := _beside(file, ".shx")):
            raise self._refusal("a shapefile needs its .shx and .dbf files beside it")
        if table := _beside(file, ".dbf"):
            with table.open("rb") as stream:
                header = stream.read(10)
            is_whole = table.stat().st_size >= max(int.from_bytes(header[8:], "little"), 32)
            rows = int.from_bytes(header[4:8], "little") if is_whole else 0
            if rows != (shapes := (index.stat().st_size - 100) // 8):
                cause = f"it has {shapes:,} shapes, but its .dbf has {rows:,} rows"
                self.unread += (f"{cause}; export it again, or take the .dbf away",)

    def _mended_kml(self, file: Path) -> Path:
        """GDAL knows a track only under Google's prefix, and takes what is no number for zero."""
        expat.ParserCreate().Parse(data := file.read_bytes().lstrip(), True)
        for found in _KML_COORDINATES.finditer(data):
            if not _NUMBERS.fullmatch(found[1]):
                line = data.count(b"\n", 0, found.start()) + 1
                raise self._refusal("these coordinates are not all numbers", line)
        if re.search(rb"<(?:\w+:)?NetworkLink[\s>]", data):
            self.unread += ("a NetworkLink stands for other data; save that as a file of its own",)
        for track in re.finditer(rb"<(?:\w+:)?Track\b.*?</(?:\w+:)?Track>", data, re.S):
            texts = re.findall(rb"<(?:\w+:)?when>\s*([^<\s]+)", track[0])
            with suppress(TypeError, ValueError):  # Times that do not compare give no order.
                times = [datetime.fromisoformat(text.decode()) for text in texts]
                if times != sorted(times):
                    self.unread += ("a track's fixes are not in order of time; save it as GPX",)
                    break
        data = re.sub(rb"<(?:\w+:)?coord(?:\s*/>|>\s*</[\w:]+>)", b"", data)  # a moment with no fix
        data = re.sub(rb"<(/?)(?:\w+:)?(MultiTrack|Track|coord)\b", rb"<\1gx:\2", data)
        return self._saved(data, "kml")

    def _mended_gml(self, file: Path) -> Path:
        """A copy that names no schema to fetch. Of several geometries, GDAL would take the last."""
        data, features = file.read_bytes().lstrip(), set[tuple[str, ...]]()
        for _, element in ElementTree.iterparse(self._saved(data, "gml")):
            if _is_member(element.tag):
                features.update(tuple(_geometry_properties(feature)) for feature in element)
                element.clear()
        matched, returned = element.get("numberMatched", ""), element.get("numberReturned")
        if element.get("next") or (matched.isdecimal() and matched != returned):
            self.unread += ("it is one page of a server's reply; download all the features",)

        # The side files give the fields' types, and a .gfs may choose among the geometries.
        sides = {suffix: _beside(file, f".{suffix}") for suffix in ("xsd", "gfs")}
        if (gfs := sides["gfs"]) and int(gfs.stat().st_mtime) < int(file.stat().st_mtime):
            del sides["gfs"]  # It describes an earlier version.
        schemas = {suffix: side.read_bytes() for suffix, side in sides.items() if side}
        stated = re.findall(rb"<GeometryElementPath>(\w+)<", schemas.get("gfs", b""))
        names, chosen = set[str]().union(*features), set(map(bytes.decode, stated))
        if (wanted := str(self.options.columns)) in names:
            chosen, schemas, self.options = {wanted}, {}, self.options._replace(columns="geometry")
        others = names - chosen if names & chosen else set()
        for other in map(re.escape, others):
            whole = rf"(?s)<((?:[\w.-]+:)?{other})(?:\s[^>]*)?(?<!/)>.*?</\1>"
            data = re.sub(whole.encode(), b"", data)
        for own in features:
            self._refuse_several([name for name in own if name not in others])
        for suffix, text in schemas.items():
            if not re.search(rb"[<:]include\b", text):
                self._saved(text, suffix)
        return self._saved(data.replace(b"schemaLocation", b"schemaIgnored"), "gml")

    def _refuse_several(self, geometries: list[str]) -> None:
        if len(geometries) > 1:
            cause = f"a feature has several geometries ({', '.join(geometries):.200})"
            raise self._refusal(f"{cause}; choose one with --columns")

    # ---- GDAL's reading

    def _read_layer(self, file: Path, kind: str | None) -> tuple[dict[str, Any], Any]:
        """What pyogrio says of the layer, and its Arrow table, which starts with the FIDs."""
        pyogrio = require("pyogrio", "gis", f"{self.name}: reading this format")
        require("pyarrow", "gis", f"{self.name}: reading this format")
        # An absolute path cannot pass for a URL or a connection string.
        path = str(file.absolute())
        # pyogrio cuts a path without a drive at these signs, and would open some other file.
        if path.startswith("/") and ("!" in path or ";" in file.name):
            raise self._refusal('pyogrio cannot open a path with "!" or ";"; rename the file')
        with self._listening(pyogrio):
            if not (layers := [str(own) for own, shape in pyogrio.list_layers(path) if shape]):
                raise self._refusal("it has no layer with geometry")
            layer, encoding = self._choose(layers), self.encoding if kind == "shp" else None
            about, table = pyogrio.raw.read_arrow(
                path, layer, encoding, return_fids=True, datetime_as_string=True
            )
            # Other formats' counts include deleted features, or may be stale.
            promised = pyogrio.read_info(path)["features"] if kind == "fgb" else 0
            if kind == "mif" and (rows := _beside(file, ".mid")):
                promised = len(re.findall(rb"[^\s\x1a][^\r\n]*", rows.read_bytes()))
            if len(table) < promised:
                raise self._refusal("it is cut short or damaged; copy or download it again")
            if kind == "gpkg":  # Given a code of EPSG's, GDAL does not look at the definition.
                sql = "SELECT table_name, definition FROM gpkg_spatial_ref_sys"
                sql += " JOIN gpkg_geometry_columns USING (srs_id)"
                *_, rows = pyogrio.raw.read(path, sql=sql, read_geometry=False)
                about["definition"] = dict(np.transpose(rows)).get(layer)
            return about, _decoded(table, self.encoding or "utf-8")

    @contextlib.contextmanager
    def _listening(self, pyogrio: Any) -> Iterator[None]:
        """Note as unread whatever GDAL complains of while it carries on.

        pyogrio discards such failures, except within its private `capture_errors`. That cleans up
        only if it is left without an exception, hence the explicit calls.
        """
        with (
            _filters,
            warnings.catch_warnings(record=True) as caught,
            contextlib.ExitStack() as end,
        ):
            warnings.filterwarnings("always", module="pyogrio|contextlib")
            (block := pyogrio._err.capture_errors()).__enter__()
            end.callback(block.__exit__, None, None, None)
            yield
            said = list(map(str, pyogrio._err._ERROR_STACK.get()))
        for one in caught:
            # A warning from pyogrio's compiled context managers seems to come from contextlib.
            if "pyogrio" not in one.filename and one.filename != contextlib.__file__:
                warnings.warn_explicit(one.message, one.category, one.filename, one.lineno)
            elif one.category is RuntimeWarning:
                said.append(str(one.message))
        if said := [" ".join(message.split()) for message in said if not _HARMLESS.search(message)]:
            self.unread += (f'GDAL says "{said[0]:.200}"; it may be damaged or cut short',)

    def _features(self, file: Path, kind: str | None, about: Any, table: Any) -> Features:
        ids, table = table.column(0).to_numpy(), table.remove_column(0)
        marks = {field.name: f"{field.type} {field.metadata}" for field in table.schema}
        names = [name for name, mark in marks.items() if ".wkb" in mark]
        if self.options.columns in names:
            names, self.options = [self.options.columns], self.options._replace(columns="geometry")
        self._refuse_several(names)
        geometry, error_for = GeometryColumn(names[0]), errors_in(self.name, "FID", ids)
        parsed = geometries_of(table, geometry, error_for)
        if kind == "json":
            parsed = replace(parsed, vertices=_requantised(parsed.vertices, file.read_bytes()))
        if M in parsed.columns:  # A shapefile writes "no data" as any number below -1e38.
            columns = dict(parsed.columns)
            if (is_given := (measures := columns.pop(M)) >= -1e38).any():
                columns[M] = np.where(is_given, measures, np.nan)
            parsed = replace(parsed, columns=columns)

        times = {name: table[name] for name, mark in marks.items() if "b'DateTime'" in mark}
        fields: list[Any] = [Deferred(times, _datetimes), columns_of(table, geometry)]
        source = Source(ids, self.name, ChainMap(*fields), _crs(about, table.field(geometry.name)))
        features = find_features(source, error_for, self.options, parsed)
        if len(features) < len(ids):  # The points were joined into tracks.
            return features
        keys = [key for key in ("fid", about["fid_column"]) if key and not own_name(key, marks)]
        fields = [features.source.attributes, dict.fromkeys(keys, ids)]
        source = replace(features.source, attributes=ChainMap(*fields), unlisted=frozenset(keys))
        return replace(features, source=source)


def _kind_of(head: bytes) -> str | None:
    head = head.removeprefix(b"\xef\xbb\xbf")
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.S)), None)


def _beside(file: Path, suffix: str) -> Path | None:
    return next(filter(Path.is_file, map(file.with_suffix, (suffix, suffix.upper()))), None)


def _geometry_properties(element: ElementTree.Element) -> Iterator[str]:
    """The name of each element within a GML feature that holds a geometry."""
    for child in element:
        if _is_geometry(child.tag):
            yield element.tag.rpartition("}")[2]
        else:
            yield from _geometry_properties(child)


def _decoded(table: Any, encoding: str) -> Any:
    """GDAL leaves text as it is where the file declares no encoding."""
    for at, column in enumerate(table.columns):
        try:
            column.validate(full=True)
        except ValueError:
            cells = column.cast("binary").to_pylist()
            texts = [cell if cell is None else cell.decode(encoding) for cell in cells]
            table = table.set_column(at, table.field(at), [texts])
    return table


def _datetimes(column: Any) -> Values:
    """They come as text, since each may have its own zone or none."""
    texts = column.to_pylist()
    with contextlib.suppress(ValueError):
        texts = [text and datetime.fromisoformat(text) for text in texts]
    return np.fromiter(texts, object, len(texts))


def _crs(about: dict[str, Any], geometry: Any) -> str | None:
    """pyogrio gives just the code that a definition claims, which may be stale or private."""
    if re.match(r'(?i)\w+\["Undefined (Cartesian |geographic )?SRS"', about["crs"] or ""):
        return None  # GeoPackage's way of having none
    extension = json.loads((geometry.metadata or {}).get(b"ARROW:extension:metadata", "{}"))
    crs, defined = crs_name(about["crs"]), about.get("definition") or extension.get("crs")
    text = defined if isinstance(defined, str) else json.dumps(defined)
    is_stale = crs and defined and look_up(text) and compare(text, crs) == "differ"
    return crs_name_of(defined) if is_stale else crs


def _requantised(vertices: Floats, topojson: bytes) -> Floats:
    """GDAL decodes TopoJSON's steps in floats, where 3 × 0.1 is not 0.3. These are the nearest."""
    try:
        grid = json.loads(topojson.decode("utf-8-sig", "replace"), strict=False)["transform"]
        axes = [(float(grid["scale"][axis]), float(grid["translate"][axis])) for axis in (0, 1)]
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        return vertices
    for values, (scale, origin) in zip((vertices := vertices.copy()).T, axes, strict=True):
        steps, which = np.unique(np.rint((values - origin) / (scale or 1)), return_inverse=True)
        with localcontext(prec=MAX_PREC):
            exact = np.array(list(map(Decimal, steps))) * Decimal(str(scale)) + Decimal(str(origin))
        nearest = exact.astype(float)[which]
        # GDAL's error is far below a step. A position that is further off was not quantised.
        values[:] = np.where(np.abs(nearest - values) < abs(scale) / 1024, nearest, values)
    return vertices

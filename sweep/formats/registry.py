"""The table of formats. A function is named as "module:function" and imported when used."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Reader:
    """Called with the input in the form that it takes, its name, and then the options listed."""

    function: str
    suffixes: tuple[str, ...]
    takes: Literal["text", "bytes", "path"] = "text"
    options: tuple[str, ...] = ()

    def uses(self, option: str) -> bool:
        return option in self.options or (option == "encoding" and self.takes == "text")


@dataclass(frozen=True)
class Writer:
    """Called with a Table, it returns its text, whole or in chunks.

    One that goes through GDAL needs the extra `gis`, and returns bytes.
    """

    function: str
    suffixes: tuple[str, ...]
    options: tuple[str, ...] = ("keep", "exact")
    gdal: bool = False
    always_exact: bool = False


READERS = {
    "wkt": Reader("sweep.formats.wkt:read_wkt", (".wkt", ".ewkt")),
    "csv": Reader("sweep.formats.tables:read_table", (".csv", ".tsv"), options=("columns",)),
    "geojson": Reader(
        "sweep.formats.geojson:read_geojson",
        (".geojson", ".geojsonl", ".geojsons", ".geojsonseq", ".jsonl", ".ndjson"),
    ),
    "maze": Reader("sweep.formats.maze:read_maze", (".maze",)),
    "svg": Reader("sweep.formats.svg:read_svg", (".svg",), "bytes", ("tolerance",)),
    "dxf": Reader("sweep.formats.dxf:read_dxf", (".dxf",), "bytes", ("tolerance", "layer")),
    "gis": Reader(
        "sweep.formats.gis:read_gis",
        (
            *(".shp", ".shx", ".dbf", ".shz", ".zip", ".gpkg", ".fgb", ".gdb", ".sqlite"),
            *(".kml", ".kmz", ".gpx", ".gml", ".mif", ".topojson"),
        ),
        "path",
        ("layer", "encoding"),
    ),
}

WRITERS = {
    "csv": Writer("sweep.formats.output.csv:write_csv", (".csv",)),
    "jsonl": Writer("sweep.formats.output.json:write_json_lines", (".jsonl", ".ndjson")),
    "wkt": Writer("sweep.formats.output.wkt:write_wkt", (".wkt",), options=()),
    "geojson": Writer("sweep.formats.output.json:write_geojson", (".geojson", ".json")),
    "gpkg": Writer("sweep.formats.output.gpkg:write_geopackage", (".gpkg",), gdal=True),
}

"""The table of input formats. A function is named as "module:function" and imported when used."""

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

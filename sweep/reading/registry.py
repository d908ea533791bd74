"""The table of input formats. A function is named as "module:function" and imported when used."""

from typing import Literal, NamedTuple


class Reader(NamedTuple):
    """Called with the input in the form that it takes, its name, and then the options listed."""

    function: str
    suffixes: tuple[str, ...]
    takes: Literal["text", "bytes", "path"] = "text"
    options: tuple[str, ...] = ()

    def uses(self, option: str) -> bool:
        return option in self.options or (option == "encoding" and self.takes == "text")


_OF_TABLES = ("columns", "time_format", "tolerance")

READERS = {
    "wkt": Reader("sweep.reading.formats.wkt:read_wkt", (".wkt", ".ewkt"), options=("tolerance",)),
    "csv": Reader("sweep.reading.formats.csv:read_csv", (".csv", ".tsv"), options=_OF_TABLES),
    "geojson": Reader(
        "sweep.reading.formats.json:read_json",
        (".geojson", ".geojsonl", ".geojsons", ".geojsonseq", ".jsonl", ".ndjson"),
        options=_OF_TABLES,
    ),
    "maze": Reader(
        "sweep.reading.formats.maze:read_maze", (".maze", ".num"), options=("walls", "corridors")
    ),
    # These two are known by their first bytes. With a suffix, a folder of maps would take them in.
    "npy": Reader(
        "sweep.reading.formats.maze.arrays:read_npy", (), "bytes", ("walls", "corridors")
    ),
    "png": Reader("sweep.reading.formats.maze.arrays:read_png", (), "bytes", ("corridors",)),
    "svg": Reader(
        "sweep.reading.formats.svg:read_svg", (".svg",), "bytes", ("tolerance", "partial")
    ),
    "dxf": Reader(
        "sweep.reading.formats.dxf:read_dxf", (".dxf",), "bytes", ("tolerance", "layer", "partial")
    ),
    "osm": Reader(
        "sweep.reading.formats.osm:read_osm", (".osm", ".pbf", ".opl"), "path", ("where",)
    ),
    "parquet": Reader(
        "sweep.reading.formats.geoarrow:read_parquet",
        (".parquet", ".geoparquet", ".pq"),
        "path",
        (*_OF_TABLES, "rows", "lazy"),
    ),
    "gis": Reader(
        "sweep.reading.formats.gis:read_gis",
        (
            *(".shp", ".shx", ".dbf", ".shz", ".zip", ".gpkg", ".fgb", ".gdb", ".sqlite"),
            *(".kml", ".kmz", ".gpx", ".gml", ".mif", ".topojson"),
        ),
        "path",
        ("layer", "encoding", "format", "columns", "time_format", "tolerance"),
    ),
}

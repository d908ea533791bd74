"""The table of output formats. A function is named as "module:function" and imported when used."""

from dataclasses import dataclass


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


WRITERS = {
    "csv": Writer("sweep.formats.output.csv:write_csv", (".csv",)),
    "jsonl": Writer("sweep.formats.output.json:write_json_lines", (".jsonl", ".ndjson")),
    "wkt": Writer("sweep.formats.output.wkt:write_wkt", (".wkt",), options=()),
    "geojson": Writer("sweep.formats.output.json:write_geojson", (".geojson", ".json")),
    "gpkg": Writer("sweep.formats.output.gpkg:write_geopackage", (".gpkg",), gdal=True),
    "svg": Writer("sweep.picture.svg:paint", (".svg",), options=()),
    "html": Writer("sweep.picture.html:page", (".html", ".htm"), always_exact=True),
}

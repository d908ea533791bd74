"""The format of an input: by its suffix, else by its content."""

import re

from sweep.formats.inputs import Input
from sweep.formats.readers import READERS
from sweep.model.errors import error_at

_HEAD = 65536

# Formats that say their own encoding, told from their first bytes.
_SIGNATURES = {
    "gis": rb"SQLite format 3\0|fgb.fgb|PK\x03\x04|\s*(?=<).*?<(?:kml|gpx|\w+:FeatureColl)",
    "svg": rb"(?:\xef\xbb\xbf)?\s*(?=<).*?<(?:\w+:)?svg\b",
    "dxf": rb"AutoCAD Binary DXF|\s*+(?:999\s*\n[^\n]*\n\s*+)*+0\s*\nSECTION\b",
}
_COMPRESSED = (b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_NOT_READ = {
    (".xlsx", ".xls", ".ods"): "spreadsheets are not read; save the sheet as CSV",
    (".dwg",): "DWG is not read; save the drawing as DXF",
    (".pdf", ".ai", ".eps", ".cdr"): "this format is not read; export the drawing as SVG",
    (".png", ".jpg", ".jpeg", ".gif", ".bmp"): "pixels are not read; trace the picture to SVG",
}
_JSON = re.compile(r'[\s\x1e]*+(?:\{\s*["}]|\[\s*[\[\]{])')
_BEFORE_WKT = re.compile(r'(?:\s*+#.*+)*+[\s"]*+')
_CELL_AFTER_WKT = re.compile(r'\)"?[,;\t] *+[^()#\s][^()#]*+$')


def choose_format(source: Input) -> str:
    for format, reader in READERS.items():
        if source.suffix in reader.suffixes:
            return format
    for suffixes, cause in _NOT_READ.items():
        if source.suffix in suffixes:
            raise error_at(source.name, None, cause)
    head = source.data[:_HEAD]
    if head.startswith(_COMPRESSED):
        raise error_at(source.name, None, "this file is compressed; unpack it first")
    for format, signature in _SIGNATURES.items():
        if re.match(signature, head, re.S):
            return format
    return _text_format(source.text, source.suffix)


def _text_format(text: str, suffix: str) -> str:
    from sweep.formats.maze import looks_like_maze
    from sweep.formats.wkt.grammar import OPENING

    if _JSON.match(text) or (suffix == ".json" and "{" in text):
        return "geojson"
    if (before := _BEFORE_WKT.match(text)) and OPENING.match(text, before.end()):
        has_more_columns = _CELL_AFTER_WKT.search(text[before.end() : _HEAD].partition("\n")[0])
        return "csv" if has_more_columns else "wkt"
    return "maze" if looks_like_maze(text) else "csv"

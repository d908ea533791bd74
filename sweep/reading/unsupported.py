"""Formats that are not read, each with its name and the way out."""

import re

_SHEET = "spreadsheets are not read; save the sheet as CSV"
_DWG = "DWG is not read; save the drawing as DXF"
_PAGE = "PDF, PostScript and the like are not read; export the drawing as SVG"
_PIXELS = "pixels are not read; save a maze as PNG, or trace the picture to SVG"
_GRAPH = "graph files (GraphML, GEXF, DOT) are not read; export the edges as GeoJSON or x1,y1,x2,y2"
_TILED = "Tiled maps are not read; export the walls as SVG, or list them as x1,y1,x2,y2"
_MAZ = "a binary .maz maze is not read; save it as a text maze or as .num"
_O5M = "O5M is not read; convert it to .osm.pbf with osmium cat"
_CHANGES = "this lists changes to OpenStreetMap, not a map; use osmium apply-changes on an extract"

_SUFFIXES = {
    ".xlsx .xlsm .xls .ods .numbers": _SHEET,
    ".dwg": _DWG,
    ".o5m": _O5M,
    ".osc .o5c": _CHANGES,
    ".pdf .ai .eps .cdr": _PAGE,
    ".jpg .jpeg .gif .bmp .tif .tiff .webp .pbm .pgm .ppm": _PIXELS,
    ".graphml .gexf .dot .gv": _GRAPH,
    ".tmx .tmj": _TILED,
    ".stl .obj .ply .step .stp .iges .igs .3mf": "3D models are not read; export a view as DXF",
    ".gcode .ngc .hpgl .plt": "tool paths are not read; give the drawing, as SVG or DXF",
    ".npz": "NumPy archives are not read; in Python, pass numpy.load(...) to sweep",
    ".feather .arrow": "Arrow files are not read; save the table as GeoParquet",
    ".prj .cpg .qix .sbn": "this is a side file of a shapefile; name the .shp",
    ".mid": "this is a side file of a MapInfo map; name the .mif",
}
_SIGNATURES = {
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|\x1f\x8b|.{257}ustar[ \0]": (
        "this file is compressed or an archive; unpack it first"
    ),
    rb"PK\x03\x04.*?(?:\[Content_Types\]\.xml|xl/worksheets/|opendocument\.spreadsheet)": _SHEET,
    rb"\xd0\xcf\x11\xe0": _SHEET,
    rb"AC10\d\d\0": _DWG,
    rb"\xff\xe0\x04o5": _O5M,
    rb"\s*+(?=<).*?<osmChange\b": _CHANGES,
    rb"%PDF-|%!PS": _PAGE,
    rb"\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0{4}": _PIXELS,
    rb"\s*+(?=<).*?<(?:graphml|gexf)\b|\s*+(?:strict )?(?:di)?graph\b[^\n{]*+\{": _GRAPH,
    rb'\s*+[<{](?=.*?\btilewidth"?\s*+[=:])(?!.*?"(?:Feature|coordinates)")': _TILED,
    # One byte for each cell of a half-size or classic micromouse maze, with a bit for each wall.
    rb"(?=.*[\1-\7])(?:[\0-\x0f]{256}|[\0-\x0f]{1024})\Z": _MAZ,
    rb"(?i)\s*+<(?:!doctype html|html)\b": "this is a web page; download the data file itself",
    rb"version https://git-lfs": "this is a Git LFS pointer; fetch the file with git lfs pull",
    rb"\s*+<\?xml": "this kind of XML is not read; if GDAL knows it, use --from gis",
}


def unread_suffix(suffix: str) -> str | None:
    return next((why for suffixes, why in _SUFFIXES.items() if suffix in suffixes.split()), None)


def unread_content(head: bytes) -> str | None:
    """Why a file that starts with these bytes is not read, if its format is known."""
    head = head.removeprefix(b"\xef\xbb\xbf")
    return next((why for start, why in _SIGNATURES.items() if re.match(start, head, re.S)), None)

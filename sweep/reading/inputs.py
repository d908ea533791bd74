"""A path, standard input or an open stream, as bytes or as text. Gzip and bzip2 are unpacked."""

import codecs
import io
import os
import re
import sys
import zlib
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any, TypeAlias

from sweep.model.errors import InputError, error_at

File: TypeAlias = str | os.PathLike[str] | IO[Any]

# How many bytes at the start of a file are looked at to tell its format.
HEAD = 65536

# Decompressors, by a file's first bytes. Each is imported on use, since a Python may lack bz2.
_PACKERS = {rb"\x1f\x8b": "gzip:open", rb"BZh[1-9]1AY&SY": "bz2:open"}
_PACKED = re.compile(r"\.(gz|bz2)$|(?<=\.svg)z$", re.I)

# Maps shrink up to about thirty times. A file made to exhaust memory shrinks a thousand times.
_MAX_GROWTH, _ALWAYS_UNPACKED = 200, 64 << 20


class Input:
    def __init__(self, file: File, encoding: str | None = None) -> None:
        self._encoding = encoding
        self._stream: IO[Any] | None = None
        self.path: Path | None = None  # a file that a library may open for itself
        if isinstance(file, str) and file == "-":
            self._stream, self.name = getattr(sys.stdin, "buffer", sys.stdin), "<stdin>"
        elif isinstance(file, str) and not file:
            raise InputError("an input's name is empty")
        elif isinstance(file, str | os.PathLike):
            self.name = os.fspath(file)
            self.path = None if _PACKED.search(self.name) else Path(file)
        elif hasattr(file, "read"):
            name = getattr(file, "name", None)
            self._stream, self.name = file, name if isinstance(name, str) else "<stream>"
        else:
            raise InputError(f"expected a path or an open file, not a {type(file).__name__}")

    @property
    def real_path(self) -> str:
        """The file on disk behind this input, if there is one."""
        return os.path.realpath("/dev/stdin" if self.name == "<stdin>" else self.name)

    @property
    def can_be_reopened(self) -> bool:
        """False for a pipe, and for a missing file, which is reported when it is read."""
        return os.path.isfile(self.name) or os.path.isdir(self.name)

    @property
    def suffix(self) -> str:
        """The suffix of what is inside any compression: .wkt for roads.wkt.gz."""
        return Path(_PACKED.sub("", self.name)).suffix.lower()

    @cached_property
    def _content(self) -> bytes | str:
        try:
            content = self._stream.read() if self._stream else Path(self.name).read_bytes()
        except IsADirectoryError:
            raise error_at(self.name, None, "this is a folder; name the files in it") from None
        except FileNotFoundError:
            raise error_at(self.name, None, "no such file") from None
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise error_at(self.name, None, f"cannot be read: {cause}") from None
        for signature, opener in _PACKERS.items():
            if isinstance(content, bytes) and re.match(signature, content):
                return self._unpack(content, opener)
        return content

    def _unpack(self, packed: bytes, opener: str) -> bytes:
        unpacked = io.BytesIO()
        try:
            with resolve_name(opener)(io.BytesIO(packed)) as file:
                while unpacked.write(file.read(1 << 20)):
                    if unpacked.tell() > max(_MAX_GROWTH * len(packed), _ALWAYS_UNPACKED):
                        cause = f"it unpacks to over {_MAX_GROWTH} times its size"
                        raise error_at(self.name, None, f"{cause}; if you trust it, unpack it")
        except (EOFError, OSError, zlib.error) as error:
            fault = "cut short" if isinstance(error, EOFError) else "damaged"
            cause = f"the archive is {fault}; copy or download it again"
            raise error_at(self.name, None, cause) from None
        return unpacked.getvalue()

    @property
    def data(self) -> bytes:
        content = self._content
        return content.encode(errors="replace") if isinstance(content, str) else content

    @cached_property
    def text(self) -> str:
        """The text, with no byte-order mark and with every line ended by \\n."""
        content = self._content
        text = content if isinstance(content, str) else self._decode(content)
        if "\0" in text:
            raise self._undecodable(None)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        # Files that were joined end to end each bring a byte-order mark.
        return text.lstrip("\ufeff").replace("\n\ufeff", "\n")

    def _decode(self, data: bytes) -> str:
        try:
            return data.decode(self._encoding or "utf-8")
        except UnicodeError as error:
            raise self._undecodable(data.count(b"\n", 0, getattr(error, "start", 0)) + 1) from None
        except LookupError:
            raise InputError(f'--encoding: "{self._encoding}" is not a known encoding') from None

    def _undecodable(self, line: int | None) -> InputError:
        if cause := unread_content(self.data[:HEAD]):
            return error_at(self.name, None, cause)
        cause = f"this is not {self._encoding or 'UTF-8'} text;"
        if b"\0" in self.data[:HEAD]:
            line, cause = None, f"{cause} unless it is in a binary format that is not read,"
        way_out = "name its encoding with --encoding, such as cp1252 or utf-16"
        return error_at(self.name, line, f"{cause} {way_out}")


class Unchanged:
    """A file of which more may be read later, as long as it is still the same file."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self.name = path.absolute(), name
        self._version = self._size_and_time()

    def path(self) -> Path:
        if self._size_and_time() != self._version:
            raise error_at(self.name, None, "the file has changed since it was read; read it again")
        return self._path

    def _size_and_time(self) -> tuple[int, int] | None:
        status = self._path.stat() if self._path.exists() else None
        return status and (status.st_size, status.st_mtime_ns)


def is_blank(content: str | bytes | Path) -> bool:
    if isinstance(content, Path):
        try:
            with content.open("rb") as file:
                return all(map(is_blank, iter(lambda: file.read(HEAD), b"")))
        except OSError:
            return False  # A folder, or a fault that the reader will name.
    if isinstance(content, bytes):
        content = content.removeprefix(codecs.BOM_UTF8)
    return not content or content.isspace()


# ---- Formats that are not read, each with its name and the way out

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

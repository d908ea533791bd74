"""The name of a coordinate reference system (CRS), and what follows from it.

A name is a code such as EPSG:3067, a compound code such as EPSG:26910+5703, or else a definition
in WKT. Two spellings of one definition are different strings, so compare names by `same_plane`.
Codes are read here, without PROJ; anything else is pyproj's to read.
"""

import json
import math
import re
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib import import_module
from itertools import pairwise
from typing import Any, Literal

from sweep.model.errors import InputError, require
from sweep.model.features import Source

# Longitude comes first in every input, so CRS84 and EPSG:4326 are one CRS here. Heights are
# ignored, so their three-dimensional forms are too.
WGS84 = "EPSG:4326"
_ALIASES = {
    **dict.fromkeys(("OGC:CRS84", "OGC:CRS84H", "EPSG:4979"), WGS84),
    **dict.fromkeys(("EPSG:900913", "ESRI:102100"), "EPSG:3857"),
}

# A database's SRID is a bare number. EPSG has no CRS among these, and ESRI has many.
_ESRI_CODES = range(32768, 200000)

# EPSG's most used codes, whose kind is known without loading PROJ, or having it. All of the
# geographic ones count in degrees.
_GEOGRAPHIC = (range(4120, 4217), range(4218, 4327), range(4600, 4647), (6318, 6668, 7844))
_PROJECTED = (range(2000, 3819), range(3832, 3855), (3857,), range(20100, 33000))

# One code, bare or as OGC's URN or URL; and how each of those forms starts and divides a compound.
_CODE = re.compile(
    r"(?:(?:urn:[\w:-]*)?crs:|https?://[\w./-]*/crs/)?([a-z]\w*)[:/](?:[\d.]*[:/])?(\w+)", re.I
)
_COMPOUND_START = re.compile(r"urn:ogc:def:crs,|https?://[\w./-]*/crs-compound\?1=", re.I)
_COMPOUND_DIVIDER = re.compile(r",|&\d=|\+")

_network = threading.Lock()


@lru_cache(maxsize=256)
def look_up(crs: str) -> Any:
    """The CRS as pyproj has it, or None where pyproj is missing or does not know it."""
    name = _code(f"EPSG:{crs}" if crs.isdecimal() else crs) or str(crs)
    with suppress(ImportError, RuntimeError, UnicodeError):  # pyproj's errors are RuntimeErrors.
        return import_module("pyproj").CRS(name)


@contextmanager
def offline() -> Iterator[Any]:
    """pyproj, barred from fetching grids: the answer would vary with the network."""
    pyproj: Any = import_module("pyproj")
    with _network:
        allowed = pyproj.network.is_network_enabled()
        pyproj.network.set_network_enabled(False)
        try:
            yield pyproj
        finally:
            pyproj.network.set_network_enabled(allowed)


@lru_cache(maxsize=64)
def transformer(from_crs: str, to_crs: str, guess: bool = True, heights: bool = False) -> Any:
    """None if there is no way. To `guess` is to leave out a datum shift that is not known."""
    ends = [to_pyproj(crs) if heights else to_pyproj(crs).to_2d() for crs in (from_crs, to_crs)]
    with offline() as pyproj, suppress(pyproj.exceptions.ProjError):
        return pyproj.Transformer.from_crs(*ends, always_xy=True, allow_ballpark=guess)


@lru_cache(maxsize=256)
def compare(first: str, second: str) -> Literal["same", "other datum", "differ"]:
    """How two CRSs relate, leaving heights and the order of their axes aside.

    "other datum" means that they differ in the datum alone, and that PROJ knows no shift for that.
    """
    if not (look_up(first) and look_up(second)):
        return "differ"
    one, other = _horizontal(look_up(first)), _horizontal(look_up(second))
    if one.equals(other, ignore_axis_order=True):
        return "same"
    way = one.ellipsoid and one.ellipsoid == other.ellipsoid and transformer(one.srs, other.srs)
    if not way or not way.definition.startswith("proj=noop"):
        return "differ"
    both_unnamed = _has_unnamed_datum(one) and _has_unnamed_datum(other)
    alike = both_unnamed or one.geodetic_crs.equals(other.geodetic_crs, ignore_axis_order=True)
    return "same" if alike else "other datum"


def _horizontal(crs: Any) -> Any:
    """Without heights. A TOWGS84 clause counts only where it is all that identifies the datum."""
    crs = crs.to_2d()
    return crs.source_crs if crs.is_bound and not _has_unnamed_datum(crs) else crs


def _has_unnamed_datum(crs: Any) -> bool:
    """PROJ calls it "Unknown based on ...", and a .prj file puts "D_" before that."""
    return bool(crs.datum and crs.datum.name.lower().removeprefix("d_").startswith("unknown"))


def crs_name(text: str | None) -> str | None:
    """The code that a code, URN, URL or WKT stands for. Other text stays as it is."""
    text = (text or "").strip()
    return _code(text) or ("[" in text and _own_code(text)) or text or None


def crs_name_of(about: Any) -> str | None:
    """The name of a CRS that is given as text, as PROJJSON, or as pyproj's object."""
    if isinstance(about, str) and about.lstrip().startswith("{"):
        about = json.loads(about)
    if about is None or isinstance(about, str):
        return crs_name(about)
    if isinstance(about, Mapping):
        code = _stated_code(about)
        # WGS 84 is told without loading PROJ. Any other id may be left over from before an edit.
        datum = str((about.get("datum") or about.get("datum_ensemble") or {}).get("name"))
        is_wgs84 = code == WGS84 and datum.startswith("World Geodetic System 1984")
        if code and (is_wgs84 or not look_up(json.dumps(about))):
            return code
        about = to_pyproj(json.dumps(about))
    return _identified(about.srs)


def _code(text: str) -> str | None:
    codes: list[str] = []
    for part in _COMPOUND_DIVIDER.split(_COMPOUND_START.sub("", text)):
        if codes and part.isdecimal():  # as in EPSG:26910+5703
            part = f"{codes[0].partition(':')[0]}:{part}"
        if not (found := _CODE.fullmatch(part)):
            return None
        code = ":".join(found.groups()).upper()
        if re.fullmatch(r"EPSG:\d{5,6}", code) and int(code[5:]) in _ESRI_CODES:
            code = f"ESRI:{code[5:]}"
        codes.append(_ALIASES.get(code, code))
    return "+".join(codes).replace(f"+{codes[0].partition(':')[0]}:", "+")


def _stated_code(projjson: Mapping[str, Any]) -> str | None:
    """The id that a definition gives itself, or else those of its components."""
    if projjson.get("type") == "BoundCRS":
        return _stated_code(projjson["source_crs"])
    if own := projjson.get("id") or next(iter(projjson.get("ids", ())), None):
        return _code(f"{own['authority']}:{own['code']}")
    return _code("+".join(_stated_code(part) or "" for part in projjson.get("components", ())))


@lru_cache(maxsize=256)
def _own_code(definition: str) -> str | None:
    """An id counts only if PROJ defines it alike. A private id says nothing by itself."""
    if not (known := look_up(definition)):
        return None
    if (code := _stated_code(known.to_json_dict())) and compare(definition, code) != "differ":
        return code
    return WGS84 if known.is_geographic and compare(definition, WGS84) == "same" else None


@lru_cache(maxsize=256)
def _identified(definition: str) -> str:
    """Its own code, or one from PROJ's database that defines the same, or else its WKT."""
    if code := _own_code(definition):
        return code
    code = _code(":".join((known := to_pyproj(definition)).to_authority() or ()))
    return code if code and compare(definition, code) == "same" else str(known.to_wkt())


def to_pyproj(crs: str, place: str = "") -> Any:
    require("pyproj", "gis", "working with coordinate systems")
    if (known := look_up(crs)) is None:
        raise InputError(f'{place}"{crs:.60}" is not a known coordinate system, such as EPSG:3857')
    return known


def short_name(crs: str | None) -> str:
    """For a message. Two custom CRSs often have the same title, so their parameters stand in."""
    if crs and "[" in crs and (known := look_up(crs)):
        crs = known.name  # pyproj warns that a PROJ string loses details, and may find none.
        with warnings.catch_warnings(action="ignore"), suppress(RuntimeError, AttributeError):
            crs = known.to_proj4().replace(" +no_defs", "").removesuffix(" +type=crs")
    return f"{crs!s:.160}"


def same_plane(first: str, second: str) -> bool:
    """Whether x and y mean the same in both. Heights are ignored."""
    one, other = ((_code(crs) or "").partition("+")[0] or crs for crs in (first, second))
    return one == other or compare(one, other) == "same"


def refuse_mixed_crs(sources: Iterable[Source]) -> None:
    named = [source for source in sources if source.crs]
    files = {str(source.crs): source.name or "an input" for source in named}
    for pair in pairwise(files):
        if not same_plane(*pair):
            listed = ", ".join(f"{files[crs]} is in {short_name(crs)}" for crs in pair)
            raise InputError(f"the coordinate systems differ ({listed}); choose one with --crs")
    # `--crs` leaves Z as it was, unless it names a system of heights.
    files_with_z = {(one.crs, one.reprojected_from): one.name for one in named if one.has_z}
    if len(files_with_z) > 1:
        axes = [(height_axis(a) or height_axis(b), name) for (a, b), name in files_with_z.items()]
        if len(units := {axis.unit_name: name or "an input" for axis, name in axes if axis}) > 1:
            listed = ", ".join(f"{unit} in {name}" for unit, name in units.items())
            way_out = "convert them with a --crs that has heights, such as EPSG:26918+5703"
            raise InputError(f"the units of height differ ({listed}); {way_out}")


def height_axis(crs: str | None) -> Any:
    """pyproj's third axis, if the CRS says how it measures heights."""
    known = look_up(crs) if crs else None
    return known.axis_info[2] if known and len(known.axis_info) > 2 else None


def crs_member(sources: Sequence[Source]) -> dict[str, object]:
    """As `geojson_members`, for an answer. Null says that its coordinates are no known ones."""
    crs = next((source.answer_crs or source.crs for source in sources if source.crs), None)
    return geojson_members(crs) if crs or in_degrees(sources) else {"crs": None}


def geojson_members(crs: str | None) -> dict[str, object]:
    """The member that names a CRS in a feature collection, as GDAL writes it. WGS 84 needs none."""
    if crs is None or crs == WGS84:
        return {}
    if code := _code(crs):
        authority = code.partition(":")[0]
        codes = [part if ":" in part else f"{authority}:{part}" for part in code.split("+")]
        names = ",".join(f"crs:{part.replace(':', '::')}" for part in codes)
        crs = f"urn:ogc:def:{'crs,' if len(codes) > 1 else ''}{names}"
    return {"crs": {"type": "name", "properties": {"name": crs}}}


def in_degrees(sources: Sequence[Source]) -> bool:
    """Whether x and y are longitude and latitude. A named CRS outweighs an implied one."""
    if named := [source.crs for source in sources if source.crs]:
        return all(kind_of(crs) == "geographic" for crs in named)
    return any(source.implied_degrees or source.lon_lat for source in sources)


def degrees_per_unit(crs: str | None) -> float:
    """1, but for the few geographic CRSs that count in another unit, such as grads."""
    if not crs or _is_among(crs, _GEOGRAPHIC) or kind_of(crs) != "geographic":
        return 1.0
    return round(math.degrees(look_up(crs).axis_info[0].unit_conversion_factor), 12)


def kind_of(crs: str) -> Literal["geographic", "projected", "other"] | None:
    """None where pyproj is missing or does not know the CRS."""
    if _is_among(crs, _GEOGRAPHIC + _PROJECTED):
        return "geographic" if _is_among(crs, _GEOGRAPHIC) else "projected"
    if not (known := look_up(crs)):
        return None
    return "geographic" if known.is_geographic else "projected" if known.is_projected else "other"


def _is_among(crs: str, codes: Iterable[Sequence[int]]) -> bool:
    found = re.match(r"EPSG:(\d{4,5})(\+|$)", crs)
    return found is not None and any(int(found[1]) in some for some in codes)

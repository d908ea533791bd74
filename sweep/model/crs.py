"""Names of coordinate systems, spelled one way so that they can be compared."""

import re

# Longitude comes first in every input, so CRS84 and EPSG:4326 are one system here. Heights are
# ignored, so their three-dimensional forms are too.
WGS84 = "EPSG:4326"
_ALSO_WGS84 = {"OGC:CRS84", "OGC:CRS84H", "EPSG:4979"}

_CODE = re.compile(r"(?:urn:.*crs:|https?://.*/crs/)?([a-z]\w*)[:/](?:[\d.]*[:/])?(\w+)", re.I)
_WKT_CODE = re.compile(r'(?:AUTHORITY|ID)\["(\w+)", ?"?(\w+)"?\]\]$')


def system_name(text: str | None) -> str | None:
    """AUTHORITY:CODE for a code, URN, URL or WKT that holds one; other text as it is."""
    text = (text or "").strip()
    found = _CODE.fullmatch(text) or _WKT_CODE.search(text)
    name = ":".join(found.groups()).upper() if found else text
    return WGS84 if name in _ALSO_WGS84 else name or None


def geojson_members(crs: str | None) -> dict[str, object]:
    """The member that names a system in a feature collection. WGS 84 is implied there."""
    if crs is None or crs == WGS84:
        return {}
    found = _CODE.fullmatch(crs)
    name = f"urn:ogc:def:crs:{found[1]}::{found[2]}" if found else crs
    return {"crs": {"type": "name", "properties": {"name": name}}}

"""A DXF file as ezdxf's document, and what its tables say of layers, line types and units."""

import codecs
import io
import logging
import math
import re
import struct
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from sweep.reading.formats.curves.shapes import DrawingError

_DRAWN = {"LINE", "POINT", "LWPOLYLINE", "POLYLINE", "VERTEX", "ARC", "CIRCLE", "ELLIPSE"}
_DRAWN |= {"SPLINE", "INSERT"}

_SUBCLASSES = {"LWPOLYLINE": "AcDbPolyline", "SPLINE": "AcDbSpline"}


@dataclass
class Loaded:
    document: Any = None
    # ezdxf invents handles and units for a file that has none, and those mean nothing.
    has_handles: bool = False
    unit_code: int = 0
    has_heights: bool = False  # some Z is not 0, or some plane is tilted
    long_numbers: list[tuple[int, str]] = field(default_factory=list)


@contextmanager
def quietly() -> Iterator[None]:
    """Otherwise ezdxf prints its notes on a file beside our own messages."""
    log, thread = logging.getLogger("ezdxf"), threading.get_ident()
    log.addFilter(is_from_elsewhere := lambda record: record.thread != thread)
    try:
        yield
    finally:
        log.removeFilter(is_from_elsewhere)


def load(data: bytes) -> Loaded:
    from ezdxf.document import Drawing
    from ezdxf.filemanagement import dxf_stream_info
    from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader, tag_compiler

    def text(encoding: str) -> io.StringIO:
        # ezdxf takes "LINE " for an unknown entity, and "ENTITIES " for an unknown section.
        lines = data.removeprefix(codecs.BOM_UTF8).strip().splitlines()
        return io.StringIO(b"\n".join(map(bytes.strip, lines)).decode(encoding, "replace"))

    loaded, rest = Loaded(), io.StringIO()
    try:
        if data.startswith(b"AutoCAD Binary DXF"):
            tags = binary_tags_loader(data, "replace")
        else:
            rest = text(dxf_stream_info(text("latin-1")).encoding)
            tags = ascii_tags_loader(rest)
        tags = tag_compiler(_surveyed(tags, loaded))
        loaded.document = Drawing.from_tags(_in_both_layouts(tags))
        loaded.document.modelspace()  # This fails if it is missing.
        if "\nSECTION\n" in rest.read():
            raise ValueError("another drawing follows its end")
    except Exception as error:  # On a damaged file, ezdxf raises errors of many kinds.
        fault = str(error).removeprefix("DXFStructureError:").strip().rstrip(".")
        if not fault or isinstance(error, IndexError | struct.error) or "missing E" in fault:
            fault = "it ends too early, or a part is missing"
        raise DrawingError(f"not valid DXF ({fault:.120}); export it again as DXF") from None
    return loaded


def _surveyed(tags: Iterable[Any], loaded: Loaded) -> Iterator[Any]:
    """Note what ezdxf's document does not keep, and refuse what ezdxf would silently drop."""
    section, kind, variable, in_block, at_home = "", "", "", False, False
    sections: set[str] = set()
    for count, tag in enumerate(tags, 1):
        code, value = tag
        if code == 0:
            kind = value
            in_block = kind == "BLOCK" or (in_block and kind != "ENDBLK")
            at_home = section == "ENTITIES" or (section == "BLOCKS" and in_block)
            if kind in _DRAWN and not at_home:
                raise ValueError(f"a {kind} stands outside the entities and the blocks")
            section = "" if kind == "ENDSEC" else section
        elif kind == "SECTION" and code == 2 and not section:
            section = value
            if section in sections and section in ("TABLES", "BLOCKS", "ENTITIES"):
                raise ValueError(f"it has two {section} sections")
            sections.add(section)
        elif section == "HEADER" and code == 9:
            variable = value
            loaded.has_handles |= variable == "$HANDSEED"
        elif section == "HEADER" and variable == "$INSUNITS" and code == 70:
            loaded.unit_code = int(float(value))
        elif kind in _DRAWN and 10 <= code < 30 and isinstance(value, str) and len(value) > 15:
            loaded.long_numbers.append((2 * count, value))
        elif (30 <= code <= 38 or code in (210, 220)) and at_home and float(value):
            loaded.has_heights = True
        yield tag


def unescaped(name: str) -> str:
    """Before R2007, a letter outside the file's code page is written as \\U+5207."""
    # ezdxf's own decoder fails on a name that only starts like one.
    return re.sub(r"\\U\+([0-9A-Fa-f]{4})", lambda code: chr(int(code[1], 16)), name)


def _in_both_layouts(tags: Iterable[Any]) -> Iterator[Any]:
    """Give each LWPOLYLINE and SPLINE its values both flat, as in R12, and under a subclass.

    Small exporters write these newer entities with no subclass markers, which ezdxf refuses, or
    with no version or an old one, where it loses their flags: a closed outline would come open.
    """
    from ezdxf.lldxf.types import DXFTag

    subclass: str | None = None
    values: list[Any] = []
    for tag in tags:
        if tag.code == 0:
            if subclass:
                yield from (DXFTag(100, "AcDbEntity"), DXFTag(100, subclass), *values)
            subclass, values = _SUBCLASSES.get(tag.value), []
        elif subclass and (tag.code == 100 or tag.code >= 1000):
            continue
        elif subclass and (10 <= tag.code < 100 or tag.code == 210):
            values.append(tag)
        yield tag


_COLOR_BY_BLOCK, _WEIGHT_BY_BLOCK, _WEIGHT_BY_LAYER = 0, -2, -1
_PLAIN = {"color": "7", "weight": "0", "type": "continuous"}
_PLAIN_LAYER = {"layer state": ""} | {f"layer {key}": value for key, value in _PLAIN.items()}


class Layers:
    """Gives each entity its layer and pen. A layer that was asked for shows, whatever its state."""

    def __init__(self, document: Any, chosen: str | None) -> None:
        self._traits: dict[str, dict[str, str]] = {}
        self.colors: dict[str, str] = {}
        self.unplotted: set[str] = set()
        for entry in document.layers:
            name = unescaped(entry.dxf.get("name", ""))
            state = "frozen" if entry.is_frozen() else "off" if entry.is_off() else ""
            self.colors[name] = _color(entry.dxf.true_color, abs(entry.dxf.color)) or "7"
            if not entry.dxf.plot:
                self.unplotted.add(name)
            self._traits[name.casefold()] = {
                "layer": name,
                "layer state": "" if chosen and name.casefold() == chosen.casefold() else state,
                "layer color": self.colors[name],
                "layer weight": str(max(entry.dxf.lineweight, 0)),
                "layer type": entry.dxf.linetype.casefold(),
            }

    def traits_of(self, dxf: Any, outer: Mapping[str, str]) -> dict[str, str]:
        """An entity's traits, within an insertion that has the `outer` ones, if any."""
        name, traits = unescaped(dxf.layer), dict(outer or _PLAIN)
        # What is on layer 0 in a block takes the layer of the insertion.
        if name != "0" or not outer:
            # Letter case does not tell layers apart, and the table need not list them.
            traits |= self._traits.setdefault(name.casefold(), {"layer": name, **_PLAIN_LAYER})
        # Freezing an insertion's layer hides all of it; switching that off does not.
        if dxf.invisible or traits["layer state"] == "frozen":
            traits["gone"] = "yes"
        traits["hidden"] = traits.get("gone") or traits["layer state"]
        if dxf.true_color is not None or dxf.color != _COLOR_BY_BLOCK:
            traits["color"] = _color(dxf.true_color, dxf.color) or traits["layer color"]
        if dxf.lineweight == _WEIGHT_BY_LAYER:
            traits["weight"] = traits["layer weight"]
        elif dxf.lineweight != _WEIGHT_BY_BLOCK:
            traits["weight"] = str(max(dxf.lineweight, 0))
        if (linetype := dxf.linetype.casefold()) != "byblock":
            traits["type"] = traits["layer type"] if linetype == "bylayer" else linetype
        traits["dash scale"] = repr(_dash_scale(dxf.get("ltscale")))
        return traits


def dash_patterns(document: Any) -> dict[str, list[float]]:
    """Each dashed line type's lengths: a dash, a gap, and so on. A dot is a dash of no length."""
    patterns, scale = {}, _dash_scale(document.header.get("$LTSCALE", 1))
    for entry in document.linetypes:
        lengths = [0.0, 0.0]
        for size in (value for code, value in entry.pattern_tags.tags if code == 49):
            if size >= 0 and lengths[-1]:
                lengths += [0.0, 0.0]
            lengths[-1 if size < 0 else -2] += abs(size) * scale
        if any(lengths[1::2]) and math.isfinite(sum(lengths)):
            patterns[entry.dxf.get("name", "").casefold()] = lengths
    return patterns


def _dash_scale(value: object) -> float:
    return value if isinstance(value, float) and 0 < value < math.inf else 1.0


def _color(true_color: int | None, index: int) -> str | None:
    if true_color is not None:
        return f"#{true_color & 0xFFFFFF:06x}"
    return str(index) if 1 <= index <= 255 else None


# The millimetres in each unit of $INSUNITS; ezdxf has them only as rounded floats. The codes that
# are left out are for astronomers.
_SIZES = {1: "25.4", 2: "304.8", 3: "1609344", 4: "1", 5: "10", 6: "1e3", 7: "1e6", 8: "25.4e-6"}
_SIZES |= {9: "0.0254", 10: "914.4", 11: "1e-7", 12: "1e-6", 13: "1e-3", 14: "100", 15: "1e4"}
_SIZES |= {16: "1e5", 17: "1e12"}
_SURVEY_INCHES = {21: 12, 22: 1, 23: 36, 24: 63_360}


def millimetres_in(code: int) -> Decimal | None:
    if code in _SURVEY_INCHES:
        return Decimal(_SURVEY_INCHES[code] * 100_000) / 3937
    return Decimal(_SIZES[code]) if code in _SIZES else None

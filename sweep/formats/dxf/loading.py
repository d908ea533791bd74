"""From bytes to ezdxf's document."""

import codecs
import io
import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

from sweep.formats.curves.parts import DrawingError

# Otherwise ezdxf prints its remarks on a file beside our own messages.
logging.getLogger("ezdxf").addHandler(logging.NullHandler())

_SUBCLASSES = {"LWPOLYLINE": "AcDbPolyline", "SPLINE": "AcDbSpline"}


def load(data: bytes) -> tuple[Any, list[Any]]:
    """The document, and the entities of its model space."""
    from ezdxf.document import Drawing
    from ezdxf.filemanagement import dxf_stream_info
    from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader, tag_compiler

    def text(encoding: str) -> io.StringIO:
        # ezdxf takes "LINE " for an unknown entity, and "ENTITIES " for an unknown section.
        lines = data.removeprefix(codecs.BOM_UTF8).strip().splitlines()
        return io.StringIO(b"\n".join(map(bytes.strip, lines)).decode(encoding, "replace"))

    try:
        if data.startswith(b"AutoCAD Binary DXF"):
            tags = binary_tags_loader(data, "replace")
        else:
            tags = ascii_tags_loader(text(dxf_stream_info(text("latin-1")).encoding))
        document = Drawing.from_tags(_in_both_layouts(tag_compiler(iter(tags))))
        return document, list(document.modelspace())
    except Exception as error:  # On a damaged file, ezdxf raises errors of many kinds.
        fault = str(error).strip().rstrip(".") or "it ends too early"
        raise DrawingError(f"not valid DXF ({fault:.120}); export it again as DXF") from None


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

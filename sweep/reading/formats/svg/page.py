"""The physical size of an SVG drawing and of its lines. It has no bearing on what is read."""

from decimal import Context, Decimal
from xml.etree.ElementTree import Element

from sweep.model.features import Sheet
from sweep.reading.formats.curves.parts import DrawingError, Placed
from sweep.reading.formats.curves.transform import IDENTITY, ZERO
from sweep.reading.formats.svg import elements, values

_PAGE = ("width", "height", "viewBox", "preserveAspectRatio")
_PIXELS_IN_AN_INCH, _MILLIMETRES_IN_AN_INCH = 96, Decimal("25.4")


def sheet_of(root: Element) -> Sheet:
    """The origin of its millimetres is the page's bottom left corner."""
    width, height = (_side(root, key) for key in ("width", "height"))
    to_pixels = IDENTITY
    if box := _view_box(root):
        # A side that is not given follows the other; with neither, a unit is a pixel.
        width = width or (height * box[2] / box[3] if height else box[2])
        height = height or width * box[3] / box[2]
        to_pixels = elements.fit(root, box, width, height)
    stated = any(root.get(key, "").strip().endswith(("m", "in", "pt", "pc")) for key in _PAGE[:2])
    return Sheet(
        unit=float(_millimetres(to_pixels.a)) if stated else None,
        scale=(_millimetres(to_pixels.a), _millimetres(-to_pixels.d)),
        offset=(_millimetres(to_pixels.e), _millimetres(height - to_pixels.f)),
        page={key: root.attrib[key] for key in _PAGE if key in root.attrib},
    )


def dashes(shape: Placed) -> tuple[float, ...]:
    try:
        lengths = values.numbers(shape.traits.get("stroke-dasharray", ""))
    except (DrawingError, ArithmeticError):
        return ()
    return tuple(map(float, lengths)) if any(lengths) else ()


def line_width(shape: Placed, sheet: Sheet) -> float | None:
    """In millimetres; None where it depends on a font or the like."""
    try:
        width = values.length(shape.traits.get("stroke-width", "1"), None)
    except (DrawingError, ArithmeticError):
        return None
    if shape.traits.get("vector-effect") == "non-scaling-stroke" or not sheet.scale:
        return float(_millimetres(width))
    return float(width * abs(shape.transform.area).sqrt() * sheet.scale[0])


def _view_box(root: Element) -> list[Decimal]:
    try:
        return elements.view_box(root)
    except DrawingError:
        return []


def _side(root: Element, key: str) -> Decimal:
    """In pixels; zero where it depends on the window."""
    try:
        return max(values.length(root.get(key, ""), None), ZERO)
    except DrawingError:
        return ZERO


def _millimetres(pixels: Decimal) -> Decimal:
    # Rounding off the last digits makes 1 mm exactly 1 again, after its conversion to pixels.
    rounded = Context(prec=15).plus(pixels * _MILLIMETRES_IN_AN_INCH / _PIXELS_IN_AN_INCH)
    return rounded if abs(pixels) > Decimal("1e-60") else ZERO

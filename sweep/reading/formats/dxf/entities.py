"""From DXF's entities and blocks to a tree of parts, as they are seen from above."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from sweep.reading.formats.curves.flatten import OUT_OF_RANGE
from sweep.reading.formats.curves.shapes import (
    ANY_WINDOW,
    IDENTITY,
    ONE,
    ZERO,
    Arc,
    ComputedEnd,
    DrawingError,
    Part,
    Path,
    Transform,
    Vertex,
    arc_between,
    direction,
    refuse_deep,
    refuse_rebuilding,
    rotation,
    scaling,
    spline_path,
    translation,
    whole_ellipse,
)
from sweep.reading.formats.dxf.document import Layers, Loaded


def decimal(value: float) -> Decimal:
    if not math.isfinite(value):
        raise DrawingError(f"{value} is not a finite number; correct it")
    return Decimal(repr(float(value)))


def vertex(point: Any) -> Vertex:
    return decimal(point[0]), decimal(point[1])


class View(NamedTuple):
    """How space is seen, also from a tilted block: x, y, z lies at flat(x, y) + z·lean."""

    flat: Transform = IDENTITY
    lean: Vertex = (ZERO, ZERO)

    def __call__(self, point: Any) -> Vertex:
        return vertex(point) if self is PLAN else self.at_height(point[2])(*vertex(point))

    def at_height(self, height: float) -> Transform:
        if not any(self.lean):
            return self.flat
        z = decimal(height)
        return translation(z * self.lean[0], z * self.lean[1]) @ self.flat

    def of_plane(self, entity: Any) -> "View":
        """The view of an entity's own coordinates. A mirrored entity's plane faces down."""
        axes = entity.ocs()
        if not axes.transform:
            return self
        return View(Transform(*self(axes.ux), *self(axes.uy)), self(axes.uz))


PLAN = View()
SIDE = View(scaling(ZERO), (ONE, ZERO))  # x, y, z is seen at z, 0


MAX_DEGREE = 15
MAX_FIT_POINTS = 1000

# A polyline's vertex with this flag is a control point of its spline, and is not on the line.
_SPLINE_FRAME = 16

_PLACES = ("start", "end", "location", "center", "major_axis", "insert")

_REQUIRED = {
    "LINE": ("start", "end"),
    "POINT": ("location",),
    "CIRCLE": ("center", "radius"),
    "ARC": ("center", "radius", "start_angle", "end_angle"),
    "ELLIPSE": ("center", "major_axis", "ratio"),
}


def outline(entity: Any, view: View) -> tuple[Transform, Path] | None:
    """The entity's path, and what brings that to the plan; None if it is not made of lines."""
    kind, dxf = entity.dxftype(), entity.dxf
    # ezdxf would make up what is missing.
    if missing := [key for key in _REQUIRED.get(kind, ()) if not dxf.hasattr(key)]:
        raise DrawingError(f"it has no {missing[0].replace('_', ' ')}; draw it again")
    path: Path
    match kind:
        case "LINE":
            return IDENTITY, [view(dxf.start), view(dxf.end)]
        case "POINT":
            return IDENTITY, [view(dxf.location)]
        case "ELLIPSE":
            return IDENTITY, _ellipse(dxf, view)
        case "SPLINE":
            return IDENTITY, _spline(entity, view)
        case "POLYLINE" if entity.is_3d_polyline:
            corners = [(view(corner.location), 0.0) for corner in _corners(entity)]
            return IDENTITY, _polyline(corners, entity.is_closed)
        case "POLYLINE" if entity.is_2d_polyline:
            corners = [(vertex(corner.location), corner.bulge) for corner in _corners(entity)]
            height, path = dxf.elevation.z, _polyline(corners, entity.is_closed)
        case "LWPOLYLINE":
            corners = [(vertex(point), point[2]) for point in entity.get_points("xyb")]
            height, path = dxf.elevation, _polyline(corners, entity.closed)
        case "CIRCLE":
            height, path = dxf.center.z, whole_ellipse(_circle(dxf))
        case "ARC":
            height = dxf.center.z
            path = _arc(_circle(dxf), decimal(dxf.start_angle), decimal(dxf.end_angle))
        case _:
            return None
    return view.of_plane(entity).at_height(height), path


def has_height(entity: Any) -> bool:
    """Whether any of it may lie off the plane z = 0, in its block or in the model."""
    dxf, kind = entity.dxf, entity.dxftype()
    points = [dxf.get(key) for key in _PLACES if dxf.is_supported(key) and dxf.hasattr(key)]
    if kind == "SPLINE":
        points += [*entity.control_points, *entity.fit_points]
    elif kind == "POLYLINE":
        points += [dxf.elevation, *(corner.location for corner in _corners(entity))]
    elif kind == "LWPOLYLINE" and dxf.elevation:
        return True
    tilted = kind not in ("LINE", "POINT") and bool(dxf.extrusion.x or dxf.extrusion.y)
    return tilted or any(point[2] for point in points)


def _corners(polyline: Any) -> list[Any]:
    corners = [item.dxf for item in polyline.vertices if not item.dxf.flags & _SPLINE_FRAME]
    if not all(corner.hasattr("location") for corner in corners):
        raise DrawingError("one of its vertices has no location; draw it again")
    return corners


def _polyline(corners: list[tuple[Vertex, float]], closed: bool) -> Path:
    """A corner's bulge is the tangent of a quarter of the arc that leaves it."""
    path: Path = [corner for corner, _ in corners[:1]]
    for (start, bulge), (end, _) in pairwise(corners + corners[:1] if closed else corners):
        if bulge and start != end:
            tangent = decimal(bulge)
            chord = ((end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2).sqrt()
            axes = scaling(chord * (1 + tangent**2) / abs(4 * tangent))
            rise = (1 - tangent**2) / (2 * tangent)
            path.append(arc_between(start, end, axes, rise, 4 * math.degrees(math.atan(bulge))))
        path.append(end)
    return path


def _circle(dxf: Any) -> Transform:
    (x, y), radius = vertex(dxf.center), abs(decimal(dxf.radius))
    return Transform(a=radius, d=radius, e=x, f=y)


def _ellipse(dxf: Any, view: View) -> Path:
    major = view(dxf.major_axis)
    minor = view(dxf.extrusion.normalize().cross(dxf.major_axis))
    x, y = (value * decimal(dxf.ratio) for value in minor)
    # No decimal is a right angle in radians, so one that is within six places stands for it.
    start, end = (
        Decimal(90 * round(angle / 90)) if abs(math.remainder(angle, 90)) < 6e-5 else decimal(angle)
        for angle in (math.degrees(dxf.start_param), math.degrees(dxf.end_param))
    )
    whole = abs(abs(end - start) - 360) < 6e-5
    return _arc(Transform(*major, x, y, *view(dxf.center)), start, start + 360 if whole else end)


def _arc(frame: Transform, start: Decimal, end: Decimal) -> Path:
    """Anticlockwise from one angle to the other."""
    first, last = (
        ComputedEnd(*frame(*direction(angle))) if angle % 90 else frame(*direction(angle))
        for angle in (start, end)
    )
    sweep = float((end - start) % 360) % 360 or 360 * (start != end)
    return [first, Arc(frame, float(start % 360), sweep), last]


def _spline(entity: Any, view: View) -> Path:
    if len(entity.control_points):
        degree, points, knots = entity.dxf.degree, entity.control_points, entity.knots
        if not 1 <= degree <= MAX_DEGREE:
            raise DrawingError(
                f"its degree is not from 1 to {MAX_DEGREE}; convert it to a polyline"
            )
        controls = [view(point) for point in points]
        knots = knots if len(knots) else entity.construction_tool().knots()
    else:
        if len(entity.fit_points) > MAX_FIT_POINTS:
            raise DrawingError(
                f"it has over {MAX_FIT_POINTS:,} fit points; convert it to a polyline"
            )
        if entity.closed and vertex(entity.fit_points[0]) != vertex(entity.fit_points[-1]):
            entity.fit_points.append(entity.fit_points[0])
        fitted = entity.construction_tool()
        degree, knots = fitted.degree, fitted.knots()
        inner = fitted.control_points[1:-1]
        controls = [view(point) for point in (entity.fit_points[0], *inner, entity.fit_points[-1])]
    weights = list(map(decimal, entity.weights)) or [ONE] * len(controls)
    knots = list(map(decimal, knots))
    fits = len(knots) == len(controls) + degree + 1 and len(weights) == len(controls) > degree
    if not fits or knots != sorted(knots) or min(weights) <= 0:
        raise DrawingError("its knots or weights do not suit its control points; draw it again")
    path = spline_path(controls, weights, knots, degree)
    if path and entity.closed and controls[:degree] == controls[-degree:]:
        path[-1] = path[0]  # Knots that were rounded would leave a periodic spline open.
    return path


# The entities that hold no line by their nature.
_WITHOUT_LINES = {
    "text": "TEXT MTEXT ATTRIB RTEXT ARCALIGNEDTEXT",
    "fill": "HATCH SOLID TRACE",
    "image": "IMAGE OLEFRAME OLE2FRAME PDFUNDERLAY DWFUNDERLAY DGNUNDERLAY",
    "annotation": "DIMENSION ARC_DIMENSION LARGE_RADIAL_DIMENSION LEADER MLEADER MULTILEADER "
    "TOLERANCE ACAD_TABLE",
    "hidden object": "ATTDEF VIEWPORT LIGHT SUN WIPEOUT",
}
_NOUNS = {kind: noun for noun, kinds in _WITHOUT_LINES.items() for kind in kinds.split()}


class Blocks:
    """Builds each block's part once for each tilt that it is inserted at."""

    def __init__(self, loaded: Loaded, layers: Layers, name: str) -> None:
        self._loaded, self._layers, self._name = loaded, layers, name
        self._built: dict[tuple[str, View], Part] = {}
        self._open: set[str] = set()
        self._rebuilt = 0
        self._is_plan = True

    def model(self, view: View = PLAN) -> Part:
        self._is_plan = view is PLAN  # Another view is built only once the plan is within limits.
        children = self._parts(self._loaded.entities, view)
        return Part(traits=self._layers.outermost(), children=children)

    def _parts(self, entities: Iterable[Any], view: View) -> list[Part]:
        parts, in_block = [], bool(self._open)
        for position, entity in enumerate(entities, 1):
            kind = f"{entity.dxftype():.40}"
            label = f"{kind} {entity.dxf.handle if self._loaded.has_handles else position}"
            if not entity.dxf.is_supported("layer"):  # ezdxf does not know this kind.
                stand_in = _on_its_layer(entity)
                parts.append(self._layers.dress(self._not_lines(kind, label), stand_in, in_block))
                continue
            part, block, inner = self._own_part(entity, label, view)
            if block is not None:
                (copy,) = part.children
                copy = replace(copy, children=[self._block(block, inner)])
                texts = [Part(skipped="text") for text in entity.attribs if not text.is_invisible]
                part = replace(part, children=[copy, *texts])
            parts.append(self._layers.dress(part, entity, in_block))
        return parts

    def _own_part(self, entity: Any, label: str, view: View) -> tuple[Part, Any, View]:
        """The entity; and if it is an insertion, the block that it still lacks, and its view."""
        kind = entity.dxftype()
        try:
            if kind == "INSERT":
                return self._insertion(entity, label, view)
            if (drawn := outline(entity, view)) is None:
                return self._not_lines(kind, label), None, view
            transform, path = drawn
            paths, skipped = ([path], "") if path else ([], "empty shape")
            return Part(label, _height(entity), transform, paths, skipped=skipped), None, view
        except DrawingError as error:
            fault = f"{label}: {error}"
        except ArithmeticError:
            fault = f"{label}: {OUT_OF_RANGE}"
        except (ValueError, TypeError, AttributeError, LookupError):
            # ezdxf loads an entity that lacks its values, and fails when they are asked for.
            fault = f"{label} is incomplete or damaged; draw it again"
        traits = {"fault": f"{self._name}: {fault}"}
        if kind == "INSERT":
            traits["on any layer"] = "yes"
        return Part(label, traits, skipped="fault"), None, view

    def _not_lines(self, kind: str, label: str) -> Part:
        """An entity that we do not know to be free of lines may hold some."""
        if kind in _NOUNS:
            return Part(label, skipped=_NOUNS[kind])
        cause = "this kind of entity is not read; explode it into lines, or hide its layer"
        return Part(label, {"fault": f"{self._name}: {label}: {cause}"}, skipped="fault")

    def _insertion(self, entity: Any, label: str, view: View) -> tuple[Part, Any, View]:
        from ezdxf.xclip import XClip

        dxf = entity.dxf
        block = self._loaded.document.blocks.get(dxf.name)
        if block is None or block.block.is_xref:
            raise DrawingError(f'the block "{dxf.name:.60}" is not in the file; bind or insert it')
        plane = view.of_plane(entity)
        # An array's spacing turns with the block, but is not scaled.
        turned = plane.flat @ rotation(decimal(dxf.rotation))
        across, up = decimal(dxf.column_spacing), decimal(dxf.row_spacing)
        columns = max(dxf.column_count, 1) if across else 1
        rows = max(dxf.row_count, 1) if up else 1
        flat, height = (
            turned @ scaling(decimal(dxf.xscale), decimal(dxf.yscale)),
            decimal(dxf.zscale),
        )
        inner = View(flat, (plane.lean[0] * height, plane.lean[1] * height))
        x, y = inner(block.block.dxf.base_point)
        moved = translation(-x, -y)
        if not any(inner.lean):  # Heights do not show, so all such insertions share one part.
            moved, inner = moved @ flat, PLAN
        part = Part(
            label,
            _height(entity),
            transform=translation(*plane(dxf.insert)),
            children=[Part(transform=moved)],
            repeats=(columns, rows),
            spacing=turned @ scaling(across, up),
            windows=[ANY_WINDOW] if XClip(entity).is_clipping_enabled else [],
        )
        return part, block, inner

    def _block(self, block: Any, view: View) -> Part:
        name = block.name
        if (name, view) not in self._built:
            if name in self._open:
                raise DrawingError(f'the block "{name:.60}" holds itself; remove that insertion')
            self._open.add(name)
            refuse_deep(len(self._open))
            self._rebuilt += len(block) * (self._is_plan and view is not PLAN)
            refuse_rebuilding(self._rebuilt)
            self._built[name, view] = Part(children=self._parts(block, view))
            self._open.remove(name)
        return self._built[name, view]


def _on_its_layer(unknown: Any) -> Any:
    """An entity that is blank but for the layer."""
    from ezdxf.entities.dxfgfx import DXFGraphic

    blank = DXFGraphic()
    with suppress(AttributeError, LookupError, ValueError):
        blank.dxf.layer = unknown.graphic_properties()["layer"]
    return blank


def _height(entity: Any) -> dict[str, str]:
    """As a trait, so that what is in an insertion inherits it."""
    return {"height": "yes"} if has_height(entity) else {}

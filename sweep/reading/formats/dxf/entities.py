"""The geometry of one DXF entity, as it is seen from above."""

import math
from decimal import Decimal
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from sweep.reading.formats.curves import shapes
from sweep.reading.formats.curves.shapes import DrawingError, Path, Transform, decimal, vertex


class View(NamedTuple):
    """How space is seen, also from a tilted block: x, y, z lies at flat(x, y) + z·lean."""

    flat: Transform = shapes.IDENTITY
    lean: shapes.Vertex = (shapes.ZERO, shapes.ZERO)

    def __call__(self, point: Any) -> shapes.Vertex:
        return vertex(point) if self is PLAN else self.at_height(point[2])(*vertex(point))

    def at_height(self, height: float) -> Transform:
        if not any(self.lean):
            return self.flat
        z = decimal(height)
        return Transform(e=z * self.lean[0], f=z * self.lean[1]) @ self.flat

    def of_plane(self, entity: Any) -> "View":
        """The view of an entity's own coordinates. A mirrored entity's plane faces down."""
        axes = entity.ocs()
        if not axes.transform:
            return self
        return View(Transform(*self(axes.ux), *self(axes.uy)), self(axes.uz))


PLAN = View()
SIDE = View(shapes.scaling(Decimal(0)), (Decimal(1), Decimal(0)))  # x, y, z is seen at z, 0


MAX_DEGREE = 15
MAX_FIT_POINTS = 1000

# A polyline's vertex with this flag is a control point of its spline, and is not on the line.
_SPLINE_FRAME = 16

_REQUIRED = {
    "LINE": ("start", "end"),
    "POINT": ("location",),
    "CIRCLE": ("center", "radius"),
    "ARC": ("center", "radius", "start_angle", "end_angle"),
    "ELLIPSE": ("center", "major_axis", "ratio"),
}


def outline(entity: Any, view: View) -> tuple[Transform, Path]:
    """The entity's path, and what brings that to the plan."""
    kind, dxf = entity.dxftype(), entity.dxf
    # ezdxf would make up what is missing.
    if missing := [key for key in _REQUIRED.get(kind, ()) if not dxf.hasattr(key)]:
        raise DrawingError(f"it has no {missing[0].replace('_', ' ')}; draw it again")
    path: Path
    match kind:
        case "LINE":
            return shapes.IDENTITY, [view(dxf.start), view(dxf.end)]
        case "POINT":
            return shapes.IDENTITY, [view(dxf.location)]
        case "ELLIPSE":
            return shapes.IDENTITY, _ellipse(dxf, view)
        case "SPLINE":
            return shapes.IDENTITY, _spline(entity, view)
        case "POLYLINE" if entity.is_3d_polyline:
            corners = [(view(corner.location), 0.0) for corner in _corners(entity)]
            return shapes.IDENTITY, _polyline(corners, entity.is_closed)
        case "POLYLINE" if entity.is_2d_polyline:
            corners = [(vertex(corner.location), corner.bulge) for corner in _corners(entity)]
            height, path = dxf.elevation.z, _polyline(corners, entity.is_closed)
        case "LWPOLYLINE":
            corners = [(vertex(point), point[2]) for point in entity.get_points("xyb")]
            height, path = dxf.elevation, _polyline(corners, entity.closed)
        case "CIRCLE" | "ARC":
            (x, y), radius = vertex(dxf.center), abs(decimal(dxf.radius))
            height, frame = dxf.center.z, Transform(a=radius, d=radius, e=x, f=y)
            if kind == "CIRCLE":
                path = [shapes.Arc(frame, 0, 360, whole=True)]
            else:
                path = _arc(frame, decimal(dxf.start_angle), decimal(dxf.end_angle))
        case _:  # An entity that we do not know to be free of lines may hold some.
            raise DrawingError("this kind is not read; explode it into lines, or hide its layer")
    return view.of_plane(entity).at_height(height), path


def insertion(entity: Any, base: Any, view: View) -> tuple[dict[str, Transform], View]:
    """Where each copy of a block goes, by column and row, and the view from within the block."""
    dxf, plane = entity.dxf, view.of_plane(entity)
    turned = plane.flat @ shapes.rotation(decimal(dxf.rotation))
    flat = turned @ Transform(a=decimal(dxf.xscale), d=decimal(dxf.yscale))
    inner = View(flat, shapes.scaling(decimal(dxf.zscale))(*plane.lean))
    (x, y), (left, bottom) = plane(dxf.insert), inner(base)
    moved = Transform(e=x - left, f=y - bottom)
    if not any(inner.lean):  # Heights do not show, so all such insertions share their outlines.
        moved, inner = moved @ flat, PLAN
    # An array's spacing turns with the block, but is not scaled.
    spacing = turned @ Transform(a=decimal(dxf.column_spacing), d=decimal(dxf.row_spacing))
    copies = {}
    for row, column in product(*map(range, array_size(dxf))):
        x, y = spacing(Decimal(column), Decimal(row))
        copies[f"[{column + 1},{row + 1}]"] = Transform(e=x, f=y) @ moved
    return copies, inner


def array_size(dxf: Any) -> tuple[int, int]:
    """An insertion's rows and columns."""
    rows, columns = (dxf.row_count, dxf.row_spacing), (dxf.column_count, dxf.column_spacing)
    return max(rows[0], 1) if rows[1] else 1, max(columns[0], 1) if columns[1] else 1


def _corners(polyline: Any) -> list[Any]:
    corners = [item.dxf for item in polyline.vertices if not item.dxf.flags & _SPLINE_FRAME]
    if not all(corner.hasattr("location") for corner in corners):
        raise DrawingError("one of its vertices has no location; draw it again")
    return corners


def _polyline(corners: list[tuple[shapes.Vertex, float]], closed: bool) -> Path:
    """A corner's bulge is the tangent of a quarter of the arc that leaves it."""
    path: Path = [corner for corner, _ in corners[:1]]
    for (start, bulge), (end, _) in pairwise(corners + corners[:1] if closed else corners):
        if bulge and start != end:
            rise = (1 - decimal(bulge) ** 2) / (2 * decimal(bulge))
            path.append(shapes.arc_between(start, end, rise, 1 if bulge > 0 else -1))
        path.append(end)
    return path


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
    ends = [(frame(*shapes.direction(angle)), angle % 90) for angle in (start, end)]
    first, last = (shapes.ComputedEnd(point) if rest else point for point, rest in ends)
    sweep = float((end - start) % 360) % 360 or 360 * (start != end)
    return [first, shapes.Arc(frame, float(start % 360), sweep), last]


def _spline(entity: Any, view: View) -> Path:
    if len(entity.control_points):
        degree, points, knots = entity.dxf.degree, entity.control_points, entity.knots
        if not 1 <= degree <= MAX_DEGREE:
            raise DrawingError(f"its degree is not from 1 to {MAX_DEGREE}; make it a polyline")
        controls = [view(point) for point in points]
        knots = knots if len(knots) else entity.construction_tool().knots()
    else:
        if len(entity.fit_points) > MAX_FIT_POINTS:
            raise DrawingError(f"it has over {MAX_FIT_POINTS:,} fit points; make it a polyline")
        if entity.closed and vertex(entity.fit_points[0]) != vertex(entity.fit_points[-1]):
            entity.fit_points.append(entity.fit_points[0])
        fitted = entity.construction_tool()
        degree, knots = fitted.degree, fitted.knots()
        inner = fitted.control_points[1:-1]
        controls = [view(point) for point in (entity.fit_points[0], *inner, entity.fit_points[-1])]
    weights = list(map(decimal, entity.weights)) or [shapes.ONE] * len(controls)
    knots = list(map(decimal, knots))
    fits = len(knots) == len(controls) + degree + 1 and len(weights) == len(controls) > degree
    if not fits or knots != sorted(knots) or min(weights) <= 0:
        raise DrawingError("its knots or weights do not suit its control points; draw it again")
    path = _spans(controls, weights, np.array(knots), degree)
    if path and entity.closed and controls[:degree] == controls[-degree:]:
        path[-1] = path[0]  # Knots that were rounded would leave a periodic spline open.
    return path


def _spans(controls: list[shapes.Vertex], weights: list[Decimal], knots: Any, degree: int) -> Path:
    """A NURBS curve as one Bézier curve for each span between knots."""
    lifted = np.array([(x * w, y * w, w) for (x, y), w in zip(controls, weights, strict=True)])

    def blossom(span: int, arguments: list[Decimal]) -> Any:
        row = lifted[span - degree : span + 1]
        for at in arguments:
            lows, highs = knots[span + 2 - len(row) : span + 1], knots[span + 1 : span + len(row)]
            row = row[:-1] + ((at - lows) / (highs - lows))[:, None] * (row[1:] - row[:-1])
        return row[0]

    path: Path = []
    for span in (span for span in range(degree, len(controls)) if knots[span] < knots[span + 1]):
        low, high = knots[span : span + 2]
        piece = [blossom(span, [low] * (degree - i) + [high] * i) for i in range(degree + 1)]
        points = [(x / w, y / w) for x, y, w in piece]
        if path and knots[span - degree + 1] < low:  # Fewer equal knots leave no corner.
            path[-1] = shapes.Knot(points[0])
        else:
            path.append(points[0])
        path += [shapes.Bezier(points, [w for _, _, w in piece]), points[-1]]
    return path

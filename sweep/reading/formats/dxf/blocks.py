"""Blocks and their insertions: from DXF's entities to a tree of parts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sweep.reading.formats.curves.flatten import OUT_OF_RANGE
from sweep.reading.formats.curves.parts import (
    ANY_WINDOW,
    DrawingError,
    Part,
    refuse_deep,
    refuse_rebuilding,
)
from sweep.reading.formats.curves.transform import rotation, scaling, translation
from sweep.reading.formats.dxf.entities import has_height, outline
from sweep.reading.formats.dxf.layers import Layers
from sweep.reading.formats.dxf.loading import Loaded
from sweep.reading.formats.dxf.views import PLAN, View, decimal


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
        parts = []
        for position, entity in enumerate(entities, 1):
            kind = f"{entity.dxftype():.40}"
            label = f"{kind} {entity.dxf.handle if self._loaded.has_handles else position}"
            if not entity.dxf.is_supported("layer"):
                parts.append(Part(label, skipped=kind))
                continue
            part, block, inner = self._own_part(entity, label, view)
            if block is not None:
                (copy,) = part.children
                copy = replace(copy, children=[self._block(block, inner)])
                texts = [Part(skipped="ATTRIB") for _ in entity.attribs]
                part = replace(part, children=[copy, *texts])
            parts.append(self._layers.dress(part, entity, in_block=bool(self._open)))
        return parts

    def _own_part(self, entity: Any, label: str, view: View) -> tuple[Part, Any, View]:
        """The entity; and if it is an insertion, the block that it still lacks, and its view."""
        kind = entity.dxftype()
        try:
            if kind == "INSERT":
                return self._insertion(entity, label, view)
            if (drawn := outline(entity, view)) is None:
                return Part(label, skipped=f"{kind:.40}"), None, view
            transform, path = drawn
            paths, skipped = ([path], "") if path else ([], "empty entities")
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
        return Part(label, traits, skipped="faulty entities"), None, view

    def _insertion(self, entity: Any, label: str, view: View) -> tuple[Part, Any, View]:
        from ezdxf.xclip import XClip

        dxf = entity.dxf
        block = self._loaded.document.blocks.get(dxf.name)
        if block is None or block.block.is_xref:
            return Part(label, skipped="blocks that are not in the file"), None, view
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


def _height(entity: Any) -> dict[str, str]:
    """As a trait, so that what is in an insertion inherits it."""
    return {"height": "yes"} if has_height(entity) else {}

"""Blocks and their insertions: from DXF's entities to a tree of parts."""

from collections.abc import Iterable
from typing import Any

from sweep.formats.curves.parts import DrawingError, Part, refuse_deep
from sweep.formats.curves.transform import rotation, scaling, translation
from sweep.formats.dxf.entities import decimal, outline, plane, vertex
from sweep.formats.dxf.loading import unescaped


class Blocks:
    """Builds each block's part once, however often it is inserted."""

    def __init__(self, document: Any, has_handles: bool) -> None:
        self._document, self._has_handles = document, has_handles
        self._built: dict[str, Part] = {}
        self._open: set[str] = set()

    def model(self, entities: Iterable[Any]) -> Part:
        return Part(traits={"layer": "0"}, children=self._parts(entities))

    def _parts(self, entities: Iterable[Any]) -> list[Part]:
        parts = []
        for position, entity in enumerate(entities, 1):
            label = f"{entity.dxftype()} {entity.dxf.handle if self._has_handles else position}"
            try:
                parts.append(self._part(entity, label))
            except DrawingError as error:
                if entity.dxftype() == "INSERT":
                    raise
                raise DrawingError(f"{label}: {error}") from None
            except (ValueError, TypeError, AttributeError, LookupError):
                # ezdxf loads an entity that lacks its values, and fails when they are asked for.
                raise DrawingError(f"{label} is incomplete or damaged; draw it again") from None
        return parts

    def _part(self, entity: Any, label: str) -> Part:
        kind, dxf = entity.dxftype(), entity.dxf
        if not dxf.is_supported("layer"):
            return Part(label, skipped=f"{kind:.40}")
        # What is on layer 0 in a block takes the layer of the insertion.
        traits = {} if dxf.layer == "0" else {"layer": unescaped(dxf.layer)}
        if dxf.invisible:
            traits["hidden"] = "yes"
        if kind != "INSERT":
            paths = outline(entity)
            if paths is None:
                return Part(label, traits, skipped=f"{kind:.40}")
            return Part(label, traits, plane(entity), [path for path in paths if path])
        block = self._document.blocks.get(dxf.name)
        if block is None or block.block.is_xref:
            return Part(label, traits, skipped="blocks that are not in the file")
        # An array's spacing turns with the block, but is not scaled.
        turned = plane(entity) @ translation(*vertex(dxf.insert)) @ rotation(decimal(dxf.rotation))
        scale = scaling(decimal(dxf.xscale), decimal(dxf.yscale))
        x, y = vertex(block.block.dxf.base_point)
        copy = Part(transform=scale @ translation(-x, -y), children=[self._block(block)])
        spacing = decimal(dxf.column_spacing), decimal(dxf.row_spacing)
        columns = max(dxf.column_count, 1) if spacing[0] else 1
        rows = max(dxf.row_count, 1) if spacing[1] else 1
        return Part(
            label, traits, turned, children=[copy], repeats=(columns, rows), spacing=spacing
        )

    def _block(self, block: Any) -> Part:
        name = block.name
        if name not in self._built:
            if name in self._open:
                raise DrawingError(f'the block "{name:.60}" holds itself; remove that insertion')
            self._open.add(name)
            refuse_deep(len(self._open))
            self._built[name] = Part(children=self._parts(block))
            self._open.remove(name)
        return self._built[name]

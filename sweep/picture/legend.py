"""The words under an SVG picture: the question, its summary, the key and the warnings."""

import textwrap
import unicodedata
from collections.abc import Iterator
from xml.sax.saxutils import escape

from sweep.model.messages import counted
from sweep.model.table import Table
from sweep.picture import look
from sweep.picture.look import FAINT, INK, LINES, WARNING, Colour
from sweep.picture.marks import Mark
from sweep.picture.paints import painted

# Lengths are in pixels. Nothing measures the text, so a character's width is a generous average.
_CHARACTER = 7.2
_LINE = 19
_KEY_ROW = 24
_LONGEST_NAME = 56
_MOST_WARNINGS = 10
_MOST_LINES = 8  # of one paragraph

_REORDERING = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


class Legend:
    """SVG `elements` that lie within the x range `span`, from `top` down to `bottom`."""

    def __init__(
        self, table: Table, counts: dict[Mark, int], notes: list[str], span: range, top: int
    ) -> None:
        self.elements: list[str] = []
        self.bottom = top
        self._span = span
        caption = look.full_caption(table.caption, table.segments)
        # A kind with no rows is not named, since it may have been filtered out.
        found = {mark: counted(n, mark.name, mark.plural) for mark, n in counts.items() if n}
        answer = ", ".join(found.values()) or "no " + table.name.replace("_", " ")
        self.title = _text(": ".join(filter(None, [caption.question, answer])))
        warnings = [f"Warning: {warning}" for warning in caption.warnings]
        if len(warnings) > _MOST_WARNINGS:
            warnings[_MOST_WARNINGS - 1 :] = [f"and {len(warnings) - _MOST_WARNINGS + 1} more"]

        self._paragraph("question", caption.question, INK, bold=True)
        # The key shows the counts, so drop the clause of the summary that repeats them.
        clauses = [clause for clause in caption.summary.split("; ") if clause != answer]
        self._paragraph("summary", "; ".join(clauses), FAINT)
        self._key(
            [
                *[(_swatch(mark), text, INK) for mark, text in found.items()],
                *([] if found else [("", answer, INK)]),
                *_files(table),
                *[("", note, FAINT) for note in notes],
            ]
        )
        for warning in warnings:
            self._paragraph("warning", warning, WARNING)

    def _paragraph(self, role: str, text: str, colour: Colour, bold: bool = False) -> None:
        # A wide character, as in Chinese, counts as two.
        wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text) / max(len(text), 1)
        columns = int(len(self._span) / _CHARACTER / (1.15 if bold else 1) / (1 + wide))
        lines = textwrap.wrap(
            text, columns, break_on_hyphens=False, max_lines=_MOST_LINES, placeholder=" …"
        )
        if not lines:
            return
        weight = ' font-weight="600"' if bold else ""
        self.elements.append(f'<g data-role="{role}" {painted(fill=colour)}{weight}>')
        for line in lines:
            self.bottom += _LINE
            place = f'x="{self._span.start}" y="{self.bottom - 5}"'
            self.elements.append(f"<text {place}>{_text(line)}</text>")
        self.elements.append("</g>")

    def _key(self, entries: list[tuple[str, str, Colour]]) -> None:
        """Each entry is a swatch and its text. They run on in rows."""
        x, y = self._span.start, self.bottom + _KEY_ROW // 2 + 2
        self.elements.append('<g data-role="key">')
        for swatch, text, colour in entries:
            indent = 22 if swatch else 0
            length = indent + round(_CHARACTER * len(text))
            if x > self._span.start and x + length > self._span.stop:
                x, y = self._span.start, y + _KEY_ROW
            self.elements.append(
                f'<g transform="translate({x} {y})">{swatch}'
                f'<text x="{indent}" y="4.5" {painted(fill=colour)}>{_text(text)}</text></g>'
            )
            x += length + 18
        self.elements.append("</g>")
        self.bottom = y + _KEY_ROW // 2 + 2


def _files(table: Table) -> Iterator[tuple[str, str, Colour]]:
    for number, name in enumerate(look.file_names(table.segments)):
        if len(name) > _LONGEST_NAME:
            # Cut the middle, since two names may differ in their first folder or at their end.
            name = f"{name[: _LONGEST_NAME // 2]}…{name[1 - _LONGEST_NAME // 2 :]}"
        if name:
            yield _bar(LINES[number % len(LINES)], 2), name, FAINT


def _text(text: str) -> str:
    """Escape text for XML. Control codes, and those that change the text's direction, become ?."""
    return escape(
        "".join(
            "?"
            if unicodedata.category(c) in ("Cc", "Cs", "Cn")
            or unicodedata.bidirectional(c) in _REORDERING
            else c
            for c in text
        )
    )


def _swatch(mark: Mark) -> str:
    if not mark.glyph:
        return _bar(mark.colour, mark.width)
    return f'<path d="M8 0{mark.scaled(0.6)}" {painted(fill=mark.colour)}/>'


def _bar(colour: Colour, width: float) -> str:
    return f'<path d="M2 0h12" {painted(stroke=colour)} stroke-width="{width}"/>'

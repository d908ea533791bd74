"""Which events are results, and which segments each lists."""

from typing import final

from sweep.core.crossings import Crossing
from sweep.core.findings import CROSSING, NOTHING, OFF_VERTEX, OVERLAP, Findings, inherited_key
from sweep.core.junction import MANY, Junction, parties_of
from sweep.core.status import Slot
from sweep.geometry.segment import NO_OVERLAP, Segment


@final
class Reporter:
    def __init__(self, wanted: list[bool], layered: bool) -> None:
        self.findings = Findings(0)
        self._wanted = wanted  # by kind
        self._layered = layered

    def take(self) -> Findings:
        """What has been found since the last call."""
        findings = self.findings
        self.findings = Findings(findings.next_row)
        return findings

    def crossing(self, crossing: Crossing, low: Slot, high: Slot) -> None:
        if self._wanted[CROSSING] and (not self._layered or _spans_layers(low, high)):
            slot: Slot | None = low
            while slot is not None and slot is not high.above:
                slot.segment.list_bundle(self.findings.numbers)
                slot = slot.above
            self.findings.add(OFF_VERTEX, crossing.x, crossing.y)

    def vertex(self, junction: Junction, leaving: list[Segment], x: float, y: float) -> None:
        """The point, and then the overlaps that start at it."""
        findings, kind = self.findings, junction.kind()
        if kind != NOTHING and self._wanted[kind]:
            if junction.ended is not None:
                junction.ended.list_bundle(findings.numbers)
            for bundle in leaving:
                bundle.list_bundle(findings.numbers)
            findings.add(kind, x, y)
        for bundle in leaving:
            if bundle.overlap == NO_OVERLAP and self._is_overlap(bundle):
                bundle.list_bundle(findings.numbers)
                bundle.overlap = findings.add(OVERLAP, x, y)

    def end_overlap(self, bundle: Segment, x: float, y: float) -> None:
        """A segment joins the bundle here, or leaves it."""
        if bundle.overlap != NO_OVERLAP:
            self.findings.end_overlap(bundle.overlap, x, y)
            bundle.overlap = NO_OVERLAP

    def inherit(self, bundle: Segment) -> None:
        """An earlier strip has reported this bundle's overlap, and waits to learn its end."""
        if self._is_overlap(bundle):
            numbers: list[int] = []
            bundle.list_bundle(numbers)
            bundle.overlap = inherited_key(min(numbers))

    def _is_overlap(self, bundle: Segment) -> bool:
        if bundle.twin is None or not self._wanted[OVERLAP]:
            return False
        return not self._layered or parties_of(bundle) == MANY


def _spans_layers(low: Slot, high: Slot) -> bool:
    parties = parties_of(high.segment)
    while low is not high and low.above is not None:
        parties = parties_of(low.segment, parties)
        low = low.above
    return parties == MANY

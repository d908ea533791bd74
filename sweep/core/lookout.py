"""What lies just above and below an event point: how the sweep finds near misses."""

from typing import Final

from sweep.core.findings import SIGHTING, Findings
from sweep.core.status import VACANT, Slot

_LARGEST: Final = 1.7976931348623157e308


def look_around(start: Slot, x: float, y: float, reach: float, findings: Findings) -> None:
    """Report the segments that cut the vertical within `reach` of a point in `start`.

    Those that have an end at the point may be left out.
    """
    top, bottom = min(y + reach, _LARGEST), max(y - reach, -_LARGEST)
    listed = len(findings.numbers)
    slot: Slot | None = start
    while slot is not None and slot.segment.side(x, top) >= 0:
        _list(slot, x, y, findings)
        slot = slot.above
    slot = start.below
    while slot is not None and slot.segment.side(x, bottom) <= 0:
        _list(slot, x, y, findings)
        slot = slot.below
    if len(findings.numbers) > listed:
        findings.add(SIGHTING, x, y)


def _list(slot: Slot, x: float, y: float, findings: Findings) -> None:
    if slot.segment is not VACANT and not slot.segment.ends_at(x, y):
        slot.segment.list_bundle(findings.numbers)

"""What lies just above and below an event point: how the sweep finds near misses."""

from typing import Final, final

from sweep.core.findings import SIGHTING, Findings
from sweep.core.status import VACANT, Slot

_LARGEST: Final = 1.7976931348623157e308


@final
class Lookout:
    """A point that wants the segments that cut its vertical within `reach`.

    Those numbered from `first` up to `stop` rule out nothing. Once any other is seen at some
    height, those beyond 1.5 times that height are no longer wanted.
    """

    def __init__(self, x: float, y: float, reach: float, first: int, stop: int) -> None:
        self._x = x
        self._y = y
        self._reach = reach
        self._first = first
        self._stop = stop

    def look_around(self, start: Slot, findings: Findings) -> None:
        """Report from the point's slot. Segments with their right end here may be left out."""
        listed = len(findings.numbers)
        upper: Slot | None = start
        lower = start.below
        # By turns, so that a close segment on one side also cuts short the walk on the other.
        while upper is not None or lower is not None:
            if upper is not None:
                upper = upper.above if self._sees(upper, 1, findings) else None
            if lower is not None:
                lower = lower.below if self._sees(lower, -1, findings) else None
        if len(findings.numbers) > listed:
            findings.add(SIGHTING, self._x, self._y)

    def _sees(self, slot: Slot, upwards: int, findings: Findings) -> bool:
        if slot.segment is VACANT or slot.segment.ends_at(self._x, self._y):
            return True
        if not self._cuts_within(slot, upwards, self._reach):
            return False
        slot.segment.list_bundle(findings.numbers)
        if not self._first <= slot.segment.number < self._stop:
            self._close_in(slot, upwards)
        return True

    def _close_in(self, slot: Slot, upwards: int) -> None:
        if self._cuts_within(slot, upwards, 0.0):
            self._reach = 0.0
        # Above this floor, rounding moves a height by under 1/64 of the reach: so a segment
        # within 17/64 of it leaves at least 31/64.
        floor = abs(self._y) * 2.0**-45 + 2.0**-1060
        while floor < self._reach <= _LARGEST and self._cuts_within(slot, upwards, self._reach / 4):
            self._reach /= 2

    def _cuts_within(self, slot: Slot, upwards: int, reach: float) -> bool:
        y = max(min(self._y + upwards * reach, _LARGEST), -_LARGEST)
        return slot.segment.side(self._x, y) * upwards >= 0

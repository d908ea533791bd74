"""The race as a bar chart."""

import math
from collections.abc import Mapping
from pathlib import Path

from benchmarking.figures import figure
from benchmarking.race import BINARY, CGAL, FAST_CROSSING, GEOINDEX, PAIRS, POINTS, Heat

COLOURS = {
    BINARY: "#0b6bcb",
    GEOINDEX: "#9b6fc9",
    PAIRS: "#c3c9d1",
    POINTS: "#7d8794",
    FAST_CROSSING: "#5aa876",
    CGAL: "#e0a040",
}
INK, FAINT = "#1f2328", "#59636e"


def draw(heats: Mapping[str, Heat], target: Path) -> None:
    """One panel for each workload, on its own scale from zero, so that lengths compare."""
    import matplotlib
    from matplotlib.figure import Figure

    canvas = Figure(figsize=(8, 0.7 + 1.08 * len(heats)), layout="constrained")
    panels = canvas.subplots(len(heats), squeeze=False)[:, 0]
    for panel, (name, heat) in zip(panels, heats.items(), strict=True):
        times = {who: heat.seconds[who] for who in COLOURS if not math.isnan(heat.seconds[who])}
        bars = panel.barh(list(times), times.values(), 0.82, color=[*map(COLOURS.get, times)])
        labels = [
            figure(seconds, " s")
            + ("" if who == BINARY else f"  ({figure(seconds / times[BINARY], '×')})")
            for who, seconds in times.items()
        ]
        panel.bar_label(bars, labels, padding=4, fontsize=8, color=INK)
        panel.set_xlim(0, 1.2 * max(times.values()))
        panel.invert_yaxis()
        panel.set_axis_off()
        beside = {"transform": panel.transAxes, "ha": "right"}
        panel.text(-0.02, 0.54, name, weight="bold", fontsize=10, color=INK, **beside)
        panel.text(-0.02, 0.28, f"{heat.segments:,} segments", fontsize=8, color=FAINT, **beside)
    canvas.legend(
        bars,
        times,
        loc="outside upper center",
        ncols=len(times),
        frameon=False,
        fontsize=8,
        title="CPU time on one core, each workload on its own scale. Shorter is faster.",
    )
    with matplotlib.rc_context({"svg.hashsalt": "sweep"}):
        canvas.savefig(target, format="svg", metadata={"Date": None, "Creator": None})

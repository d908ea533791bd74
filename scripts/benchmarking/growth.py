"""How the time grows on inputs that would make a simpler method quadratic."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import sweep
from benchmarking import workloads
from benchmarking.figures import figure, markdown
from benchmarking.runs import Settings
from benchmarking.timing import by_turns
from benchmarking.workloads import Floats


def _nested(size: int) -> Floats:
    x = np.arange(size, dtype=np.float64)
    return np.column_stack([x, 0 * x, 2 * size - x, 0 * x])


def _spokes(size: int) -> Floats:
    """They stop short of the hub, each at its own distance."""
    angles = np.linspace(0, 2 * np.pi, size, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    inner = np.random.default_rng(0).uniform(1, 51, (size, 1))
    return np.hstack([directions * inner, directions * 1e5])


_QUESTIONS: dict[str, Callable[[int], Callable[[], Any]]] = {
    "`hit`, with walls and paths of `dense`": lambda size: partial(
        sweep.hit, *np.split(workloads.dense(2 * size).rows(), 2)
    ),
    "`check --kind self` on nested overlaps": lambda size: partial(
        sweep.check, _nested(size), kinds="self"
    ),
    "`near` on spokes": lambda size: partial(sweep.near, _spokes(size), 2),
}


def cliffs(settings: Settings) -> str:
    sizes = [settings.size(500) * factor for factor in (1, 10, 100)]
    rows = [["Question", *(f"{size:,}" for size in sizes), "Largest growth"]]
    for name, make in _QUESTIONS.items():
        times = [seconds for seconds, _ in by_turns(settings.repeat, list(map(make, sizes)))]
        growth = max(times[1] / times[0], times[2] / times[1])
        rows.append([name, *map(figure, times), figure(growth, "×")])
    return f"CPU seconds for so many segments. Quadratic time would grow 100×.\n\n{markdown(rows)}"

"""Find every intersection in a set of line segments, exactly.

The names in `__all__` and in `sweep.testing` are the public API. Other submodules are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sweep import testing as testing
    from sweep.canvas import view
    from sweep.model.errors import InputError, InputWarning, WorkerError
    from sweep.model.kinds import Case, Kind
    from sweep.model.segments import Segments
    from sweep.queries.by_pair import (
        IntersectionsByPair,
        intersections_by_pair,
        iter_intersections_by_pair,
    )
    from sweep.queries.check import check, check_polygons
    from sweep.queries.check.faults import PolygonFault, PolygonFaults
    from sweep.queries.find import intersections, iter_intersections, prepare
    from sweep.queries.hit import Contact, Contacts, hit
    from sweep.queries.intersections import Intersection, Intersections
    from sweep.queries.junctions import Junction, Junctions, junctions
    from sweep.queries.near import NearMiss, NearMisses, near
    from sweep.queries.pair import Pair, classify, classify_many
    from sweep.queries.split import split
    from sweep.queries.split.pieces import Pieces
    from sweep.queries.trace import Step, Trace, trace
    from sweep.reading.files import read
    from sweep.writing.files import write

__all__ = [
    "Case",
    "Contact",
    "Contacts",
    "InputError",
    "InputWarning",
    "Intersection",
    "Intersections",
    "IntersectionsByPair",
    "Junction",
    "Junctions",
    "Kind",
    "NearMiss",
    "NearMisses",
    "Pair",
    "Pieces",
    "PolygonFault",
    "PolygonFaults",
    "Segments",
    "Step",
    "Trace",
    "WorkerError",
    "check",
    "check_polygons",
    "classify",
    "classify_many",
    "hit",
    "intersections",
    "intersections_by_pair",
    "iter_intersections",
    "iter_intersections_by_pair",
    "junctions",
    "near",
    "prepare",
    "read",
    "split",
    "trace",
    "view",
    "write",
]

# Each name is loaded when it is first used, so that a small job starts quickly.
_MODULES = {
    "canvas": "view",
    "model.errors": "InputError InputWarning WorkerError",
    "model.kinds": "Case Kind",
    "model.segments": "Segments",
    "queries.by_pair": "IntersectionsByPair intersections_by_pair iter_intersections_by_pair",
    "queries.check": "check check_polygons",
    "queries.check.faults": "PolygonFault PolygonFaults",
    "queries.find": "intersections iter_intersections prepare",
    "queries.hit": "Contact Contacts hit",
    "queries.intersections": "Intersection Intersections",
    "queries.junctions": "Junction Junctions junctions",
    "queries.near": "NearMiss NearMisses near",
    "queries.pair": "Pair classify classify_many",
    "queries.split": "split",
    "queries.split.pieces": "Pieces",
    "queries.trace": "Step Trace trace",
    "reading.files": "read",
    "writing.files": "write",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "testing":
            return import_module("sweep.testing")
        for module, names in _MODULES.items():
            if name in names.split():
                value = globals()[name] = getattr(import_module(f"sweep.{module}"), name)
                return value
        raise AttributeError(f"module 'sweep' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "testing"})

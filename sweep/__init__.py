"""Find every intersection in a set of line segments, exactly.

The names in `__all__` and in `sweep.testing` are the public API. Other submodules are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sweep import testing as testing
    from sweep.canvas import view as view
    from sweep.model.errors import InputError as InputError
    from sweep.model.errors import InputWarning as InputWarning
    from sweep.model.errors import WorkerError as WorkerError
    from sweep.model.kinds import Case as Case
    from sweep.model.kinds import Kind as Kind
    from sweep.model.segments import Segments as Segments
    from sweep.queries.by_pair import IntersectionsByPair as IntersectionsByPair
    from sweep.queries.by_pair import intersections_by_pair as intersections_by_pair
    from sweep.queries.by_pair import iter_intersections_by_pair as iter_intersections_by_pair
    from sweep.queries.check import check as check
    from sweep.queries.check import check_polygons as check_polygons
    from sweep.queries.check.faults import PolygonFault as PolygonFault
    from sweep.queries.check.faults import PolygonFaults as PolygonFaults
    from sweep.queries.find import Intersection as Intersection
    from sweep.queries.find import Intersections as Intersections
    from sweep.queries.find import intersections as intersections
    from sweep.queries.find import iter_intersections as iter_intersections
    from sweep.queries.find import prepare as prepare
    from sweep.queries.hit import Contact as Contact
    from sweep.queries.hit import Contacts as Contacts
    from sweep.queries.hit import hit as hit
    from sweep.queries.junctions import Junction as Junction
    from sweep.queries.junctions import Junctions as Junctions
    from sweep.queries.junctions import junctions as junctions
    from sweep.queries.near import NearMiss as NearMiss
    from sweep.queries.near import NearMisses as NearMisses
    from sweep.queries.near import near as near
    from sweep.queries.pair import Pair as Pair
    from sweep.queries.pair import classify as classify
    from sweep.queries.pair import classify_many as classify_many
    from sweep.queries.split import Pieces as Pieces
    from sweep.queries.split import split as split
    from sweep.queries.trace import Step as Step
    from sweep.queries.trace import Trace as Trace
    from sweep.queries.trace import trace as trace
    from sweep.reading.files import read as read
    from sweep.writing.files import write as write

# Each name is loaded when it is first used, so that a small job starts quickly.
_MODULES = {
    "canvas": "view",
    "model.errors": "InputError InputWarning WorkerError",
    "model.kinds": "Case Kind",
    "model.segments": "Segments",
    "queries.by_pair": "IntersectionsByPair intersections_by_pair iter_intersections_by_pair",
    "queries.check": "check check_polygons",
    "queries.check.faults": "PolygonFault PolygonFaults",
    "queries.find": "Intersection Intersections intersections iter_intersections prepare",
    "queries.hit": "Contact Contacts hit",
    "queries.junctions": "Junction Junctions junctions",
    "queries.near": "NearMiss NearMisses near",
    "queries.pair": "Pair classify classify_many",
    "queries.split": "Pieces split",
    "queries.trace": "Step Trace trace",
    "reading.files": "read",
    "writing.files": "write",
}

if not TYPE_CHECKING:
    __all__ = sorted(" ".join(_MODULES.values()).split())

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

"""Find every intersection in a set of line segments, exactly.

The names in `__all__` and in `sweep.testing` are the public API. Other submodules are private.
"""

from sweep.canvas import view
from sweep.formats.reading import read
from sweep.formats.writing import write
from sweep.gate import check
from sweep.model.errors import InputError, InputWarning, WorkerError
from sweep.model.kinds import Case, Kind
from sweep.model.segments import Segments
from sweep.queries.find import intersections
from sweep.queries.hit import hit
from sweep.queries.near import near
from sweep.queries.pair import classify, classify_many
from sweep.queries.prepare import prepare
from sweep.queries.split import split
from sweep.queries.stream import iter_intersections
from sweep.results.contacts import Contact, Contacts
from sweep.results.intersection import Intersection
from sweep.results.intersections import Intersections
from sweep.results.near_misses import NearMiss, NearMisses
from sweep.results.pair import Pair
from sweep.results.pieces import Pieces

__all__ = [
    "Case",
    "Contact",
    "Contacts",
    "InputError",
    "InputWarning",
    "Intersection",
    "Intersections",
    "Kind",
    "NearMiss",
    "NearMisses",
    "Pair",
    "Pieces",
    "Segments",
    "WorkerError",
    "check",
    "classify",
    "classify_many",
    "hit",
    "intersections",
    "iter_intersections",
    "near",
    "prepare",
    "read",
    "split",
    "view",
    "write",
]


def __getattr__(name: str) -> object:
    """`sweep.testing` is loaded when it is first used."""
    if name != "testing":
        raise AttributeError(f"module 'sweep' has no attribute {name!r}")
    import sweep.testing

    return sweep.testing

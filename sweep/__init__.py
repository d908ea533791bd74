"""Find every intersection in a set of line segments, exactly.

The names in `__all__` are the public API. The submodules are private.
"""

from sweep.files import read, write
from sweep.model.errors import InputError, InputWarning, WorkerError
from sweep.model.kinds import Case, Kind
from sweep.model.segments import Segments
from sweep.queries.check import check
from sweep.queries.find import Intersections, intersections
from sweep.queries.hit import Contact, Contacts, hit
from sweep.queries.intersection import Intersection
from sweep.queries.near import NearMiss, NearMisses, near
from sweep.queries.pair import Pair, classify
from sweep.queries.split import Pieces, split
from sweep.showing import view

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
    "hit",
    "intersections",
    "near",
    "read",
    "split",
    "view",
    "write",
]

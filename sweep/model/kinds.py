"""The names of a pair's five cases and of an intersection's four kinds."""

from collections.abc import Iterable
from enum import IntEnum, StrEnum

from sweep.model.errors import InputError


class Case(IntEnum):
    """How two segments lie."""

    COLLINEAR_OVERLAPPING = 1
    COLLINEAR_DISJOINT = 2
    PARALLEL = 3
    INTERSECTING = 4
    NON_INTERSECTING = 5


class Kind(StrEnum):
    """How the segments of an intersection meet."""

    CROSSING = "crossing"
    TOUCH = "touch"
    ENDPOINT = "endpoint"
    OVERLAP = "overlap"


# Columns hold a kind as its position here.
KINDS = tuple(Kind)
CROSSING, TOUCH, ENDPOINT, OVERLAP = range(len(KINDS))


SELF = "self"  # chooses the results in which a path meets itself, whatever their kind


def chosen_kinds(kinds: str | Iterable[str], known: tuple[str, ...] = KINDS) -> set[str]:
    """Names given in a collection, or in one string with commas between them."""
    names = kinds.split(",") if isinstance(kinds, str) else kinds
    chosen = {str(name).strip().lower() for name in names}
    for name in sorted(chosen.difference(known)):
        raise InputError(f'"{name}" is not a kind; choose among {", ".join(known)}')
    return chosen

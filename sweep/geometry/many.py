"""The five cases of many pairs."""

from librt.vecs import append, vec
from mypy_extensions import u8

from sweep.geometry.cases import case_of
from sweep.geometry.segment import between


def cases_of(first: vec[float], second: vec[float], decimal: bool) -> vec[u8]:
    """Both hold x1, y1, x2, y2 for each pair."""
    cases = vec[u8](capacity=len(first) // 4)
    for row in range(len(first) // 4):
        at = 4 * row
        a = between(first[at], first[at + 1], first[at + 2], first[at + 3], decimal)
        b = between(second[at], second[at + 1], second[at + 2], second[at + 3], decimal)
        cases = append(cases, case_of(a, b))
    return cases

"""The families of hard inputs as Hypothesis strategies. Each draws a list of paths."""

from hypothesis import strategies as st

from checking import families
from checking.oracle import Paths


@st.composite
def _paths(draw: st.DrawFn, family: str) -> Paths:
    return families.example(family, lambda low, high: draw(st.integers(low, high)))


FAMILIES: dict[str, st.SearchStrategy[Paths]] = {name: _paths(name) for name in families.POINTS}
any_paths = st.one_of(*FAMILIES.values())

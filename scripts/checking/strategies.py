"""The families of hard inputs as Hypothesis strategies. Each draws a list of paths."""

from hypothesis import strategies as st

from sweep.testing import families
from sweep.testing.oracle import Paths


@st.composite
def _paths(draw: st.DrawFn, family: str) -> Paths:
    def roll(low: int, high: int) -> int:
        return draw(st.integers(low, high))

    return families.example(families.POINTS[family](roll), roll)


FAMILIES: dict[str, st.SearchStrategy[Paths]] = {name: _paths(name) for name in families.POINTS}
any_paths = st.one_of(*FAMILIES.values())

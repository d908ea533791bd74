import csv
import io
from pathlib import Path

import pytest

import sweep

INPUTS = sorted((Path(__file__).parent / "regressions").glob("*.wkt"))
each_input = pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.stem)


def rows(text):
    return [
        (row["kind"], [float(row[x]) for x in ("x", "y", "x2", "y2") if row[x]], row["segments"])
        for row in csv.DictReader(io.StringIO(text))
    ]


def written(result):
    stream = io.StringIO()
    sweep.write(result, stream)
    return stream.getvalue()


@each_input
def test_the_exact_answer(path):
    expected = path.with_suffix(".expected.csv").read_text()
    assert rows(written(sweep.intersections(sweep.read(path)))) == rows(expected)


@each_input
@pytest.mark.parametrize("numbers", ["decimal", "binary"])
def test_split_leaves_no_crossing_or_touch(path, numbers):
    if path.stem in ("huge-and-tiny", "two-crossings-one-float"):
        with pytest.raises(sweep.InputError, match="would be lost within one cell"):
            sweep.split(sweep.read(path), numbers=numbers)
        return
    pieces = written(sweep.split(sweep.read(path), numbers=numbers))
    again = sweep.read(io.StringIO(pieces), format="wkt")
    assert len(again)
    assert not sweep.intersections(again, kinds="crossing,touch", numbers=numbers)

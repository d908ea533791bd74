import io
import json
from pathlib import Path
from unittest import mock

import numpy as np
import pyarrow.parquet
import pytest
from checking.strategies import any_paths
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from sweep.cli.commands.find import find
from sweep.engine import stream

lines = sweep.Segments.from_lines
DENSE = np.random.default_rng(1).integers(0, 1000, (150, 4))
# An overlap that starts first, and that a third segment ends after every crossing.
LONG = [(-9, -9, 2000, -9), (-9, -9, 3000, -9), (1500, -9, 1600, -9)]


def small_batches(waiting=0):
    sizes = {"ROWS": 5, "_PAUSES": 1, "_WAITING": waiting, "_LARGE_GROUP": 4}
    return mock.patch.multiple(stream, **sizes), mock.patch("sweep.engine.run.BATCH", 3)


@pytest.fixture
def in_small_batches():
    sizes, work = small_batches()
    with sizes, work:
        yield


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
@settings(max_examples=120)
@given(any_paths, st.sampled_from(["decimal", "binary"]), st.booleans(), st.data())
def test_batches_hold_the_answer_in_order(paths, numbers, look_ahead, data):
    paths = paths + paths[::3]
    cut = data.draw(st.none() | st.integers(0, len(paths)))
    arguments = {
        "source": lines(paths[:cut]),
        "against": None if cut is None else lines(paths[cut:]),
        "same": data.draw(st.sampled_from([None, [i % 3 for i in range(len(paths))]])),
        "kinds": data.draw(st.sampled_from([None, "self,overlap"])),
        "numbers": numbers,
    }
    sizes, work = small_batches(-(10**6) if look_ahead else 10**6)
    with sizes, work:
        batches = list(sweep.iter_intersections(**arguments))
    assert all(batches)
    assert [hit for batch in batches for hit in batch] == list(sweep.intersections(**arguments))


@pytest.mark.parametrize("same", [None, np.arange(153) // 80])
def test_the_sweep_goes_no_further_than_is_taken(in_small_batches, same):
    done = []
    batches = sweep.iter_intersections([*LONG, *DENSE], same=same, progress=done.append)
    overlap = next(hit for hit in next(batches) if hit.kind == "overlap")
    batches.close()
    assert overlap.end == (1500, -9)
    assert 0 < done[-1] < 0.6


def test_strips_stream_too(in_small_batches):
    rows = [*LONG, *DENSE[:60]]
    found = [hit for batch in sweep.iter_intersections(rows, workers=2) for hit in batch]
    assert found == list(sweep.intersections(rows))


def test_bad_arguments_are_refused_at_the_call():
    with pytest.raises(sweep.InputError, match="not a kind"):
        sweep.iter_intersections(DENSE, kinds="bump")


@pytest.mark.parametrize("only", ["", "--self", "--where=n=0"])
@pytest.mark.parametrize("format", ["csv", "jsonl", "geojson", "parquet"])
def test_the_command_writes_what_write_does(scratch, in_small_batches, format, only):
    """The first batches have one feature in each row, and later ones several."""
    knot, others = DENSE[:12].reshape(-1, 2) - 2000, DENSE[12:30].reshape(-1, 2, 2)
    shapes = [{"type": "LineString", "coordinates": path.tolist()} for path in (knot, *others)]
    features = [
        {"type": "Feature", "properties": {"n": n}, "geometry": shape}
        for n, shape in enumerate(shapes)
    ]
    Path("in.geojson").write_text(json.dumps(features))
    line = ["in.geojson", "--keep", "n", "--format", format, "-o", "out", *only.split()]
    assert CliRunner().invoke(find, line).exit_code == 0
    segments = sweep.read("in.geojson", where="n=0" if "where" in only else None)
    found = sweep.intersections(segments, self_only=only == "--self")
    sweep.write(found, whole := io.BytesIO(), format=format, keep="n")
    if format == "parquet":
        assert pyarrow.parquet.read_table("out").equals(pyarrow.parquet.read_table(whole))
    else:
        assert Path("out").read_bytes() == whole.getvalue()


def test_a_refusal_after_many_batches_leaves_the_old_file(scratch, in_small_batches):
    np.savetxt("in.csv", DENSE, "%d", ",")
    Path("out.csv").write_text("before")
    result = CliRunner().invoke(find, ["in.csv", "-o", "out.csv", "--limit", "500"])
    assert "the answer lists more" in str(result.exception)
    assert Path("out.csv").read_text() == "before"
    assert sorted(path.name for path in scratch.iterdir()) == ["data", "in.csv", "out.csv"]

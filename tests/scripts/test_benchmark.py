import benchmark
import numpy as np
import pytest
from benchmarking import peers
from benchmarking.agreement import Disagreement, confirm_points, strays

import sweep

SMALL = ["--scale", "0.002", "--repeat", "1"]


@pytest.fixture(autouse=True)
def no_compiler(monkeypatch):
    """Building CGAL's driver takes longer than all of these tests."""
    monkeypatch.setenv("CXX", "no-such-compiler")


def test_it_runs_and_says_what_it_skips(capsys):
    assert benchmark.main(["short", "degenerate", *SMALL]) == 0
    output, messages = capsys.readouterr()
    row = next(line for line in output.splitlines() if line.startswith("| short"))
    _, segments, _, *times, cgal = row.replace("|", " ").split()
    assert (segments, len(times), cgal) == ("200", 7, "–")
    assert "through one point" in output
    assert "CGAL is skipped" in messages


@pytest.mark.release
def test_the_interfaces_agree_with_shapely(capsys):
    pytest.importorskip("geopandas")
    assert benchmark.main(["interfaces", *SMALL]) == 0
    assert capsys.readouterr().out.count("×") == 8


def test_a_missing_pair_stops_the_report(capsys, monkeypatch):
    def all_but_one(*arguments, real=peers.shapely_pairs):
        lines, i, j = real(*arguments)
        return lines, i[1:], j[1:]

    monkeypatch.setattr(peers, "shapely_pairs", all_but_one)
    assert benchmark.main(["maze", *SMALL]) == 1
    output, messages = capsys.readouterr()
    assert "maze: pairs that only sweep finds: 1," in messages
    assert "| maze" not in output


def test_a_float_peer_has_its_stray_pairs_counted():
    lines = [[(0, 0), (4, 0), (4, 4)], [(1, -1), (1, 1)], [(2, -1), (2, 1)], [(9, 9), (8, 8)]]
    found = sweep.intersections(sweep.Segments.from_lines(lines))
    theirs = np.array([(0, 1), (0, 2), (1, 4), (3, 4)])
    assert strays(found, theirs, np.array([1, -1, -1, -1, -1])) == (1, 2)


def test_cgal_may_differ_only_at_the_ends_of_overlaps():
    found = sweep.intersections([(0, 0, 4, 0), (1, -1, 1, 1), (3, 0, 5, 0), (0, 0, 0, 1)])
    confirm_points(found, {(1, 0)})
    confirm_points(found, {(1, 0), (3, 0), (4, 0)})
    with pytest.raises(Disagreement, match="only sweep"):
        confirm_points(found, {(1.0000000000000002, 0)})
    with pytest.raises(Disagreement, match="only CGAL"):
        confirm_points(found, {(1, 0), (0, 0)})

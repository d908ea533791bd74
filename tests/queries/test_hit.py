from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from checking import questions
from checking.strategies import any_paths
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from sweep.queries import hit
from sweep.queries.report import table_of

lines = sweep.Segments.from_lines
WALLS = lines([[(0, 0), (4, 0), (4, 4)], [(8, 0), (8, 4)]])


@settings(max_examples=100)
@given(any_paths, st.sampled_from(["decimal", "binary"]))
def test_agrees_with_the_brute_force(both, numbers):
    walls, paths = both[::2], both[1::2]
    found = sweep.hit(lines(walls), lines(paths), numbers=numbers)
    assert [
        (c.segment, c.t, c.wall_segment, c.case, c.exact_point) for c in found
    ] == questions.contacts(walls, paths, numbers)


@pytest.mark.parametrize(
    ("path", "point", "wall", "case", "t", "distance"),
    [
        ([(12, 5), (9, 1), (3, 1)], (8, 1), 1, 4, Fraction(1, 6), 6),
        ([(1, 8), (7, 0)], (4, 4), 0, 4, Fraction(1, 2), 5),
        ([(8, 6), (8, 2)], (8, 4), 1, 1, Fraction(1, 2), 2),
        ([(2, 0), (2, 3)], (2, 0), 0, 4, 0, 0),
    ],
    ids=["leftwards", "grazing", "sliding", "starting on a wall"],
)
def test_contacts(path, point, wall, case, t, distance):
    (contact,) = sweep.hit(WALLS, lines([[(20, 0), (21, 0)], path]))
    assert (contact.path, contact.point, contact.wall) == (1, point, wall)
    assert (contact.case, contact.t, contact.distance) == (case, t, distance)


def test_columns():
    columns = sweep.hit(WALLS, [(9, 1, 6, 2)]).columns(exact=True)
    assert {name: values.tolist() for name, values in columns.items()} == {
        "x": ["8"],
        "y": ["4/3"],
        "path": [0],
        "wall": [1],
        "case": ["INTERSECTING"],
        "segment": [0],
        "wall_segment": [2],
        "t": ["1/3"],
        "distance": [pytest.approx(10**0.5 / 3)],
    }


def test_many_paths_that_start_where_many_walls_meet():
    walls, paths = ([(0, 0, side, i) for i in range(1000)] for side in (-1, 1))
    assert [(c.wall, c.t) for c in sweep.hit(walls, paths)] == [(0, 0)] * 1000


def test_sliding_backwards_along_a_wall_meets_its_far_end_first():
    (contact,) = sweep.hit([(2, -1, 2, 1), (0, 0, 4, 0)], [(9, 0, -1, 0)])
    assert (contact.point, contact.wall) == ((4, 0), 1)


def test_equal_runs_give_equal_results():
    assert (
        sweep.hit(WALLS, [(9, 1, 6, 2)]) == sweep.hit(WALLS, [(9, 1, 6, 2)]) != sweep.hit(WALLS, [])
    )


def test_no_paths_is_an_error():
    with pytest.raises(sweep.InputError, match="None"):
        sweep.hit(WALLS, None)


def test_paths_that_cross_one_another_cost_nothing(monkeypatch):
    monkeypatch.delattr(hit, "by_sweep")
    tangle = np.random.default_rng(1).uniform(10, 20, (2000, 4))
    assert [c.path for c in sweep.hit(WALLS, [*tangle, (9, 1, 6, 2)], limit=2)] == [2000]


def test_a_ray_stops_at_the_first_of_many_diagonals(monkeypatch):
    monkeypatch.delattr(hit, "by_sweep")
    walls = [(x, 0, x + 4000, 4000) for x in range(2000)]
    rays = [(9000, y, 0, y) for y in range(0, 4000, 20)]
    assert {contact.wall for contact in sweep.hit(walls, rays)} == {1999}


def test_a_tangle_is_not_swept_to_its_end_when_the_index_runs_out(monkeypatch):
    walls, rays = np.split(np.random.default_rng(2).uniform(0, 100, (400, 4)), [390])
    expected = sweep.hit(walls, rays)
    monkeypatch.setattr(hit, "work_budget_for", lambda size: (0, 0))
    monkeypatch.delattr(hit, "_candidates")
    assert sweep.hit(walls, rays) == expected and len(expected) == 10


def test_long_walls_beyond_the_first_are_ruled_out_without_a_sweep(monkeypatch):
    monkeypatch.delattr(hit, "by_sweep")
    walls, rays = np.split(np.random.default_rng(2).uniform(0, 100, (1540, 4)), [1500])
    found = sweep.hit(walls, rays)
    for contact in found[:3]:
        pairs = [sweep.classify(rays[contact.path], wall) for wall in walls]
        assert contact.t == min(pair.t for pair in pairs if pair.case == 4)
    assert len(found) == 40


@pytest.mark.parametrize("worth_workers", [0, 10**9])
def test_workers_stop_at_the_end_of_their_turn_and_the_limit_counts_only_contacts(
    monkeypatch, worth_workers
):
    walls, rays = np.split(np.random.default_rng(2).uniform(0, 100, (300, 4)), [150])
    expected = sweep.hit(walls, rays)
    monkeypatch.setattr(hit, "_WORTH_WORKERS", worth_workers)
    monkeypatch.setattr(hit, "_EVENTS_FOR_A_SEGMENT", 1)
    monkeypatch.setattr(hit, "BATCH", 301)
    turns = mock.Mock(wraps=hit.by_sweep)
    monkeypatch.setattr(hit, "by_sweep", turns)
    monkeypatch.setattr(hit, "work_budget_for", lambda size: (0, 0))
    monkeypatch.delattr(hit, "_candidates")
    with ThreadPoolExecutor(1) as pool:
        assert sweep.hit(walls, rays, workers=pool, limit=300) == expected
    assert turns.called


def test_batches_keep_their_numbers_and_a_path_has_one_contact(monkeypatch):
    paths = lines([[(6, 9), (6, y), (9, y), (7, y), (9, 0)] for y in (1, 2, 3)])
    expected = sweep.hit(WALLS, paths)
    monkeypatch.setattr(hit, "_BATCH", 3)
    done = []
    assert sweep.hit(WALLS, paths, progress=done.append) == expected
    assert ([c.segment for c in expected], done) == ([1, 5, 9], [0.25, 0.5, 0.75, 1])


def test_the_limit_and_the_workers_are_checked():
    with pytest.raises(sweep.InputError, match="more than 3"):
        sweep.hit(WALLS, [(9, 1, 6, 2)] * 2, limit=3)
    with pytest.raises(sweep.InputError, match="workers"):
        sweep.hit(WALLS, [], workers=0)


def test_a_path_meets_only_the_walls_of_its_own_value():
    found = sweep.hit(WALLS, [(9, 1, 0, 1)] * 3, same=["a", "b", "a", "b", "c"])
    assert [(c.path, c.wall, c.point) for c in found] == [(0, 0, (4, 1)), (1, 1, (8, 1))]
    assert "same value" in table_of(found).caption.question


def test_the_command_takes_same_and_names_degrees(command, scratch):
    rows = "floor,wkt\n" + "".join(
        f'{floor},"SRID=4326;LINESTRING ({floor} 0, {floor} 2)"\n' for floor in (1, 2)
    )
    (scratch / "walls.csv").write_text(rows)
    (scratch / "paths.csv").write_text('floor,wkt\n2,"LINESTRING (0 1, 3 1)"\n')
    done = command("hit", "walls.csv", "paths.csv", "--same", "floor")
    assert done.stdout.splitlines()[1].startswith("2,1,")
    assert "1 of 1 path hit a wall; distances are in degrees" in done.stderr

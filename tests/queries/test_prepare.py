"""An index may change what a question costs, and nothing else."""

import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checking.strategies import any_paths
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from sweep.engine.finding import job_for
from sweep.index import layers as index
from sweep.model import segments as model
from sweep.queries import hit
from sweep.queries.query import Query, build_scene
from sweep.queries.report import table_of

lines = sweep.Segments.from_lines
READINGS = ["decimal", "binary"]


def answers(first, second, **options):
    found = sweep.intersections(first, second, **options)
    return (
        [(each, each.features, each.labels) for each in found],
        found.pairs().tolist(),
        found.feature_pairs().tolist(),
        len(first) and len(second) and sweep.check(first, second, **options),
        list(sweep.hit(second, first, **options)),
    )


def assert_identical(first, second, **options):
    with pytest.MonkeyPatch.context() as patch:
        # With no credit every probe gives up, and the whole scene is swept.
        for module in (index, hit):
            patch.setattr(module, "work_budget_for", lambda size: (-1, 0))
        swept = answers(first, second, **options)
    assert answers(first, second, **options) == swept
    assert answers(first, sweep.prepare(second), **options) == swept
    return swept


@settings(max_examples=80)
@given(any_paths, st.sampled_from(READINGS))
def test_the_answers_are_those_of_the_whole_sweep(paths, numbers):
    assert_identical(lines(paths[::2]), lines(paths[1::2]), numbers=numbers)


def lattice(count, seed):
    """Short paths on few points, so that many touch and overlap, and the tree has many levels."""
    random = np.random.default_rng(seed)
    return random.integers(0, 24, (count, 1, 2)) + random.integers(-2, 3, (count, 3, 2))


@pytest.mark.parametrize("numbers", READINGS)
@pytest.mark.parametrize(
    "form", ["{}e-1", "6672000.{:02}", "1.00000000000{:03}", "{}e-323", "{}e-170", "{}e306"]
)
def test_the_same_in_a_deep_tree_at_any_scale(form, numbers):
    typed = np.vectorize(lambda value: float(form.format(value + 2)))
    first, second = lines(typed(lattice(12, 1))), lines(typed(lattice(50, 2)))
    found, *_, contacts = assert_identical(first, second, numbers=numbers)
    assert found and contacts


@pytest.mark.parametrize("numbers", READINGS)
def test_a_box_as_thin_as_its_line_keeps_what_only_just_touches(numbers):
    wall = [(i / 10, 3 * i / 10, (i + 3) / 10, 3 * (i + 3) / 10) for i in range(0, 120, 3)]
    paths = [(i / 10 + 1, 3 * i / 10, i / 10, 3 * i / 10) for i in range(1, 120, 2)]
    *_, contacts = assert_identical(paths, wall, numbers=numbers)
    assert len(contacts) == 60 if numbers == "decimal" else 0 < len(contacts) < 60


def test_the_same_in_groups():
    first, second = lines(lattice(30, 3)), lines(lattice(30, 4))
    assert all(assert_identical(first, second, same=np.arange(60) % 3))


def test_the_same_on_workers_and_with_either_layer_prepared():
    first, second = lines(lattice(30, 3)), lines(lattice(60, 4))
    expected = list(sweep.intersections(first, second, through=True))
    with ThreadPoolExecutor(2) as pool:
        for pair in ((sweep.prepare(first), second), map(sweep.prepare, (first, second))):
            assert list(sweep.intersections(*pair, workers=pool, through=True)) == expected != []


def hatch(size):
    x = np.arange(size)
    return np.column_stack([x, 0 * x, x + 2 * size, 0 * x + 2 * size])


@pytest.mark.parametrize("prepare", [sweep.prepare, np.asarray])
def test_only_what_meets_the_other_layer_is_swept(prepare):
    scene = build_scene([(2100, 2000, 2101.5, 2000), (-5, 0, -1, 0)], prepare(hatch(1500)), Query())
    assert job_for(scene).ids.tolist() == [0, 102, 103]


def test_a_few_lines_through_a_tangle_leave_the_rest_of_it_out():
    tangle, lines = np.split(np.random.default_rng(2).uniform(0, 100, (1005, 4)), [1000])
    ids = job_for(build_scene(sweep.prepare(tangle), lines, Query())).ids
    meets = np.isin([sweep.classify_many(line, tangle) for line in lines], (1, 4)).any(axis=0)
    assert ids.tolist() == [*np.flatnonzero(meets), *range(1000, 1005)]


def test_two_large_layers_are_indexed_only_if_they_are_tangles():
    random = np.random.default_rng(3)
    starts = random.uniform(0, 1000, (2, 4000, 2))
    first, second = np.concatenate([starts, starts + random.uniform(0, 1, starts.shape)], axis=2)
    assert job_for(build_scene(first, second, Query())).ids is None
    first, second = random.uniform(0, 1000, (2, 4000, 4))
    assert len(job_for(build_scene(first, second + 999, Query())).ids) == 0


def test_layers_that_meet_everywhere_are_swept_whole():
    y = np.arange(400)
    star = np.column_stack([-1 + 0 * y, -y, 1 + 0 * y, y])
    assert job_for(build_scene(star[::2], star[1::2], Query())).ids is None


@pytest.mark.parametrize("path", [(150, 100, 160, 100), (110, 100, 120, 110), (-9, 0, -8, 0)])
def test_a_prepared_layer_is_not_read_again(path, monkeypatch):
    walls = sweep.prepare(hatch(100))
    expected = answers([path], walls)
    for module, name in ((model, "_joined_rows"), (index, "Tree")):
        monkeypatch.delattr(module, name)
    assert answers([path], walls) == expected
    sweep.intersections([path], walls, through=True).columns(exact=True)
    sweep.hit(walls, [path]).columns()


def test_a_prepared_layer_is_the_same_input(scratch):
    town = sweep.read("data/town.geojson")
    prepared = pickle.loads(pickle.dumps(sweep.prepare(town)))
    assert type(prepared) is sweep.Segments and sweep.prepare(prepared) is prepared
    assert (prepared.labels, prepared.numbers) == (town.labels, "decimal")
    assert sweep.intersections(prepared) == sweep.intersections(town)
    assert sweep.near(prepared, 2) == sweep.near(town, 2)
    assert index.prepared_tree(town) is None


def test_changing_the_array_does_not_change_the_walls():
    rows = np.array([[1.0, -1, 1, 1]])
    walls = sweep.prepare(rows)
    rows += 5
    assert sweep.hit(walls, [(0, 0, 9, 0)])[0].point == (1, 0)


@pytest.mark.parametrize("numbers", [None, *READINGS])
def test_a_few_rows_are_answered_as_any_other_input_is(numbers, scratch):
    walls = sweep.read("data/level.csv")
    cars = np.random.default_rng(1).integers(0, 600, (40, 4)) / 10
    expected = sweep.hit(walls, cars, numbers=numbers)
    for rows in (list(map(tuple, cars.tolist())), cars):
        found = sweep.hit(sweep.prepare(walls), rows, numbers=numbers)
        assert found == expected and len(found) > 9
    cars += 1
    assert (
        table_of(found).segments.coordinates.tolist()
        == table_of(expected).segments.coordinates.tolist()
    )
    assert pickle.loads(pickle.dumps(found)).to_pandas().equals(expected.to_pandas())


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([(0, 0, 1, np.nan)], {}, "finite"),
        ([(0, 0, 1, 2**60 + 1)], {}, "would change"),
        ([(0, 0, 1, "1")], {}, "not a number"),
        (np.zeros((2, 3)), {}, "shape"),
        ([(0, 0, 1, 1)], {"numbers": "roman"}, "roman"),
        ([(0, 0, 1, 1)], {"limit": 1}, "more than 1"),
    ],
)
def test_and_refused_as_any_other_is(rows, options, message):
    with pytest.raises(sweep.InputError, match=message):
        sweep.hit(sweep.prepare(hatch(9)), rows, **options)


def test_threads_share_it():
    walls, paths = sweep.prepare(lines(lattice(100, 5))), [lines(lattice(40, i)) for i in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda each: sweep.hit(walls, each), paths))
    assert together == [sweep.hit(walls, each) for each in paths]


def test_a_car_off_the_level_is_no_cause_for_a_warning(scratch):
    walls = sweep.prepare(sweep.read("data/level.csv"))
    with warnings.catch_warnings(action="error"):
        assert not sweep.hit(walls, [(-900, -900, -901, -900)])


def test_nothing_can_be_prepared_too():
    assert not sweep.hit(sweep.prepare([]), [(0, 0, 1, 1)])
    assert not sweep.intersections([], sweep.prepare([(0, 0, 1, 1)]))

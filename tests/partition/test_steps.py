"""The steps of a partitioned run, against the run in memory."""

import io
import os
import random
from pathlib import Path

import geopandas
import numpy as np
import pandas
import pytest

import sweep
from sweep.partition import Budget, choose_borders, sample_of

CROSS = [[(0, 0), (4, 4)], [(0, 4), (4, 0)]]


def degenerate(seed, count=20):
    """Paths and rings on a small grid of tenths, and many stretches of two lines across it."""
    pick = random.Random(seed).randint
    paths = []
    for _ in range(count):
        x = pick(0, 12)
        path = [(x := x + pick(-3, 3), pick(0, 4)) for _ in range(pick(1, 4))]
        slope = pick(0, 1)
        stretch = [(x, slope * x) for x in (pick(-4, 16), pick(-4, 16))]
        paths.append([stretch, path, path + path[:1]][pick(0, 2)])
    return [[(x / 10, y / 10) for x, y in path] for path in paths]


@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"numbers": "binary", "exact": True},
        {"kinds": ["overlap", "self"]},
        {"same": "level", "keep": ["level", "name"]},
        {"same": "level=0,absent=1", "through": True},
        {"self_only": True},
        {"read": {"where": "level!=1"}},
        {"against": "b.parquet"},
        {"against": "b.parquet", "same": "level", "keep": ["name"]},
    ],
    ids=str,
)
def test_the_rows_are_those_of_the_run_in_memory(no_dask, save, partitioned, in_memory, request_):
    seed = str(request_)
    save("a/part-10.parquet", degenerate(f"a{seed}"), level=[0, 1, None, 2] * 5)
    save("a/part-2.parquet", degenerate(f"b{seed}", 8), name=list("abcdefgh"))
    save("b.parquet", degenerate(f"c{seed}", 12), level=["0", "1"] * 6)
    rules = dict(request_)
    layers = ["a", *filter(None, [rules.pop("against", None)])]
    outcome = partitioned(no_dask, *layers, **rules)
    assert Path("out.csv").read_bytes() == in_memory(*layers, **rules)
    kinds = pandas.read_csv("out.csv")["kind"].value_counts().to_dict()
    assert {kind: count for kind, count in outcome.counts.items() if count} == kinds != {}


@pytest.mark.parametrize("name", ["out.jsonl", "out.geojson", "out.parquet"])
@pytest.mark.parametrize("rows", ["none", "of one feature", "of both sorts"])
def test_each_format_is_whole_and_of_one_type(no_dask, save, partitioned, in_memory, name, rows):
    knots = [[(x, 0), (x + 2, 2), (x + 2, 0), (x, 2)] for x in range(10, 40, 5)]
    paths = {"none": CROSS[:1], "of one feature": knots, "of both sorts": knots + CROSS}[rows]
    save("a.parquet", paths, n=range(len(paths)))
    partitioned(no_dask, "a.parquet", to=name, keep=["n"])
    expected = in_memory("a.parquet", format=name[4:], keep=["n"])
    if name == "out.parquet":
        whole, parts = geopandas.read_parquet(io.BytesIO(expected)), geopandas.read_parquet(name)
        assert parts.equals(whole)
        assert parts.crs == "EPSG:3857"
    else:
        assert Path(name).read_bytes() == expected
    assert sorted(os.listdir()) == ["a.parquet", name]


def test_a_folder_of_other_maps_in_one_zone(no_dask, save, partitioned, in_memory):
    save("maps/c.parquet", [[(24, 60.2), (24.4, 60.2)]], crs=4326)
    Path("maps/a.wkt").write_text("SRID=4326;LINESTRING (24 60, 24.3 60.3)\n")
    Path("maps/b.wkt").write_text("SRID=4326;LINESTRING (23.7 60.3, 24.4 60)\n")
    Path("maps/empty.wkt").touch()
    with pytest.warns(sweep.InputWarning, match="empty.wkt"):
        assert partitioned(no_dask, "maps", read={"crs": "utm"}).counts["crossing"] == 2
        assert Path("out.csv").read_bytes() == in_memory("maps", read={"crs": "utm"})


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"keep": ["absent"]}, "no feature has the attribute"),
        ({"same": "absent"}, "no feature has the attribute"),
        ({"read": {"where": "absent"}}, "no file has the attribute"),
        ({"limit": 40}, "the answer lists more"),
        ({"budget": Budget(12, 4, 8)}, r"segments reach the line x = .*more memory"),
        ({"to": "out.gpkg"}, "built whole"),
        ({"to": "a.parquet"}, "also an input"),
    ],
)
def test_a_refusal_leaves_nothing(no_dask, save, partitioned, request_, message):
    save("a.parquet", degenerate(0))
    with pytest.raises(sweep.InputError, match=message):
        partitioned(no_dask, "a.parquet", **{"to": "out.parquet", **request_})
    assert os.listdir() == ["a.parquet"]


def test_only_a_folder_of_parts_is_replaced_and_only_by_a_whole_one(
    no_dask, save, partitioned, monkeypatch
):
    partitioned(no_dask, save("a.parquet", degenerate(0)), to="out.parquet")
    before = {part: part.read_bytes() for part in Path("out.parquet").iterdir()}
    assert len(before) > 1

    def interrupted(path, target, rename=Path.rename):
        if path.name == "whole":
            raise KeyboardInterrupt
        return rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", interrupted)
        partitioned(no_dask, save("a.parquet", CROSS), to="out.parquet")
    assert {part: part.read_bytes() for part in Path("out.parquet").iterdir()} == before
    with pytest.raises(sweep.InputError, match="also an input"):
        partitioned(no_dask, "out.parquet", to="out.parquet")

    partitioned(no_dask, "a.parquet", to="out.parquet/")
    assert os.listdir("out.parquet") == ["part-00000.parquet"]
    Path("out.parquet/notes.txt").touch()
    with pytest.raises(sweep.InputError, match="holds other files"):
        partitioned(no_dask, "a.parquet", to="out.parquet", overwrite=True)
    assert sorted(os.listdir()) == ["a.parquet", "out.parquet"]


@pytest.mark.parametrize("name", ["part-0.parquet", "part-00000.parquet", "year=1/a.parquet"])
def test_a_data_set_of_the_users_needs_overwrite(no_dask, save, partitioned, name):
    os.mkdir("out.parquet")
    theirs = Path(save(f"out.parquet/{name}", CROSS, sales=[7, 8]))
    with pytest.raises(sweep.InputError, match=r"did not write.*--overwrite"):
        partitioned(no_dask, save("a.parquet", CROSS), to="out.parquet")
    assert pandas.read_parquet(theirs)["sales"].tolist() == [7, 8]
    partitioned(no_dask, "a.parquet", to="out.parquet", overwrite=True)
    assert pandas.read_parquet("out.parquet")["kind"].tolist() == ["crossing"]


def test_strips_follow_the_data():
    random = np.random.default_rng(0)
    x = np.concatenate([random.uniform(0, 1000, 50_000), random.uniform(500, 501, 50_000)])
    rows = np.column_stack([x, x, x + 0.001, x])
    budget = Budget(0, 5_000, 15_000)
    borders = choose_borders(
        [sample_of(some, budget.usual) for some in np.split(rows, 10)], budget, 1
    )
    sizes = np.bincount(np.searchsorted(borders, x, "right"))
    assert len(sizes) < 25
    assert sizes.max() < 5_500


def test_too_many_on_one_vertical_line_are_refused():
    rows, budget = np.tile([7.0, 0, 7, 1], (100, 1)), Budget(0, 10, 30)
    with pytest.raises(sweep.InputError, match="about 100 segments reach the line x = 7,"):
        choose_borders([sample_of(rows, budget.usual)], budget, 1)


@pytest.mark.parametrize("seed", range(8))
def test_through_another_layer_is_as_in_memory_or_refused(
    no_dask, save, partitioned, in_memory, seed
):
    """Tracks run along gates, for a short way or across a strip's border."""
    pick = random.Random(seed).randint
    gates = [[(x, 0), (x + 3, 0), (x + 6, 0)] for x in range(0, 40, 10)]
    tracks = [[(x + 1, 1), (x + 1, 0), (x + pick(2, 4), 0), (x + 5, pick(-1, 1))] for x in (0, 30)]
    layers = save("a.parquet", gates), save("b.parquet", tracks)
    try:
        partitioned(no_dask, *layers, through=True, budget=Budget(12, 2 + seed, 10_000))
    except sweep.InputError as error:
        assert "run along each other" in str(error)
    else:
        assert Path("out.csv").read_bytes() == in_memory(*layers, through=True)

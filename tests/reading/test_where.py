import io
import json
import pickle
import re

import geopandas
import numpy as np
import pandas
import pytest
import shapely
from click.testing import CliRunner

import sweep
from sweep.cli.main import main

ROWS = [
    {"name": "a", "road": "main", "lanes": 2, "lit": True},
    {"name": "b", "road": "side, old", "lanes": 1.5, "lit": False},
    {"name": "c", "road": None, "lanes": None, "lit": True},
]
LINES = shapely.from_wkt([f"MULTILINESTRING ((0 {y}, 1 {y}, 2 9), (5 {y}, 6 9))" for y in range(3)])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("where")
    frame = geopandas.GeoDataFrame(ROWS, geometry=LINES, crs=4326)
    frame.to_file(folder / "a.gpkg")
    frame.to_parquet(folder / "a.parquet")
    frame.to_csv(folder / "a.csv", index=False)
    (folder / "a.geojson").write_text(frame.to_json(drop_id=True))
    (folder / "b.wkt").write_text("LINESTRING (0.5 -1, 0.5 5)")
    return folder


@pytest.fixture(autouse=True)
def in_the_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("road", "ab"),
        ("ROAD = main, other", "a"),
        ("road!=main", "bc"),
        ("road=side, old", "b"),
        ("road=", "c"),
        ("lanes=2", "a"),
        ("lanes==2.0,1.5", "ab"),
        ("lit=true", "ac"),
        (["lit=TRUE", "lanes"], "a"),
        ([], "abc"),
        ("lanes>1.5", "a"),
        ("lanes >= 1.5", "ab"),
        ("lanes<10", "ab"),
        (["lanes<=15e-1", "lanes>-1"], "b"),
        ("road!=a>1", "abc"),
    ],
)
@pytest.mark.parametrize("name", ["a.gpkg", "a.parquet", "a.csv", "a.geojson"])
def test_every_format_keeps_the_same_features(name, where, kept):
    segments = pickle.loads(pickle.dumps(sweep.read(name, where=where)))
    assert "".join(segments.labels) == "".join(segments.attribute("name")) == kept
    assert segments.coordinates[::3, 1].tolist() == ["abc".index(label) for label in kept]
    assert segments.features.tolist() == [at // 3 for at in range(3 * len(kept))]
    assert segments.paths.tolist() == [0, 0, 1, 2, 2, 3, 4, 4, 5][: 3 * len(kept)]


def test_a_label_stays_the_place_in_the_file(load):
    assert load("c.csv", "x1,y1,x2,y2,k\n0,0,1,1,\n0,0,2,1,y\n", where="k").labels == ("3",)


def test_a_file_without_the_attribute_is_passed_over():
    line = ["find", "b.wkt", "--against", "a.csv", "--where", "lit=true", "--format", "jsonl"]
    result = CliRunner().invoke(main, [*line, "--where", "road"])
    assert json.loads(result.stdout)["features"] == ["b.wkt:1", "a.csv:a"]
    assert "where lit=true and road" in result.stderr
    result = CliRunner().invoke(main, [*line, "--where", "rood"])
    assert result.exit_code == 2
    assert 'no file has the attribute "rood"; the input has: road, name, lanes' in result.stderr


def test_a_value_may_be_quoted_as_in_sql():
    assert (
        sweep.read("a.csv", where="road='main'").labels
        == sweep.read("a.csv", where="road=main").labels
        != ()
    )


def test_a_condition_that_nothing_meets_gets_a_warning():
    with pytest.warns(sweep.InputWarning, match="a.csv: no feature meets --where road=none"):
        assert not sweep.read("a.csv", where="road=none")


@pytest.mark.parametrize("where", ["road!=Main", "road=MAIN"])
def test_a_value_in_another_letter_case_is_a_doubt(where):
    with pytest.raises(sweep.InputError, match="minds letter case, and the file has main"):
        sweep.read("a.csv", "b.wkt", where=where)


@pytest.mark.parametrize(
    "where", ["", "=a", "lanes>two", "lanes>=two", "lanes<>1", "lanes<", ">1", {"road": "main"}, 3]
)
def test_another_form_is_refused(where):
    with pytest.raises(sweep.InputError, match="--where takes NAME, NAME=A,B or NAME!=A,B"):
        sweep.read("a.csv", where=where)


@pytest.mark.parametrize("name", ["b.gpkg", "b.fgb", "b.parquet", "b.csv"])
def test_short_floats_and_times_compare_alike_in_every_format(name):
    times = pandas.to_datetime(["2020-01-01 00:00:00.0", "2020-01-01 10:30:00.5", None])
    columns = {"name": list("abc"), "w": np.array([0.1, 0.3, np.nan], "f4"), "t": times}
    frame = geopandas.GeoDataFrame(columns, geometry=LINES, crs=4326)
    {"b.csv": frame.to_csv, "b.parquet": frame.to_parquet}.get(name, frame.to_file)(name)
    for where in ("w=0.1", "t=2020-01-01", "t=2020-01-01T00:00:00"):
        assert sweep.read(name, where=where).labels == ("a",)
    assert sweep.read(name, where="t=2020-01-01 10:30:00.5").labels == ("b",)
    for where in ("w>0.1", "w>=0.3", "t>2020-01-01", "t>=2020-01-01T10:30:00.5"):
        assert sweep.read(name, where=where).labels == ("b",)


def test_names_that_differ_only_in_case_are_one_to_where_and_two_in_the_output(load):
    rows = [{"fixme": "a", "WKT": "c"}, {"FIXME": "b"}, {"fixme": "a", "FIXME": "b"}, {}]
    line = {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}
    features = [
        {"type": "Feature", "id": at, "properties": row, "geometry": line}
        for at, row in enumerate(rows)
    ]
    whole = load("c.geojson", json.dumps({"type": "FeatureCollection", "features": features}))
    for where, kept in [("fixme", "012"), ("fixme=b", "12"), ("FIXME!=a", "13")]:
        assert "".join(sweep.read("c.geojson", where=where).labels) == kept
    columns = sweep.split(whole).columns()
    assert list(columns) == ["feature", "fixme", "feature_WKT", "id", "feature_FIXME"]
    assert list(columns["feature_FIXME"]) == [None, "b", "b", None]


def test_the_files_of_a_layer_count_as_one(tmp_path):
    for name, column in [("tiles/a.csv", "road"), ("tiles/b.csv", "wall"), ("rest/c.csv", "wall")]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"x1,y1,x2,y2,{column}\n0,0,1,1,y\n")
    for where, kept in [("road", "a"), ("road!=y", "bc")]:
        labels = sweep.read(tmp_path / "tiles", tmp_path / "rest", where=where).labels
        assert "".join(label.removesuffix(".csv:2")[-1] for label in labels) == kept


def with_values(*values):
    rows = (f"{'abcdef'[at]},{value},0,0,1,1\n" for at, value in enumerate(values))
    return "name,v,x1,y1,x2,y2\n" + "".join(rows)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("values", "where", "kept"),
    [
        (["9", "10", ""], "v<10", "a"),
        (["9007199254740993", "9007199254740992"], "v>9007199254740992", "a"),
        (["2024-05-31T12:00+03:00", "2024-05-31T10:00Z"], "v<2024-05-31T11:30+02:00", "a"),
        (["2024/05/30", "2024-05-31", "2024-05-31 00:01"], "v<=2024-05-31", "ab"),
        (["08:15", "17:00:01"], "v<17:00", "a"),
        (["50", "walk"], ["v>30", "name!=b"], "a"),
    ],
)
def test_comparisons(load, values, where, kept):
    assert "".join(load("c.csv", with_values(*values), where=where).labels) == kept


@pytest.mark.parametrize(
    ("values", "where", "message"),
    [
        (["50", "30 mph", "walk", ""], "v>0", '"30 mph", which is not a number.*--partial'),
        (["2024-06-01", "2024-06-01T10:00Z"], "v>2024-05-31", "give a zone"),
        (["2024-06-01", "06/01/2024"], "v>2024-05-31", "which is not a date"),
    ],
)
def test_a_value_that_cannot_be_compared_is_refused(load, refusal, values, where, message):
    assert re.search(message, refusal("c.csv", with_values(*values), where=where))
    assert load("c.csv", with_values(*values), where=where, partial=True).labels == ("a",)


def test_only_leaving_out_may_name_an_absent_attribute():
    assert sweep.read("a.csv", where="tunnel!=x").labels == tuple("abc")
    for where in ("tunnel!=", "tunnel=x", "tunnel<1", "rood!=x", "Roads!=x"):
        with pytest.raises(sweep.InputError, match="no file has the attribute"):
            sweep.read("a.csv", where=where)


@pytest.mark.parametrize(
    "command",
    [
        "find {} --against {}",
        "check {} --against {} --all",
        "hit {} {}",
        "split {} --against {}",
        "near {} --against {} --within 2",
    ],
)
def test_each_layer_has_its_own_conditions(tmp_path, monkeypatch, command):
    head, first, second = "name,v,x1,y1,x2,y2\n", "a,1,0,0,4,4\nb,1,4,-1,9,-1\n", "c,2,0,4,4,0\n"
    for name, rows in [("all", first + second + "d,2,1,0,1,9\n"), ("1", first), ("2", second)]:
        (tmp_path / f"{name}.csv").write_text(head + rows)
    monkeypatch.chdir(tmp_path)
    apart = CliRunner().invoke(main, command.format("1.csv", "2.csv")).stdout
    line = command.format("all.csv", "all.csv") + " --where-a v=1 --where-b v>1 --where name!=d"
    assert CliRunner().invoke(main, line).stdout == re.sub(r"\d\.csv", "all.csv", apart)
    assert len(apart.splitlines()) > 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.csv --where-b lit", "name one with --against"),
        ("a.csv --against b.wkt --where-b lit", "no file that --where-b is for has"),
    ],
)
def test_a_condition_for_a_layer_that_cannot_meet_it(line, message):
    result = CliRunner().invoke(main, f"find {line}")
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize("where", ["lanes=>1", "lanes =< 1", "lanes>=many"])
def test_a_mistyped_comparison_is_not_taken_for_a_value(where):
    with pytest.raises(sweep.InputError, match="--where takes NAME"):
        sweep.read(io.StringIO("x1,y1,x2,y2,lanes\n0,0,1,1,2\n"), where=where)

"""Writing into a GeoPackage that is there already."""

import os
import sqlite3
import warnings
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import geopandas
import pyogrio
import pytest
import shapely

import sweep
from sweep.queries.report import table_of
from sweep.writing.formats import gpkg


@pytest.fixture
def found(load):
    lines = load("a.wkt", "LINESTRING (0 0, 2 2)\nLINESTRING (0 2, 2 0)")
    points = geopandas.GeoDataFrame(geometry=[shapely.Point(5, 5)] * 3, crs=3857)
    points.to_file("project.gpkg", layer="wells")
    return sweep.intersections(lines)


def sizes():
    names = pyogrio.list_layers("project.gpkg")[:, 0]
    return {name: len(pyogrio.read_dataframe("project.gpkg", layer=name)) for name in names}


def test_only_our_layer_of_that_name_is_replaced(found):
    sweep.write(sweep.intersections([(0, 0, 1, 1)]), "project.gpkg")
    with warnings.catch_warnings(action="error"):
        sweep.write(found, "project.gpkg")
    assert sizes() == {"wells": 3, "intersections": 1}
    assert sorted(os.listdir()) == ["a.wkt", "project.gpkg"]


@pytest.mark.parametrize(
    "statement",
    [
        "ALTER TABLE nodes ADD COLUMN remark TEXT",
        "UPDATE gpkg_contents SET description = 'Surveyed' WHERE table_name = 'nodes'",
        None,
    ],
)
def test_a_layer_of_the_users_needs_overwrite(found, command, statement):
    line = "split", "a.wkt", "--nodes", "-o", "project.gpkg"
    if statement:
        assert command(*line).returncode == 0
        with closing(sqlite3.connect("project.gpkg", isolation_level=None)) as gis:
            gis.execute(statement)
    else:
        geopandas.read_file("project.gpkg").to_file("project.gpkg", layer="Nodes")
    before = Path("project.gpkg").read_bytes()
    refused = command(*line)
    assert (refused.returncode, "--overwrite" in refused.stderr) == (2, True)
    assert Path("project.gpkg").read_bytes() == before
    assert command(*line, "--overwrite").returncode == 0
    assert sizes() == {"wells": 3, "pieces": 4, "nodes": 5}


def test_a_layer_in_the_way_is_refused_before_the_input_is_read(found, command):
    geopandas.read_file("project.gpkg").to_file("project.gpkg", layer="pairs")
    Path("bad.wkt").write_text("LINESTRING (0 0, 1)")
    assert "--overwrite" in command("find", "bad.wkt", "--by-pair", "-o", "project.gpkg").stderr
    assert command("find", "a.wkt", "-o", "project.gpkg").returncode == 0


def test_a_layer_without_our_mark_is_known_by_its_fields(found):
    frame = geopandas.GeoDataFrame.from_features(found, crs=3857)
    frame.iloc[[0, 0]].to_file("project.gpkg", layer="intersections")
    sweep.write(found, "project.gpkg")
    assert sizes() == {"wells": 3, "intersections": 1}
    frame.drop(columns="segments").to_file("project.gpkg", layer="intersections")
    with pytest.raises(sweep.InputError, match="not as sweep wrote it"):
        sweep.write(found, "project.gpkg")


def test_a_failure_after_the_first_layer_changes_nothing(found):
    table, before = table_of(found), Path("project.gpkg").read_bytes()
    with pytest.raises(sweep.InputError, match="GDAL cannot write"):
        gpkg.update_geopackage(
            replace(table, companions=(replace(table, name="gpkg_contents"),)), "project.gpkg", True
        )
    assert Path("project.gpkg").read_bytes() == before


def test_edits_in_the_journal_of_an_open_program_are_kept(found):
    with closing(sqlite3.connect("project.gpkg", isolation_level=None)) as gis:
        gis.execute("PRAGMA journal_mode = WAL")
        gis.execute("DELETE FROM wells WHERE fid = 1")
        sweep.write(found, "project.gpkg")
        assert gis.execute("SELECT count(*) FROM intersections").fetchone() == (1,)
    assert sizes() == {"wells": 2, "intersections": 1}


def test_a_locked_file_is_refused(found, monkeypatch):
    monkeypatch.setattr(gpkg, "_SECONDS_FOR_A_LOCK", 0)
    with closing(sqlite3.connect("project.gpkg", isolation_level=None)) as gis:
        gis.execute("BEGIN IMMEDIATE")
        with pytest.raises(sweep.InputError, match="locked"):
            sweep.write(found, "project.gpkg")
    assert sizes() == {"wells": 3}


def test_another_database_is_refused_and_any_other_file_replaced(found):
    os.remove("project.gpkg")
    with closing(sqlite3.connect("project.gpkg")) as database:
        database.execute("CREATE TABLE accounts (sum)")
    with pytest.raises(sweep.InputError, match="cannot update it as a GeoPackage"):
        sweep.write(found, "project.gpkg")
    Path("project.gpkg").write_bytes(b"")
    sweep.write(found, "project.gpkg")
    assert sizes() == {"intersections": 1}


def test_our_nodes_go_with_their_pieces_and_the_users_stay(found):
    lines = sweep.read("a.wkt")
    for nodes in (True, False, True, False):
        sweep.write(sweep.split(lines, nodes=nodes), "project.gpkg")
        assert sizes() == {"wells": 3, "pieces": 4} | ({"nodes": 5} if nodes else {})
    with closing(sqlite3.connect("project.gpkg")) as database:
        assert not any("nodes" in line for line in database.iterdump())
    geopandas.read_file("project.gpkg", layer="wells").to_file("project.gpkg", layer="nodes")
    sweep.write(sweep.split(lines), "project.gpkg")
    assert sizes() == {"wells": 3, "pieces": 4, "nodes": 3}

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
    for name in ("wells", "Intersections"):
        points.to_file("project.gpkg", layer=name)
    return sweep.intersections(lines)


def sizes():
    names = pyogrio.list_layers("project.gpkg")[:, 0]
    return {name: len(pyogrio.read_dataframe("project.gpkg", layer=name)) for name in names}


def test_only_the_layer_of_that_name_is_replaced(found):
    with warnings.catch_warnings(action="error"):
        sweep.write(found, "project.gpkg")
    assert sizes() == {"wells": 3, "intersections": 1}
    assert sorted(os.listdir()) == ["a.wkt", "project.gpkg"]


def test_companions_are_further_layers(found):
    table = table_of(found)
    table = replace(table, companions=(replace(table, name="nodes"),))
    gpkg.update_geopackage(table, "project.gpkg")
    assert sizes() == {"wells": 3, "intersections": 1, "nodes": 1}
    Path("project.gpkg").write_bytes(gpkg.write_geopackage(table))
    assert sizes() == {"intersections": 1, "nodes": 1}


def test_a_failure_after_the_first_layer_changes_nothing(found):
    table, before = table_of(found), Path("project.gpkg").read_bytes()
    with pytest.raises(sweep.InputError, match="GDAL cannot write"):
        gpkg.update_geopackage(
            replace(table, companions=(replace(table, name="gpkg_contents"),)), "project.gpkg"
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
    assert sizes() == {"wells": 3, "Intersections": 3}


def test_another_database_is_refused_and_any_other_file_replaced(found):
    os.remove("project.gpkg")
    with closing(sqlite3.connect("project.gpkg")) as database:
        database.execute("CREATE TABLE accounts (sum)")
    with pytest.raises(sweep.InputError, match="cannot update it as a GeoPackage"):
        sweep.write(found, "project.gpkg")
    Path("project.gpkg").write_bytes(b"")
    sweep.write(found, "project.gpkg")
    assert sizes() == {"intersections": 1}


def test_nodes_that_outlast_their_pieces_get_a_warning(found):
    sweep.write(sweep.split(sweep.read("a.wkt"), nodes=True), "project.gpkg")
    with pytest.warns(sweep.InputWarning, match="keeps its layer nodes"):
        sweep.write(sweep.split(sweep.read("a.wkt")), "project.gpkg")

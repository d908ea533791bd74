"""Damaged files give sound segments, or an InputError of one line."""

import io
import os
import random
import warnings

import numpy as np
import pytest

import sweep
from sweep.reading.formats import csv

# Set SWEEP_FUZZ_ROUNDS for a longer run.
ROUNDS = int(os.environ.get("SWEEP_FUZZ_ROUNDS", "300"))

SEEDS = {
    "wkt": [
        "SRID=4326;LINESTRING Z (0 0 1, 4.5 4e0 2)\n# note\nMULTIPOINT (1 2, 3 4)\nPOINT EMPTY",
        "GEOMETRYCOLLECTION (POINT (1 1), MULTIPOLYGON (((0 0, 4 0, 0 3, 0 0)), EMPTY))",
        "MULTISURFACE Z (CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (0 0 1, 1 1 2, 2 0 3), "
        "(2 0 3, 0 0 1))))",
    ],
    "csv": [
        'Walls\nid,x1,y1,x2,y2,name\n1,0,0,4.5,4,"a, b"\n\n2,0,4,4,0,c\n',
        "x1;y1;x2;y2\n0;0;4,5;1.000,5\n# note\n0;4;4;0\n",
        "0 0 4 4\n0 4 4 0\n",
        "2\na: (0, 0) -> (4, 4)\nb: (0, 4) -> (4, 0)\n",
        " x1 | y1 | x2 | y2 | at\n---+---\n0 | 0 | 4 | 4 | 2024-05-01\n(1 row)\n",
        ",0,1,2,3\n0,0,0,4,4\nTotal,0,0,4,4\n",
        'id,wkt\n1,"LINESTRING (0 0, 4 4)"\n2,POINT (1 1)\n3,\n',
        "id,geom\n1,0101000020E6100000000000000000F03F0000000000000040\n"
        "2,01040000000100000001010000000000000000000840000000000000F03F\n",
        "mmsi,date,time,lon,lat,z\n1,13/5/24,9:10,1,1,5\n1,13/5/24,9:00,2,0,6\n1,14/5/24,8:00,181,91,\n",
        "id,t,wkt\n1,2024-05-01T10:00Z,POINT (0 0)\n1,2024-05-01T09:00Z,POINT (1 1)\n",
        'id|geom\n1|{"type":"LineString","coordinates":[[0,0],[4,4]]}\n2|{"paths":[[[0,4],[4,0]]]}\n',
        "shape_id,lat,lon,seq,part\na,0,0,2,1\na,4,4,1,1\nb,0,4,1,1\nb,4,0,2,1\n",
    ],
    "geojson": [
        '{"type":"FeatureCollection","crs":{"properties":{"name":"EPSG:3857"}},"features":[{"type"'
        ':"Feature","id":1,"properties":{"a_id":[1],"name":"a"},"geometry":{"type":"Polygon",'
        '"coordinates":[[[0,0],[4,0],[0,3]]]}},{"type":"Feature","geometry":null}]}',
        '[{"id":1,"t":2,"x":0,"y":0.5,"v":[1]},{"id":1,"t":1,"x":4,"y":4,"v":2}]',
        '{"hasM":true,"spatialReference":{"wkid":3857},"features":[{"attributes":{"id":1},"geometry"'
        ':{"rings":[[[0,0,1],[0,4,1],[4,0,1],[0,0,1]]]}},{"geometry":{"x":1,"y":2}}]}',
        '{"features":[1],"WKT":"LINESTRING (0 0, 4 4)"}\n{"id":2,"WKT":null}',
        '{"type":"MultiPoint","coordinates":[[1,2],[3,4,5]]}\n{"type":"GeometryCollection",'
        '"geometries":[{"type":"LineString","coordinates":[[0,0],[1,1]]}]}',
    ],
}
PIECES = [
    *"()[]{},;|\"'#:.-+e0179 \t\n\r\0\x0c\x1e\u00a0é٣\ufeff",
    *("EMPTY", "POINT", "POLYGON (", "SRID=1;", "nan", "1e999", "9" * 400, "null", "true", "[]"),
    *("{}", '""', '"a"', "[[]]", "\\ud800", "x", "y", "id", "wkt", "Total", "9" * 17, "FF", "00"),
]
COLUMNS = [None] * 6 + ["1,2,3,4", "2,3", "1,1,1", "wkt", "1", "id,x1,y1,order=2"]


def damaged(text, chance):
    for _ in range(chance.choice([1, 1, 2, 3, 6])):
        start = chance.randrange(len(text) + 1)
        stop = start + chance.choice([0, 0, 1, 1, 2, 3, 5, 20])
        elsewhere = text[chance.randrange(len(text) + 1) :][: chance.randrange(20)]
        text = (
            text[:start] + chance.choice(["", elsewhere, *chance.sample(PIECES, 3)]) + text[stop:]
        )
    return text


@pytest.mark.parametrize("format", SEEDS)
def test_a_result_or_an_input_error(format):
    chance, outcomes = random.Random(0), set()
    for _ in range(ROUNDS):
        text = damaged(chance.choice(SEEDS[format]), chance)
        columns = chance.choice(COLUMNS) if format == "csv" else None
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                warnings.simplefilter("ignore", sweep.InputWarning)
                named = chance.choice([format, format, None])
                segments = sweep.read(io.StringIO(text), format=named, columns=columns)
                for geometries in segments.geometries:
                    dict(geometries.columns)  # These are converted on first use.
        except sweep.InputError as error:
            assert "\n" not in str(error), (text, columns)
            outcomes.add("refused")
        except Exception as error:
            raise AssertionError((text, columns)) from error
        else:
            assert np.isfinite(segments.coordinates).all(), (text, columns)
            assert (segments.features < len(segments.labels)).all(), (text, columns)
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_the_fast_way_to_split_a_table_changes_nothing(monkeypatch):
    def outcome(text):
        try:
            segments = sweep.read(io.StringIO(text), format="csv")
        except sweep.InputError:
            return None
        attributes = {name: segments.attribute(name).tolist() for name in segments.attribute_names}
        return segments.coordinates.tolist(), segments.labels, segments.notes, attributes

    chance = random.Random(1)
    tables = [
        'id,x1,y1,x2,y2,name\n1,0,0,4.5,4,"a, ""b"""\n"2","0",4,4,0,c\n3,1,1,2,2,\n',
        'WKT;n\n"LINESTRING (0 0, 4 4)";a\n;b\nPOINT EMPTY;c\nPOINT (1 1);d\n',
        ",x1,y1,x2,y2\n,0,0,4,4\n\n# 1,1\n,,,,\n,0,4,4,0\n#7,1,1,2,2\n,1,1,2,2\n",
        " 0  0 4 4\n\n0 4 4 0\n1 1 2 2\n",
    ]
    texts = [damaged(chance.choice(tables), chance) for _ in range(ROUNDS)]
    monkeypatch.setattr(csv, "_BLOCK", 20)
    with warnings.catch_warnings(action="ignore"):
        fast = list(map(outcome, texts))
        monkeypatch.setattr(csv, "_regular_columns", lambda *_: None)
        assert [
            text for text, found in zip(texts, fast, strict=True) if outcome(text) != found
        ] == []
    assert any(fast)

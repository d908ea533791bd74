"""Heights, times and other values along a path, from tables."""

import pickle

import numpy as np
import pytest

import sweep
from sweep.model.features import M, Z
from sweep.model.segments import concatenate


def ends(segments, name):
    values = pickle.loads(pickle.dumps(segments)).values_at_ends(name, np.arange(len(segments)))
    return [" to ".join(map(str, row)) for row in values.tolist()]


@pytest.mark.parametrize(
    "header",
    [
        "x1,y1,z1,x2,y2,z2",
        "X,Y,Z,X2,Y2,Z2",
        "Start X (m),Start Y (m),Start Z (m),End X (m),End Y (m),End Z (m)",
        "from_lon,from_lat,from_alt,to_lon,to_lat,to_alt",
    ],
)
def test_heights_in_a_table_of_segments(load, header):
    segments = load("a.csv", f"{header}\n0,0,5,1,1,6\n,,1,,,2\n2,2,,3,3,0.5\n")
    assert ends(segments, Z) == ["5.0 to 6.0", "nan to 0.5"]
    assert not segments.has_vertex_column(M)


def test_heights_follow_the_order_of_the_vertices_and_the_selection(load):
    text = "id;seq;x;y;ele;m\na;2;1;1;2,5;20\nb;1;5;5;7;0\na;1;0;0;1,5;10\nb;2;6;6;7;1\n"
    assert ends(load("a.csv", text), Z) == ["1.5 to 2.5", "7.0 to 7.0"]
    assert ends(load("a.csv", text, where="id=b"), M) == ["0.0 to 1.0"]


def test_a_height_that_is_no_number_is_named_when_it_is_needed(load):
    segments = load("a.csv", "x,y,z\n0,0,1\n1,1,deep\n")
    with pytest.raises(sweep.InputError, match='line 3: "deep" in column z is not a num'):
        ends(segments, Z)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("2", "1e1", "2.0 to 10.0"),
        ("2", "NA", "2.0 to nan"),
        ("2", "fast", "2 to fast"),
        ("007", "012", "007 to 012"),
        ("", "fast", "None to fast"),
        ("2024-05-01 10:00", "", "2024-05-01 10:00:00 to None"),
        (
            "2024-05-01T10:00Z",
            "2024-05-01T13:00+02:00",
            "2024-05-01 10:00:00+00:00 to 2024-05-01 13:00:00+02:00",
        ),
        (
            "2024/05/01 10:00:00+00",
            "2024/05/01 10:00:07.5+00",
            "2024-05-01 10:00:00+00:00 to 2024-05-01 10:00:07.500000+00:00",
        ),
    ],
)
def test_an_attribute_that_varies_is_typed(load, first, second, expected):
    segments = load("a.csv", f"id,x,y,Value\n1,0,0,{first}\n1,4,0,{second}\n")
    assert ends(segments, "value") == [expected]
    assert segments.attribute("value").tolist() == [first or None]


@pytest.mark.parametrize("first", ["", "# "])
def test_ais_columns_need_no_option(load, first):
    text = (
        f"{first}SOG,MMSI,Latitude,Longitude\n8,219,60,24\n8,230,61,24\n9,219,60,25\n9,230,61,26\n"
    )
    ships = load("a.csv", text)
    assert ships.labels == ("219", "230")
    assert ships.coordinates.tolist() == [[24, 60, 25, 60], [24, 61, 26, 61]]


def test_an_attribute_that_is_constant_in_each_feature_is_no_vertex_column(load):
    ships = load("a.csv", "id,x,y,flag\n1,0,0,FI\n2,5,5,SE\n1,4,0,FI\n2,6,6,SE\n")
    assert not ships.has_vertex_column("flag")
    both = concatenate([ships, load("b.csv", "id,x,y,flag\n1,0,0,FI\n1,4,0,EE\n")])
    assert both.in_vertex_column("flag", np.arange(3)).tolist() == [False, False, True]
    assert ends(both, "flag") == ["None to None", "None to None", "FI to EE"]

import csv
import decimal
import io
import json
import math
import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pytest
import shapely

import sweep

ROWS = [[0, 1, 4.5, 4], [-2, 4, 1400.25, 0]]
BODY = "0,1,4.5,4\n-2,4,1400.25,0\n"
LINES = ["LINESTRING (0 1, 4.5 4)", "LINESTRING (-2 4, 1400.25 0)"]
HEX = [
    shapely.to_wkb(shapely.force_3d(shapely.from_wkt(line)), hex=True, byte_order=order)
    for order, line in enumerate(LINES)
]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{header}\n{BODY}"
            for header in (
                "x1,y1,x2,y2",
                "X0, Y0, X1, Y1",
                "xs,ys,xe,ye",
                "ax,ay,bx,by",
                "x,y,xend,yend",
                "from_x,from_y,to_x,to_y",
                "Start X (m),Start Y (m),End X (m),End Y (m)",
                "pickup_longitude,pickup_latitude,dropoff_longitude,dropoff_latitude",
                "easting1,northing1,easting2,northing2",
                '\ufeff"x1","y1","x2","y2"',
                "Walls of 2024, x y in metres\n\n# checked\nx1,y1,x2,y2",
                'A 12" plan,,,\n,,,\nx1,y1,x2,y2',
                "Geometry\nx1,y1,x2,y2",
                "sep=,\nx1,y1,x2,y2",
                "# no header",
                "2",
                "My walls",
            )
        ),
        BODY,
        BODY.replace(",", ", "),
        BODY.replace(",", " \t ").replace("\n", " \r\n\r\n"),
        BODY.replace(",", ";").replace(".", ","),
        BODY.replace(",", " ").replace(".", ","),
        "start_lat,start_lon,end_lat,end_lon\n1,0,4,4.5\n4,-2,0,1400.25",
        "# y1 x1 y2 x2\n1 0 4 4.5\n4 -2 0 1400.25",
        "x and y of the walls\n0 1 4.5 4\n-2 4 1400.25 0",
        "x2|y2|x1|y1\n4.5|4|0|1\n1400.25|0|-2|4",
        "x1\ty1\tx2\ty2\n0\t1\t4,5\t4\n−2\t4\t1.400,25\t0",
        'x1,y1,x2,y2\n0,1,"4,5",4\n-2,4,"1 400,25",0',
        'x1,y1,x2,y2\n0,1,4.5,4\n-2,4,"1,400.25",0',
        "x1;y1;x2;y2\n0;1;4.5;4;\n;;;\n# the other\nx1;y1;x2;y2\n-2;4;1400.25;0;",
        'x1,y1,x2,y2,note\n0,1,4.5,4,"two\n\nlines, ""quoted"""\n-2,4,1400.25,0',
        "north wall,0,1,4.5,4\nsouth wall,-2,4,1400.25,0",
        'WKT\n"{}"\n"{}"'.format(*LINES),
        "the_geom\n{}\n{}".format(*LINES),
        "id,geometry,kind\n1,{},a\n2,{},b".format(*LINES),
        "id;outline\n1;{}\n2;{}".format(*LINES),
        "1\t{}\n2\t{}".format(*LINES),
        "{};a\n{};b".format(*LINES),
        "id wkt\n1 {}\n2 {}".format(*LINES),
        "gid,geom\n1,{}\n2,{}".format(*HEX),
        "osm_id,way\n1,{}\n2,\\x{}".format(*HEX),
        'WKT,name\n"{}",a\n"{}",Point (north)'.format(*LINES),
        "centroid_wkt,geometry\nPOINT (2 2),{}\nPOINT (9 9),{}".format(*LINES),
        ',0\n0,"{}"\n1,"{}"'.format(*LINES),
        'id,wkt\n1,"GEOMETRYCOLLECTION (\n{})"\n2,"{}"'.format(*LINES),
        " st_astext\n------\n {}\n {}\n(2 rows)\n".format(*LINES),
        "{}|a\n{}|b".format(*LINES),
        "1) 0 1 4.5 4\n2) -2 4 1400.25 0",
        "0,1,4.5,4,10 20\n-2,4,1400.25,0,30 40",
        "[[ 0 1 4.5 4 ]\n [ -2 4 1400.25 0]]",
        ",x,y\n0,0,1\n0,4.5,4\n1,-2,4\n1,1400.25,0",
        "+--+--+\n| 名 | wkt |\n+--+--+\n| a | {} |\n| b | {} |\n+--+--+".format(*LINES),
        "┌──┬──┐\n│ x1 │ y1 │ x2 │ y2 │\n├──┼──┤\n│0│1│4.5│4│\n│-2│4│1400.25│0│\n└──┴──┘",
        "#1,0,1,4.5,4\n#2,-2,4,1400.25,0",
        "0\t1\t\t4.5\t4\n-2\t4\t1400.25\t0",
        "0 1 4.5 4  # the first\n-2 4 1400.25 0",
        "0 1 4.5 4\n-2 4 1400.25 0 old south wall",
        "y1,x1,y2,x2\n1 0 4 4.5\n4 -2 0 1400.25",
        "id x y z (m)\na 0 1 9\na 4.5 4 9\nb -2 4 9\nb 1400.25 0 9",
        'name,x1,y1,x2,y2\n"6" pipe,0,1,4.5,4\n"North\nwall",-2,4,1400.25,0',
        *(
            "\n".join(form.format(*row) for row in ROWS)
            for form in (
                *("{},{} -> {},{}", "{},{}=>{},{}", "{} {} → {} {}", "{},{} - {},{}"),
                *("({}, {}) ({}, {})", "({},{})-({},{})", "[[{}, {}], [{}, {}]],"),
                *("{},{} {},{}", "{} {}, {} {}", "wall: ({}; {}) to ({}; {})", "[{}, {}, {}, {}]"),
            )
        ),
        "geometry,x1,y1,x2,y2\nstraight,0,1,4.5,4\nstraight,-2,4,1400.25,0",
        "path,x,y\na,0,1\na,4.5,4\nb,-2,4\nb,1400.25,0",
        "id,line,x,y\n1,a,0,1\n2,b,-2,4\n3,a,4.5,4\n4,b,1400.25,0",
        "id,part,x,y\na,1,0,1\na,1,4.5,4\na,2,-2,4\na,2,1400.25,0",
        "shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence,shape_dist_traveled\n"
        "z,4,4.5,10,\nb,4,-2,1,\nz,1,0,9,\nb,0,1400.25,2,",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.filterwarnings("error")
def test_the_same_table_saved_in_other_ways(load, name, text):
    assert load(name, text).coordinates.tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("a,b,c,d\n" + BODY, "A,b,c,d"),
        ("a,b,c,d\n" + BODY, [1, 2, 3, 4]),
        ("0,1,9 -> 4.5,4,9\n-2,4,9 -> 1400.25,0,9", "1,2,4,5"),
        ("0,1,NA -> 4.5,4,9\n-2,4,9 -> 1400.25,0,9", "1,2,4,5"),
        ("7 0 1 4.5 4\n8 -2 4 1400.25 0", "2,3,4,5"),
        ("river,e,n,k\na,4.5,4,2\na,0,1,1\nb,-2,4,1\nb,1400.25,0,2", "river,e,n,order=k"),
        ('wkt,other\nPOINT (0 0),"{}"\nPOINT (1 1),"{}"'.format(*LINES), "other"),
    ],
)
def test_columns_settles_the_rest(load, text, columns):
    assert load("a.csv", text, columns=columns).coordinates.tolist() == ROWS


def test_vertices_without_an_id_are_one_path(load):
    segments = load("a.csv", "lat,lon,ele\n0,1,9\n2,3,9\n4,5,9")
    assert segments.coordinates.tolist() == [[1, 0, 3, 2], [3, 2, 5, 4]]
    assert segments.paths.tolist() == [0, 0]


def test_three_decimals_after_a_comma_are_decimals_among_semicolons(load):
    assert load("a.csv", "0;0;1,250;2,500").coordinates.tolist() == [[0, 0, 1.25, 2.5]]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("x1,y1,x2,y2\n0,0,1,1\n\n0,0,2,2", ("2", "4")),
        ("x1,y1,x2,y2\n0,0,1,1\n# c\n0,0,2,2", ("2", "4")),
        ('name,x1,y1,x2,y2\n"a, b",0,0,1,1\n,0,0,2,2', ("a, b", "3")),
        ('x1,y1,x2,y2,name\n0,0,1,1, "a"\n0,0,2,2, b', ("a", "b")),
        ("Name,ID,x1,y1,x2,y2\na,007,0,0,1,1\nb,#8,0,0,2,2", ("007", "#8")),
        ("id,x1,y1,x2,y2\n#1,0,0,1,1\n# c\n#2,0,0,2,2", ("#1", "#2")),
        ("id,x1,y1,x2,y2\n3,0,0,1,1\n,0,0,2,2", ("3", "#3")),
        ("link_id,name,x1,y1,x2,y2\n5,a,0,0,1,1\n6,a,0,0,2,2", ("5", "6")),
        ("zone_id,name,x1,y1,x2,y2\n5,a,0,0,1,1\n5,b,0,0,2,2", ("a", "b")),
        ("id,vehicle_id,x,y\n1,A,0,0\n2,A,4,4\n3,B,0,4\n4,B,4,0", ("A", "B")),
        ("id,river_id,x,y\n1,A,0,0\n2,A,4,4\n3,B,0,4\n4,B,4,0", ("A", "B")),
        ("route_id,vehicle_id,x,y\n1,A,0,0\n1,A,4,4\n1,B,0,4\n1,B,4,0", ("A", "B")),
        ("name,mmsi,x,y\nAino,7,0,0\nAino,7,4,4\nAino,9,0,4\n,9,4,0", ("7", "9")),
        ("7|{}\n9|{}".format(*LINES), ("7", "9")),
        ("7|{}\n7|{}".format(*LINES), ("1", "2")),
        ("shape_id,x,y\nq,0,0\np,0,0\nq,1,1\np,2,2", ("q", "p")),
    ],
)
def test_labels(load, text, labels):
    assert load("a.csv", text).labels == labels


def test_other_columns_are_attributes(load):
    segments = load("a.csv", "x1,y1,x2,y2,Layer,Layer\n0,0,1,1, 01 ,a\n0,0,2,2,,b")
    assert segments.attribute("layer").tolist() == ["01", None]
    assert segments.attribute("layer_6").tolist() == ["a", "b"]


def test_a_very_long_cell(load):
    line = ", ".join(f"{x} {x % 2}" for x in range(40_000))
    assert len(load("a.csv", f'id,shape\n1,"LINESTRING ({line})"')) == 39_999
    assert len(load("a.csv", f'1,"LINESTRING ({line})"')) == 39_999


@pytest.mark.parametrize(
    "text", ["id,x1,y1,x2,y2\na,,,,\nb,0,0,1,1", 'id,wkt\na,NULL\nb,"LINESTRING (0 0, 1 1)"']
)
def test_a_row_without_geometry_keeps_its_place(load, text):
    segments = load("a.csv", text)
    assert (segments.labels, segments.features.tolist()) == (("a", "b"), [1])
    assert segments.notes == ("skipped 1 feature with no geometry",)


@pytest.mark.parametrize(
    "text", ["", "\n\n", "# nothing", ",,\n---", "x1,y1,x2,y2\n", "id,wkt", "id,x,y"]
)
@pytest.mark.filterwarnings("ignore")
def test_no_rows(load, text):
    assert len(load("a.csv", text)) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x1;y1;x2;y2\n0;0;1;1\n0;0;12,5,7;1", 'a.csv, line 3: "12,5,7" in column x2 is not a num'),
        ("x1,y1,x2,y2\n0,0,x,1\n0,0,1,1", 'line 2: "x" in column x2 is not a number'),
        ("0,0,x,1\n0,0,1,1", 'line 1: "0,0,x,1" may be a row'),
        ("x1,y1,x2,y2\n0,0,1", "line 2: column y2 is empty"),
        ("x1,y1,x2,y2\n0,0,1,nan", '"nan" in column y2 is not a finite'),
        ("x1,y1,x2,y2\n0,0,1,1e999", '"1e999" in column y2 is not a finite'),
        ("x1,y1,x2,y2\n0,0,1,5,2,5", "line 2: this row has 6 cells, but the table has 4"),
        ("x1;y1;x2;y2\n0;0.5;1;1\n0;0,5;1;1", 'line 3: "0,5" in column y1 has another decimal'),
        ("x1\ty1\tx2\ty2\n0\t0\t1,250\t1", "may have a decimal comma or a thousands separator"),
        ('x1,y1,x2,y2,n\n0,0,1,1,"a\n0,0,2,2,b\n', 'line 2: a quote (") is opened and never'),
        ("a_id,b_id,x,y\n1,1,0,0\n1,2,1,1\n2,2,2,0", "unclear which belong together"),
        ("   x1 y1 x2 y2\n0 0 1 4.5 4\n1 -2 4 9 0", '"4", "5") hold'),
        ("x1,y1,x2,y2\n0,0,1,true\n0,0,1,1", '"true" in column y2 is not a number'),
        ("x1,y1,x2,y2\n0,0,1,1_0\n0,0,1,1", '"1_0" in column y2 is not a number'),
        ('x1,y1,x2,y2,note\n0,0,1,""-134,25",""', 'line 2: a quote (") is opened'),
        ("x,y,w,h\n0,0,1,1\n0,0,2,2", "--columns x,y for one path"),
        ("id,x,y\n1,0,0\n2,1,1", "--columns PATH,x,y"),
        ("id,x,y\n1,0,0\n,1,1\n1,2,2", "line 3: column id is empty"),
        ("a,b,c,d\n0,0,1,1", 'a.csv: cannot tell which of the columns ("a", "b", "c", "d")'),
        ("xmin,ymin,xmax,ymax\n0,0,1,1", "--columns"),
        ("x1,y1,x2,y2,x3,y3\n0,0,1,1,2,0", "--columns"),
        ("x1,y1,x2,y2" + ",a" * 2000 + "\n0,0,1,1" * 2000, "its rows are far shorter"),
        ("1,0,0,4,4\n2,0,4,4,0", '"4", "5") hold'),
        ('id,wkt\n\n1,"POINT (0 0)"\n2,"LINESTRING (0 0, 1 x)"', 'line 4: "1 x" is not a vertex'),
        ('id,wkt\n1,"LINESTRING (0 0, 1 1"\n2,POINT (0 0)', "a comma or a bracket after it"),
        (f"id,geom\n1,{HEX[0][:-2]}", "line 2: the geometry is not valid WKB"),
        (f"id,geom\n1,{HEX[0]}\n2,{HEX[0][:-1]}", 'line 3: "00'),
        ("id,wkt\n1,POINT\n2,POINT (0 0)", "line 2: expected the numbers of a POINT"),
        ("id,wkt\n1,POINT (0 0)\n2 0 0", "line 3: this row has 1 cell, but the table has 2"),
        ('x1,y1,x2,y2,n\n0,0,2,2,"old\n0,2,2,0,6" pipe', 'line 2: a quote (") is opened'),
        ('x1,y1,x2,y2,n\n0,0,2,2,"old\n0,2,2,0,6"', 'line 2: a quote (") is opened'),
        ("0,2,2,0\nx1,y1,x2,y2\n0,0,2,2", "may be a row; mend, move or remove it"),
        ("id,x1,y1,x2,y2\n#1,0,0,2,2\n#2,0,2,2,", "line 3: column y2 is empty"),
        ("x1,y1,x2,y2\n0,0,2,2\n#VALUE!,2,2,0", 'line 3: "#VALUE!" in column x1'),
        ("x1,y1,x2,y2\n#REF!,#REF!,#REF!,#REF!\n0,0,2,2", 'line 2: "#REF!" in column x1'),
        ("x1,y1,x2,y2\n0,0,2,2\ny1,x1,y2,x2\n0,2,2,0", 'line 3: "y1" in column x1'),
        ("y1 x1 y2 x2\na 0 1 2 3", "line 1: "),
        ("name,x1,y1,x2,yy\na,0,0,1,1\na,2,2,3,3", "cannot tell which of the columns"),
        ("3\n0 0 4\n0 4 4 0\n1 0 1 9", "this counts 3"),
        ("7,0,0,4,x\n8,0,4,4,0", '"4", "5") hold'),
        ("0,0,0 -> 4,4,0\n0,4,0 -> 4,0,0", '"4", "5"'),
        ("(0,0) (4,4)\n(0,4) (4,1", 'line 2: "(0,4) (4,1" in column 1'),
        ("x1;y1;x2;y2\n0;0;4,5;1x", 'line 2: "1x" in column y2'),
        ("x1,y1,x2,y2\n0,0),4,4", 'line 2: "0)" in column y1'),
        ("a,b,c,d,note\n1,0,0,4,", "line 1: "),
        ("0,0 4,4\n0,4 4,0", "two points (--columns 1,2,3,4) or two numbers with decimal"),
        ("0;0;4;4;1,2,3,4,5", "line 1: the cells may be split at"),
        ("[1 2 3 4 5 6]", '"4", "5"'),
        ("x1 y1 x2 y2\n0 0 4 4 7\n0 4 4 0 7", "--columns"),
        (",,x,y\n0,0,0,0\n0,0,1,1\n0,1,2,2\n0,1,3,3", "unclear which belong together"),
        ('a,"LINESTRING (NA NA, NA NA)"\nb,POINT (0 0)', "line 1: "),
        ("x1,y1,x2,y2\n0,0,1," + "0" * 2001, "more than 2,000 digits"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(refusal, text, message):
    assert message in refusal("a.csv", text)


def test_refusals_of_columns(refusal):
    text = "a,b,c,d\n" + BODY
    assert 'no column "e"; the table has "a", "b"' in refusal("a.csv", text, columns="a,b,c,e")
    assert "--columns takes" in refusal("a.csv", text, columns="a,b,c,d,e")


def test_total_as_a_value_is_data(load):
    assert load("a.csv", "id,damage,x1,y1,x2,y2\na,,0,0,1,1\nb,total,1,0,2,1").labels == ("a", "b")


@pytest.mark.parametrize(
    "text",
    [
        ",0,1,2,3\n0,0,1,4.5,4\n1,-2,4,1400.25,0\n",
        "| x1 | y1 | x2 | y2 |\n|:---|---|---|--:|\n|0|1|4.5|4|\n|-2|4|1400.25|0|\n",
        " x1 | y1 | x2 | y2\n----+----+----+---\n0|1|4.5|4\n-2|4|1400.25|0\n",
        "\ufeffx1,y1,x2,y2\n0,1,4.5,4\n\ufeffx1,y1,x2,y2\n-2,4,1400.25,0\n",
    ],
    ids=["pandas", "markdown", "psql", "joined"],
)
def test_tables_as_programs_print_them(load, text):
    assert load("a.csv", text).coordinates.tolist() == ROWS


def test_a_first_row_that_may_be_a_header_is_refused(load, refusal):
    text = "0,1,2,3\n" + BODY
    assert "line 1: this may be the header" in refusal("a.csv", text)
    assert load("a.csv", text, columns="1,2,3,4").coordinates.tolist() == [[0, 1, 2, 3], *ROWS]


def test_two_columns_with_decimal_commas(load):
    segments = load("a.csv", "0,5;1,5\n2,5;3,5\n", columns="1,2")
    assert segments.coordinates.tolist() == [[0.5, 1.5, 2.5, 3.5]]


@pytest.mark.parametrize("gap", ["", ",", "# next"])
def test_vertices_in_blocks_are_not_joined_unasked(load, refusal, gap):
    text = f"x,y\n0,0\n4,4\n{gap}\n0,4\n4,0\n"
    assert "unclear which belong together" in refusal("a.csv", text)
    assert len(load("a.csv", text, columns="x,y")) == 3
    assert len(load("a.csv", f"x,y\n0,0\n{gap}\n4,4\n{gap}\n0,4\n")) == 2


def test_a_sequence_that_starts_again_is_refused(load, refusal):
    text = "route,x,y,stop_sequence\nr,0,0,1\nr,1,1,2\nr,2,0,{}\nr,3,0,2\n"
    assert 'line 4: "1" in column stop_sequence repeats' in refusal("a.csv", text.format(1))
    assert load("a.csv", text.format(2)).coordinates[:, 0].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5\n" + BODY, "line 1: this counts 5, but the file has 2 rows"),
        ("x1|y1|x2|y2\n" + BODY.replace(",", "|") + "(3 rows)", "line 4: this counts 3"),
        ("x1,x2,y2\n" + BODY, 'line 1: "x1,x2,y2" may be a row'),
        ("0,0,x,1\nx1,y1,x2,y2\n" + BODY, 'line 1: "0,0,x,1" may be'),
        ("id,x1,y1,x2,y2\na,0,1,4.5,4\n# b,0,0,1,1\nc,-2,4,1400.25,0", "line 3: "),
        ("0m 1 4 4 # old gas\n0 1 4.5 4\n-2 4 1400.25 0", "line 1: "),
        ("0,NA -> 4,4 # old gas\n0,1 -> 4.5,4\n-2,4 -> 1400.25,0", "line 1: "),
    ],
)
def test_what_may_be_missing_is_refused_unless_a_part_will_do(load, refusal, text, message):
    said = refusal("a.csv", text)
    assert message in said and "--partial" in said
    assert load("a.csv", text, partial=True).coordinates.tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x1,y1,x2,y2\na,0,1,4.5,4\nTotal,-2,4,9,0", 'line 3: "Total" is not the sum'),
        ("x1,y1,x2,y2,z\n0,1,4.5,4,9\n-2,4,1400.25,0", "line 3: this row has 4 cells"),
        ("id,x1,y1,x2,y2,len\na,0,0,4,4,5\n0,4,4,0,5", "line 3: this row has 5 cells"),
        ("id,wkt\n1,{}\n2,{}\n3".format(*LINES), "line 4: this row has 1 cell"),
        (
            "geom,wkt\n{},POINT (0 0)".format(*LINES),
            'several columns hold geometry ("geom", "wkt")',
        ),
        ("a;{};POINT (0 0)".format(*LINES), 'several columns hold geometry ("2", "3")'),
        ('id,start,route\n1,POINT (0 0),"{}"'.format(*LINES), '("start", "route")'),
        ('id,n,wkt,mid\n1,a,"{}",POINT (0 0)\n"2,b,"{}",POINT (1 1)'.format(*LINES), "line 3: "),
    ],
)
def test_what_has_two_readings_is_refused(refusal, text, message):
    assert message in refusal("a.csv", text, partial=True)


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("Survey 2024 05 12, sheet 3\nx1,y1,x2,y2\n" + BODY, 1),
        ("x1,y1,x2,y2\n# 0,0,1,1\n" + BODY, 1),
        ("x1,y1,x2,y2\nm,m,m,m\n" + BODY, 1),
        (BODY + "Source: our survey\nMay", 2),
        ("n,x1,y1,x2,y2\na,0,1,4.5,4\nb,-2,4,1400.25,0\nTotal,-2,5,1404.75,4", 1),
        ("n,x1,y1,x2,y2\na,0,1,4.5,4\nb,-2,4,1400.25,0\nTotal,,,,", 1),
    ],
)
@pytest.mark.filterwarnings("error")
def test_what_holds_no_line_is_counted(load, text, skipped):
    segments = load("a.csv", text)
    assert segments.coordinates.tolist() == ROWS
    assert segments.notes[0].startswith(f"skipped {skipped} line")


@pytest.mark.filterwarnings("error")
def test_a_sum_is_a_row_unless_it_alone_has_no_name(load):
    assert len(load("a.csv", "id,x1,y1,x2,y2\na,0,0,1,1\nb,1,0,2,1\nc,5,5,6,7\n,6,5,9,9")) == 3
    assert len(load("a.csv", "0,0,1,1\n1,0,0,1\n1,1,1,0\n2,1,2,2\n")) == 4


def test_our_own_guard_against_formulas_is_taken_off(load):
    names = ["-A", "=1+1", "'@home", "'plain", "it's"]
    rows = [
        {"name": name, "=n": 1, "x1": n, "y1": 0, "x2": n, "y2": 1} for n, name in enumerate(names)
    ]
    sweep.write(sweep.split(load("a.json", json.dumps(rows))), "b.csv")
    assert "'-A" in Path("b.csv").read_text()
    back = sweep.read("b.csv")
    assert (back.attribute("name").tolist(), "=n" in back.attribute_names) == (names, True)


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("as_wkt", [False, True])
def test_a_large_table_reads_as_pythons_csv_module_reads_it(load, gap, as_wkt):
    chance, text = random.Random(0), io.StringIO()
    writer = csv.writer(text, lineterminator="\n" + gap)
    writer.writerow(["note", "WKT"] if as_wkt else ["note", "x1", "y1", "x2", "y2"])
    forms = ["{!r}", "{:.3f}", "{:+.25e}", "{:.0f}"]
    words = [
        [chance.choice(forms).format(chance.gauss(0, 1e4)) for _ in "1234"] for _ in range(6000)
    ]
    notes = chance.choices(["a", 'b "c"', '"', "d, é", ",", "名"], k=len(words))
    for note, row in zip(notes, words, strict=True):
        writer.writerow(
            [note, "LINESTRING ({} {}, {} {})".format(*row)] if as_wkt else [note, *row]
        )
    segments = load("a.csv", text.getvalue())
    assert segments.coordinates.tolist() == [list(map(float, row)) for row in words]
    assert segments.attribute("note").tolist() == notes
    assert segments.labels[-1] == str(1 + len(words) * (1 + len(gap)))


def test_numbers_halfway_between_two_floats_are_rounded_correctly(load):
    chance = random.Random(1)
    lows = [chance.random() * 10.0 ** chance.randint(-320, 15) for _ in range(200)]
    with decimal.localcontext(prec=1200):
        halves = [(Decimal(low) + Decimal(math.nextafter(low, 1e99))) / 2 for low in lows]
        rows = [[f"{x:e}" for x in (h, -h, h.next_plus(), h.next_minus())] for h in halves]
    segments = load("a.csv", "\n".join(["x1,y1,x2,y2", *map(",".join, rows)]))
    assert segments.coordinates.tolist() == [list(map(float, row)) for row in rows]


@pytest.mark.parametrize("separator", "\t,|")
def test_a_crs_stays_with_its_geometry(load, separator):
    assert load("a.txt", f"1{separator}SRID=3857;{LINES[0]}").crs == "EPSG:3857"


def test_a_header_shows_that_commas_are_within_points(load):
    assert load("a.txt", "x1,y1 x2,y2\n0,0 4,4").coordinates.tolist() == [[0, 0, 4, 4]]


def test_a_path_of_one_vertex_is_counted_since_it_may_be_a_mistyped_id(load):
    assert load("a.csv", "path,x,y\nab,0,0\nab,1,1\nba,2,0").notes == ("1 path of just one vertex",)


@pytest.mark.parametrize(
    "times",
    [
        ("2024-05-01T12:00:00", "2024-05-01 12:00:00.5", "2024-05-02"),
        ("2024-05-01T13:00:00+02:00", "2024-05-01T12:00Z", "2024-05-01 12:00:01 UTC"),
        ("20240501T090000", "20240501T100000", "20241001T000000"),
        ("1714564800000000001", "1714564800000000002", "1714564800000000003"),
        ("-1", "2.5", "10"),
    ],
)
def test_vertices_in_order_of_time(load, times):
    text = "ship,x,y,at\na,2,0,{2}\na,0,0,{0}\na,1,1,{1}".format(*times)
    segments = load("a.csv", text, columns="ship,x,y,order=at")
    assert segments.coordinates.tolist() == [[0, 0, 1, 1], [1, 1, 2, 0]]


@pytest.mark.parametrize(
    ("time", "message"),
    [("2024-13-01", "is not a date and time"), ("2024-05-02T00:00Z", "time zone")],
)
def test_times_that_give_no_order(refusal, time, message):
    said = refusal("a.csv", f"x,y,at\n0,0,2024-05-01\n1,1,{time}", columns="x,y,order=at")
    assert said.startswith("a.csv, line 3: ") and message in said


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x1,y1,x2,y2\n0,0,1,1", ""),
        ("x1,y1,z1,x2,y2,z2\n0,0,5,1,1,5", "has_z"),
        ("start_lat,start_lon,end_lat,end_lon\n0,0,1,1", "lon_lat"),
        ("lat,lng,ele\n0,0,5\n1,1,5", "has_z lon_lat"),
        ('wkt\n"POLYGON Z ((0 0 1, 1 0 1, 0 1 1))"', "has_polygons has_z"),
    ],
)
def test_what_a_table_says_of_itself(source_of, text, expected):
    known = vars(source_of("a.csv", text))
    assert [
        name for name in ("has_polygons", "has_z", "lon_lat") if known[name]
    ] == expected.split()


def test_an_id_that_repeats_is_no_label(load):
    assert load("a.csv", "link_id,name,x1,y1,x2,y2\n5,,0,0,1,1\n5,,0,0,2,2").labels == ("2", "3")


def test_threads_read_long_cells_and_leave_the_csv_module_alone(load, monkeypatch):
    monkeypatch.delattr(csv, "field_size_limit")
    load("a.csv", f'x1,y1,x2,y2,note\n# long\n0,0,1,1,"{"a, " * 50_000}"')
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(sweep.read, ["a.csv"] * 3))
    assert [len(one.attribute("note")[0]) for one in found] == [149_999] * 3


@pytest.mark.parametrize(
    "text",
    [
        "Dear all,\nthe plan is attached.\n",
        "G21\nG0 X10 Y10\nG1 X40 Y30 F300\n",
        '(board (version 20221018)\n  (line (start 1 1) (end 4 3) (layer "Cuts") (width 0.05))\n)',
    ],
)
def test_what_is_no_table_is_told_the_formats(refusal, text):
    said = refusal("a.txt", text)
    assert "SVG, DXF" in said and "--columns" not in said


def test_a_rule_of_number_signs_is_a_comment(load):
    assert load("a.txt", "#########\n 1 2 3 4\n#########\n").coordinates.tolist() == [[1, 2, 3, 4]]


@pytest.mark.parametrize("between", ["~", ":", "/", "-", " to ", "_", "x", " @ ", "..", "*"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_numbers_are_not_read_around_a_cell_that_holds_more(load, refusal, between, separator):
    text = f"2,0,1{between}2,4,1\n0,1,3{between}5,1,3\n".replace(",", separator)
    assert "cannot tell which" in refusal("a.csv", text)
    rows = load("a.csv", text.replace(between, "~"), columns="1,2,4,5").coordinates.tolist()
    assert rows == [[2, 0, 2, 4], [0, 1, 5, 1]]


@pytest.mark.parametrize("text", ["0,1~4,5", "0,1,to,4,5", "1-2,0,1,4,5"])
def test_a_word_may_stand_among_the_numbers(load, text):
    assert load("a.csv", text).coordinates.tolist() == [[0, 1, 4, 5]]

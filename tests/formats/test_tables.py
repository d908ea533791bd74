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
    with pytest.warns(sweep.InputWarning, match="skipped 1 feature"):
        segments = load("a.csv", text)
    assert (segments.labels, segments.features.tolist()) == (("a", "b"), [1])


def test_a_row_of_totals_is_no_segment(load):
    with pytest.warns(sweep.InputWarning, match="totals in line 4"):
        assert len(load("a.csv", "id,x1,y1,x2,y2\na,0,0,1,1\nb,1,0,2,1\nTotal,1,0,3,2")) == 2


@pytest.mark.parametrize("text", ["", "\n\n", "# nothing", "x1,y1,x2,y2\n", "id,wkt", "id,x,y"])
def test_no_rows(load, text):
    assert len(load("a.csv", text)) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x1;y1;x2;y2\n0;0;1;1\n0;0;12,5,7;1", 'a.csv, line 3: "12,5,7" in column x2 is not a num'),
        ("x1,y1,x2,y2\n0,0,x,1\n0,0,1,1", 'line 2: "x" in column x2 is not a number'),
        ("0,0,x,1\n0,0,1,1", 'line 1: "x" in column 3 is not a number'),
        ("x1,y1,x2,y2\n0,0,1", "line 2: column y2 is empty"),
        ("x1,y1,x2,y2\n0,0,1,nan", '"nan" in column y2 is not a finite'),
        ("x1,y1,x2,y2\n0,0,1,1e999", '"1e999" in column y2 is not a finite'),
        ("x1,y1,x2,y2\n0,0,1,5,2,5", "line 2: this row has 6 cells, but the table has 4"),
        ("x1;y1;x2;y2\n0;0.5;1;1\n0;0,5;1;1", 'line 3: "0,5" in column y1 has another decimal'),
        ("x1\ty1\tx2\ty2\n0\t0\t1,250\t1", "may have a decimal comma or a thousands separator"),
        ('x1,y1,x2,y2,n\n0,0,1,1,"a\n0,0,2,2,b\n', 'line 2: a quote (") is opened and never'),
        ("x,y,w,h\n0,0,1,1\n0,0,2,2", "--columns x,y for one path"),
        ("id,x,y\n1,0,0\n2,1,1", "--columns id,x,y"),
        ("id,x,y\n1,0,0\n,1,1\n1,2,2", "line 3: column id is empty"),
        ("a,b,c,d\n0,0,1,1", 'line 1: cannot tell which of the columns ("a", "b", "c", "d")'),
        ("xmin,ymin,xmax,ymax\n0,0,1,1", "--columns"),
        ("x1,y1,x2,y2,x3,y3\n0,0,1,1,2,0", "--columns"),
        ("x1,y1,x2,y2" + ",a" * 2000 + "\n0,0,1,1" * 2000, "its rows are far shorter"),
        ("1,0,0,4,4\n2,0,4,4,0", "there is no header"),
        ('id,wkt\n\n1,"POINT (0 0)"\n2,"LINESTRING (0 0, 1 x)"', 'line 4: "x" is not a number'),
        ('id,wkt\n1,"LINESTRING (0 0, 1 1"\n2,POINT (0 0)', "line 2: the geometry is cut short"),
        (f"id,geom\n1,{HEX[0][:-2]}", "line 2: the geometry is not valid WKB"),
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


def test_a_first_row_that_may_be_a_header_is_pointed_out(load):
    with pytest.warns(sweep.InputWarning, match="line 1: 0,1,2,3 was read as a segment"):
        assert load("a.csv", "0,1,2,3\n" + BODY).coordinates.tolist() == [[0, 1, 2, 3], *ROWS]


def test_two_columns_with_decimal_commas(load):
    segments = load("a.csv", "0,5;1,5\n2,5;3,5\n", columns="1,2")
    assert segments.coordinates.tolist() == [[0.5, 1.5, 2.5, 3.5]]


@pytest.mark.parametrize("gap", ["", ",", "# next"])
def test_vertices_in_blocks_are_not_joined_unasked(load, refusal, gap):
    text = f"x,y\n0,0\n4,4\n{gap}\n0,4\n4,0\n"
    assert "line 5: a gap above this row may start a new path" in refusal("a.csv", text)
    assert len(load("a.csv", text, columns="x,y")) == 3
    assert len(load("a.csv", f"x,y\n0,0\n{gap}\n4,4\n{gap}\n0,4\n")) == 2


def test_a_sequence_that_starts_again_is_refused(load, refusal):
    text = "route,x,y,stop_sequence\nr,0,0,1\nr,1,1,2\nr,2,0,{}\nr,3,0,2\n"
    assert 'line 4: "1" in column stop_sequence repeats' in refusal("a.csv", text.format(1))
    assert load("a.csv", text.format(2)).coordinates[:, 0].tolist() == [0, 1, 2]


def test_a_maze_of_other_blocks_is_named(refusal):
    assert "draw its blocks with #" in refusal("a.txt", "XXXXX\nX   X\nXXXXX\n")

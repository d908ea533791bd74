import contextlib
import io
import random
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image, ImageDraw

import sweep
from sweep.reading.formats.maze import looks_like_maze

DATA = Path(__file__).parents[2] / "data"
WIDTH, HEIGHT = 7, 5


def carve(seed):
    """A perfect maze with two doors, as unit walls between posts (x, y), with y up."""
    chance = random.Random(seed)
    walls = {((x, y), (x + 1, y)) for x in range(WIDTH) for y in range(HEIGHT + 1)}
    walls |= {((x, y), (x, y + 1)) for x in range(WIDTH + 1) for y in range(HEIGHT)}
    rooms = {(x, y): {(x, y)} for x in range(WIDTH) for y in range(HEIGHT)}
    for (x, y), end in chance.sample(sorted(walls), len(walls)):
        here, there = rooms.get((x, y)), rooms.get((x, y - 1) if end[1] == y else (x - 1, y))
        if here and there and here is not there:
            walls.remove(((x, y), end))
            here |= there
            rooms.update(dict.fromkeys(there, here))
    if seed % 2:
        return walls - {((1, HEIGHT), (2, HEIGHT)), ((WIDTH - 1, 0), (WIDTH, 0))}
    return walls - {((0, HEIGHT - 1), (0, HEIGHT)), ((WIDTH, 1), (WIDTH, 2))}


def draw(walls, post, across, down, tall=1, mark=" "):
    """`post` maps the arms (up, right, down, left) to a glyph."""
    lines = []
    for y in range(HEIGHT, -1, -1):
        line = ""
        for x in range(WIDTH + 1):
            around = (x, y + 1), (x + 1, y), (x, y - 1), (x - 1, y)
            arms = [tuple(sorted([(x, y), other])) in walls for other in around]
            line += post(*arms) + (across if arms[1] else " " * len(across))
        bars = [
            down if ((x, y - 1), (x, y)) in walls else " " * len(down) for x in range(WIDTH + 1)
        ]
        lines += [line] + [mark.center(len(across)).join(bars)] * (tall if y else 0)
    return "\n".join(lines) + "\n"


def box(glyphs):
    return lambda up, right, down, left: glyphs[up + 2 * right + 4 * down + 8 * left]


def draw_underscores(walls, wide, joined):
    lines = []
    for y in range(HEIGHT, -1, -1):
        line = ""
        for x in range(WIDTH + 1):
            floor = ((x, y), (x + 1, y)) in walls
            line += "|" if ((x, y), (x, y + 1)) in walls else "_" if joined and floor and x else " "
            line += ("_" if floor else " ") * wide
        lines.append(line)
    return "\n".join(lines) + "\n"


def list_cells(walls):
    rows = []
    for x, y in product(range(WIDTH), range(HEIGHT)):
        a, b, c, d = (x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)
        rows.append([x, y, *(int(wall in walls) for wall in ((c, d), (b, d), (a, b), (a, c)))])
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def sparse(up, right, down, left):
    return "+" if (up or down) and (left or right) else "-" if left and right else "+"


STYLES = {
    "plus": lambda w: draw(w, lambda *_: "+", "---", "|"),
    "narrow": lambda w: draw(w, lambda *_: "+", "-", "|"),
    "tall": lambda w: draw(w, lambda *_: "+", "-----", "|", tall=2),
    "route": lambda w: draw(w, lambda *_: "+", "--", "|", mark="*"),
    "distances": lambda w: draw(w, lambda *_: "+", "---", "|", mark="12"),
    "o": lambda w: draw(w, lambda *_: "o", "---", "|"),
    "o with o marks": lambda w: draw(w, lambda *_: "o", "---", "|", mark="o"),
    "few posts": lambda w: draw(w, sparse, "---", "|"),
    "block": lambda w: draw(w, lambda *_: "#", "#", "#"),
    "dotted block": lambda w: draw(w, lambda *_: "#", "#", "#", mark="."),
    "double block": lambda w: draw(w, lambda *_: "##", "##", "##"),
    "spaced block": lambda w: "\n".join(map(" ".join, STYLES["block"](w).split("\n"))),
    "block with a route": lambda w: draw(w, lambda *_: "#", "#", "#", mark="*"),
    "stars": lambda w: draw(w, lambda *_: "*", "*", "*"),
    "wide corridors": lambda w: draw(w, lambda *_: "█", "███", "█"),
    "light": lambda w: draw(w, box(" ╵╶└╷│┌├╴┘─┴┐┤┬┼"), "───", "│"),
    "compact": lambda w: draw(w, box(" ╵╶└╷│┌├╴┘─┴┐┤┬┼"), "─", "│", tall=0),
    "heavy": lambda w: draw(w, box(" ╹╺┗╻┃┏┣╸┛━┻┓┫┳╋"), "━", "┃"),
    "double": lambda w: draw(w, box(" ║═╚║║╔╠═╝═╩╗╣╦╬"), "══", "║"),
    "rounded": lambda w: draw(w, box(" ╵╶╰╷│╭├╴╯─┴╮┤┬┼"), "───", "│", mark="·"),
    "no stubs": lambda w: draw(w, box("   └ │┌├ ┘─┴┐┤┬┼"), "───", "│"),
    "underscores": lambda w: draw_underscores(w, 1, False),
    "joined underscores": lambda w: draw_underscores(w, 1, True),
    "wide underscores": lambda w: draw_underscores(w, 2, True),
}

DRESSINGS = {
    "plain": lambda t: t,
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "trimmed": lambda t: "\n".join(line.rstrip() for line in t.split("\n")).rstrip(),
    "indented": lambda t: "".join("   " + line for line in t.splitlines(True)),
    "tabbed": lambda t: "".join("\t" + line for line in t.splitlines(True)),
    "double spaced": lambda t: t.replace("\n", "\n\n"),
    "titled": lambda t: f"Maze #3 | 7 x 5, my_seed=42 + more\n{t}Solved in 31 steps -- go on!\n",
    "commented": lambda t: f"### A maze\n# by depth-first search\n#\n{t}# 7 5\n",
    "underlined": lambda t: f"Level one\n---------\n{t}\n_________\n",
    "bannered": lambda t: f"{'#' * 70}\n# Level one{' ' * 58}#\n{'#' * 70}\n{t}",
    "framed title": lambda t: f"+-------+\n| Title |\n+-------+\n\n{t}",
    "boxed title": lambda t: f"┌───────┐\n│ Title │\n└───────┘\n{t}── the end ──\n",
    "ruled": lambda t: f"  0   1   2   3   4   5   6\n{t}",
    "typeset": lambda t: t.replace(" ", "\u00a0").replace("-", "\u2013"),
    "sized": lambda t: f"7 5\n{t}",
}


def read(text, **options):
    """As from a pipe, so that the content must show it to be a maze."""
    return sweep.read(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def unit_walls(segments, times=1):
    walls = []
    for x1, y1, x2, y2 in (segments.coordinates * times).tolist():
        assert all(value.is_integer() for value in (x1, y1, x2, y2))
        xs, ys = (range(int(min(a, b)), int(max(a, b)) + 1) for a, b in ((x1, x2), (y1, y2)))
        walls += pairwise((x, y) for x in xs for y in ys)
    return sorted(walls)


@pytest.mark.parametrize("dressing", DRESSINGS)
@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_walls_that_were_drawn(style, dressing):
    for seed in range(2):
        walls = carve(seed)
        text = DRESSINGS[dressing](STYLES[style](walls))
        segments = read(text)
        assert unit_walls(segments) == sorted(walls), text
        continued = sum((b, (2 * b[0] - a[0], 2 * b[1] - a[1])) in walls for a, b in walls)
        assert len(segments) == len(walls) - continued


def saved_by_numpy(grid, **options):
    np.savetxt(stream := io.StringIO(), grid, **options)
    return stream.getvalue()


@pytest.mark.parametrize(
    "write",
    [
        saved_by_numpy,
        lambda grid: "Saved 2021-01-01 10:01\n" + saved_by_numpy(grid, fmt='"%.0E"', delimiter=";"),
        lambda grid: saved_by_numpy(grid, fmt="%d", delimiter=",", header="Level 1"),
        lambda grid: "11 15\r\n" + saved_by_numpy(grid, fmt="%d", delimiter="", newline="\r\n"),
        lambda grid: str(grid.astype(float)),
        lambda grid: "maze = " + str(grid.tolist()).replace("], ", "],\n        "),
        lambda grid: "\n".join("".join(" X"[cell] for cell in row) for row in grid),
    ],
)
def test_a_grid_of_digits_gives_the_walls_that_were_drawn(write):
    for walls in map(carve, range(2)):
        lines = STYLES["block"](walls).splitlines()
        text = write(np.array([[int(cell == "#") for cell in line[:15]] for line in lines]))
        assert unit_walls(read(text)) == sorted(walls)


def test_zero_is_a_wall_where_it_makes_the_posts(refusal):
    drawn = read("#####\n#   #\n# # #\n# # #\n#####\n").coordinates.tolist()
    assert read("00000\n01110\n01010\n01010\n00000\n").coordinates.tolist() == drawn
    island = "000000\n011110\n011110\n011110\n000000\n"
    assert "may be 0 or 1; name them with --walls" in refusal("a.txt", island)
    assert len(read(island, walls="0")) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,1,1,1,1\n1,0,,0,0,1\n1,1,1,1,1\n", "line 2: a cell is empty"),
        ("11111\n10001\n1001\n11111\n", "line 3: this row has 4 cells"),
        ("11111\n10001\n10201\n11111\n", "may be 0 or 1 or 2"),
        ("1S111\n10001\n10101\n11111\n", "may be 0 or 1 or S"),
        ("11111\n10001\n11111\n\n" * 2, "line 5: a second maze"),
    ],
)
def test_a_faulty_grid_is_refused(text, message):
    with pytest.raises(sweep.InputError, match=message):
        read(text, format="maze")


@pytest.mark.parametrize(
    ("text", "walls"),
    [
        ("Level 1\n+--+--+--+\n\n+--+--+--+\n", [[0, 1, 3, 1], [0, 0, 3, 0]]),
        ("o---o---o\n  S   G\no---o---o\n", [[0, 1, 2, 1], [0, 0, 2, 0]]),
        ("###\nS E\n###\n", [[0, 1, 1, 1], [0, 0, 1, 0]]),
        ("+  +\n|  |\n+  +\n|  |\n+  +\n", [[0, 2, 0, 0], [1, 2, 1, 0]]),
    ],
)
def test_a_maze_of_one_corridor(text, walls):
    assert read(text).coordinates.tolist() == walls


@pytest.mark.parametrize(
    "text",
    [
        "+---+---+---+\n  1   2   3\n+---+---+---+\n",
        "+---+---+---+---+\n  1   2   3   4\n+---+---+---+---+\n",
        "+---+---+---+\n| S   10  11|\n+---+---+---+\n",
        "+---+---+---+\n  1   2 | 3\n+---+---+---+\n",
        "+---+\n| 1 |\n+   +\n| 2 |\n+---+\n",
        "+--+--+--+--+\n  0  1  2  3\n+--+--+--+  +\n| 7  6  5  4|\n+--+--+--+--+\n",
    ],
)
def test_numbers_in_the_cells_change_nothing(text):
    bare = text.translate(str.maketrans("0123456789", " " * 10))
    assert unit_walls(read(text, format="maze")) == unit_walls(read(bare))


@pytest.mark.parametrize(
    "text",
    [
        "+---+---+---+---+\n| 1 | 2 | 3 | 4 |\n+---+---+---+---+",
        "+---------+\n 1 2 3 4\n+---------+",
    ],
)
def test_a_ruled_row_of_numbers_is_no_maze(text):
    assert not looks_like_maze(text)


def test_labels_and_grid_give_the_place_in_the_file():
    segments = read("Title\n\n  +--+--+\n  |     |\n  +--+  +\n")
    assert dict(zip(segments.labels, segments.coordinates.tolist(), strict=True)) == {
        "r3c3-r3c9": [0, 1, 2, 1],
        "r3c3-r5c3": [0, 1, 0, 0],
        "r3c9-r5c9": [2, 1, 2, 0],
        "r5c3-r5c6": [0, 0, 1, 0],
    }
    grid = segments.sources[0].grid
    assert (grid.columns.tolist(), grid.rows.tolist()) == ([3, 6, 9], [5, 3])


def test_unknown_walls_and_marks_in_doors_are_floor():
    marked = "+---+---+\n| S .   |\n+ . + v +\n|   > G |\n+---+---+\n"
    assert len(read(marked)) == 4


def test_glyphs_join_only_where_their_arms_face():
    segments = read("┌─┬─┐\n│─│ │\n└───┘\n")
    assert "r1c3-r2c3" in segments.labels
    assert len(segments) == 5


def test_a_lone_block_is_a_point():
    segments = read("#####\n#   #\n# # #\n#   #\n#####\n")
    assert [1, 1, 1, 1] in segments.coordinates.tolist()


def test_blocks_that_form_no_cells_are_one_unit_each():
    segments = read("######\n#  # #\n#    #\n######\n")
    assert [3, 3, 3, 2] in segments.coordinates.tolist()


@pytest.mark.parametrize("style", ["plus", "tall", "o", "block", "double block", "light", "heavy"])
@pytest.mark.parametrize("dressing", ["plain", "titled", "commented", "bannered"])
@pytest.mark.parametrize("blank", [[0], [2], [HEIGHT - 1], [0, HEIGHT - 1]], ids=str)
def test_a_corridor_open_at_both_ends_may_be_a_blank_line(style, dressing, blank):
    walls = {(a, b) for a, b in carve(0) if not (a[1] in blank and b[1] == a[1] + 1)}
    # The outer corridors have just one door inwards, so their inner walls look like borders.
    for y in (1, HEIGHT - 1):
        walls = walls - {((3, y), (4, y))} | {((x, y), (x + 1, y)) for x in range(WIDTH) if x != 3}
    text = DRESSINGS[dressing](STYLES[style](walls))
    assert unit_walls(read(text)) == sorted(walls), text


@pytest.mark.parametrize("rule", ["###", "#####", "#########"])
def test_a_rule_beside_a_closed_maze_is_no_wall(rule):
    maze = "#####\n#   #\n### #\n#   #\n#####\n"
    assert unit_walls(read(f"{rule}\n\n{maze}\n{rule}\n")) == unit_walls(read(maze))


def test_a_map_with_no_outer_wall_keeps_every_row():
    segments = read("..#...\n......\n.##..#\n#...#.\n......\n...#..\n", format="maze")
    assert [2, 5, 2, 5] in segments.coordinates.tolist()
    assert (len(segments), segments.notes) == (6, ())


@pytest.mark.parametrize(
    ("text", "walls"),
    [
        ("#####\n\n# # #\n# # #\n#####\n", 5),
        ("o---o---o\n  o   o\no   o---o\n| o   o |\no---o---o\n", 5),
        (" _____\n  __\n|_|___|\n", 6),
        (" _\n|_  |\n|   |\n|_| |\n", 6),
        ("┌───\n│       │\n├───    │\n│       │\n└───────┘\n", 5),
    ],
)
def test_a_tiny_maze_has_the_cells_that_were_drawn(text, walls):
    segments = read(text)
    assert len(segments) == walls
    assert segments.coordinates.max() == (3 if "_" in text else 2)


def test_a_rule_above_a_title_is_no_wall():
    segments = read("#####\nTitle\n# ###\n#   #\n#####\n")
    assert segments.sources[0].grid.rows.tolist() == [5, 3]


def test_only_the_head_of_a_file_says_whether_it_is_a_maze():
    assert not looks_like_maze("1 2\n" * 2000 + STYLES["plus"](carve(0)))
    wall = "#" * 5001 + "\n"
    assert looks_like_maze(wall + ("# " * 2500 + "#\n" + "#" + " " * 4999 + "#\n") * 50 + wall)


@pytest.mark.parametrize("style", ["plus", "block", "light", "joined underscores"])
@pytest.mark.parametrize("between", ["\n", "Solution:\n"])
def test_two_mazes_are_refused(style, between):
    text = STYLES[style](carve(1))
    with pytest.raises(sweep.InputError, match="a second maze"):
        read(text + between + text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("+--+--+\n|   | |\n+--+--+\n", r"line 2: the \| in column 5"),
        ("+--+--+\n|     |\n+---+ +\n|     |\n+--+--+\n", r"line 3: the \+ in column 5"),
        (" _____\n|_  | |\n|_ |  |\n|___|_|\n", r"line 3: the \| in column 4"),
        ("2\n0 0 1 1\n0 1 x 0\n", 'line 3: "0 1 x 0" is not a wall'),
        ("1\n0 0 1 1e999\n", "line 2: a number is too large"),
        pytest.param("1\n0 0 1 0." + "1" * 2001, "line 2: .* 2,000 digits", id="digits"),
        ("3\n0 0 4\n0 4 4 0\n1 0 1 9\n", 'line 2: "0 0 4" is not a wall'),
        ("2\n0 0 4 4\nx 4 4 0\n", 'line 3: "x 4 4 0" is not a wall'),
        ("0 0 1 1 1 1\n0 1 1 1 1\n", 'line 2: "0 1 1 1 1" is not a cell'),
        ("0 0 1 1 1 2\n", "line 1: .* each wall is 0 or 1"),
        ("0 0 1 1 1 1\n0 0 1 1 1 1\n", "listed twice"),
        ("0 0 1 1 1 1\n99999999999 99999999999 1 1 1 1\n", "a cell is missing"),
        ("1\n#VALUE! 0 4 4\n0 4 4 0\n", 'line 2: "#VALUE! 0 4 4" is not a wall'),
        (STYLES["plus"](carve(0)) + "\n#####\n# # #\n# # #\n#   #\n#####\n", "a second maze"),
        (" _____\n\n|_|_|_|\n", "a blank line may be a corridor"),
        ("hello\n", "found no maze"),
        pytest.param("#" * 10_000 + "\n" + "# #\n" * 6000 + "#" * 10_000, "50,000,000", id="huge"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(sweep.InputError, match=message):
        read(text, format="maze")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5\n0 0 4 4\n0 4 4 0\n", "line 1: no line counts the 2 rows"),
        ("289.75,680.25\n637,-743.25,-428,-995\n", "line 1: no line counts"),
        ("+--+--+\n|  |  |\n+--+  +\n|  |\n", "line 4: no wall lies beyond"),
        ("0 0 0 1 1 1\n0 1 1 1 1 1\n", "line 1: this cell lacks a wall"),
        ("0 0 1 0 1 1\n", "open to the north or east, as if cut short"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_in_doubt_needs_partial(text, message):
    with pytest.raises(sweep.InputError, match=f"{message}.*--partial"):
        read(text, format="maze")
    assert len(read(text, format="maze", partial=True)) > 0


@pytest.mark.parametrize("name", ["a.num", "a.txt"])
def test_a_list_of_cells_gives_the_segments_of_the_drawing(load, name):
    walls = carve(0) | {((0, HEIGHT - 1), (0, HEIGHT)), ((WIDTH, 1), (WIDTH, 2))}
    segments = load(name, list_cells(walls))
    assert unit_walls(segments) == sorted(walls)
    drawn = load("a.maze", STYLES["plus"](walls))
    assert segments.coordinates.tolist() == drawn.coordinates.tolist()
    assert segments.labels[0] == "x0y5-x7y5"


@pytest.mark.parametrize("separator", [" ", "\t", ", ", ";"])
def test_a_wall_list_keeps_its_numbers(separator):
    text = "My maze\n# walls\n2\n1_1\n\n0_0_0.1_5 # west\n\n0_5_9_5\nThe end\n".replace(
        "_", separator
    )
    segments = read(text)
    assert segments.coordinates.tolist() == [[0, 0, 0.1, 5], [0, 5, 9, 5]]
    assert segments.labels == ("6", "8")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "0 0 1 1\n1 0 0 1\n",
        "1 1 1 1\n1 0 0 1\n1 0 1 1\n1 1 1 1\n",
        "x1,y1,z1,x2,y2,z2\n0,0,0,0,1,0\n0,1,0,1,1,0\n0,0,0,1,0,0\n0,0,0,1,1,0\n",
        "*********\n* Walls *\n*********\nWKT\nLINESTRING(0 0,1 1)\n",
        "0 0 1\n1 0 0 1\n",
        "2024\ny1 x1 y2 x2\n0 0 1 1\n",
        "y1 x1 y2 x2\n0 0\n0 0 1 1\n",
        "# one\n# two\n# three\nx1,y1,x2,y2\n0,0,1,1\n",
        "########\n#      #\n########\n0 0 1 1\n",
        "#########\n# Walls #\n#########\nWKT\nLINESTRING(0 0,1 1)\n",
        "####\n#\n####\nid,x,y\na,0,0\na,1,1\n",
        "+----+----+----+-----+\n| x1 | y1 | x2 | y2  |\n+----+----+----+-----+\n"
        "| 0  | 0  | 1  | -10 |\n| 1  | 0  | 0  | 1   |\n+----+----+----+-----+\n",
        "┌────┬────┐\n│ x  │ y  │\n├────┼────┤\n│ 0  │ 1  │\n└────┴────┘\n",
        "┌──┬──┐\n│ x1 │ y1 │ x2 │ y2 │\n├──┼──┤\n│0│1│4.5│4│\n└──┴──┘",
        "x_1|y_1|x_2|y_2\n0|0|10|1\n1|0|0|1\n",
        "x1|y1|x2|y2|name\n0|0|10|1|a_b\n1|0|0|1|c_d\n",
        "0 0 1 1 #ff0000\n1 0 0 1 #00ff00\n2 0 0 1 #0000ff\n",
    ],
)
def test_tables_are_not_claimed(text):
    assert not looks_like_maze(text)


def test_the_sample_route_is_clear_and_the_shortcut_is_not():
    coordinates = read((DATA / "maze.txt").read_text()).coordinates
    walls = shapely.multilinestrings(coordinates.reshape(-1, 2, 2))
    route, shortcut = (
        shapely.from_wkt((DATA / f"maze-{kind}.wkt").read_text()) for kind in ("route", "shortcut")
    )
    assert walls.disjoint(route)
    assert walls.intersection(shortcut).geom_type == "Point"


def blocks_of(walls):
    return np.array(
        [[sign == "#" for sign in line[:15]] for line in STYLES["block"](walls).split("\n")[:11]]
    )


def ways_through(walls):
    """Unit steps between the centres of cells, doubled so that they are whole numbers."""
    ways = []
    for x, y in product(range(WIDTH), range(HEIGHT)):
        if x + 1 < WIDTH and ((x + 1, y), (x + 1, y + 1)) not in walls:
            ways += pairwise((2 * x + step, 2 * y + 1) for step in (1, 2, 3))
        if y + 1 < HEIGHT and ((x, y + 1), (x + 1, y + 1)) not in walls:
            ways += pairwise((2 * x + 1, 2 * y + step) for step in (1, 2, 3))
    return sorted(ways)


@pytest.mark.parametrize("style", STYLES)
def test_corridors_join_the_cells_that_no_wall_parts(style):
    for walls in map(carve, range(2)):
        assert unit_walls(read(STYLES[style](walls), corridors=True), 2) == ways_through(walls)


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("#####\n#   #\n### #\n#   #\n#####\n", ["2,4", "4,4"]),
        (" ___\n|_  |\n|___|\n", ["2,4", "3,4"]),
    ],
)
def test_a_corridor_has_its_place_in_the_file(command, text, places):
    rows = command("find", "-", "--corridors", stdin=text).stdout.splitlines()[1:]
    assert sorted(row[-3:] for row in rows) == places


def test_a_list_of_walls_has_no_corridors(refusal):
    assert "needs a grid" in refusal("a.maze", "1\n0 0 1 1\n", corridors=True)


def solved(walls, wall, route):
    """With a route in the top row of cells, as far as they are joined, and through their walls."""
    lines = [[wall if solid else " " for solid in row] for row in blocks_of(walls)]
    for row, column in product(range(1, 4), range(1, 14)):
        lines[row][column] = lines[row][column].replace(" ", route)
    return "\n".join(map("".join, lines))


@pytest.mark.parametrize(
    ("wall", "route"),
    [
        *[("#", "+"), ("#", "*"), ("X", "@"), ("*", "#"), ("█", "─"), ("#", "|"), ("%", "o")],
        ("#", "\x1b[31m*\x1b[0m"),
        ("█", "\x1b[1;32m█\x1b[m"),
    ],
)
def test_a_route_is_no_wall(wall, route):
    assert unit_walls(read(solved(carve(1), wall, route))) == sorted(carve(1))


@pytest.mark.parametrize(
    ("wall", "route", "message"),
    [("█", "#", "may be █ or #"), ("#", "■", "may be # or ■"), ("H", ".", "such as H")],
)
def test_walls_that_are_left_open_are_named_by_the_user(refusal, wall, route, message):
    text = solved(carve(1), wall, route)
    assert message in refusal("a.maze", text)
    assert unit_walls(read(text, walls=wall)) == sorted(carve(1))


def test_a_title_may_hold_the_characters_of_a_wall_with_many_doors():
    maze = " _   _\n|_  | |\n|  _ _|\n|_|_| |\n"
    assert unit_walls(read("Maze | with my_seed\n" + maze)) == unit_walls(read(maze))


def test_a_route_may_leave_a_line_with_one_block():
    text = "#####\n#+++S\n#+###\n#+  #\n#E###\n"
    assert unit_walls(read(text)) == unit_walls(read(text.replace("+", " ")))


def test_a_door_may_hold_a_number_or_have_a_word_beside_it():
    plain = "### ###\n#     #\n### # #\n#   # #\n##### #\n"
    marked = "###1### entrance\n#     #\n### # #\n#   # #\n#####2# exit\n"
    assert unit_walls(read(marked)) == unit_walls(read(plain))


def test_a_moving_ai_map_is_read_tile_by_tile(load, refusal):
    text = "type octile\nheight 3\nwidth 4\nmap\n.@T.\n..W.\nS.G.\n"
    assert load("a.map", text).coordinates.tolist() == [[1, 2, 2, 2], [2, 2, 2, 1]]
    assert [0, 0, 3, 0] in load("a.map", text, corridors=True).coordinates.tolist()
    assert "gives 3 rows, but it has 2" in refusal("a.map", text[:-5])


def saved(save, *arguments):
    save(stream := io.BytesIO(), *arguments)
    return stream.getvalue()


@pytest.mark.parametrize("kind", [bool, np.int8, float])
def test_a_grid_as_numpy_saves_it(load, kind):
    grid = blocks_of(carve(0)).astype(kind)
    for name, data in (
        ("a.npy", saved(np.save, grid)),
        ("a.csv", saved_by_numpy(grid, delimiter=",")),
    ):
        assert unit_walls(load(name, data)) == sorted(carve(0))


def test_a_route_of_other_numbers_is_floor(load):
    grid = blocks_of(carve(0)).astype(int)
    grid[1][grid[1] == 0] = 2
    assert unit_walls(load("a.npy", saved(np.save, grid))) == sorted(carve(0))


def test_other_arrays_are_refused(refusal):
    assert "numpy.load" in refusal("a.npy", saved(np.save, np.eye(4)))
    assert "cut short" in refusal("a.npy", saved(np.save, np.eye(9))[:-9])
    assert "plain numbers" in refusal("a.npy", saved(np.save, np.eye(9).astype(object)))


def picture(walls, step, thickness, scale=1.0, color="black", paper="white"):
    """With a red route along the top row of cells, under the walls."""
    image = Image.new("RGBA", ((WIDTH + 2) * step, (HEIGHT + 2) * step), paper)
    pen = ImageDraw.Draw(image)
    pen.line([step * 1.5, step * 1.5, step * (WIDTH + 0.5), step * 1.5], "red")
    for (x1, y1), (x2, y2) in walls:
        box = np.array([x1, HEIGHT - y2, x2, HEIGHT - y1]) * step + step
        pen.rectangle((box + np.array([0, 0, 1, 1]) * (thickness - 1)).tolist(), color)
    return image.resize([round(side * scale) for side in image.size])


@pytest.mark.parametrize(
    "options",
    [(2, 1), (20, 10), (16, 2), (30, 1), (30, 4, 0.77), (9, 2, 2.3), (16, 3, 1, "navy", "#0000")],
    ids=str,
)
def test_a_picture_gives_the_walls_that_were_drawn(load, options):
    for walls in map(carve, range(4)):
        assert unit_walls(load("a.png", saved(picture(walls, *options).save, "PNG"))) == sorted(
            walls
        )


def test_a_picture_that_is_no_grid_is_refused(refusal):
    lettered = picture(carve(0), 30, 2)
    ImageDraw.Draw(lettered).text((38, 33), "S", "black", font_size=22)
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (41, 41), np.uint8))
    turned = picture(carve(0), 30, 2).rotate(5, fillcolor="white")
    for image in lettered, noise, turned, Image.new("L", (9, 9), 255), Image.new("L", (9, 9)):
        assert "no clean grid" in refusal("a.png", saved(image.save, "PNG"))
    assert "cut short" in refusal("a.png", saved(turned.save, "PNG")[:200])


def damage(chance):
    samples = [*STYLES.values(), list_cells, lambda _: "2\n1 1\n0 0 1 1\n1 0 0 1\n"]
    samples += [lambda _: "1 1 1 1 1\n1 0 0 0 1\n" * 3, lambda _: "+--+--+\n\n+--+--+\n"]
    text = chance.choice(samples)(carve(chance.randrange(4)))
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(text) + 1)
        patch = chance.choice([*"+-|_#o \n\t\r\0\f─│┼█1e٣😀", "", text[at // 2 : at]])
        text = text[:at] + patch + text[at + chance.choice([0, 1, 1, 5, 60, 999]) :]
    return text


@pytest.mark.filterwarnings("ignore::sweep.InputWarning")
def test_damaged_mazes_give_a_result_or_an_input_error():
    chance, count = random.Random(0), 0
    for _ in range(400):
        text = damage(chance)
        with contextlib.suppress(sweep.InputError):
            count += len(read(text, format=chance.choice([None, "maze"]))) > 0
    assert 100 < count < 400

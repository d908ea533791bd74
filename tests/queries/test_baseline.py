"""`check --all` and `--baseline`."""

import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sweep

OLD = [(0, 0, 1, 1), (0, 1, 2, 0), (5, 0, 7, 0), (6, 0, 9, 0)]
NEW = [(-5, 5, -7, 7), (-5, 7, -7, 5)]
HEADER = "kind,x,y,x2,y2\n"

# As stored by the first release that had baselines. It must always be read.
STORED = """\
kind,x,y,x2,y2,segments,features
crossing,0.6666666666666666,0.6666666666666666,,,0 1,0|1
overlap,6,0,7,0,2 3,2|3
"""


def new_faults(rows, baseline):
    return [hit.point for hit in sweep.check(rows, all=True, baseline=io.StringIO(baseline))]


def test_all_lists_the_faults_and_not_the_rest():
    pinched = [(20, 0), (21, 1), (22, 0), (22, 2), (21, 1), (20, 2), (20, 0)]
    paths = [pinched, [(22, 2), (30, 2)], *([row[:2], row[2:]] for row in OLD)]
    faults = sweep.check(sweep.Segments.from_lines(paths), all=True)
    assert [(hit.kind, hit.point[0]) for hit in faults] == [
        ("crossing", 2 / 3),
        ("overlap", 6),
        ("endpoint", 21),
    ]
    assert list(sweep.intersections(sweep.Segments.from_lines(paths), kinds="self")) == [faults[2]]


@pytest.mark.parametrize(
    "baseline",
    [
        STORED,
        "\ufeffKnown faults\r\n\r\n" + STORED.upper().replace("\n", "\r\n,,,\r\n"),
        STORED.replace(",", ";").replace(".", ","),
        STORED.replace(",", "\t") * 2,
        STORED.replace("0.6666666666666666", "2/3"),
        'why,kind,y,x,y2,x2\n"old,\nsee kind,x",crossing,2/3,2/3\n,overlap,0.0,6,0,7e0\n',
    ],
)
def test_faults_match_by_kind_and_place_alone(baseline):
    assert new_faults(OLD[::-1], baseline) == []
    assert new_faults(NEW + OLD, baseline) == [(-6, 6)]


def test_another_kind_or_extent_is_new():
    assert new_faults([*OLD[:2], (5, 0, 8, 0), OLD[3]], STORED) == [(6, 0)]
    assert new_faults(OLD, STORED.replace("crossing", "touch")) == [(2 / 3, 2 / 3)]
    assert new_faults(OLD, STORED.replace("overlap", "# overlap")) == [(6, 0)]
    assert sweep.check(OLD + NEW, baseline=io.StringIO(STORED)).point == (-6, 6)


def test_what_all_writes_is_a_baseline_however_crowded():
    rows = [(0, 0, 1, 0)] * 30_000 + OLD[:2]
    stored = io.StringIO()
    sweep.write(sweep.check(rows, all=True, kinds="overlap"), stored)
    assert sweep.check(rows, kinds="overlap", baseline=io.StringIO(stored.getvalue())) is None


@pytest.mark.parametrize(
    ("baseline", "message"),
    [
        ("", "a baseline is the CSV of check --all"),
        ("kind,count\ncrossing,1\n", "a baseline is the CSV"),
        (STORED + "bump,1,1,,\n", 'line 4: "bump" is not a kind'),
        (STORED + "overlap,1,1\n", "line 4: .* column x2"),
        (STORED + "touch,nan,1\n", "line 4: .* column x "),
        (STORED + "touch,1/0,1\n", "line 4: .* column x "),
    ],
)
def test_a_damaged_baseline_is_refused(baseline, message):
    with pytest.raises(sweep.InputError, match=message):
        new_faults(OLD, baseline)


EXTRACT = """\
<osm version="0.6">
  <node id="1" lat="60" lon="24"/>     <node id="2" lat="60.003" lon="24.003"/>
  <node id="3" lat="60.001" lon="24"/> <node id="4" lat="60" lon="24.002"/>
  <node id="5" lat="60.002" lon="24.002"/> <node id="6" lat="60.002" lon="24"/>
  <node id="7" lat="60.0025" lon="24.0025"/> <node id="8" lat="60.004" lon="24.004"/>
  <node id="9" lat="60.005" lon="24.004"/> <node id="10" lat="60.005" lon="24.005"/>
  <way id="20"><nd ref="1"/><nd ref="2"/><tag k="name" v="Mäkeläntie, Āne"/></way>
  <way id="21"><nd ref="3"/><nd ref="4"/></way> <way id="22"><nd ref="5"/><nd ref="6"/></way>
  <way id="23"><nd ref="7"/><nd ref="8"/><nd ref="9"/><nd ref="10"/><nd ref="8"/></way>
</osm>
"""
# What commit e902338 wrote for it with `check --all --keep name`, and with `check --all --exact`.
RELEASED = """\
kind,x,y,x2,y2,segments,features,name
crossing,24.000666666666667,60.00066666666667,,,0 1,20|21,"Mäkeläntie, Āne|"
touch,24.002,60.002,,,0 2,20|22,"Mäkeläntie, Āne|"
overlap,24.0025,60.0025,24.003,60.003,0 3,20|23,"Mäkeläntie, Āne|"
endpoint,24.004,60.004,,,3 4 6,23,
"""
RELEASED_EXACT = """\
kind,x,y,x2,y2,segments,features
crossing,36001/1500,90001/1500,,,0 1,20|21
touch,12001/500,30001/500,,,0 2,20|22
overlap,9601/400,24001/400,24003/1000,60003/1000,0 3,20|23
endpoint,6001/250,15001/250,,,3 4 6,23
"""


@pytest.mark.parametrize(
    ("stored", "encoding"),
    [
        (RELEASED.encode(), None),
        (RELEASED_EXACT.encode(), None),
        (RELEASED.encode(), "utf-16"),  # the input's
        (RELEASED.encode("utf-16"), None),
        (RELEASED.encode("utf-32"), "utf-32"),
        (RELEASED.encode("cp1252", "replace"), "cp1252"),
        (RELEASED.encode("cp1252", "replace"), None),
    ],
)
def test_a_released_baseline_opens_in_any_encoding(load, stored, encoding):
    ways = load("old.osm", EXTRACT)
    assert len(sweep.check(ways, all=True)) == 4
    assert sweep.check(ways, baseline=io.BytesIO(stored), encoding=encoding) is None


@pytest.mark.parametrize(
    ("saved", "accepted"),
    [("0.666666666666667", True), ("6.66666666666666E-1", True), ("0.66666666666667", False)],
)
def test_a_place_may_have_15_digits_but_no_fewer(saved, accepted):
    stored = STORED.replace("0.6666666666666666", saved)
    assert new_faults(OLD, stored) == ([] if accepted else [(2 / 3, 2 / 3)])


def test_a_row_at_one_faults_exact_place_does_not_accept_its_neighbour_too():
    rows = [(0, 0, 9, 0), *((x, -1, x, 1) for x in (4, 4.000000000000001))]
    row = "crossing,4,0,,\n"
    assert new_faults(rows, HEADER + row) == [(4.000000000000001, 0)]
    assert new_faults(rows, HEADER + 2 * row) == []


def new_crossings(now, before, within, **options):
    """Those of a road along the x axis."""
    rows = [(-99, 0, 99, 0), *((x, -1, x, 1) for x in now)]
    stored = io.StringIO(HEADER + "".join(f"crossing,{x},0,,\n" for x in before))
    options |= {"baseline": stored, "baseline_within": within, "numbers": "decimal"}
    return [fault.point[0] for fault in sweep.check(rows, kinds="crossing", all=True, **options)]


@pytest.mark.parametrize(
    ("now", "before", "new"),
    [
        ([0.4], [0.1], []),  # 0.4 - 0.1 > 0.3 in floats
        ([0.40000000000000013], [0.1], [0.40000000000000013]),
        ([0.8, 1.1], [1], [0.8]),  # the nearer one is the old one
        ([1, 1.1], [1], [1.1]),
        ([1.3, 1.7, 2.1], [1, 1.4, 1.8], []),  # each is now nearest to its neighbour's row
    ],
)
def test_each_row_accepts_one_fault_that_has_moved(now, before, new):
    assert new_crossings(now, before, 0.3) == new


@given(st.sets(st.integers(0, 20), max_size=8), st.lists(st.integers(0, 20), max_size=8))
def test_as_many_moved_faults_are_accepted_as_can_be(now, before):
    now, rows, unpaired = sorted(x + 0.5 for x in now), sorted(before), 0
    for x in now:  # on a line, it is best to take the leftmost row that is in reach
        if reached := [row for row in rows if abs(row - x) <= 3]:
            rows.remove(reached[0])
        else:
            unpaired += 1
    assert len(new_crossings(now, before, 3)) == unpaired


def test_an_overlap_moves_with_both_ends_and_keeps_its_kind():
    def is_accepted(row):
        stored = io.StringIO(HEADER + row)
        return not sweep.check([(0, 0, 0, 9)] * 2, baseline=stored, baseline_within=0.1)

    assert is_accepted("overlap,-0.01,9,0.01,0")
    assert not is_accepted("overlap,0,0,0,8")
    assert not is_accepted("touch,0,0,,")


def test_a_distance_needs_a_baseline():
    with pytest.raises(sweep.InputError, match="goes with --baseline"):
        sweep.check(OLD, baseline_within=1)


def test_a_distance_far_above_the_spacing_is_refused_at_once():
    before = [x / 20 for x in range(-1500, 1500)]
    now = [x + 0.001 for x in before]
    assert new_crossings([*now, 90], before, 1) == [90]
    with pytest.raises(sweep.InputError, match="--baseline-within is so large"):
        new_crossings([*now, 90], [*before, -90], 100)


def test_crowded_faults_are_paired_as_well_as_can_be():
    """Each lies next to a row, but for the last to get one, all must take the row after that."""
    before = [x / 10 for x in range(200)]
    assert new_crossings([-5, *(x + 0.01 for x in before[:-1])], before, 6) == []


PLOTS = """\
POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0))
POLYGON ((4 0, 8 0, 8 4, 4 4, 4 0))
POLYGON ((7 3, 10 4, 7 5, 7 3))
POLYGON ((1 1, 2 1, 2 2, 1 1))
POLYGON ((8 1, 9 0, 9 2, 8 1))
"""
# What commits e902338 and edfce7f both wrote for these with `check --all`.
OF_OUTLINES = """\
kind,x,y,x2,y2,segments,features
overlap,4,0,4,4,1 7,1|2
crossing,7,4,,,6 10,2|3
touch,8,1,,,5 14 16,2|5
crossing,8,3.3333333333333335,,,5 8,2|3
"""
# What commit edfce7f wrote with `check --polygons --all`.
OF_AREAS = """\
kind,x,y,x2,y2,features,reason,area
area_overlap,1,1,,,1|4,,0.5
area_overlap,7,3,,,2|3,,0.8333333333333334
unmatched,8,1,,,2|5,,
"""


@pytest.mark.parametrize(
    ("stored", "flags", "summary"),
    [
        (OF_OUTLINES, [], "4 accepted, 0 gone; polygons as outlines"),
        (OF_AREAS, [], "3 accepted, 0 gone; as areas"),
        (OF_AREAS, ["--polygons"], "3 accepted, 0 gone"),
    ],
)
def test_a_released_baseline_of_polygons_accepts_what_it_did(command, stored, flags, summary):
    Path("plots.wkt").write_text(PLOTS)
    Path("known.csv").write_text(stored)
    done = command("check", "plots.wkt", "--baseline", "known.csv", *flags)
    assert done.returncode == 0 and summary in done.stderr


def test_the_header_of_an_empty_baseline_tells_outlines_from_areas(load):
    island = load("island.wkt", "\n".join(PLOTS.splitlines()[::3]))
    of_outlines, of_areas = (io.StringIO(each.split()[0]) for each in (OF_OUTLINES, OF_AREAS))
    assert sweep.check(island, baseline=of_outlines) is None
    assert sweep.check(island, baseline=of_areas).kind == "area_overlap"


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize(
    ("area", "accepted"),
    [("", True), ("9", True), ("0.833333", True), ("0.8333", False), ("0.833333001", False)],
)
def test_an_overlap_is_accepted_up_to_its_recorded_area(load, area, accepted, moved):
    stored = OF_AREAS.replace("0.8333333333333334", area)
    stored = io.StringIO(stored.replace(",7,3,", ",7.1,3,") if moved else stored)
    new = sweep.check(load("plots.wkt", PLOTS), all=True, baseline=stored, baseline_within=0.2)
    assert [fault.point for fault in new] == ([] if accepted else [(7, 3)])
    assert new.accepted == 2 + accepted


IN_DEGREES = """\
SRID=4326;LINESTRING (24 60, 24.4 60)
SRID=4326;LINESTRING (24.2 59.9, 24.21 60.1)
SRID=4326;LINESTRING (24.1 60.00001, 24.1 60.1)
"""
# What commit edfce7f wrote with `check --crs utm --all`. It reprojected before the sweep.
REPROJECTED = """\
kind,x,y,x2,y2,segments,features
crossing,338279.8041453561,6654969.365712438,,,0 2,1|3
crossing,344132.8156685841,6654721.456507396,,,0 1,1|2
"""


def test_a_baseline_under_crs_is_in_the_answers_coordinates(command):
    Path("a.wkt").write_text(IN_DEGREES)
    Path("old.csv").write_text(REPROJECTED)
    asked = "check", "a.wkt", "--crs", "utm"
    command(*asked, "--all", "-o", "new.csv")
    assert "no new fault, 1 accepted, 0 gone" in command(*asked, "--baseline", "new.csv").stderr
    assert "1 new fault" in command(*asked, "--baseline", "old.csv").stderr
    done = command(*asked, "--baseline", "old.csv", "--baseline-within", "20m")
    assert "no new fault, 1 accepted, 1 gone" in done.stderr


@pytest.mark.parametrize(("row", "accepted"), [("24.20503,60", True), ("24.205,60.00003", False)])
def test_a_move_is_measured_on_the_ground(load, row, accepted):
    """Here 0.00003° is 1.7 m eastwards, and 3.3 m northwards."""
    stored = io.StringIO(f"{HEADER}crossing,{row},,\n")
    fault = sweep.check(load("a.wkt", IN_DEGREES), baseline=stored, baseline_within="2m")
    assert (fault is None) == accepted


def test_the_command_counts_the_accepted_and_the_gone(command):
    Path("known.csv").write_text(STORED)
    text = "".join(f"{x1} {y1} {x2} {y2}\n" for x1, y1, x2, y2 in OLD[:2] + NEW)
    done = command("check", "-", "--baseline", "known.csv", "--all", stdin=text)
    assert done.returncode == 1
    assert done.stdout.splitlines()[1:] == ["crossing,-6,6,,,2 3,3|4"]
    assert done.stderr == "4 segments: not clean, 1 new fault (1 crossing), 1 accepted, 1 gone\n"
    done = command("check", "-", "--baseline", "known.csv", "--all", "-o", "known.csv", stdin=text)
    assert (done.returncode, Path("known.csv").read_text()) == (2, STORED)


@pytest.mark.filterwarnings("ignore")
def test_an_empty_input_is_not_clean():
    with pytest.raises(sweep.InputError, match="nothing to call clean"):
        sweep.check(sweep.read(io.StringIO(" \n")))


def test_names_the_feature_that_meets_itself():
    pinched = [(0, 0), (2, 0), (1, 1), (1, 2), (2, 0), (2, 3), (0, 3), (0, 0)]
    fault = sweep.check(sweep.Segments.from_lines([[(2, 0), (5, 0)], pinched]), kinds="self")
    assert str(fault).endswith('features "0" and "1"; "1" meets itself')


def test_a_row_with_only_a_note_is_passed_over():
    assert new_faults(OLD, STORED + ",,,,,,ask the surveyor\n") == []


def test_a_label_may_hold_a_zero_byte():
    assert new_faults(OLD, STORED.replace("0|1", "Mill Road\0\0|1")) == []


def test_faults_in_a_binary_format_are_no_baseline(tmp_path):
    sweep.write(sweep.check(OLD, all=True), tmp_path / "known.parquet")
    with pytest.raises(sweep.InputError, match="a baseline is the CSV of check --all"):
        sweep.check(OLD, baseline=tmp_path / "known.parquet")

"""Fixes in order of time, however the times are written."""

from datetime import datetime

import pytest

import sweep

pytestmark = pytest.mark.filterwarnings("error")
GATE = [(0.5, -1, 0.5, 1)]


def track(times, heading="time"):
    """Three fixes that go east, with the last in the first row."""
    return f"id;x;y;{heading}\n" + "".join(f"a;{x};0;{times[x]}\n" for x in (2, 0, 1))


def time_at_gate(segments):
    return sweep.intersections_by_pair(GATE, segments).to_pandas(keep=["time"])["b_time"][0]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%dT%H:%M:%S", "%Y/%m/%d %H:%M", "%Y%m%dT%H%M%S", "%d.%m.%Y %H:%M"),
        *("%m/%d/%Y %I:%M:%S %p", "%d/%m/%Y %H:%M", "%d-%b-%y %H:%M", "%B %d, %Y %I:%M %p"),
    ],
)
def test_times_as_spreadsheets_write_them(load, form):
    times = [datetime(2024, 5, 13, hour).strftime(form) for hour in (11, 13, 14)]
    segments = load("a.csv", track(times))
    assert segments.coordinates[:, 0].tolist() == [0, 1]
    assert (time_at_gate(segments), segments.notes) == (
        datetime(2024, 5, 13, 12),
        ("sorted by time",),
    )


@pytest.mark.parametrize(
    ("heading", "times"),
    [
        ("t", ["9", "10", "11,5"]),
        ("BaseDateTime", ["2024-05-01T13:00+02:00", "2024-05-01T12:00Z", "2024-05-01 12:01 UTC"]),
        ("timestamp", ["1714564800000000001", "1714564800000000002", "1714564800000000003"]),
        ("date;time", ["2024-05-01;23:58", "2024-05-01;23:59", "2024-05-02;0:01"]),
        ("date", ["2024-05-01", "2024-05-02", "2024-06-01"]),
        ("time", ["04/03/2024 08:00", "04/03/2024 09:00", "04/03/2024 10:00"]),
    ],
)
def test_other_times_that_give_an_order(load, heading, times):
    assert load("a.csv", track(times, heading)).coordinates[:, 0].tolist() == [0, 1]


def test_a_day_that_may_be_a_month_is_refused_where_it_matters(load, refusal):
    text = track(["04/03/2024 08:00", "04/03/2024 09:00", "04/03/2024 10:00"])
    with pytest.raises(sweep.InputError, match=r"4 March 2024 or 3 April 2024; .*--time-format"):
        time_at_gate(load("a.csv", text))
    told = load("a.csv", text, time_format="%d/%m/%Y %H:%M")
    assert time_at_gate(told) == datetime(2024, 3, 4, 8, 30)
    assert "with --time-format" in refusal("a.csv", text, time_format="%Y")
    assert "--time-format" in refusal("a.csv", track(["01/02/2024", "02/01/2024", "03/03/2024"]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (track(["1", "", "3"]), "line 4: column time is empty"),
        (track(["2024-05-01", "soon", "2024-05-03"]), 'line 4: "soon" in column time is not a'),
        (track(["2024-05-01T10:00", "2024-05-01T11:00Z", "2024-05-01T12:00"]), "a time zone"),
        (track([f"2024-05-0{n} 10:00" for n in "123"], "edited"), "edited is out of order"),
        ("day,time,x,y\n1,1200,0,0\n1,2359,1,0\n2,0001,2,0\n2,1300,3,0", "out of order"),
        ("day,time,x,y\n1,23,0,0\n2,1,1,0\n2,5,2,0", "out of order"),
        ("lap,t,x,y\n1,0,0,0\n1,5,1,0\n1,9,2,0\n2,1,3,0\n2,6,4,0", "out of order"),
        ("year,time,x,y\n2020,300,0,0\n2020,360,1,0\n2021,5,2,0", "out of order"),
        ("time,x,y\n235958,0,0\n235959,1,0\n000001,2,0", "out of order"),
        ("time,x,y\n86398,0,0\n86399,1,0\n1,2,0", "out of order"),
        ("t,x,y\n0,0,0\n1,4,4\n0,0,4\n1,4,0", "repeats within one path"),
    ],
)
def test_an_order_in_doubt_is_refused_unless_the_rows_give_it(load, refusal, text, message):
    assert message in refusal("a.csv", text, columns="x,y")
    assert load("a.csv", text, columns="x,y,order=none").notes == ()


def test_times_of_day_that_may_pass_midnight_are_refused(load, refusal):
    text = "id,x,y,time\na,0,0,23:58\na,1,0,23:59\na,2,0,00:01\n"
    assert "out of order" in refusal("a.csv", text)
    in_order = load("a.csv", text.replace("23:", "0:").replace("00:01", "1:00"))
    with pytest.raises(sweep.InputError, match="is not a date and time"):
        time_at_gate(in_order)
    one_day = load("a.csv", track(["9:58", "10:00", "10:01"]), time_format="%H:%M")
    assert f"{time_at_gate(one_day):%H:%M}" == "09:59"


def test_rows_in_order_stay_so_though_a_time_is_missing_or_repeats(load):
    segments = load("a.csv", "id,x,y,t\na,0,0,1\na,1,0,\na,2,0,1\na,3,0,2\n")
    assert (segments.coordinates[:, 0].tolist(), segments.notes) == ([0, 1, 2], ())


def test_a_format_is_for_the_date_and_the_time_of_day_together(load):
    text = track(["04/03/2024;23:00", "05/03/2024;01:00", "06/03/2024;01:00"], "date;time")
    segments = load("a.csv", text, time_format="%d/%m/%Y %H:%M")
    found = sweep.intersections_by_pair(GATE, segments).to_pandas(keep=["time", "date"])
    assert (found["b_time"][0], found["b_date"][0]) == (datetime(2024, 3, 5), "04/03/2024")


def test_a_time_in_words_gives_no_order(load):
    assert load("a.csv", track(["dawn", "noon", "dusk"])).coordinates[:, 0].tolist() == [2, 0]


def test_a_column_of_order_goes_before_time(load):
    text = track(["1;9", "2;5", "3;1"], "seq;time")
    assert load("a.csv", text).coordinates[:, 0].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("header", "fix", "is_skipped"),
    [
        ("mmsi,lat,lon", "91,181", True),
        ("mmsi,lat,lon", "55,181", True),
        ("mmsi,y,x", "91,181", True),
        ("id,lat,lon", "91.0,181.0", True),
        ("id,lat,lon", "55,181", False),
        ("id,y,x", "91,181", False),
    ],
)
def test_a_ship_that_does_not_know_its_position(load, header, fix, is_skipped):
    segments = load("a.csv", f"{header}\n2,55,10\n2,{fix}\n2,55,11\n")
    assert (segments.coordinates.tolist() == [[10, 55, 11, 55]]) == is_skipped
    assert (segments.notes == ("skipped 1 fix with no position",)) == is_skipped


@pytest.mark.parametrize(
    "text",
    [
        "mmsi,trip,x,y\n7,1,0,0\n8,1,0,4\n7,1,4,4\n8,1,4,0",
        "id,group,x,y\n7,cars,0,0\n8,cars,0,4\n7,cars,4,4\n8,cars,4,0",
        "line,id,x,y\n7,1,0,0\n7,2,4,4\n8,1,0,4\n8,2,4,0",
        "row,id,t,x,y\n1,7,2,4,4\n2,7,1,0,0\n3,8,2,4,0\n4,8,1,0,4",
    ],
)
def test_two_tracks_are_told_apart(load, text):
    assert load("a.csv", text).coordinates.tolist() == [[0, 0, 4, 4], [0, 4, 4, 0]]


def test_an_id_that_may_number_the_vertices_is_refused(refusal):
    text = "name,id,x,y\na,1,0,0\na,2,4,4\nb,1,0,4\nb,2,4,0"
    assert "unclear which belong together" in refusal("a.csv", text)

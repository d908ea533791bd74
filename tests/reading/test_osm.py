import bz2
import gzip
import io
import pickle
from pathlib import Path

import numpy as np
import osmium
import pytest
from click.testing import CliRunner

import sweep
from sweep.cli.main import main
from sweep.model.features import NODE_ID

NODES = "".join(
    f'<node id="{n}" version="1" lat="60.{n}" lon="24.000000{n}"/>' for n in range(1, 7)
)


def way(id, refs, marks="", **tags):
    children = [f'<nd ref="{ref}"/>' for ref in refs]
    children += [f'<tag k="{key}" v="{value}"/>' for key, value in tags.items()]
    return f"<way id='{id}' {marks}>{''.join(children)}</way>"


def osm(*elements):
    return f'<?xml version="1.0"?>\n<osm version="0.6">{"".join(elements)}</osm>'


def nodes_of(segments):
    """Each segment as the numbers of its two nodes."""
    return [(round(y1 * 10) - 600, round(y2 * 10) - 600) for _, y1, _, y2 in segments.coordinates]


ROADS = osm(NODES, way(10, [1, 2, 3], highway="path", name="Å"), way(11, [4, 5], power="line"))


def test_every_encoding_gives_the_same_ways(load):
    load("a.osm", ROADS), load("a.osm.gz", gzip.compress(ROADS.encode()))
    load("a.osm.bz2", bz2.compress(ROADS.encode())), load("export", "\ufeff" + ROADS)
    with osmium.SimpleWriter("a.osm.pbf") as writer:
        for item in osmium.FileProcessor("a.osm"):
            writer.add(item)
    packed = io.BytesIO(Path("a.osm.pbf").read_bytes())
    for file in ("a.osm", "a.osm.gz", "a.osm.bz2", "export", "a.osm.pbf", packed):
        segments = sweep.read(file)
        assert segments.coordinates[0].tolist() == [24.0000001, 60.1, 24.0000002, 60.2]
        assert nodes_of(segments) == [(1, 2), (2, 3), (4, 5)]
        assert (segments.labels, segments.crs) == (("10", "11"), "EPSG:4326")
        assert segments.attribute("name").tolist() == ["Å", None]
    with pytest.raises(sweep.InputError, match="cannot be read as OpenStreetMap data"):
        load("b.osm.pbf", packed.getvalue()[:-9])


def test_an_editors_new_and_deleted_ways(load):
    text = osm(
        NODES,
        "<node id='-1' action='modify' lat='60.9' lon='24'/>",
        way(-5, [-1, 1], "action='modify'"),
        way(10, [1, 2], "action='delete'"),
        way(11, [2, 3], "visible='false'"),
        way(12, [3, 4], action="delete"),
    )
    segments = load("a.osm", text)
    assert (segments.labels, nodes_of(segments)) == (("-5", "12"), [(9, 1), (3, 4)])


@pytest.mark.parametrize(
    ("refs", "expected", "paths"),
    [
        ([99, 1, 2], [(1, 2)], 1),
        ([1, 2, 99, 3, 4, -9, 5], [(1, 2), (3, 4)], 2),
        ([1, 2, 99, 3, 1], [(3, 1), (1, 2)], 1),
    ],
)
def test_no_segment_spans_a_missing_node(load, refs, expected, paths):
    segments = load("a.osm", osm(NODES, way(10, refs)))
    assert segments.notes == ("1 way cut where nodes are missing",)
    assert (nodes_of(segments), len(set(segments.paths))) == (expected, paths)


def test_ways_without_any_of_their_nodes_are_refused(refusal):
    assert "lacks the nodes of its ways" in refusal("a.osm", osm(way(10, [98, 99])))


def test_what_overpass_writes(load, refusal):
    twice = way(10, [2, 1]) * 2
    assert nodes_of(load("a.osm", osm(twice, NODES))) == [(2, 1)]
    located = '<way id="1"><nd ref="7" lat="60.7" lon="1"/><nd ref="8" lat="60.8" lon="1"/></way>'
    assert nodes_of(load("a.osm", osm(NODES, located))) == [(7, 8)]
    assert nodes_of(load("a.osm", osm(located, way(1, [7, 8])))) == [(7, 8)]
    remark = "<remark> runtime error: Query timed out </remark>"
    assert "did not finish" in refusal("a.osm", osm(NODES, twice, remark))
    assert '"out of time"' in refusal("a.osm", osm(NODES, twice, "<error>out of time</error>"))


def test_ways_that_carry_their_locations(load):
    load("a.osm", ROADS)
    with osmium.SimpleWriter(osmium.io.File("a.pbf", "pbf,locations_on_ways=true")) as writer:
        for item in osmium.FileProcessor("a.osm").with_locations():
            if item.is_way():
                writer.add(item)
    assert nodes_of(sweep.read("a.pbf")) == [(1, 2), (2, 3), (4, 5)]


@pytest.mark.parametrize(
    ("where", "labels"),
    [
        ("highway", ("10",)),
        ("HIGHWAY=path", ("10",)),
        ("highway!=path", ("11",)),
        (["highway", "power!=line"], ("10",)),
    ],
)
def test_where(load, where, labels):
    assert load("a.osm", ROADS, where=where).labels == labels


@pytest.mark.filterwarnings("error")
def test_ways_that_are_not_asked_for_may_lack_nodes(load):
    text = osm(NODES, way(10, [1, 2], highway="path"), way(11, [98, 99], building="yes"))
    assert load("a.osm", text, where="highway").labels == ("10",)


def test_faults(refusal):
    assert "a.osm: cannot be read" in refusal("a.osm", ROADS[:-20])
    assert "a.osm: cannot be read" in refusal("a.osm", ROADS.replace("60.1", "north"))
    history = osm(NODES, way(10, [1, 2], "version='1'"), way(10, [1, 3], "version='2'"))
    assert "way 10 has several versions" in refusal("a.osm", history)


def test_ways_that_share_an_id(load, refusal):
    two = osm(NODES, way(10, [1, 2]), way(10, [3, 4]))
    assert "two different ways have the id 10" in refusal("a.osm", two)
    assert "have no id" in refusal("a.osm", two.replace("id='10'", ""))
    gone = osm(NODES, way(10, [1, 2], highway="path"), way(10, [], "visible='false'"))
    assert "several versions" in refusal("a.osm", gone, where="highway")
    bare_first = osm(NODES, way(10, [1, 2]), way(10, [1, 2], "version='3'", highway="path"))
    assert nodes_of(load("a.osm", bare_first, where="highway")) == [(1, 2)]


def test_overpass_centres_members_and_places_on_some_ways(load, refusal):
    places = '<nd ref="7" lat="60.7" lon="1"/><nd ref="8" lat="60.8" lon="1"/>'
    member = '<member type="way" ref="{}" role="">\n<nd lat="1" lon="1"/></member>'.format
    text = osm(
        NODES,
        f'<way id="1"><center lat="60" lon="1"/>{places}</way>',
        way(2, [1, 2]),
        f'<relation id="1">{member(2)}{member(3)}</relation>',
    )
    assert "1 way only within a relation" in refusal("a.osm", text)
    assert nodes_of(load("a.osm", text, partial=True)) == [(7, 8), (1, 2)]


def test_where_takes_a_tag_in_either_case(load):
    text = osm(NODES, way(1, [1, 2], fixme="a"), way(2, [2, 3], FIXME="b"), way(3, [3, 4], layer=1))
    roads = load("a.osm", text, where="fixme")
    assert roads.labels == ("1", "2")


def ids_of(segments):
    return list(map(tuple, segments.values_at_ends(NODE_ID, np.arange(len(segments)))))


@pytest.mark.parametrize("crs", [None, "utm"])
def test_each_vertex_has_its_node_id(load, crs):
    text = osm(
        NODES,
        "<node id='-1' lat='60.2' lon='24.0000002'/>",  # where node 2 is
        way(9, [5, 6], power="line"),
        way(10, [1, 2, -1, 3], highway="path"),
        way(11, [1, 2, 99, 3, 1], highway="path"),
        way(12, [4, 4, 5], highway="path"),
        way(13, [6], highway="path"),
    )
    segments = load("a.osm", text, where="highway", crs=crs)
    Path("a.osm").unlink()
    expected = [(1, 2), (-1, 3), (3, 1), (1, 2), (4, 5), (6, 6)]
    assert ids_of(pickle.loads(pickle.dumps(segments))) == ids_of(segments) == expected


def test_a_file_may_be_deleted_before_it_is_checked(load):
    twin = "<node id='7' lat='60.2' lon='24.0000002'/>"  # where node 2 is
    segments = load("a.osm", osm(NODES, twin, way(10, [1, 2]), way(11, [7, 3])))
    Path("a.osm").unlink()
    assert [fault.kind for fault in sweep.check(segments, all=True)] == ["unjoined"]


@pytest.fixture(params=["osm", "pbf", "opl", "pbf in a stream", "opl with no suffix"])
def encoded(request, load):
    """Reads the elements of an XML file in each encoding. No header says that it has a history."""

    def read(*elements, **options):
        format, _, how = request.param.partition(" ")
        with osmium.SimpleWriter(f"b.{format}", overwrite=True) as writer:
            for item in osmium.FileProcessor(osmium.io.FileBuffer(osm(*elements).encode(), "osm")):
                writer.add(item)
        file = Path(f"b.{format}")
        return sweep.read(io.BytesIO(file.read_bytes()) if how else file, **options)

    return read


def relation(id, members, version=1, **tags):
    children = [f'<member type="way" ref="{ref}" role="{role}"/>' for ref, role in members.items()]
    children += [f'<tag k="{key}" v="{value}"/>' for key, value in tags.items()]
    return f'<relation id="{id}" version="{version}">{"".join(children)}</relation>'


def test_each_encoding_has_tags_places_and_node_ids(encoded):
    segments = encoded(NODES, NODES, way(10, [1, 2, 3], name="Å, b"))
    assert nodes_of(segments) == ids_of(segments) == [(1, 2), (2, 3)]
    assert segments.attribute("name").tolist() == ["Å, b"]


@pytest.mark.parametrize("id", [11, -11, 2**40])
def test_where_keeps_ways_of_any_id(encoded, id):
    ways = way(9, [5, 6]), way(10, [1, 2], highway="path"), way(id, [3, 4], highway="path")
    segments = encoded(NODES, *ways, where="highway")
    assert nodes_of(segments) == ids_of(segments) == [(1, 2), (3, 4)]


@pytest.mark.parametrize("id", [2, -2])
def test_a_node_in_two_places_is_refused(encoded, id):
    versions = (f'<node id="{id}" version="{n}" lat="{n}" lon="1"/>' for n in (2, 3))
    with pytest.raises(sweep.InputError, match=f"node {id} has several versions"):
        encoded(NODES, *versions, way(10, [1, id]))


def test_a_version_that_lacks_the_tag_is_seen(encoded):
    old = way(10, [1, 2], "version='1'", highway="path")
    with pytest.raises(sweep.InputError, match="way 10 has several versions"):
        encoded(NODES, old, way(10, [1, 2], "version='2'"), where="highway")
    routes = relation(5, {10: ""}, type="route", route="bus"), relation(5, {}, 2)
    with pytest.raises(sweep.InputError, match="relation 5 has several versions"):
        encoded(NODES, old, *routes, where="route")


RELATIONS = (
    NODES,
    way(1, [1, 2]),
    way(2, [2, 3], boundary="administrative", admin_level=8),
    way(3, [3, 4], highway="path", name="Elm"),
    way(4, [4, 5]),
    way(5, [5, 6], highway="path", bridge="yes"),
    relation(1, {1: "outer"}, type="boundary", boundary="administrative", admin_level=4),
    relation(
        2, {1: "outer", 2: "outer"}, type="boundary", boundary="administrative", admin_level=2
    ),
    relation(3, {3: "", 4: "platform", 5: "", 99: ""}, type="route", route="bus", name="Line 7"),
    relation(4, {4: "outer"}, type="multipolygon", highway="pedestrian"),
    relation(5, {1: "house"}, type="associatedStreet", name="Elm"),
)


@pytest.mark.parametrize(
    ("where", "labels"),
    [
        ("boundary", "12"),
        ("admin_level=2", "12"),
        ("admin_level>2", "12"),
        ("admin_level=4", "1"),
        ("route=bus", "35"),
        (["route=bus", "bridge!=yes"], "3"),
        ("highway", "345"),
        (["highway", "area!=yes"], "35"),
        ("name=Elm", "3"),
    ],
)
def test_where_finds_the_tags_of_a_relation(load, where, labels):
    assert "".join(load("a.osm", osm(*RELATIONS), where=where).labels) == labels


def test_a_way_keeps_its_own_tags_beside_its_relations(encoded):
    segments = encoded(*RELATIONS, where="route")
    assert segments.attribute("name").tolist() == ["Elm", "Line 7"]
    assert "2 ways with a relation's tags" in segments.notes


def test_opl_with_places_on_its_ways(load):
    assert nodes_of(load("a.opl", "# roads\nw1 Nn7x1y60.7,n8x1y60.8\r\n")) == [(7, 8)]


def test_changes_are_no_map(refusal):
    assert "apply-changes" in refusal("a.osc", '<osmChange version="0.6"></osmChange>')


def test_encoding_may_be_for_the_baseline_alone(load):
    load("a.osm", ROADS)
    Path("known.csv").write_text(CliRunner().invoke(main, "check a.osm --all").stdout, "utf-16")
    line = "check a.osm --encoding utf-16"
    assert CliRunner().invoke(main, f"{line} --baseline known.csv").exit_code == 0
    assert "does not apply" in CliRunner().invoke(main, line).stderr


def test_tags_keep_every_character(encoded):
    odd = "a=b, 100% @ 東京 &#10;%20%"
    ways = way(0, [1, 2], **{"név: x": odd}), way(1, [2, 3], name="a,név: x=b")
    segments = encoded(NODES, *ways, where="NÉV: x")
    assert segments.attribute("név: x").tolist() == [odd.replace("&#10;", "\n")]


def test_nodes_numbered_from_zero(encoded):
    assert nodes_of(encoded(NODES, '<node id="0" lat="60" lon="24"/>', way(1, [0, 6]))) == [(0, 6)]

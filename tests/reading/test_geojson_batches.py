"""A file that is decoded in batches gives what it gives when it is decoded whole."""

import io
import json
import warnings

import pytest

import sweep
from sweep.reading.formats import json as reader


def line(*points, kind="LineString", **members):
    return {"type": "Feature", "geometry": {"type": kind, "coordinates": points}, **members}


PLAIN = [line([n, 0.1], [n / 7, 5], properties={"n": n, f"tag{n}": "}, {"}) for n in range(2, 8)]
ODD = {
    "plain": PLAIN[0],
    "id": line([0, 1], [2, 3], id="a", properties=None),
    "heights": line([0, 1, 2], [3, 4]),
    "polygon": line([[0, 0], [4, 0], [0, 3]], kind="Polygon"),
    "no geometry": {"type": "Feature", "geometry": None},
    "bare geometry": PLAIN[0]["geometry"],
    "members": {"type": "GeometryCollection", "geometries": [PLAIN[0]["geometry"]] * 9},
    "one vertex": line([0, 1]),
    "own crs": line([0, 1], [2, 3], crs="EPSG:27700"),
    "long integer": line([0, 1], [2, 3], properties={"n": [-(2**63) - 1, 10**30 + 1]}),
    "NaN property": line([0, 1], [2, 3], properties={"n": float("nan"), "coordinates": "\ud800"}),
    "rounded coordinate": line([2**53 + 1, 1], [2, 3]),
    "huge coordinate": line([10**30 + 1, 1], [2, 3]),
    "NaN coordinate": line([float("nan"), 1], [2, 3]),
    "true": line([True, 1], [2, 3]),
    "text": line(["1", 1], [2, 3]),
    "flat list": line(0, 1, 2, 3),
    "number": 7,
}


def collection(features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


LAYOUTS = {
    "collection": collection,
    "indented": lambda features: json.dumps(json.loads(collection(features)), indent=1),
    "crs below": lambda features: collection(features, crs="EPSG:3857", numberMatched=99),
    "null crs": lambda features: collection(features, crs=None, links=[{}, {}]),
    "lines": lambda features: "\n\n".join(f"\x1e{json.dumps(one)}" for one in features),
}


def outcome(text, size, monkeypatch):
    monkeypatch.setattr(reader, "BATCH", size)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            segments = sweep.read(io.StringIO(text), format="geojson")
        except sweep.InputError as error:
            found = str(error)
        else:
            catalog, (read,) = segments, segments.geometries
            (source,) = catalog.sources
            arrays = segments.coordinates, segments.features, read.roles, *read.columns.values()
            known = segments.labels, source.crs, source.implied_degrees, catalog.misreadings
            found = repr([[array.tolist() for array in arrays], known, dict(source.attributes)])
    return found, [str(warning.message) for warning in caught]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("odd", ODD)
def test_the_same_features_warnings_and_errors(layout, odd, monkeypatch):
    text = LAYOUTS[layout]([*PLAIN, ODD[odd], *PLAIN])
    whole = outcome(text, len(text), monkeypatch)
    assert outcome(text, 1, monkeypatch) == outcome(text, 400, monkeypatch) == whole


def test_damage_anywhere_is_refused_or_read_as_python_reads_it(monkeypatch):
    monkeypatch.setattr(reader, "BATCH", 20)
    text, outcomes = collection(PLAIN[:2]), set()
    for damaged in (text[:at] + text[at + 1 :] for at in range(len(text))):
        try:
            found = sweep.read(io.StringIO(damaged), format="geojson").coordinates.tolist()
        except sweep.InputError:
            outcomes.add("refused")
            continue
        # A lost comma between two features loses nothing.
        features = json.loads(damaged.replace("}} {", "}}, {"))["features"]
        lines = [one.get("geometry") for one in features]
        assert found == [[*a, *b] for a, b in (line["coordinates"] for line in lines if line)]
        outcomes.add("read")
    assert outcomes == {"read", "refused"}

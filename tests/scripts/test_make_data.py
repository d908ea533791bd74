from pathlib import Path

import make_data
import shapely

DATA = Path(__file__).parents[2] / "data"


def test_the_samples_are_what_the_script_makes():
    files = {path.name: path.read_text("utf-8") for path in DATA.iterdir()}
    del files["README.md"]
    assert files == make_data.samples()


def test_the_parcels_share_borders_cleanly():
    assert shapely.coverage_is_valid(shapely.from_wkt(make_data.PARCELS.splitlines()))

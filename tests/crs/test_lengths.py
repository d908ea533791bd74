import io

import numpy as np
import pyproj
import pytest

import sweep
from sweep.queries.measures import east_scale, step_lengths


def in_crs(code):
    return sweep.read(io.StringIO(f"SRID={code};POINT (0 0)"))


@pytest.mark.parametrize(("code", "unit"), [(4326, 1), (4807, 0.9)])
def test_steps_of_every_size_are_as_long_as_geodesics(code, unit):
    random = np.random.default_rng(0)
    starts = random.uniform((-180, -90), (180, 90), (5000, 2))
    ends = starts + random.normal(size=(5000, 2)) * 10 ** random.uniform(-8, 2, (5000, 1))
    ends = np.column_stack([(ends[:, 0] + 180) % 360 - 180, ends[:, 1].clip(-90, 90)])
    expected = pyproj.CRS(code).get_geod().inv(*starts.T, *ends.T)[2]
    found = step_lengths(starts / unit, ends / unit, in_crs(code))
    np.testing.assert_allclose(found, expected, rtol=1e-10, atol=2e-8)


@pytest.mark.parametrize(("code", "unit"), [(4326, 1), (4807, 0.9)])
def test_east_scale_is_the_ratio_of_two_small_steps(code, unit):
    geod, step = pyproj.CRS(code).get_geod(), 1e-4
    ratio = geod.inv(-step, 60, step, 60)[2] / geod.inv(0, 60 - step, 0, 60 + step)[2]
    assert east_scale(np.array([60 / unit]), in_crs(code))[0] == pytest.approx(ratio)
    assert east_scale(np.array([60.0]), in_crs(3857))[0] == 1

import numpy as np
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from builders import T0, storm
from stormdesk.geo import basemap
from stormdesk.geo.projection import Extent, centred_on, mercator, project
from stormdesk.geo.sampling import sample
from stormdesk.geo.sphere import displace, distance_km, offset_km, position_at
from stormdesk.model.basics import HOUR
from stormdesk.model.fields import Field

places = st.tuples(st.floats(-85, 85), st.floats(-360, 360))


@given(places, places)
def test_distance_agrees_with_pyproj(a, b):
    expected = pyproj.Geod(a=6371e3, b=6371e3).inv(a[1], a[0], b[1], b[0])[2] / 1000
    assert distance_km(*a, *b) == pytest.approx(expected, abs=1e-3)


@given(places, st.tuples(st.floats(-5000, 5000), st.floats(-5000, 5000)))
def test_an_offset_survives_a_round_trip(place, offset):
    lat, lon = displace(*place, np.array(offset))
    assert -180 <= lon <= 180
    assert offset_km(*place, lat, lon) == pytest.approx(offset, abs=1e-4)


def test_the_middle_of_176_and_minus_178_is_179():
    assert position_at(storm(10, [176, -178]).fixes, T0 + 3 * HOUR)[1] == pytest.approx(179)


def test_a_global_field_has_no_seam():
    lon = np.arange(0.0, 360, 10)
    field = Field(np.array([-10.0, 10.0]), lon, np.tile(lon, (2, 1)))
    values = sample([field], np.array([0, 0, 20]), np.array([-5.0, -175.0, 0]))
    assert values == pytest.approx([175, 185, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("crs", "lat", "lon", "is_land"),
    [
        (centred_on(24, 121), 23.7, 121.0, True),
        (centred_on(24, 121), 23.7, 119.0, False),
        (mercator(180), -17.8, 178.0, True),
        (mercator(180), 67.0, -176.0, True),
        (centred_on(42, 50), 42.0, 50.5, False),  # the Caspian is a hole in the land
    ],
)
def test_the_basemap_knows_land_from_sea(crs, lat, lon, is_land):
    x, y = project(crs, lat, lon)
    window = basemap.window_of(crs, Extent(x, x, y, y).grown(900, 900))
    rings = basemap.shapes("fine.land", crs, window)
    around = sum(shapely.contains_xy(shapely.Polygon(ring), x, y) for ring in rings)
    assert around % 2 == is_land

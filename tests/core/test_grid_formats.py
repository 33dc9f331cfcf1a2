import numpy as np
import pytest
import xarray as xr

import stormdesk
from builders import T0, fields_dataset, netcdf, odim_composite, radar_dataset, scan
from stormdesk.cells.identify import Settings, identify
from stormdesk.geo.projection import unproject
from stormdesk.geo.sphere import distance_km
from stormdesk.model.basics import MINUTE
from stormdesk.model.errors import InputError


def first_scan(path):
    return stormdesk.load([path]).radars[0].scans[0].read()


@pytest.mark.parametrize(
    "rearrange",
    [
        lambda d: d,
        lambda d: d.isel(latitude=slice(None, None, -1)),
        lambda d: d.assign_coords(longitude=d.longitude - 360),
        lambda d: d.rename(valid_time="time", latitude="lat", longitude="lon"),
        lambda d: d.transpose("longitude", "latitude", ...),
    ],
)
def test_the_forecast_is_the_same_however_the_fields_are_laid_out(tmp_path, demo, rearrange):
    storm = demo.storms[0].until(demo.storms[0].fixes["time"][2])
    path = netcdf(tmp_path / "era5", rearrange(fields_dataset(demo.fields, slice(3))))
    from_file, from_memory = (
        stormdesk.forecast([storm], fields, ["convlstm"]).forecasts[-1]
        for fields in (stormdesk.load([path]).fields, demo.fields)
    )
    assert from_file.method == "convlstm"
    assert from_file.points["lon"] == pytest.approx(from_memory.points["lon"], abs=1e-4)


def test_a_cf_grid_keeps_no_echo_and_no_coverage_apart(tmp_path):
    written = scan(0, (20, -10, 4))
    written.dbz[:5] = np.nan
    dataset = radar_dataset(written).isel(y=slice(None, None, -1))
    np.testing.assert_array_equal(first_scan(netcdf(tmp_path / "r.nc", dataset)).dbz, written.dbz)


def test_an_accumulation_uses_its_own_period(tmp_path):
    dataset = radar_dataset(scan(10))
    dataset["DBZH"].values[:] = 2.0
    dataset["DBZH"].attrs.update(units="kg m-2", standard_name="precipitation_amount")
    dataset["start_time"] = T0
    expected = 10 * np.log10(200 * 12**1.6)
    assert first_scan(netcdf(tmp_path / "r.nc", dataset)).dbz == pytest.approx(expected, abs=1e-3)


def test_two_dimensional_latitudes_outrank_axes_with_no_mapping(tmp_path):
    written = scan(0, (20, -10, 4))
    lat, lon = unproject(written.grid.crs, *written.grid.xy_km(*np.indices(written.grid.shape)))
    swapped = ("x", "y")
    dataset = xr.Dataset(
        {"Z": (swapped, written.dbz.clip(-32), {"units": "dBZ"})},
        {"latitude": (swapped, lat), "longitude": (swapped, lon), "time": T0},
    )
    [cell] = identify(first_scan(netcdf(tmp_path / "r.nc", dataset)), Settings()).fixes
    assert distance_km(cell["lat"], cell["lon"], lat[40, 70], lon[40, 70]) < 0.3


def test_odim_flags_are_never_echo_and_row_0_is_north(tmp_path):
    raw = np.array([[255, 254], [144, 254]], np.uint8)
    what = {"quantity": "DBZH", "gain": 0.5, "offset": -32.0, "nodata": 255.0, "undetect": 254.0}
    read = first_scan(odim_composite(tmp_path / "c.h5", raw, **what))
    np.testing.assert_array_equal(read.dbz, [[40, -np.inf], [np.nan, -np.inf]])
    assert (read.grid.x0_km, read.grid.y0_km, str(read.time)) == (1, 1, "2021-09-01T12:00:00")


def test_odim_rain_rate_becomes_dbz(tmp_path):
    path = odim_composite(tmp_path / "c.h5", np.full((2, 2), 10.0), quantity="RATE")
    assert first_scan(path).dbz == pytest.approx(39.01, abs=0.01)


def test_files_join_by_radar_and_in_time_order(tmp_path):
    for name, minute, station in [("a", 10, "X"), ("b", 0, "X"), ("c", 0, "Y")]:
        netcdf(tmp_path / name, radar_dataset(scan(minute), station_name=station))
    times = {r.name: ((r.times - T0) / MINUTE).tolist() for r in stormdesk.load([tmp_path]).radars}
    assert times == {"X": [0, 10], "Y": [0]}


def test_a_truncated_file_is_named_and_the_rest_is_used(tmp_path):
    whole = netcdf(tmp_path / "whole.nc", radar_dataset(scan(0)))
    cut = tmp_path / "cut.nc"
    cut.write_bytes(whole.read_bytes()[:9000])
    data = stormdesk.load([tmp_path])
    assert len(data.radars) == 1
    assert data.problems[0].startswith(f"{cut}: damaged or incomplete")
    with pytest.raises(InputError, match=r"cut\.nc"):
        stormdesk.load([cut])


def test_a_file_that_is_open_can_be_opened_again(tmp_path):
    path = netcdf(tmp_path / "r.nc", radar_dataset(scan(0, (0, 0, 4))))
    first, second = stormdesk.load(path), stormdesk.load(path)
    assert [data.radars[0].scans[0].read().dbz.max() for data in (first, second)] == [45, 45]

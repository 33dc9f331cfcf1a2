"""Expected values come from Py-ART, pysteps and the files' own metadata."""

import numpy as np
import pytest

import stormdesk
from stormdesk.formats.load import read_files
from stormdesk.formats.options import ReadOptions
from stormdesk.geo.projection import Extent, unproject
from stormdesk.geo.sampling import sample
from stormdesk.geo.sphere import displace

MARBURG = ReadOptions(site=(-27.608, 152.539, 372))


def test_every_file_opens_but_the_unsupported(real):
    for reading in read_files([real / "typhoon", real / "radar"], MARBURG):
        assert reading.contents.is_empty == ("unsupported" in reading.name), reading.name
        assert not reading.contents.questions, reading.name
        if reading.contents.is_empty:
            assert reading.problems
        else:
            assert all("no reflectivity" in problem for problem in reading.problems), reading.name


@pytest.mark.parametrize(
    ("name", "peak_dbz", "gates_of_30_dbz"),
    [
        ("nexrad/KLBB*", 71.5, 30425),
        ("iris/*", 58, 9325),
        ("rainbow/*dBZ*", 67, 16099),
        ("cfradial/*ref*", 48.5, 135647),
        ("odim/T_PAGZ*", 51, 5951),
        ("odim/ukjer*", 25.5, 0),
    ],
)
def test_polar_values(real, name, peak_dbz, gates_of_30_dbz):
    [reading] = read_files(list(real.glob(f"radar/formats/{name}")), ReadOptions())
    sweeps = reading.contents.volumes[0].read("DBZH")
    assert max(np.nanmax(sweep.values) for sweep in sweeps) == peak_dbz
    assert (sweeps[0].values >= 30).sum() == gates_of_30_dbz


@pytest.mark.parametrize(
    ("name", "upper_right"),
    [
        ("days/europe_20180824", (67.621, 57.812)),
        ("days/usa_20190610", (55, -60)),
        ("formats/odim/belgium.comp.hdf", (53.692, 9.664)),
        ("formats/knmi", (55.389, 10.856)),
    ],
)
def test_grid_corners(real, name, upper_right):
    [radar] = stormdesk.load(real / "radar" / name).radars
    extent = Extent.of(radar.grid)
    assert unproject(radar.grid.crs, extent.right, extent.top) == pytest.approx(
        upper_right, abs=0.002
    )


def test_volumes_split_over_files(real):
    [marburg] = stormdesk.load(real / "radar/volumes/marburg_20051127", MARBURG).radars
    assert len(marburg.scans) == len(list(real.glob("radar/volumes/marburg*/*"))) - 1
    for name in ("odim/T_PAZ*", "cfradial/*", "rainbow/*"):
        [radar] = stormdesk.load(list(real.glob(f"radar/formats/{name}"))).radars
        assert (len(radar.scans), radar.moment) == (1, "DBZH")


def test_a_cut_nexrad_volume_is_used_and_named(real, tmp_path):
    whole = next(real.glob("radar/formats/nexrad/*")).read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-50_000])
    data = stormdesk.load(tmp_path / "cut")
    assert data.radars
    assert "cut short" in data.problems[-1]


def test_gfs_winds_circle_mangkhut(real):
    data = stormdesk.load([real / "typhoon/formats/gfs_mangkhut", real / "typhoon/tracks/jtwc"])
    time = np.datetime64("2018-09-15T12:00:00")
    fix = data.find_storms(["mangkhut"])[0].fix_at(time)
    lat, lon = displace(fix["lat"], fix["lon"], np.array([[0, 200], [0, -200]]))
    north, south = sample([data.fields.current("u10", time)[0].read()], lat, lon)
    assert north < -15 < 15 < south


def test_overlapping_jma_files_do_not_double_a_storm(real):
    assert len(stormdesk.load(real / "typhoon/tracks/jma").find_storms(["1614"])) == 1


def test_iris_moments_lie_on_the_same_rays(real):
    [reading] = read_files([real / "radar/formats/iris"], ReadOptions())
    dbz, zdr = (reading.contents.volumes[0].read(moment)[0] for moment in ("DBZH", "ZDR"))
    echo, measured = (np.isfinite(sweep.values[np.argsort(sweep.azimuths)]) for sweep in (dbz, zdr))
    assert measured[echo].mean() > 0.99  # it is 0.96 with ZDR one ray off

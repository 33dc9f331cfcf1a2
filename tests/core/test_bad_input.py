import bz2
import gzip
import io
import os
import sys
import tracemalloc
import zipfile

import h5netcdf
import h5py
import pytest

import stormdesk
from builders import CMA, odim_composite, odim_volume, write
from stormdesk.formats import limits
from stormdesk.model.errors import InputError


def zipped(content, name="../../deep/inside"):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as members:
        members.writestr(name, content)
        members.writestr("__MACOSX/._inside", b"\0\5")
    return archive.getvalue()


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, zipped, lambda b: zipped(gzip.compress(b))]
)
def test_archives_open_and_leave_nothing_beside_them(tmp_path, pack):
    volume = odim_volume(tmp_path / "volume")
    volume.write_bytes(pack(volume.read_bytes()))
    (tmp_path / "tracks").write_bytes(pack(CMA.encode()))
    data = stormdesk.load(tmp_path)
    assert (len(data.storms), data.problems) == (2, [])
    assert len(stormdesk.nowcast(data.radars[0]).tracks) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["tracks", "volume"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(CMA.encode())[:-20], "damaged or incomplete"),
        (zipped(CMA)[:-30], "damaged or incomplete"),
        (zipped(zipped(zipped(zipped(CMA)))), "archives within one another"),
        (zipped("", "[Content_Types].xml"), "saved as CSV"),
        (gzip.compress(bytes(10**7)), "not a track, field or radar format"),
        (b"<!DOCTYPE html><html>Not found", "web page"),
        (b'{"type": "Feature"}', "not a Digital Typhoon track"),
        (b"GRIB\0\0\0\2" + bytes(50), "damaged or incomplete"),
        (b"time,lat,lon\n", "no data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_message_names_the_file_and_the_cause(tmp_path, content, cause):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.*{cause}"):
        stormdesk.load(tmp_path / "bad")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        stormdesk.load(tmp_path)


def huge_odim(path):
    with h5py.File(odim_composite(path, [[0.0]], quantity="DBZH"), "r+") as root:
        del root["dataset1/data1/data"]
        root.create_dataset("dataset1/data1/data", (10**5, 10**5), "f4", chunks=True)


def huge_netcdf(units):
    def build(path):
        with h5netcdf.File(path, "w") as file:
            file.dimensions = {"time": 1, "lat": 10**9, "lon": 10**5}
            for name in file.dimensions:
                file.create_variable(name, (name,), "f8", chunks=(1,))
            file["time"].attrs["units"] = "hours since 2021-09-01"
            file.create_variable("a", tuple(file.dimensions), "f4", chunks=(1, 99, 99)).attrs[
                "units"
            ] = units

    return build


@pytest.mark.parametrize("build", [huge_odim, huge_netcdf("dBZ"), huge_netcdf("K")])
def test_a_huge_grid_is_refused_before_it_is_allocated(tmp_path, build):
    build(tmp_path / "huge")
    tracemalloc.start()
    with pytest.raises(InputError, match="the limit is"):
        stormdesk.load(tmp_path / "huge")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**8


def test_the_papers_volume_is_within_the_limits():
    limits.check_grid((200, 2049, 2049))
    assert limits.MOST_UNPACKED_BYTES / 2 > 4 * 200 * 2049**2


@pytest.mark.parametrize(
    ("limit", "pack"),
    [("MOST_ROWS", bytes), ("MOST_TEXT_BYTES", gzip.compress), ("MOST_ARCHIVE_BYTES", zipped)],
)
def test_rows_and_unpacked_size_are_limited(tmp_path, monkeypatch, limit, pack):
    monkeypatch.setattr(limits, limit, 5)
    (tmp_path / "t").write_bytes(pack(CMA.encode()))
    with pytest.raises(InputError, match="limit"):
        stormdesk.load(tmp_path / "t")


def test_a_missing_extra_says_which_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "xradar", None)
    monkeypatch.delitem(sys.modules, "stormdesk.formats.radar.polar", raising=False)
    with pytest.raises(InputError, match=r"stormdesk\[radar\]"):
        stormdesk.load(write(tmp_path / "KLBB", "AR2V0006."))

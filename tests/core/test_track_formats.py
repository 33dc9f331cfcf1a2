import numpy as np
import pytest

import stormdesk
from builders import CMA, write

JMA = """\
66666 5901   2      5901 0 6                              19901106
59022706 002 2 075 1440 1004
59022712 002 9 080 1430  996                                           #
66666 2114  002 0025 2114 0 6              CHANTHU              20211201
21090100 002 2 150 1400 1002     000
21090103 002 5 155 1390  950     100     90050 0050 90150 0150
"""


def storms_of(tmp_path, text):
    return stormdesk.load([write(tmp_path / "tracks", text)]).storms


def test_cma(tmp_path):
    named, nameless = sorted(storms_of(tmp_path, CMA), key=lambda storm: not storm.name)
    assert (named.id, named.name, named.wind_averaging_min) == ("CMA-202114", "CHANTHU", 2)
    assert all(map(named.answers_to, ["chanthu", "2114", "202114", "cma-202114"]))
    assert named.fixes[1].tolist()[1:] == (15.5, 139.0, 18.0, 998.0)
    assert np.isnan(named.fixes["wind_ms"][2])
    assert nameless.fixes["lon"].tolist() == [179.5, -178.5]


def test_jma(tmp_path):
    old, new = storms_of(tmp_path, JMA)
    assert (old.id, old.name, str(old.start)) == ("JMA-195901", "", "1959-02-27T06:00:00")
    assert np.isnan(old.fixes["wind_ms"]).all()
    assert (new.name, new.wind_averaging_min) == ("CHANTHU", 10)
    assert new.fixes["wind_ms"] == pytest.approx([np.nan, 51.44], abs=0.01, nan_ok=True)


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + CMA, CMA.replace("\n", "\r\n"), CMA.replace(" ", "\t"), CMA.replace("\n", "\n\n")],
    ids=["bom", "crlf", "tabs", "blank rows"],
)
def test_an_archive_reads_the_same_however_it_was_saved(tmp_path, saved):
    for clean, other in zip(storms_of(tmp_path, CMA), storms_of(tmp_path, saved), strict=True):
        assert (other.id, other.fixes.tobytes()) == (clean.id, clean.fixes.tobytes())


def test_a_malformed_row_is_named_and_the_rest_load(tmp_path):
    data = stormdesk.load([write(tmp_path / "t.txt", CMA.replace("155 1390", "955 1390"))])
    assert sorted(len(storm.fixes) for storm in data.storms) == [2, 2]
    assert data.problems == [
        f"{tmp_path / 't.txt'}, line 3: latitude 95.5 is not between -90 and 90"
    ]


def test_a_damaged_header_does_not_join_two_storms(tmp_path):
    text = CMA.replace("66666 0000    2", "6#666 0000    2").replace(
        "2021090100 1 100", "2021090200 1 100"
    )
    [storm] = storms_of(tmp_path, text)
    assert len(storm.fixes) == 3


def test_overlapping_files_do_not_double_a_storm_and_agencies_stay_apart(tmp_path):
    for name, text in {"a": CMA, "b": CMA, "c": JMA}.items():
        write(tmp_path / name, text)
    found = stormdesk.load([tmp_path]).find_storms(["Chanthu"])
    assert [storm.source for storm in found] == ["CMA", "JMA"]


def test_every_cma_season_loads_without_losing_a_storm(real):
    folder = real / "typhoon/tracks/cma"
    data = stormdesk.load([folder])
    assert not data.problems
    assert len(data.storms) == sum(path.read_text().count("66666") for path in folder.iterdir())

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stormdesk
from builders import CMA, write
from stormdesk.formats.load import read_files
from stormdesk.formats.options import ReadOptions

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
        f"{tmp_path / 't.txt'}: line 3: latitude 95.5 is not between -90 and 90"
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


B_DECK = """\
SH, 11, 2015123018,   , BEST,   0, 152S, 1795E,  35,  996, TS,  34, NEQ,  60
SH, 11, 2015123018,   , BEST,   0, 152S, 1795E,  35,  996, TS,  50, NEQ,  20
SH, 11, 2015123100, 30, BEST,   0, 159S, 1793W,  45,    0, TS,  34, NEQ,  60,,,,,,,,,,,\0,,, ULA
SH, 11, 2015123106,   , BEST,   0, 165S, 1780W,  50
"""
A_DECK = """\
SH, 11, 2015123106, 01, CARQ, -12, 150S, 1790E,  30,    0
SH, 11, 2015123106, 01, CARQ,   0, 166S, 1781W,  45,  990
SH, 11, 2015123112, 01, CARQ,   0, 170S, 1770W,  55,  985
SH, 11, 2015123112, 03, JTWC,  12, 180S, 1760W,  60,    0, XX,  34
SH, 11, 2015123112, 03, JTWC,  12, 180S, 1760W,  60,    0, XX,  50
SH, 11, 2015123112, 03, SHF5,  12,   0N,    0W,  60,    0
"""
HURDAT2 = """\
AL092022,            UNNAMED,      2,
20220928, 1800,  , HU, 26.6N,  82.4W, 135,  938,  120
20220928, 1905, L, HU, 26.7N,  82.2W, -99, -999, -999
"""
IBTRACS = """\
SID,BASIN,NAME,ISO_TIME,LAT,LON,WMO_WIND,WMO_AGENCY,TRACK_TYPE,IFLAG,USA_LAT,USA_WIND,TOKYO_WIND
 , , , ,degrees_north,degrees_east,kts, , , ,degrees_north,kts,kts
2019001N10179,NA,NOT_NAMED,2019-01-01 00:00:00,10.0,179.0,50,tokyo,main,OO__,10,65,50
2019001N10179,NA,NOT_NAMED,2019-01-01 03:00:00,10.5,180.0, , ,main,PP__,10.5,67,52
2019001N10179,NA,NOT_NAMED,2019-01-01 06:00:00,11.0,181.0, , ,main,O___,11,70,
"""


def test_a_b_deck(tmp_path):
    [storm] = storms_of(tmp_path, B_DECK)
    assert (storm.id, storm.name, storm.wind_averaging_min) == ("JTWC-SH112016", "ULA", 1)
    assert str(storm.fixes["time"][1]) == "2015-12-31T00:30:00"
    assert storm.fixes[["lat", "lon"]].tolist() == [(-15.2, 179.5), (-15.9, -179.3), (-16.5, -178)]
    assert np.isnan(storm.fixes["pressure_hpa"][1:]).all()


def test_an_a_deck_extends_its_b_deck_and_brings_guidance(tmp_path):
    data = stormdesk.load([write(tmp_path / "a", A_DECK), write(tmp_path / "b", B_DECK)])
    [storm], [official] = data.storms, data.guidance
    assert storm.fixes["lat"].tolist() == [-15.2, -15.9, -16.5, -17.0]
    assert (official.track_id, official.method) == (storm.id, "JTWC")
    assert [(str(p["time"]), p["lon"]) for p in official.points] == [("2016-01-01T00:00:00", -176)]


def test_a_reused_invest_number_is_two_storms(tmp_path):
    rows = [f"WP, 90, 2020{month}0100, , BEST, 0, 100N, 1400E, 15\n" for month in ("05", "07")]
    assert len({storm.id for storm in storms_of(tmp_path, "".join(rows))}) == 2


def test_hurdat2(tmp_path):
    [storm] = storms_of(tmp_path, HURDAT2)
    assert (storm.id, storm.name, str(storm.end)) == ("NHC-AL092022", "", "2022-09-28T19:05:00")
    assert storm.fixes[1].tolist()[1:] == pytest.approx((26.7, -82.2, np.nan, np.nan), nan_ok=True)


@pytest.mark.parametrize("saved", [IBTRACS, IBTRACS.replace(",", ";").replace(".", ",")])
def test_ibtracs_drops_interpolated_rows_and_never_mixes_agencies_winds(tmp_path, saved):
    [storm] = storms_of(tmp_path, saved)
    assert (storm.name, storm.wind_averaging_min) == ("", 10)
    assert storm.fixes["lon"].tolist() == [179, -179]
    assert storm.fixes["wind_ms"] == pytest.approx([25.72, np.nan], abs=0.01, nan_ok=True)


def test_digital_typhoons_csv_and_geojson_are_one_storm(tmp_path):
    rows = [
        "year,month,day,hour,lat,lng,pressure,wind,long50,intp",
        "2021,9,1,0,8.6,128,1006,0,0,0",
    ]
    write(tmp_path / "202114.csv", "\n".join([*rows, "2021,9,1,1,8.7,127.7,1005,0,0,1\n"]))
    point = {"type": "Point", "coordinates": [126.3, 8.9]}
    feature = {"geometry": point, "properties": {"time": 1630476000, "wind": 35, "pressure": 998}}
    about = {"id": "202114", "name": "CHANTHU"}
    write(tmp_path / "any.json", json.dumps({"properties": about, "features": [feature]}))
    [storm] = stormdesk.load(tmp_path).storms
    assert (storm.name, storm.fixes["lat"].tolist()) == ("CHANTHU", [8.6, 8.9])
    assert storm.fixes["wind_ms"] == pytest.approx([np.nan, 18.0], abs=0.01, nan_ok=True)


@given(st.sampled_from([CMA, JMA, B_DECK, A_DECK, HURDAT2, IBTRACS]), st.data())
def test_any_damage_gives_sound_fixes_or_a_message(tmp_path_factory, text, data):
    at, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 12))
    damaged = (
        text[:at] + data.draw(st.text('0123456789-., \nNE"x', max_size=4)) + text[at + length :]
    )
    [reading] = read_files([write(tmp_path_factory.mktemp("t") / "t", damaged)], ReadOptions())
    assert reading.contents.storms or reading.problems
    assert not any("damaged or incomplete" in problem for problem in reading.problems)
    for storm in reading.contents.storms:
        assert (np.abs(storm.fixes["lat"]) <= 90).all()
        assert (np.diff(storm.fixes["time"]).astype(int) > 0).all()

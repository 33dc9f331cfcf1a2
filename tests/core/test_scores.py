import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stormdesk
from builders import radar, scan, storm, write
from stormdesk.formats.atomic import replacing
from stormdesk.model.errors import InputError

KM_PER_DEGREE = 111.195


def persisted(track):
    return stormdesk.forecast([track], methods=["persistence"])


def test_a_storm_that_stops_gives_known_errors():
    scores = stormdesk.score(persisted(storm(0, [130, 131, 131, 131]))).set_index("lead")
    assert scores.cases.to_dict() == {6: 2, 12: 1}
    assert scores.mean_km.tolist() == pytest.approx(
        [KM_PER_DEGREE / 2, 2 * KM_PER_DEGREE], rel=1e-4
    )
    assert scores.rmse_km[6] == pytest.approx(KM_PER_DEGREE / 2**0.5, rel=1e-4)


def test_nothing_is_scored_inside_a_long_gap():
    scores = stormdesk.score(persisted(storm(0, [130, 131, 135], hours=[0, 6, 30])))
    assert scores.lead.tolist() == [24]


def test_methods_are_scored_only_on_the_cases_that_they_share():
    track = storm(10, [130, 131, 132, 133, 134])
    cliper = stormdesk.forecast([track], methods=["cliper"])
    runs = {"a": persisted(track), "b": replace(cliper, forecasts=cliper.forecasts[1:])}
    scores = stormdesk.score(runs)
    assert scores[scores.lead == 6].cases.tolist() == [2, 2]


def test_two_runs_that_disagree_are_scored_apart():
    run = persisted(storm(10, [130, 131, 132]))
    points = run.forecasts[0].points.copy()
    points["lat"] += 1
    other = replace(run, forecasts=[replace(run.forecasts[0], points=points)])
    assert stormdesk.score({"a": run, "same": run}).method.tolist() == ["persistence"]
    assert stormdesk.score({"a": run, "b": other}).method.tolist() == [
        "persistence (a)",
        "persistence (b)",
    ]


def test_a_written_run_scores_the_same_and_names_stay_text(tmp_path):
    run = stormdesk.forecast([storm([10, 11, 13, 14], [179, 180, -179, -177], name="=1+1")])
    stormdesk.write_run(run, tmp_path)
    pd.testing.assert_frame_equal(
        stormdesk.score(stormdesk.read_run(tmp_path)), stormdesk.score(run), atol=0.01
    )
    assert (
        (tmp_path / "tracks.csv")
        .read_text()
        .splitlines()[1]
        .startswith("'=1+1,2021-09-01T00:00:00Z")
    )


def test_a_cell_seen_once_is_listed_with_its_outline(tmp_path):
    stormdesk.write_run(stormdesk.nowcast(radar(scan(0, (0, 0, 4)))), tmp_path)
    assert pd.read_csv(tmp_path / "tracks.csv").track_id.tolist() == ["C1"]
    assert pd.read_csv(tmp_path / "forecasts.csv").empty
    [feature] = json.loads((tmp_path / "outlines.geojson").read_text())["features"]
    assert feature["geometry"]["coordinates"][0][0] == pytest.approx([8, 47], abs=0.1)


def test_a_full_disk_leaves_the_old_file_intact(tmp_path):
    path = write(tmp_path / "out.csv", "old")

    def fill_the_disk():
        with replacing(path) as scratch:
            scratch.write_text("half")
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        fill_the_disk()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


def test_along_and_cross_track_errors_skill_and_intervals():
    tracks = [storm(np.arange(10.0, 15), 130, name=name) for name in "AB"]
    run = stormdesk.forecast(tracks, methods=["persistence"])

    def shifted(method, north, east):
        for made in run.forecasts:
            points = made.points.copy()
            points["lat"] += north * (2 if made.track_id == "B" else 1)
            points["lon"] += east
            yield replace(made, method=method, points=points)

    both = replace(run, forecasts=[*shifted("cliper", 1, 0), *shifted("aside", 0, 0.5)])
    scores = stormdesk.score(both).set_index(["method", "lead"])
    ahead, aside = scores.loc["cliper", 6], scores.loc["aside", 6]
    assert (ahead.along_km, ahead.cross_km) == pytest.approx((1.5 * KM_PER_DEGREE, 0), abs=0.1)
    assert (ahead.low_km, ahead.high_km) == pytest.approx(
        (KM_PER_DEGREE, 2 * KM_PER_DEGREE), abs=0.1
    )
    assert (aside.cross_km, aside.lon_deg) == pytest.approx((aside.mean_km, 0.5), abs=0.01)
    assert aside.skill == pytest.approx(1 - aside.mean_km / ahead.mean_km)


def test_a_method_alone_is_scored_though_some_fixes_fell_back(demo):
    track = demo.storms[0].until(demo.storms[0].fixes["time"][11])
    scores = stormdesk.score(stormdesk.forecast([track], demo.fields, ["convlstm-marker"]))
    assert set(scores.method) == {"convlstm-marker"}

from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch

import stormdesk
from builders import storm
from stormdesk.geo.sphere import distance_km
from stormdesk.model.errors import InputError
from stormdesk.model.fields import Field, Fields
from stormdesk.typhoon import network
from stormdesk.typhoon.device import choose_device
from stormdesk.typhoon.training import apart_from


def frames_of(fields):
    return [
        frame
        for variable in fields.variables
        for time in fields.times(variable)
        for frame in fields.current(variable, time)
    ]


def changed(fields, change):
    """The fields with `change(variable, field)` applied to every frame."""
    return Fields.of(
        replace(frame, read=lambda frame=frame: change(frame.variable, frame.read()))
        for frame in frames_of(fields)
    )


@pytest.fixture(scope="module")
def young(demo):
    return demo.storms[0].until(demo.storms[0].fixes["time"][4])


def last_forecast(track, fields=None, method="convlstm", **options):
    return stormdesk.forecast([track], fields, [method], **options).forecasts[-1]


def test_every_method_forecasts_to_72_hours_from_the_second_fix(demo, young):
    run = stormdesk.forecast([young], demo.fields)
    assert not run.issued_at(young.start)
    second = run.issued_at(young.fixes["time"][1])
    assert [made.method for made in second] == ["convlstm", "cliper", "persistence"]
    for made in second:
        assert np.array_equal(made.points["time"], demo.storms[0].fixes["time"][2:14])


def test_deleting_the_future_changes_no_forecast(demo, young):
    past = Fields.of(frame for frame in frames_of(demo.fields) if frame.time <= young.end)
    cut = stormdesk.forecast([young], past).issued_at(young.end)
    whole = stormdesk.forecast(demo.storms, demo.fields).issued_at(young.end)
    assert len(cut) == 3
    for a, b in zip(cut, whole, strict=True):
        apart = distance_km(a.points["lat"], a.points["lon"], b.points["lat"], b.points["lon"])
        assert apart.max() < 0.01


def test_persistence_crosses_the_dateline_at_one_speed_from_uneven_fixes():
    made = last_forecast(storm(0, [176, 177, 178, -179], hours=[0, 3, 6, 15]), method="persistence")
    assert made.points["lon"][:3] == pytest.approx([-177, -175, -173])


def test_a_storm_at_rest_stays_and_one_with_one_fix_says_why():
    assert last_forecast(storm(20, [130, 130]), method="persistence").points[
        "lat"
    ] == pytest.approx(20)
    run = stormdesk.forecast([storm(20, [130])])
    assert (run.forecasts, run.notes) == ([], ["TEST has one fix, and a forecast needs two"])


def test_a_southern_storm_is_the_mirror_image_of_a_northern_one(demo, young):
    fixes = young.fixes.copy()
    fixes["lat"] *= -1
    half_a_year = np.timedelta64(182, "D")
    fixes["time"] -= half_a_year

    def mirror(variable, field):
        sign = -1 if variable == "v10" else 1
        return Field(-field.lat[::-1], field.lon, sign * field.values[::-1])

    north = last_forecast(young, demo.fields).points[0]
    frames = frames_of(changed(demo.fields, mirror))
    fields = Fields.of(replace(frame, time=frame.time - half_a_year) for frame in frames)
    south = last_forecast(replace(young, fixes=fixes), fields)
    assert south.method == "convlstm"
    assert (
        distance_km(-north["lat"], north["lon"], south.points[0]["lat"], south.points[0]["lon"]) < 1
    )


def test_the_network_reads_the_fields(demo, young):
    def with_easterlies(variable, field):
        return replace(field, values=field.values - 5 * (variable == "u10"))

    plain, pushed = (
        last_forecast(young, f) for f in (demo.fields, changed(demo.fields, with_easterlies))
    )
    assert pushed.points["lon"][3] < plain.points["lon"][3] - 0.2


@pytest.mark.parametrize(("south_of", "method"), [(-7.5, "convlstm"), (-5, "cliper")])
def test_fields_must_cover_nine_tenths_of_the_disc(demo, young, south_of, method):
    edge = young.fixes["lat"][-1] + south_of

    def cropped(variable, field):
        return replace(field, values=np.where(field.lat[:, None] < edge, np.nan, field.values))

    made = last_forecast(young, changed(demo.fields, cropped))
    assert made.method == method
    assert ("of the 1,000 km disc" in made.note) == (method == "cliper")
    assert np.isfinite(made.points["lat"]).all()


def test_a_fallback_is_listed_once_with_its_reason():
    run = stormdesk.forecast([storm([15, 16], 130)])
    assert [made.method for made in run.forecasts] == ["cliper", "persistence"]
    assert run.forecasts[0].note.startswith("in place of convlstm: no u10 field")


def test_turning_patches_turns_their_vectors_too():
    patches = torch.zeros(1, 1, network.CHANNELS, 4, 4)
    patches[0, 0, 0, 1, 3] = 1  # an eastward wind, east of the centre and a little south
    turned = network.turn_patches(patches, 1)
    assert turned[0, 0, 1, 3, 2] == 1  # northward, north of the centre and a little east
    assert turned.abs().sum() == 1


def test_training_learns_and_its_model_survives_a_file(tmp_path, demo):
    model = stormdesk.train_convlstm(demo.storms, demo.fields, epochs=60)
    model.save(tmp_path / "m.safetensors")
    loaded = stormdesk.load_model(tmp_path / "m.safetensors")
    run = stormdesk.forecast(demo.storms, demo.fields, models=[loaded])
    scores = stormdesk.score(run).set_index(["method", "lead"])
    assert scores.mean_km["convlstm", 24] < 0.8 * scores.mean_km["cliper", 24]
    assert scores.trained_on["convlstm", 24] == scores.cases["convlstm", 24]


def test_a_newer_or_foreign_model_is_refused(tmp_path):
    for metadata, message in [({"stormdesk_model": "99"}, "newer"), ({}, "not a Stormdesk model")]:
        safetensors.numpy.save_file({"a": np.zeros(1)}, tmp_path / "m", metadata)
        with pytest.raises(InputError, match=message):
            stormdesk.load_model(tmp_path / "m")


def test_holding_out_a_storm_drops_those_that_share_its_dates():
    a, b, c = (storm(15, [130, 131], hours) for hours in ([0, 6], [6, 12], [18, 24]))
    assert apart_from([a, b, c], [a]) == [c]


@pytest.mark.parametrize(("gpus", "expected"), [(0, "cpu"), (1, "cuda")])
def test_auto_takes_a_gpu_when_there_is_one(monkeypatch, gpus, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    assert choose_device("auto").type == expected


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_gpu_agrees_with_the_cpu(demo, young):
    a, b = (last_forecast(young, demo.fields, device=name).points for name in ("cpu", "cuda"))
    assert distance_km(a["lat"], a["lon"], b["lat"], b["lon"]).max() < 1


def test_the_shipped_model_marks_a_training_storm_from_any_agency(real):
    data = stormdesk.load(
        [real / "typhoon/tracks/jma/bst_2015-2021.txt", real / "typhoon/era5_2016"]
    )
    run = stormdesk.forecast(data.find_storms(["1614"]), data.fields)
    assert {made.method for made in run.forecasts if made.trained_on} == {"convlstm"}

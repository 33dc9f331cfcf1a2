from functools import partial

import numpy as np
import pytest
from sklearn.cross_decomposition import CCA

import stormdesk
from builders import storm
from stormdesk.geo.sphere import displace
from stormdesk.model.fields import Field, Fields, Frame
from stormdesk.typhoon import selection
from stormdesk.typhoon.marker import fusion, images

ELEVEN = ["u10", "v10", "d2m", "t2m", "msl", "mwd", "mwp", "sst", "swh", "sp", "tp"]


def marked(previous_km):
    values = np.random.default_rng(0).uniform(size=(1, 64, 64))
    return images.draw(values, np.array([[0.0, 1]]), np.array(previous_km))[0]


@pytest.mark.parametrize("move_km", [(0, 0), (-130, 45), (20, -300)])
def test_the_marker_gives_back_the_move(move_km):
    image = marked(np.negative(move_km))
    assert images.move_km(images.find_marker(image)) == pytest.approx(move_km, abs=8)


def test_a_northward_move_leaves_the_marker_low_in_the_image():
    column, row = images.find_marker(marked((0, -406.25)))
    assert (column, row) == pytest.approx((31.5, 41.5), abs=0.2)


def test_a_faint_marker_is_found_by_equalising_and_a_missing_one_is_not_invented():
    faint = 0.75 + 0.25 * marked((100, 0))
    assert images.move_km(images.find_marker(faint)) == pytest.approx((-100, 0), abs=15)
    assert np.isnan(images.find_marker(marked((9000, 0)))).all()


def test_the_fusion_learns_a_bias_and_does_not_run_wild():
    true = np.random.default_rng(0).normal(0, 100, (300, 2))
    moves = np.stack([0.7 * true, 0.8 * true + 20, np.full_like(true, np.nan)], axis=1)
    weights = fusion.fit(moves, true)
    assert np.abs(fusion.fuse(weights, moves) - true).mean() < 3
    assert np.abs(fusion.fuse(weights, np.full((1, 3, 2), 1200.0))).max() < 1600


def test_canonical_variates_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 4))
    y = x[:, :3] @ random.normal(size=(3, 3)) + 2 * random.normal(size=(400, 3))
    a, b = selection._canonical(x, y, [np.arange(4)])
    theirs = CCA(1, tol=1e-12).fit_transform(x, y)
    correlations = [np.corrcoef(u.ravel(), v.ravel())[0, 1] for u, v in ((x @ a, y @ b), theirs)]
    assert correlations[0] == pytest.approx(correlations[1], abs=1e-4)


def test_the_planted_variables_are_found_among_all_2047_groups():
    """The next move's length is in the level of swh and the slope of msl; the rest are noise."""
    random = np.random.default_rng(0)
    lat, lon, storms, frames = np.arange(-20.0, 70, 5), np.arange(60.0, 200, 5), [], []
    for number in range(12):
        places, drivers = [(12.0, 150.0)], random.normal(size=(16, len(ELEVEN), 2))
        for step in drivers[:-1]:
            km = 150 + 30 * step[ELEVEN.index("swh"), 0] + 30 * step[ELEVEN.index("msl"), 1]
            places.append(
                displace(*places[-1], np.array([-0.8, 0.6]) * km + random.normal(0, 8, 2))
            )
        storms.append(storm(*np.array(places).T, hours=range(200 * number, 200 * number + 96, 6)))
        for time, step, place in zip(storms[-1].fixes["time"], drivers, places, strict=True):
            for name, (level, slope) in zip(ELEVEN, step, strict=True):
                values = np.tile(level + slope * (lon - place[1]), (lat.size, 1))
                frames.append(Frame(name, time, "", "Simulated", partial(Field, lat, lon, values)))
    ranking = stormdesk.rank_variables(storms, Fields.of(frames))
    assert len(ranking.groups) == 2047
    assert set(ranking.choice) == {"msl", "swh"}

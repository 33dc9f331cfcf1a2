"""A simulated typhoon: a vortex carried round a subtropical ridge and picked up by a trough."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from stormdesk.geo.sphere import displace, offset_km
from stormdesk.model.basics import HOUR, Array, Time
from stormdesk.model.fields import GRAVITY_MS2, Field, Fields, Frame
from stormdesk.model.track import SIMULATED, STORM_FIX, Track
from stormdesk.simulate.noise import texture

FIXES = 33
LAT = np.arange(0, 55.01, 0.25)
LON = np.arange(100, 175.01, 0.25)
METRES_PER_DEGREE = 111_195
BETA_DRIFT_MS = np.array([-0.9, 1.3])
INFLOW = np.radians(20)
UNITS = {"u10": "m s**-1", "v10": "m s**-1", "z_500hPa": "m**2 s**-2"}


@dataclass(frozen=True, eq=False)
class Environment:
    """The 500 hPa surface without the typhoon."""

    ridge_lon: float
    trough_lon: float
    waves: Array  # rows of wavenumbers along lat, lon and time, and a phase

    def height_m(self, lat: ArrayLike, lon: ArrayLike, hours: float) -> Array:
        lat, lon = np.asarray(lat), np.asarray(lon)
        trough = np.exp(-(((lon - self.trough_lon - 0.17 * hours - 0.35 * (lat - 40)) / 9) ** 2))
        jet_lat = 44 - 8 * trough + 2.0 * np.sin(np.radians(7 * lon - hours))
        westerlies = -170 * (1 + np.tanh((lat - jet_lat) / 7.5))
        belt = 26 * np.exp(-(((lat - 29) / 12) ** 2))
        ridge_lon = self.ridge_lon + 0.035 * hours
        ridge = 62 * np.exp(-(((lat - 29) / 10.5) ** 2) - ((lon - ridge_lon) / 17) ** 2)
        ripples = sum(np.sin(k * lat + m * lon + w * hours + p) for k, m, w, p in self.waves)
        return np.asarray(5850 + westerlies + belt + ridge + 1.3 * ripples)

    def steering_ms(self, lat: ArrayLike, lon: ArrayLike, hours: float) -> Array:
        """The geostrophic wind, as (east, north) on a last axis."""
        lat, lon = np.asarray(lat), np.asarray(lon)
        height = partial(self.height_m, hours=hours)
        rise_north = height(lat + 0.5, lon) - height(lat - 0.5, lon)
        rise_east = (height(lat, lon + 0.5) - height(lat, lon - 0.5)) / np.cos(np.radians(lat))
        coriolis = 1.458e-4 * np.sin(np.radians(np.maximum(lat, 20)))
        scale = GRAVITY_MS2 / coriolis / METRES_PER_DEGREE
        return np.stack([-rise_north * scale, rise_east * scale], axis=-1)


def simulate_typhoon(start: Time, seed: int = 0) -> tuple[Track, Fields]:
    """Eight days of 6-hourly fixes, and the fields in which the storm moved."""
    random = np.random.default_rng(seed)
    waves = random.uniform([-0.4, -0.4, -0.06, 0], [0.4, 0.4, 0.06, 2 * np.pi], (8, 4))
    environment = Environment(random.normal(146, 1.5), random.normal(94, 2), waves)
    fixes = _track(environment, start, random.normal(13.5, 0.5), random.normal(146, 1))
    gusts = [texture(random, 512, 40, 1.9) for _ in range(2)]

    def read(variable: str, step: int) -> Field:
        fix, hours = fixes[step], 6.0 * step
        lat, lon = LAT[:, None], LON[None, :]
        offset = offset_km(fix["lat"], fix["lon"], lat, lon)
        radius_km = np.linalg.norm(offset, axis=-1).clip(min=1)
        if variable == "z_500hPa":
            low = 3.2 * fix["wind_ms"] / (1 + (radius_km / 190) ** 2) ** 1.3
            values = GRAVITY_MS2 * (environment.height_m(lat, lon, hours) - low)
        else:
            axis = ("u10", "v10").index(variable)
            turn = np.arctan2(offset[..., 1], offset[..., 0]) + np.pi / 2 + INFLOW
            swirl = _swirl_ms(radius_km, fix["wind_ms"]) * np.cos(turn - axis * np.pi / 2)
            ambient = 9 * np.tanh(environment.steering_ms(lat, lon, hours)[..., axis] / 12)
            gust = np.roll(gusts[axis], 2 * step, axis=1)[: LAT.size, : LON.size]
            values = swirl + ambient + gust * (1.1 + 0.04 * np.abs(swirl))
        return Field(LAT, LON, values.astype(np.float32))

    frames = [
        Frame(variable, time, units, SIMULATED, partial(read, variable, step))
        for variable, units in UNITS.items()
        for step, time in enumerate(fixes["time"])
    ]
    return Track(f"SIM-{seed}", "DEMO", SIMULATED, fixes), Fields.of(frames)


def _track(environment: Environment, start: Time, lat: float, lon: float) -> Array:
    fixes = np.empty(FIXES, STORM_FIX)
    for step in range(FIXES):
        wind_ms = 15 + 38 * np.sin(np.pi * step / (FIXES + 2)) ** 2
        fixes[step] = (start + 6 * step * HOUR, lat, lon, wind_ms, 1010 - (wind_ms / 3.4) ** 1.55)
        for hour in range(6 * step, 6 * step + 6):
            motion_ms = 0.75 * environment.steering_ms(lat, lon, hour) + BETA_DRIFT_MS
            lat, lon = map(float, displace(lat, lon, motion_ms * 3.6))
    return fixes


def _swirl_ms(radius_km: Array, peak_ms: float) -> Array:
    """A vortex as broad and as weak as a reanalysis would resolve it."""
    scaled = radius_km / 75
    return np.asarray(0.75 * peak_ms * (2 * scaled / (1 + scaled**2)) ** 0.7 / np.cosh(scaled / 7))

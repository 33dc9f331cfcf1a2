"""Polar radar data, as every polar reader returns it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from stormdesk.formats import limits
from stormdesk.formats.options import ReadOptions, Unanswered
from stormdesk.model.basics import Array, Time
from stormdesk.model.errors import InputError
from stormdesk.model.radar import REFLECTIVITY

MOST_RANGE_KM = 1000


@dataclass(frozen=True, eq=False)
class Sweep:
    """Values by (ray, gate), with each ray's and gate's centre."""

    elevation: float
    azimuths: Array
    ranges_km: Array
    values: Array


@dataclass(frozen=True)
class Tilt:
    """What is known of a sweep before it is read."""

    elevation: float
    reach_km: float
    moments: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class VolumePart:
    """One file's share of a volume: all of it, some sweeps, or one moment."""

    radar: str
    source: str
    site: tuple[float, ...]  # lat, lon, height in metres
    time: Time
    tilts: Sequence[Tilt]
    read: Callable[[str], list[Sweep]]  # the sweeps of one moment

    def __post_init__(self) -> None:
        if not self.tilts:
            raise InputError("it holds no sweep with data")
        limits.check(max(tilt.reach_km for tilt in self.tilts), MOST_RANGE_KM, "km of range")

    def elevations(self, moment: str) -> set[float]:
        return {round(tilt.elevation, 1) for tilt in self.tilts if moment in tilt.moments}

    @property
    def moments(self) -> list[str]:
        return list(dict.fromkeys(moment for tilt in self.tilts for moment in tilt.moments))

    def problems(self) -> list[str]:
        measured = self.elevations(REFLECTIVITY)
        lacking = {round(tilt.elevation, 1) for tilt in self.tilts} - measured if measured else ()
        return [f"the {elevation:g}° tilt has no reflectivity" for elevation in sorted(lacking)]


def site_of(
    radar: str, lat: float, lon: float, height_m: float, options: ReadOptions
) -> tuple[float, ...]:
    """Writers mark an unknown site with -999, NaN or zeros."""
    if abs(lat) <= 90 and abs(lon) <= 360 and (lat, lon) != (0, 0):
        return lat, lon, height_m
    if options.site is None:
        raise Unanswered("site", f"it does not give the site of {radar or 'its radar'}")
    return options.site

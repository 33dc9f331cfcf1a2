"""Reflectivity, rain rate and rain accumulation, and how each becomes dBZ."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from stormdesk.model.basics import Array
from stormdesk.model.radar import NO_COVERAGE, NO_ECHO

if TYPE_CHECKING:
    import xarray as xr

Quantity = Literal["reflectivity", "rate", "accumulation"]

LOWEST_ECHO_DBZ = -31.5  # files keep -32 and below for "no echo"
RATE_UNITS = {"mmh-1", "mm/h", "mm/hr", "mmhr-1", "mm/hour"}
ACCUMULATION_NAMES = {"precipitation_amount", "rainfall_amount"}


@dataclass(frozen=True)
class ZR:
    """Z = a R^b, with R in mm/h. The default is Marshall and Palmer's."""

    a: float = 200.0
    b: float = 1.6


def dbz_from_reflectivity(values: Array) -> Array:
    return np.where(values < LOWEST_ECHO_DBZ, NO_ECHO, values).astype(np.float32)


def dbz_from_rate(mm_per_h: Array, relation: ZR) -> Array:
    """No rain is no echo. A negative rate is a fill value: no coverage."""
    dbz = np.where(mm_per_h == 0, np.float32(NO_ECHO), np.float32(NO_COVERAGE))
    raining = mm_per_h > 0
    dbz[raining] = 10 * (np.log10(relation.a) + relation.b * np.log10(mm_per_h[raining]))
    return dbz


def radar_variables(dataset: "xr.Dataset") -> dict[str, Quantity]:
    """The NetCDF variables that can give dBZ, by their units and standard names."""
    found: dict[str, Quantity] = {}
    for name, variable in dataset.data_vars.items():
        units = str(variable.attrs.get("units", "")).lower().replace(" ", "")
        if variable.ndim < 2:
            continue
        if units == "dbz":
            found[str(name)] = "reflectivity"
        elif units in RATE_UNITS:
            found[str(name)] = "rate"
        elif variable.attrs.get("standard_name") in ACCUMULATION_NAMES:
            found[str(name)] = "accumulation"
    return found

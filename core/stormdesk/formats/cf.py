"""Times and axes under the CF conventions."""

import re
from collections.abc import Hashable

import numpy as np
import xarray as xr

from stormdesk.model.basics import Array
from stormdesk.model.errors import InputError


def find(dataset: xr.Dataset, standard_name: str, *names: str) -> xr.DataArray | None:
    """The variable with one of the usual names, or else with the standard name."""
    by_name = {str(name).lower(): name for name in dataset.variables}
    found: list[Hashable] = [by_name[name] for name in names if name in by_name]
    found += [
        name
        for name, variable in dataset.variables.items()
        if variable.attrs.get("standard_name") == standard_name
    ]
    return dataset[found[0]] if found else None


def latitude(dataset: xr.Dataset) -> xr.DataArray | None:
    return find(dataset, "latitude", "latitude", "lat")


def longitude(dataset: xr.Dataset) -> xr.DataArray | None:
    return find(dataset, "longitude", "longitude", "lon")


def time_variable(dataset: xr.Dataset) -> xr.DataArray:
    found = find(dataset, "time", "valid_time", "time", "start_time")
    if found is None:
        raise InputError("it has no time variable")
    return found


def decode_times(variable: xr.DataArray) -> Array:
    """UTC times, rounded to the second."""
    # Some writers leave stray bytes after the units.
    units = re.split(r"[^ -~]", str(variable.attrs.get("units", "")))[0]
    if " since " not in units:
        raise InputError(f"its variable {variable.name} has no time units")
    encoded = xr.Variable(variable.dims, variable.values, {**variable.attrs, "units": units})
    times = xr.coders.CFDatetimeCoder(use_cftime=False).decode(encoded).values
    return np.asarray((times + np.timedelta64(500, "ms")).astype("M8[s]"))


def ascending(axis: Array) -> slice:
    """The slice that puts an axis in ascending order."""
    steps = np.diff(axis)
    if not steps.size or not ((steps > 0).all() or (steps < 0).all()):
        raise InputError("its grid needs two or more points along each axis, in order")
    return slice(None, None, 1 if steps[0] > 0 else -1)

"""CF NetCDF grids of reflectivity or rain."""

import json
from collections.abc import Hashable
from functools import lru_cache, partial

import numpy as np
import pyproj
import xarray as xr

from stormdesk.formats import cf
from stormdesk.formats.contents import Contents, InputFile
from stormdesk.formats.radar.layout import Layout, from_axes, from_degrees, from_places
from stormdesk.formats.radar.quantity import (
    ZR,
    dbz_from_rate,
    dbz_from_reflectivity,
    radar_variables,
)
from stormdesk.model.basics import HOUR, Array
from stormdesk.model.errors import InputError, blaming
from stormdesk.model.radar import Radar, Scan, StoredScan

KM_PER_UNIT = {
    "m": 1e-3,
    "meter": 1e-3,
    "metre": 1e-3,
    "km": 1.0,
    "kilometer": 1.0,
    "kilometre": 1.0,
}


def read(file: InputFile) -> Contents:
    dataset = file.dataset
    candidates = radar_variables(dataset)
    names = [name for name in candidates if candidates[name] == "reflectivity"] or list(candidates)
    if len(names) > 1:
        raise InputError(f"it has several radar variables: {', '.join(names)}")
    variable, quantity = dataset[names[0]], candidates[names[0]]
    layout, plane = _layout(dataset, variable)
    time = cf.time_variable(dataset)
    times = cf.decode_times(time).ravel()
    hours = _period_hours(dataset, time) if quantity == "accumulation" else np.ones(times.size)
    relation = ZR(
        float(variable.attrs.get("zr_parameter_a", ZR.a)),
        float(variable.attrs.get("zr_parameter_b", ZR.b)),
    )

    def read_scan(step: int) -> Scan:
        with blaming(file.name):
            frame = variable.isel(dict.fromkeys(time.dims, step), missing_dims="ignore").load()
            stack = frame.transpose(..., *plane).values
            values = np.fmax.reduce(stack.reshape(-1, *stack.shape[-2:]))  # the column maximum
            if quantity == "reflectivity":
                dbz = dbz_from_reflectivity(values)
            else:
                dbz = dbz_from_rate(values / hours[step], relation)
            return Scan(times[step], layout.grid, layout.arrange(dbz))

    scans = [StoredScan(valid, partial(read_scan, step)) for step, valid in enumerate(times)]
    name = _first_attribute(dataset, "station_name", "instrument_name", "site_name")
    source = _first_attribute(dataset, "institution", "source").partition(";")[0]
    return Contents(radars=[Radar(name, source, layout.grid, scans)])


def _layout(dataset: xr.Dataset, variable: xr.DataArray) -> tuple[Layout, tuple[Hashable, ...]]:
    """The grid, and the dimensions of its rows and columns."""
    x = cf.find(dataset, "projection_x_coordinate", "x")
    y = cf.find(dataset, "projection_y_coordinate", "y")
    mapping = variable.attrs.get("grid_mapping")
    if mapping in dataset.variables and x is not None and y is not None:
        crs = _crs(
            json.dumps({k: np.asarray(v).tolist() for k, v in dataset[mapping].attrs.items()})
        )
        if crs.is_projected:
            return from_axes(crs.to_wkt(), _km(x), _km(y)), (*y.dims, *x.dims)
    lat, lon = cf.latitude(dataset), cf.longitude(dataset)
    if lat is None or lon is None or not lat.ndim:
        raise InputError("it has neither a grid mapping nor latitudes and longitudes")
    if lat.ndim == 1:
        return from_degrees(lat.values, lon.values), (*lat.dims, *lon.dims)
    return from_places(lat.values, lon.values), lat.dims


@lru_cache(maxsize=64)
def _crs(grid_mapping_json: str) -> pyproj.CRS:
    """Cached, because pyproj takes a third of a second over each mapping."""
    return pyproj.CRS.from_cf(json.loads(grid_mapping_json))


def _km(axis: xr.DataArray) -> Array:
    units = str(axis.attrs.get("units", "")).lower().removesuffix("s")
    if units not in KM_PER_UNIT:
        raise InputError(f"its {axis.name} axis is in neither metres nor kilometres")
    return np.asarray(axis.values.astype(float) * KM_PER_UNIT[units])


def _period_hours(dataset: xr.Dataset, time: xr.DataArray) -> Array:
    if time.attrs.get("bounds") in dataset.variables:
        bounds = dataset[time.attrs["bounds"]].assign_attrs(time.attrs)
        start, end = cf.decode_times(bounds).reshape(-1, 2).T
    elif "start_time" in dataset.variables and time.name != "start_time":
        start, end = cf.decode_times(dataset["start_time"]), cf.decode_times(time)
    else:
        raise InputError("it does not say over what period its rain was accumulated")
    return np.ravel((end - start) / HOUR)


def _first_attribute(dataset: xr.Dataset, *names: str) -> str:
    return next((str(dataset.attrs[name]) for name in names if dataset.attrs.get(name)), "")

"""ERA5 and other CF NetCDF on a latitude-longitude grid."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np
import xarray as xr

from stormdesk.formats import cf
from stormdesk.formats.contents import Contents, InputFile
from stormdesk.model.errors import InputError, blaming
from stormdesk.model.fields import Field, Frame

ERA5_CREDIT = "ERA5 (Copernicus Climate Change Service)"
HPA_PER_UNIT = {"hPa": 1.0, "millibars": 1.0, "millibar": 1.0, "mbar": 1.0, "mb": 1.0, "Pa": 0.01}


def read(file: InputFile) -> Contents:
    dataset = file.dataset
    lat, lon = cf.latitude(dataset), cf.longitude(dataset)
    if lat is None or lon is None or lat.ndim != 1 or lon.ndim != 1:
        raise InputError("it holds neither radar data nor fields on a latitude-longitude grid")
    time = cf.time_variable(dataset)
    times = cf.decode_times(time).ravel()
    lats, lons = lat.values.astype(float), np.unwrap(lon.values.astype(float), period=360)
    rows, columns = cf.ascending(lats), cf.ascending(lons)
    source = _source(dataset)

    def read_field(variable: xr.DataArray, step: int, scale: float) -> Field:
        with blaming(file.name):
            frame = variable.isel(dict.fromkeys(time.dims, step)).load()
            values = frame.squeeze().transpose(*lat.dims, *lon.dims).values.astype(np.float32)
            return Field(lats[rows], lons[columns], values[rows, columns] * scale)

    frames = []
    grid_dims = {*time.dims, *lat.dims, *lon.dims}
    for variable in dataset.data_vars.values():
        if grid_dims <= set(variable.dims):
            units = str(variable.attrs.get("units", ""))
            units, scale = ("hPa", 0.01) if units == "Pa" else (units, 1.0)
            frames += [
                Frame(name, valid, units, source, partial(read_field, level, step, scale))
                for name, level in _levels(variable, grid_dims)
                for step, valid in enumerate(times)
            ]
    if not frames:
        raise InputError("no variable in it has time, latitude and longitude")
    return Contents(frames=frames)


def _levels(variable: xr.DataArray, grid_dims: set[Hashable]) -> Iterator[tuple[str, xr.DataArray]]:
    pressures = [
        axis for axis in variable.coords.values() if axis.attrs.get("units") in HPA_PER_UNIT
    ]
    for dim in set(variable.dims) - grid_dims - {axis.name for axis in pressures}:
        if variable.sizes[dim] > 1:
            raise InputError(
                f"{variable.name} has a dimension, {dim}, that is not a pressure level"
            )
    if not pressures:
        yield str(variable.name), variable
        return
    axis = pressures[0]
    for index, level in enumerate(axis.values.ravel() * HPA_PER_UNIT[axis.attrs["units"]]):
        yield f"{variable.name}_{level:g}hPa", variable.isel(dict.fromkeys(axis.dims, index))


def _source(dataset: xr.Dataset) -> str:
    if "ERA5" in str(dataset.attrs):
        return ERA5_CREDIT
    return str(dataset.attrs.get("institution") or dataset.attrs.get("source") or "")

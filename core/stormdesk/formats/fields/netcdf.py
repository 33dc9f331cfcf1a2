"""ERA5 and other CF NetCDF on a latitude-longitude grid."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import xarray as xr

from stormdesk.formats import cf, limits
from stormdesk.formats.contents import Contents
from stormdesk.formats.fields.variables import (
    ERA5_CREDIT,
    Variable,
    forecasts_left_out,
    standardised,
)
from stormdesk.formats.file import InputFile
from stormdesk.formats.options import Question, Unanswered
from stormdesk.model.basics import HOUR, SECOND, Array
from stormdesk.model.errors import InputError, blaming
from stormdesk.model.fields import GRAVITY_MS2, Field, Frame

HPA_PER_UNIT = {"hpa": 1.0, "millibars": 1.0, "millibar": 1.0, "mbar": 1.0, "mb": 1.0, "pa": 0.01}
HOURS_PER_UNIT = {"d": 24, "h": 1, "m": 1 / 60, "s": 1 / 3600, "n": 1 / 3.6e12}
ENSEMBLE_DIMS = ("number", "realization")
LEAD_NAMES = (
    "forecast_period",
    "step",
    "forecast_hour",
    "leadtime",
    "lead_time",
    "prediction_timedelta",
)
START_NAMES = ("forecast_reference_time", "reftime", "reference_time", "init_time")
LOWEST_AIRBORNE_M = 300


@dataclass
class Reader:
    file: InputFile
    lat: Array
    lon: Array
    plane: tuple[Hashable, ...]
    frames: list[Frame] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def add(self, stored: xr.DataArray) -> None:
        time = cf.time_variable(self.file, stored)
        times, source = cf.decode_times(time), _source(self.file.dataset)
        # ERA5 gives rain only as short forecasts, which are part of the reanalysis.
        is_era5_sum = source == ERA5_CREDIT and stored.attrs.get("GRIB_stepType") == "accum"
        leads = np.zeros(times.shape) if is_era5_sum else self._leads_h(time, times)
        if (leads > 0).any():
            self.problems.append(forecasts_left_out(leads[leads > 0].min()))
        steps = [
            step
            for step in np.ndindex(times.shape)
            if not np.isnat(times[step]) and leads[step] <= 0
        ]
        planes = cf.Planes(stored.variable, self.plane)
        for variable, level in self._levels(stored, set(stored.dims) - {*time.dims, *self.plane}):
            limits.check(len(self.frames) + len(steps), limits.MOST_FRAMES, "fields")
            if variable.name == "z":
                variable = replace(variable, name=self._name_of_z(planes, variable))
            for step in steps:
                index = {**level, **dict(zip(time.dims, step, strict=True))}
                valid = np.datetime64(times[step].item(), "s")
                reader = partial(self._field, planes, index, variable)
                self.frames.append(Frame(variable.name, valid, variable.units, source, reader))

    def _field(self, planes: cf.Planes, index: cf.Index, variable: Variable) -> Field:
        with blaming(self.file.name):
            # Final ERA5 and its early release lie side by side; each time is in only one.
            versions = range(planes.variable.sizes.get("expver", 1))
            values = planes.read(index)
            for version in versions[1:]:
                values = np.where(
                    np.isnan(values), planes.read({**index, "expver": version}), values
                )
            return variable.field(self.lat, self.lon, values)

    def _levels(
        self, stored: xr.DataArray, dims: set[Hashable]
    ) -> Iterator[tuple[Variable, cf.Index]]:
        name = str(stored.name)
        named = partial(
            standardised, name, cf.units_of(stored), stored.attrs.get("standard_name", "")
        )
        axes = [axis for axis in stored.coords.values() if set(axis.dims) <= dims]
        axes.sort(key=lambda axis: -axis.ndim)
        pressures = [axis for axis in axes if cf.units_of(axis).lower() in HPA_PER_UNIT]
        heights = [a for a in axes if cf.units_of(a) == "m" and "height" in str(a.name).lower()]
        axis = next(iter(pressures + heights), None)
        for dim in dims - {"expver", *ENSEMBLE_DIMS, *(() if axis is None else axis.dims)}:
            if stored.sizes[dim] > 1:
                raise InputError(f"{name} is left out: its {dim} is no pressure level or height")
        if axis is None or (not axis.ndim and name[-2:] in ("10", "2m")):
            yield named(), {}
            return
        for position, level in enumerate(axis.values.ravel().tolist()):
            index = dict.fromkeys(axis.dims, position)
            if pressures:
                yield named(hpa=level * HPA_PER_UNIT[cf.units_of(axis).lower()]), index
            else:
                yield named(metres=level), index

    def _name_of_z(self, planes: cf.Planes, variable: Variable) -> str:
        """With no level, it is terrain, unless an old download dropped its only pressure level."""
        lowest = np.fmin.reduce(planes.read({}), axis=None) * variable.scale / GRAVITY_MS2
        on_ground = planes.variable.attrs.get("GRIB_typeOfLevel") == "surface"
        if on_ground or lowest < LOWEST_AIRBORNE_M:
            return "z_surface"
        if self.file.options.level:
            return f"z_{self.file.options.level:g}hPa"
        self.questions.append(Question("level", "it does not give the level of its geopotential"))
        return "z"

    def _leads_h(self, time: xr.DataArray, times: Array) -> Array:
        dataset = self.file.dataset
        period = cf.find(dataset, "forecast_period", *LEAD_NAMES)
        start = cf.find(dataset, "forecast_reference_time", *START_NAMES)
        valid = xr.DataArray(times, dims=time.dims)
        if period is not None:
            hours = period.astype(float) * HOURS_PER_UNIT[cf.units_of(period)[:1].lower() or "h"]
        elif start is not None:
            hours = (valid - xr.DataArray(cf.decode_times(start), dims=start.dims)) / HOUR
        elif time.attrs.get("reference_time_type") in (2, 3):  # wgrib2's mark for forecasts
            started = np.datetime64(0, "s") + int(time.attrs["reference_time"]) * SECOND
            hours = (valid - started) / HOUR
        else:
            return np.zeros(times.shape)
        hours = hours.max([dim for dim in hours.dims if dim not in time.dims])
        return np.asarray(hours.broadcast_like(valid).transpose(*time.dims).values)


def read(file: InputFile) -> Contents:
    dataset = file.dataset
    lat, lon = cf.latitude(dataset), cf.longitude(dataset)
    if lat is None or lon is None or lat.ndim != 1 or lon.ndim != 1 or lat.dims == lon.dims:
        raise InputError("it holds neither radar data nor fields on a latitude-longitude grid")
    limits.check_grid((lat.size, lon.size))
    lons = np.unwrap(lon.values.astype(float), period=360)
    reader = Reader(file, lat.values.astype(float), lons, (*lat.dims, *lon.dims))
    for stored in dataset.data_vars.values():
        if set(reader.plane) <= set(stored.dims) and stored.dtype.kind in "fiu":
            try:
                reader.add(stored)
            except Unanswered:
                raise
            except InputError as error:
                reader.problems.append(str(error))
    problems = list(dict.fromkeys(reader.problems))
    return Contents(frames=reader.frames, problems=problems, questions=reader.questions)


def _source(dataset: xr.Dataset) -> str:
    # The Climate Data Store's files do not name ERA5, but these mark its old and new forms.
    history = str(dataset.attrs.get("history"))
    delivered = "adaptor.mars" in history or (
        "expver" in dataset.variables and "step" not in dataset.variables
    )
    if delivered or "ERA5" in str(dataset.attrs):
        return ERA5_CREDIT
    return str(dataset.attrs.get("institution") or dataset.attrs.get("source") or "")

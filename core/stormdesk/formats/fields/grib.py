"""GFS, ERA5 and other GRIB analyses."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from stormdesk.formats import grib
from stormdesk.formats.contents import Contents
from stormdesk.formats.fields.variables import (
    ERA5_CREDIT,
    Variable,
    forecasts_left_out,
    standardised,
)
from stormdesk.formats.file import InputFile
from stormdesk.formats.stamps import utc
from stormdesk.model.basics import HOUR, Array
from stormdesk.model.errors import InputError, blaming, cause_of
from stormdesk.model.fields import Field, Frame

PLAIN_LEVELS = ("surface", "meanSea")


def read(file: InputFile) -> Contents:
    frames, problems = [], []
    try:
        with grib.messages(file.path) as messages:
            for message in messages:
                try:
                    if not message.get("number"):  # of an ensemble, only the control
                        frames.append(_frame(file.name, message))
                except InputError as error:
                    problems.append(str(error))
    except Exception as error:
        problems.append(
            f"after {len(frames)} fields: {cause_of(error)}" if frames else _unread(error)
        )
    return Contents(frames=frames, problems=list(dict.fromkeys(problems)))


def _unread(error: Exception) -> str:
    return f"its GRIB uses an agency's own template, or is {cause_of(error)}"


def _frame(file_name: str, message: grib.Message) -> Frame:
    stamp = f"{message['validityDate']}{message['validityTime']:04}"
    valid = utc(datetime.strptime(stamp, "%Y%m%d%H%M"))
    is_era5 = message.get("marsClass") == "ea"
    # ERA5 gives rain and gusts only as short forecasts, which are part of the reanalysis.
    only_forecast = is_era5 and (message["stepType"] != "instant" or "fg" in message["shortName"])
    if valid > message.reference_time and not only_forecast:
        raise InputError(forecasts_left_out((valid - message.reference_time) / HOUR))

    name, kind, level = message["cfVarName"], message["typeOfLevel"], message["level"]
    if name == "unknown":
        raise InputError("it holds a variable that ecCodes does not know")
    hpa = {"isobaricInhPa": level, "isobaricInPa": level / 100}.get(kind)
    variable = standardised(
        name, message["units"], "", hpa, level if kind == "heightAboveGround" else None
    )
    name = variable.name
    if hpa is None and kind != "heightAboveGround" and (kind not in PLAIN_LEVELS or name == "z"):
        name = f"{name}_{kind}{level or ''}"
    source = ERA5_CREDIT if is_era5 else str(message["centreDescription"]).strip()
    reader = partial(_field, file_name, *message.axes(), message.decoder(), variable)
    return Frame(name, valid, variable.units, source, reader)


def _field(
    file_name: str, lat: Array, lon: Array, decode: Callable[[], Array], variable: Variable
) -> Field:
    with blaming(file_name):
        return variable.field(lat, lon, decode())

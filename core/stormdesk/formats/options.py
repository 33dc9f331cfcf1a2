"""What a file can leave out, and how the user supplies it. An answer never overrides a file."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from stormdesk.formats.tracks.zones import zone_called
from stormdesk.model.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    site: tuple[float, ...] | None = None
    variable: str | None = None
    units: str | None = None
    scaling: tuple[float, ...] | None = None
    period: float | None = None
    file_time: str | None = None
    zr: tuple[float, ...] | None = None
    level: float | None = None
    date_order: str | None = None
    time_zone: str | None = None
    wind_units: str | None = None


@dataclass(frozen=True)
class Option:
    """`parse` raises ValueError on what does not have the `form`."""

    form: str
    help: str
    parse: Callable[[str], Any]
    choices: tuple[str, ...] = ()


def _numbers(text: str, fewest: int, most: int) -> tuple[float, ...]:
    numbers = tuple(map(float, re.split(r"[,;\s]+", text)))
    if not (fewest <= len(numbers) <= most and all(map(math.isfinite, numbers))):
        raise ValueError
    return numbers


def _site(text: str) -> tuple[float, ...]:
    lat, lon, height_m = _numbers(text, 3, 3)
    if abs(lat) > 90 or abs(lon) > 360:
        raise ValueError
    return lat, lon, height_m


def _positive(text: str, count: int) -> tuple[float, ...]:
    numbers = _numbers(text, count, count)
    if min(numbers) <= 0:
        raise ValueError
    return numbers


def _file_time(text: str) -> str:
    if "%" not in text:
        datetime.fromisoformat(text)
    return text


def _time_zone(text: str) -> str:
    if zone_called(text) is None:
        raise ValueError
    return text


def _one_of(help: str, *choices: str) -> Option:
    lowered = [choice.lower() for choice in choices]
    return Option(
        "|".join(choices), help, lambda text: choices[lowered.index(text.lower())], choices
    )


OPTIONS = {
    "site": Option("LAT,LON,HEIGHT_M", "Where the radar stands.", _site),
    "variable": Option("NAME", "Which variable holds reflectivity or rain.", str),
    "units": _one_of("What a radar grid holds.", "dBZ", "mm/h", "mm"),
    "scaling": Option(
        "GAIN,OFFSET[,NODATA[,UNDETECT]]",
        "How stored integers become values.",
        lambda text: _numbers(text, 2, 4),
    ),
    "period": Option("MINUTES", "How long rain was accumulated.", lambda t: _positive(t, 1)[0]),
    "file_time": Option(
        "TIME|PATTERN", "A grid's UTC time, or its form in file names: %Y%m%d%H%M.", _file_time
    ),
    "zr": Option("A,B", "Z = A R^B for rain; by default 200,1.6.", lambda t: _positive(t, 2)),
    "level": Option("HPA", "A geopotential's pressure level.", lambda t: _positive(t, 1)[0]),
    "date_order": _one_of("How a table writes dates such as 01/02/2024.", "dmy", "mdy", "ymd"),
    "time_zone": Option("ZONE", "A table's local time, as +08:00 or Asia/Manila.", _time_zone),
    "wind_units": _one_of("The units of a table's wind.", "kt", "m/s", "km/h", "mph"),
}


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def parse_answer(option: str, text: str) -> Any:
    try:
        if not text.strip():
            raise ValueError
        return OPTIONS[option].parse(text.strip())
    except ValueError:
        raise InputError(f"{flag(option)} takes {OPTIONS[option].form}, not {text!r}") from None


@dataclass(frozen=True)
class Question:
    """Something that a file leaves out. `option` is a field of ReadOptions."""

    option: str
    cause: str
    choices: tuple[str, ...] = ()

    def __str__(self) -> str:
        form = "|".join(self.choices) or OPTIONS[self.option].form
        return f"{self.cause}; pass {flag(self.option)} {form}"


class Unanswered(InputError):
    """A file cannot be read until its question is answered."""

    def __init__(self, option: str, cause: str, choices: tuple[str, ...] = ()) -> None:
        self.question = Question(option, cause, choices)
        super().__init__(str(self.question))

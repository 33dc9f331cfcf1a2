"""A column of times as people type them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from itertools import pairwise

from dateutil import parser

from stormdesk.formats.options import Unanswered
from stormdesk.formats.tracks.fixes import LONGEST_PAUSE
from stormdesk.formats.tracks.zones import ZONE_AT_END, zone_called

NUMERIC_DATE = re.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?!\d)")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
FIRST_YEAR, LAST_YEAR = 1800, 2200


def parse_times(
    stamps: Sequence[tuple[str, str]], date_order: str | None, local_zone: str | None
) -> list[datetime | ValueError]:
    """Each stamp's UTC time, or why it has none. A stamp is a text, and the zone if it names none.

    Dates such as 01/02/2024 take the one order that makes the column a track.
    """

    def parsed(order: str) -> list[datetime | ValueError]:
        @cache
        def one(text: str, zone: str) -> datetime | ValueError:
            try:
                return _parse(text.strip().lstrip("'"), order, zone, local_zone)
            except (ValueError, OverflowError):
                return ValueError(f"{text.strip()!r} is not a date and time")

        return [one(*stamp) for stamp in stamps]

    texts = [text.strip() for text, _ in stamps]
    if _are_short_stamps(texts):
        stamps = [(f"{_century(int(text[:2]))}{text[2:]}", zone) for text, zone in stamps]
    unclear = next(filter(None, map(NUMERIC_DATE.search, texts)), None)
    if unclear is None or date_order:
        return parsed(date_order or "ymd")
    orders = ["dmy"] if unclear[2] == "." else ["dmy", "mdy"]
    readings = [parsed(order) for order in orders + ["ymd"] * (len(unclear[4]) < 4)]
    fewest = min(map(_oddities, readings))
    best = [reading for reading in readings if _oddities(reading) == fewest]
    if any(list(map(str, reading)) != list(map(str, best[0])) for reading in best[1:]):
        raise Unanswered("date_order", f"the date {unclear[0]} can be read in more than one order")
    return best[0]


def _are_short_stamps(texts: Sequence[str]) -> bool:
    """Whether all are yymmddhh at synoptic hours or yymmddhhmm, and so not days or Unix times."""
    day, hour = r"\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])", r"(0[0369]|1[258]|21)"
    form = rf"{day}{hour}|(?!19|20){day}([01]\d|2[0-3])[0-5]\d"
    return len(set(texts)) > 1 and all(re.fullmatch(form, text) for text in texts)


def _century(year: int) -> int:
    return year if year > 99 else year + (2000 if year < 50 else 1900)


def _oddities(reading: Sequence[datetime | ValueError]) -> int:
    """Rows that fail, and leaps of weeks between neighbours: the marks of a wrong order."""
    times = [time for time in reading if isinstance(time, datetime)]
    leaps = sum(abs(b - a) > LONGEST_PAUSE for a, b in pairwise(times))
    return 2 * (len(reading) - len(times)) + leaps


def _parse(text: str, order: str, zone: str, local_zone: str | None) -> datetime:
    if named := ZONE_AT_END.search(text):
        text, zone = text[: named.start()], named[1]
    time = _clock_time(text, order)
    if not FIRST_YEAR <= time.year <= LAST_YEAR:
        raise ValueError
    time = time if time.tzinfo else time.replace(tzinfo=_zone(zone, local_zone))
    # Spreadsheets store 06:00 as 05:59:59.99.
    return (time.astimezone(UTC) + timedelta(seconds=0.5)).replace(tzinfo=None, microsecond=0)


def _clock_time(text: str, order: str) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d*)?", text):
        minutes = round(float(text.replace(",", ".")) * 24 * 60)
        return SPREADSHEET_EPOCH + timedelta(minutes=minutes)
    if re.fullmatch(r"\d+", text):
        if len(text) in (8, 10, 12, 14) and text[:2] in ("18", "19", "20"):
            return datetime.strptime(f"{text:0<14}", "%Y%m%d%H%M%S")
        if len(text) not in (9, 10, 13):
            raise ValueError
        return datetime.fromtimestamp(int(text) / (1000 if len(text) == 13 else 1), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if date := NUMERIC_DATE.search(text):
        parts = dict(zip(order, (date[1], date[3], date[4]), strict=True))
        day = datetime(_century(int(parts["y"])), int(parts["m"]), int(parts["d"]))
        text = f"{day:%Y-%m-%d} {text[: date.start()]} {text[date.end() :].lstrip('T,')}".strip()
    text = re.sub(r"(?<=\d)[年月](?=\d)", "-", text).replace("日", " ")
    # A bare hour, or hhmm, after a whole date.
    if clock := re.fullmatch(r"(.*\d{4}.*?) +(\d\d?)[.h]?(\d\d)?", text):
        with suppress(ValueError):
            return _in_full(clock[1]) + _since_midnight(int(clock[2]), int(clock[3] or 0))
    if clock := re.fullmatch(r"(.*)[ T]24:00(:00)?", text):
        return _in_full(clock[1]) + timedelta(days=1)
    return _in_full(text)


def _since_midnight(hours: int, minutes: int) -> timedelta:
    if minutes > 59 or (hours, minutes) > (24, 0):
        raise ValueError
    return timedelta(hours=hours, minutes=minutes)


def _in_full(text: str) -> datetime:
    """dateutil fills what is missing from a default, so two defaults show whether it had to."""
    a, b = (
        parser.parse(text, default=datetime(year, month, month), tzinfos=_refuse_names)
        for year, month in ((2000, 1), (2004, 3))
    )
    if a != b:
        raise ValueError
    time: datetime = a
    return time if f"{time.year}" in text else time.replace(year=_century(time.year % 100))


def _refuse_names(name: str | None, offset_s: int | None) -> int | None:
    if name and offset_s is None:
        raise ValueError
    return offset_s


def _zone(text: str, local_zone: str | None) -> tzinfo:
    zone = zone_called(text) or zone_called(local_zone or ("" if text else "UTC"))
    if zone is None:
        raise Unanswered("time_zone", f"it marks its times with {text!r}, which names no one zone")
    return zone

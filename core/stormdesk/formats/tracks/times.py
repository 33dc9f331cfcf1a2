"""A column of times as people type them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser

from stormdesk.formats.options import Unanswered
from stormdesk.formats.tracks.fixes import LONGEST_PAUSE

ZONE_HOURS = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "ICT": 7},
    **{"HKT": 8, "PHT": 8, "SGT": 8, "BJT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5},
    **{"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "PDT": -7, "HST": -10},
}
# CST is Chicago's and China's, PST California's and the Philippines', and so on.
UNCLEAR_ZONES = ("AST", "BST", "CST", "IST", "MST", "PST", "LT", "LST", "LOCAL")
ZONE_NAME = rf"(?<![A-Z])(?:{'|'.join([*ZONE_HOURS, *UNCLEAR_ZONES])})(?![A-Z])"
OFFSET = r"(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?"
ZONE_AT_END = re.compile(rf"\s*\(?((?:UTC|GMT) ?{OFFSET}|{ZONE_NAME})\)?$", re.IGNORECASE)
ZONE_IN_TEXT = re.compile(rf"(?:UTC|GMT) ?{OFFSET}|{ZONE_NAME}", re.IGNORECASE)
NUMERIC_DATE = re.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?!\d)")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
FIRST_YEAR, LAST_YEAR = 1800, 2200


def zone_in(text: str) -> str:
    """The zone that a heading or a title names, if any."""
    found = ZONE_IN_TEXT.search(text.replace("_", " "))
    return found[0] if found else ""


def parse_times(
    texts: Sequence[str], zone: str, date_order: str | None, local_zone: str | None
) -> list[datetime | ValueError]:
    """Each text's UTC time, or why it has none. `zone` is for those that name no zone.

    Dates such as 01/02/2024 take the one order that makes the column a track.
    """

    def parsed(order: str) -> list[datetime | ValueError]:
        @cache
        def one(text: str) -> datetime | ValueError:
            try:
                return _parse(text.strip().lstrip("'"), order, zone, local_zone)
            except (ValueError, OverflowError):
                return ValueError(f"{text.strip()!r} is not a date and time")

        return [one(text) for text in texts]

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
        year = int(parts["y"])
        year += 0 if year > 99 else 2000 if year < 50 else 1900
        day = datetime(year, int(parts["m"]), int(parts["d"]))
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
    return time


def _refuse_names(name: str | None, offset_s: int | None) -> int | None:
    if name and offset_s is None:
        raise ValueError
    return offset_s


@cache
def _zone(text: str, local_zone: str | None) -> tzinfo:
    name = text.strip().upper()
    if (not name and local_zone) or name in UNCLEAR_ZONES:
        if not local_zone:
            raise Unanswered(
                "time_zone", f"its times are in {text!r}, which could be several zones"
            )
        return _zone(local_zone, None)
    if not name or name in ZONE_HOURS:
        return timezone(timedelta(hours=ZONE_HOURS.get(name, 0)))
    if offset := re.fullmatch(rf"(?:UTC|GMT)? ?{OFFSET}", name):
        size = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
        return timezone(size if offset["sign"] == "+" else -size)
    try:
        return ZoneInfo(text.strip())
    except (ZoneInfoNotFoundError, ValueError):
        raise Unanswered("time_zone", f"{text!r} is not a time zone") from None

"""Finding a track table's header, and what each of its columns holds."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _csv import Reader

DELIMITERS = ",;\t| "
MOST_TITLE_LINES = 50

# A heading's role goes by its words. The first role that matches wins.
ROLES = {
    "forecast": r"issue time|lead( time| h|)|tau|forecast hour|fhr",
    "zone": r"time ?zone|tz|utc offset",
    "time": r"(iso |valid |obs |observation |fix |local |utc |synoptic )?"
    r"(date ?time|time ?stamp|time)\b.*"
    r"|dtg|tm|utc|yyyymmddhh(mm)?|date (and )?(time|hour).*",
    "date": r"(obs |observation |local |utc )?date\b.*|yyyymmdd",
    "year": r"year|yr|yyyy",
    "month": r"month|mon|mo|mm",
    "day": r"day|dd",
    "hour": r"(local |utc )?(hour|hr|hh|hhmm)\b.*",
    "minute": r"minutes?|min",
    "lat_side": r"n ?s|lat(itude)? (hem\w*|dir\w*)",
    "lon_side": r"e ?w|lon(g|gitude)? (hem\w*|dir\w*)",
    "lat": r"(cent(er|re) |storm |c)?lat(itude)?( \D.*| 0 0?1\b.*)?",
    "lon": r"(cent(er|re) |storm |c)?(lon|long|lng|longitude)( \D.*| 0 0?1\b.*)?",
    "averaging": r"wind averaging.*",
    "wind": r"(?!.*(gust|dir|radi))((max(imum)? )?(sustained )?winds?( ?speed)?|vmax|msw|wspd)\b.*",
    "pressure": r"((min(imum)? |central |sea level )*(pressure|press|pres)|mslp|slp|pmin)\b.*",
    "id": r"(track |storm |cyclone |typhoon )?(id|number)|sid|uid|stormid",
    "name": r"((storm|cyclone|typhoon|tc|tropical cyclone|system|hurricane) )?name"
    r"|storm|cyclone|typhoon",
    "source": r"source|agency",
    "interpolated": r"intp|interpolated",
}


@dataclass(frozen=True)
class Header:
    line: int  # counted from 0
    delimiter: str
    headings: Sequence[str]
    roles: dict[str, list[int]]

    def heading(self, role: str) -> str:
        return self.headings[self.roles[role][0]] if role in self.roles else ""

    def rows(self, lines: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
        """The rows below it, numbered, less blank ones, comments and repeats of it."""
        reader = _reader(lines[self.line + 1 :], self.delimiter)
        first = self.headings[0]
        for cells in reader:
            start = cells[0].strip() if cells else ""
            repeats = start == first and [cell.strip() for cell in cells] == self.headings
            if (start or "".join(cells).strip()) and not (start.startswith("#") or repeats):
                yield self.line + 1 + reader.line_num, cells


def words_of(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", heading)
    return " ".join(re.findall(r"[a-z]+|\d+", spaced.lower()))


def find_header(lines: Sequence[str]) -> Header | None:
    """The first line that names a latitude and a longitude, with whatever parts its cells."""
    for number, line in enumerate(lines[:MOST_TITLE_LINES]):
        for delimiter in DELIMITERS if len(line) < 10_000 else "":
            headings = [cell.strip() for cell in next(_reader([line.lstrip("#")], delimiter), [])]
            roles: dict[str, list[int]] = {}
            for column, heading in enumerate(headings):
                words = words_of(heading)
                if role := next((r for r in ROLES if re.fullmatch(ROLES[r], words)), None):
                    roles.setdefault(role, []).append(column)
            months = roles.get("month", [])
            if len(months) == 2 and words_of(headings[months[1]]) == "mm":
                roles["minute"] = [months.pop()]
            # A title can mention all three too, but most of its words are not headings.
            is_prose = delimiter == " " and len(roles) < 0.6 * len(headings)
            if (
                {"lat", "lon"} <= roles.keys()
                and roles.keys() & {"time", "date", "day"}
                and not is_prose
            ):
                return Header(number, delimiter, headings, roles)
    return None


def _reader(lines: Sequence[str], delimiter: str) -> "Reader":
    if delimiter == " ":
        lines = [line.strip() for line in lines]
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

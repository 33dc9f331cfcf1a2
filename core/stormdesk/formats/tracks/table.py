"""Track tables: a user's own, IBTrACS's CSV and Digital Typhoon's two."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from math import nan

import numpy as np

from stormdesk.formats.contents import Contents
from stormdesk.formats.file import InputFile
from stormdesk.formats.options import Question
from stormdesk.formats.tracks import geojson, ibtracs, numbers
from stormdesk.formats.tracks.columns import Header, find_header, words_of
from stormdesk.formats.tracks.fixes import Fix, checked_fix, fix_table, lives, row_problem
from stormdesk.formats.tracks.times import parse_times, zone_in
from stormdesk.model.errors import InputError
from stormdesk.model.track import Track

DIGITAL_TYPHOON_HEADINGS = {"intp", "direc of major storm axis"}

Row = dict[str, str]


@dataclass
class Table:
    """The rows' cells by name. `parsed` adds each row's time and place."""

    file: InputFile
    header: Header
    columns: dict[str, int]
    problems: list[str] = field(default_factory=list)
    units: Row = field(default_factory=dict)

    def parsed(self) -> Iterator[tuple[int, Row, datetime, float, float]]:
        numbered = list(self._cells())
        options, header = self.file.options, self.header
        headings = " ".join(
            f"{header.heading(r)} {self.units.get(r, '')}" for r in ("time", "hour", "date")
        )
        titles = [line for line in self.file.lines[: header.line] if re.search("(?i)time", line)]
        zone = zone_in(headings) or zone_in(" ".join(titles))
        texts = [
            self._time_text(dict(zip(self.columns, cells, strict=True))) for _, cells in numbered
        ]
        times = parse_times(texts, zone, options.date_order, options.time_zone)
        south = "S" * bool(re.search(r"\b(s|south)\b", words_of(header.heading("lat"))))
        west = "W" * bool(re.search(r"\b(w|west)\b", words_of(header.heading("lon"))))
        degrees = cache(numbers.parse_degrees)
        for (line, cells), time in zip(numbered, times, strict=True):
            row = dict(zip(self.columns, cells, strict=True))
            try:
                if isinstance(time, ValueError):
                    raise time
                lat = degrees(row["lat"] + row.get("lat_side", ""), "NS", south)
                yield (
                    line,
                    row,
                    time,
                    lat,
                    degrees(row["lon"] + row.get("lon_side", ""), "EW", west),
                )
            except ValueError as error:
                self.problems.append(row_problem(line, error))

    def _cells(self) -> Iterator[tuple[int, list[str]]]:
        lines, width = self.file.lines, len(self.header.headings)
        positions, started = list(self.columns.values()), False
        clock = self.columns.get("time", width) + 1
        for line, cells in self.header.rows(lines):
            if (
                self.header.delimiter == " "
                and len(cells) > width
                and ":" in "".join(cells[clock : clock + 1])
            ):
                cells[clock - 1 : clock + 1] = [" ".join(cells[clock - 1 : clock + 1])]
            if "".join(cells[width:]).strip():
                cause = f"it has {len(cells)} cells under {width} headings"
                self.problems.append(f"line {line}: {cause}; is there a comma in a number?")
            elif len(cells) < width and line == len(lines) and lines[-1][-1] not in "\r\n":
                self.problems.append(f"line {line}: it is cut short")
            else:
                cells += [""] * (width - len(cells))
                wanted = [cells[position].strip() for position in positions]
                place = cells[self.columns["lat"]] + cells[self.columns["lon"]]
                if not started and re.fullmatch(r"\D*[^\d\s]\D*", place):
                    self.units = dict(zip(self.columns, wanted, strict=True))
                else:
                    yield line, wanted
                started = True

    @staticmethod
    def _time_text(row: Row) -> str:
        clock = row.get("time") or row.get("hour", "")
        if row.get("minute"):
            clock = f"{clock}:{row['minute']:0>2}"
        if "time" in row and re.search(r"\d[-/. ]\w+[-/. ,]+\d|\d{8}", clock):
            date = ""  # the time column has its own
        elif "date" in row or "day" not in row:
            date = row.get("date", "")
        else:
            date = "-".join(row.get(part, "").zfill(2) for part in ("year", "month", "day"))
        if date and clock.isdigit():
            clock = f"{clock}:00" if len(clock) <= 2 else f"{clock[:-2]}:{clock[-2:]}"
        return " ".join(filter(None, [date, clock, row.get("zone")]))


def read(file: InputFile) -> Contents:
    header = find_header(file.lines)
    assert header is not None
    if "forecast" in header.roles:
        raise InputError(
            f"its column {header.heading('forecast')!r} marks it as forecasts, not a track"
        )
    words = [words_of(heading).replace(" ", "_") for heading in header.headings]
    if {"sid", "iso_time"} <= set(words):
        return _ibtracs(file, header, words)
    for role in ("lat", "lon"):
        if len(header.roles[role]) > 1:
            both = " and ".join(repr(header.headings[column]) for column in header.roles[role])
            raise InputError(f"its columns {both} could each be the position; keep one")
    # Of a local time and a UTC one, the second needs no zone.
    header.roles.get("time", []).sort(key=lambda column: "utc" not in words[column])
    table = Table(file, header, {role: columns[0] for role, columns in header.roles.items()})
    return _own_table(table, bool(DIGITAL_TYPHOON_HEADINGS & set(map(words_of, header.headings))))


def _own_table(table: Table, is_digital_typhoon: bool) -> Contents:
    by_storm: dict[tuple[str, str], dict[datetime, tuple[Fix, Row]]] = {}
    key, unitless = "", False
    for line, row, time, lat, lon in table.parsed():
        key = row.get("id" if "id" in row else "name", "") or key  # a merged cell is blank below
        if row.get("interpolated", "").lower() in ("1", "true"):  # it contains the next fix
            continue
        said = (row.get("wind", ""), table.header.heading("wind"), table.units.get("wind", ""))
        units = next(filter(None, map(numbers.wind_units_in, said)), None)
        units = units or ("kt" if is_digital_typhoon else table.file.options.wind_units)
        values = []
        for role, parse in (
            ("wind", numbers.parse_number),
            ("pressure", numbers.parse_pressure_hpa),
        ):
            try:
                values.append(parse(row.get(role, "")))
            except ValueError as error:
                values.append(nan)
                table.problems.append(f"{row_problem(line, error)}, so the {role} is left blank")
        unitless |= not units and values[0] > 0
        try:
            fix = checked_fix(
                time,
                lat,
                lon,
                values[0] * numbers.MS_PER_WIND_UNIT.get(units or "", nan),
                values[1],
            )
            fixes = by_storm.setdefault((row.get("source", ""), key.upper()), {})
            if fixes.setdefault(time, (fix, row))[0][:3] != fix[:3]:
                cause = "an earlier row has the same time, at another place"
                if not key:  # keeping either could make one track of two storms
                    raise InputError(f"line {line}: {cause}; give each storm a name or an id")
                raise ValueError(cause)
        except ValueError as error:
            table.problems.append(row_problem(line, error))
    storms = []
    for fixes in by_storm.values():
        times = sorted(fixes)
        for life in lives(times):
            storms.append(_track(table, [fixes[time] for time in times[life]], is_digital_typhoon))
    asked = [Question("wind_units", "its wind has no units, so it is left blank")] * unitless
    return Contents(storms=storms, problems=table.problems, questions=asked)


def _track(table: Table, entries: Sequence[tuple[Fix, Row]], is_digital_typhoon: bool) -> Track:
    def said(role: str) -> str:
        return next((row[role] for _, row in reversed(entries) if row.get(role)), "")

    fixes, stem = fix_table(fix for fix, _ in entries), table.file.stem
    if is_digital_typhoon and re.fullmatch(r"\d{6}", stem):
        return Track(f"DT-{stem}", "", geojson.SOURCE, fixes, (stem, stem[2:]), 10)
    period = re.search(r"(\d+)[ -]?min", f"{said('averaging')} min {table.header.heading('wind')}")
    name = "".join(filter(str.isprintable, " ".join(said("name").split())))
    # With no id, the name and the first day tell a storm from others, and know it in a copy.
    key = said("id") or f"{name.upper() or 'TRACK'}-{entries[0][0].time:%Y%m%d}"
    return Track(
        key,
        name or ("" if said("id") else stem),
        geojson.SOURCE if is_digital_typhoon else said("source"),
        fixes,
        wind_averaging_min=10 if is_digital_typhoon else int(period[1]) if period else None,
    )


def _ibtracs(file: InputFile, header: Header, words: list[str]) -> Contents:
    names = [name for name in ("lat", "lon", *ibtracs.TEXTS, *ibtracs.NUMBERS) if name in words]
    table = Table(
        file, header, {"time": words.index("iso_time"), **{n: words.index(n) for n in names}}
    )
    number = cache(numbers.parse_number)
    cells: dict[str, list[object]] = {name: [] for name in table.columns}
    places = []
    for line, row, time, lat, lon in table.parsed():
        try:
            values = {name: number(row[name]) for name in row.keys() & ibtracs.NUMBERS}
        except ValueError as error:
            table.problems.append(row_problem(line, error))
            continue
        places.append(f"line {line}")
        for name, value in (row | values | {"time": time, "lat": lat, "lon": lon}).items():
            cells[name].append(value)
    columns = {
        name: np.array(values, "M8[s]" if name == "time" else None)
        for name, values in cells.items()
    }
    storms = list(ibtracs.storms_of(columns, places, table.problems)) if places else []
    return Contents(storms=storms, problems=table.problems)

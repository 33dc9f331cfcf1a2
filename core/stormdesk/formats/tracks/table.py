"""Track tables: a user's own, IBTrACS's CSV and Digital Typhoon's two."""

import re
from collections.abc import Sequence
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
from stormdesk.formats.tracks.rows import Row, Table
from stormdesk.geo.sphere import distance_km
from stormdesk.model.basics import HOUR, readable
from stormdesk.model.errors import InputError
from stormdesk.model.track import Track

DIGITAL_TYPHOON_HEADINGS = {"intp", "direc of major storm axis"}

FASTEST_KMH = 200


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
    for role in ("time", "date", "hour"):
        header.roles.get(role, []).sort(key=lambda column: "utc" not in words[column])
    table = Table(file, header, {role: columns[0] for role, columns in header.roles.items()})
    return _own_table(table, bool(DIGITAL_TYPHOON_HEADINGS & set(map(words_of, header.headings))))


def _own_table(table: Table, is_digital_typhoon: bool) -> Contents:
    by_storm: dict[tuple[str, str], dict[datetime, tuple[Fix, Row]]] = {}
    key, unitless = "", False
    rows = list(table.parsed())
    _drop_false_labels([(row, time) for _, row, time, _, _ in rows])
    for line, row, time, lat, lon in rows:
        key = row.get("id" if "id" in row else "name", "") or key  # a merged cell is blank below
        if row.get("interpolated", "").lower() in ("1", "true"):  # it contains the next fix
            continue
        said = (row.get("wind", ""), table.said_of("wind"))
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
    table.problems += filter(None, map(_leap, storms))
    asked = [Question("wind_units", "its wind has no units, so it is left blank")] * unitless
    return Contents(storms=storms, problems=table.problems, questions=asked)


def _drop_false_labels(rows: Sequence[tuple[Row, datetime]]) -> None:
    """An id that is new on every row numbers the rows. Sources that never share a time are how
    one storm was fixed, not agencies."""
    ids = {row.get("id") for row, _ in rows}
    sources = {row.get("source") for row, _ in rows}
    stamps = {(row.get("id"), row.get("name"), time) for row, time in rows}
    by_source = {(row.get("id"), row.get("name"), row.get("source")) for row, _ in rows}
    is_mixed = len(by_source) > len({stamp[:2] for stamp in stamps}) and len(stamps) == len(rows)
    numbers_rows = len(ids) == len(rows) == len({time for _, time in rows}) > 1
    for row, _ in rows:
        if numbers_rows:
            row.pop("id", None)
        if len(sources) > 1 and is_mixed:
            row["source"] = ""


def _leap(storm: Track) -> str:
    a, b = storm.fixes[:-1], storm.fixes[1:]
    hours = np.maximum((b["time"] - a["time"]) / HOUR, 1)
    leaps = b["time"][distance_km(a["lat"], a["lon"], b["lat"], b["lon"]) > FASTEST_KMH * hours]
    if not leaps.size:
        return ""
    return f"{storm.title} leaps at {readable(leaps[0])}: is that a typing slip, or another storm?"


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

"""China Meteorological Administration best tracks (CH2016BST.txt)."""

import re

from stormdesk.formats.contents import Contents
from stormdesk.formats.file import InputFile
from stormdesk.formats.tracks.blocks import Layout, read_blocks, season_number
from stormdesk.formats.tracks.fixes import Fix, checked_fix, synoptic_time
from stormdesk.model.basics import Array
from stormdesk.model.track import Track


def read(file: InputFile) -> Contents:
    return read_blocks(file, LAYOUT)


def _parse_row(line: str) -> Fix:
    columns = line.split()
    lat, lon, pressure_hpa, wind_ms = (int(columns[index]) for index in (2, 3, 4, 5))
    return checked_fix(synoptic_time(columns[0]), lat / 10, lon / 10, wind_ms, pressure_hpa)


def _make_track(header: str, fixes: Array) -> Track:
    columns = header.split()
    serial, numbers = int(columns[3]), [n for n in columns[4].split(",") if int(n)]
    name, _, secondary = " ".join(columns[7:-1]).partition("(-)")
    name = re.sub(r"\(nameless\)", "", name, flags=re.IGNORECASE).upper()
    long_numbers = [season_number(number, fixes) for number in numbers]
    # Depressions have no number, and their serial starts again each year.
    key = long_numbers[0] if numbers else f"{fixes['time'][0].item():%Y%m%d}-{serial:02}"
    if secondary:
        name = f"{name} (secondary centre {secondary})".strip()
        return Track(f"CMA-{key}-{secondary}", name, "CMA", fixes, wind_averaging_min=2)
    return Track(f"CMA-{key}", name, "CMA", fixes, (*numbers, *long_numbers), wind_averaging_min=2)


LAYOUT = Layout(
    is_header=lambda line: line.split()[0] == "66666",
    row_count=lambda header: int(header.split()[2]),
    parse_row=_parse_row,
    make_track=_make_track,
)

"""From files and folders, in any mix, to one set of data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from stormdesk.formats.contents import Contents, InputFile
from stormdesk.formats.table import format_of
from stormdesk.model.basics import Progress, reporting, silent
from stormdesk.model.data import Data
from stormdesk.model.errors import InputError, blaming
from stormdesk.model.fields import Fields
from stormdesk.model.radar import Radar
from stormdesk.model.track import Track


@dataclass(frozen=True)
class Reading:
    """What came of one file. One that could not be used has no format."""

    name: str
    format: str
    contents: Contents


def load(paths: Sequence[str | Path], progress: Progress = silent) -> Data:
    """Read tracks, and index fields and radar scans, from files and folders.

    What cannot be used is listed in `Data.problems`. If that is everything, raises InputError.
    """
    return combine(read_files(paths, progress)).or_refusal()


def read_files(paths: Sequence[str | Path], progress: Progress = silent) -> list[Reading]:
    files = {file.resolve(): file for path in paths for file in _files_under(Path(path))}
    return [_read(file) for file in reporting(list(files.values()), progress)]


def combine(readings: Sequence[Reading]) -> Data:
    parts = [reading.contents for reading in readings]
    return Data(
        storms=_distinct_storms(storm for part in parts for storm in part.storms),
        fields=Fields.of(frame for part in parts for frame in part.frames),
        radars=_joined_radars(radar for part in parts for radar in part.radars),
        problems=[problem for part in parts for problem in part.problems],
    )


def _files_under(path: Path) -> Iterator[Path]:
    visible = [
        child
        for child in sorted(path.rglob("*"))
        if child.is_file() and not any(p.startswith(".") for p in child.relative_to(path).parts)
    ]
    yield from visible or [path]


def _read(path: Path) -> Reading:
    file = InputFile(path, str(path))
    try:
        with blaming(file.name):
            if path.is_dir():
                raise InputError("the folder holds no files")
            found = format_of(file)
            return Reading(file.name, found.name, found.read(file))
    except InputError as error:
        return Reading(file.name, "", Contents(problems=[str(error)]))


def _distinct_storms(storms: Iterable[Track]) -> list[Track]:
    """Where files overlap, keep each storm's fullest track."""
    fullest = {storm.id: storm for storm in sorted(storms, key=lambda storm: len(storm.fixes))}
    return sorted(fullest.values(), key=lambda storm: (storm.start, storm.id))


def _joined_radars(pieces: Iterable[Radar]) -> list[Radar]:
    by_radar = defaultdict(list)
    for piece in pieces:
        by_radar[piece.name, piece.grid].append(piece)
    radars = []
    for same in by_radar.values():
        by_time = {scan.time: scan for piece in same for scan in piece.scans}
        radars.append(replace(same[0], scans=[by_time[time] for time in sorted(by_time)]))
    return radars

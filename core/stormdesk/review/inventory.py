"""What a file holds, in words. Grids are read, so that damage shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from textwrap import fill

import numpy as np

from stormdesk.formats.contents import Contents
from stormdesk.geo.projection import Extent, unproject
from stormdesk.geo.sphere import wrap
from stormdesk.model.basics import Time, iso
from stormdesk.model.fields import Frame
from stormdesk.model.radar import Radar
from stormdesk.model.track import Track
from stormdesk.review.details import place_text

MOST_NAMED = 60


def inventory(contents: Contents) -> Iterator[str]:
    """Raises InputError at a grid that cannot be read."""
    if contents.storms:
        yield from _storms(contents.storms)
    by_variable = defaultdict(list)
    for frame in contents.frames:
        by_variable[frame.variable].append(frame)
    for frames in by_variable.values():
        yield _frames(frames)
    for radar in contents.radars:
        yield from _radar(radar)


def counted(number: int, noun: str) -> str:
    plural = "" if number == 1 else "es" if noun.endswith("x") else "s"
    return f"{number:,} {noun}{plural}"


def _span(times: Sequence[Time]) -> str:
    return " to ".join(dict.fromkeys([iso(min(times)), iso(max(times))]))


def _storms(storms: Sequence[Track]) -> Iterator[str]:
    fixes = counted(sum(len(storm.fixes) for storm in storms), "fix")
    span = _span([time for storm in storms for time in (storm.start, storm.end)])
    yield f"{counted(len(storms), 'storm')}, {fixes}, {span}"
    names = [f"{s.name} ({s.id})" if s.name else s.id for s in storms[-MOST_NAMED:]]
    earlier = f"the last {MOST_NAMED}: " if len(storms) > MOST_NAMED else ""
    yield from fill(earlier + ", ".join(names), 96, break_on_hyphens=False).splitlines()


def _frames(frames: Sequence[Frame]) -> str:
    first, field = frames[0], frames[0].read()
    corners = " to ".join(place_text(field.lat[i], float(wrap(field.lon[i]))) for i in (0, -1))
    known = field.values[np.isfinite(field.values)]
    values = f"{known.min():.5g} to {known.max():.5g} {first.units}" if known.size else "empty"
    return (
        f"{first.variable}: {counted(len(frames), 'time')}, {_span([f.time for f in frames])}; "
        f"{field.lat.size} x {field.lon.size} points, {corners}; the first is {values}"
    )


def _radar(radar: Radar) -> Iterator[str]:
    grid = radar.grid
    lat, lon = unproject(grid.crs, *Extent.of(grid).centre)
    yield f"{radar.title}: {counted(len(radar.scans), 'scan')}, {_span(list(radar.times))}"
    yield (
        f"{grid.shape[0]} x {grid.shape[1]} pixels of {grid.dy_km:.3g} km, "
        f"centred on {place_text(float(lat), float(lon))}"
    )
    peak = np.fmax.reduce([np.fmax.reduce(stored.read().dbz, axis=None) for stored in radar.scans])
    yield f"strongest echo {peak:.1f} dBZ" if np.isfinite(peak) else "no echo"

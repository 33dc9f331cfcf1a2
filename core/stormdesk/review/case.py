"""The case: data, results, clocks and selection. It never changes, so any thread may read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from stormdesk.model.basics import Array, Time, latest, readable
from stormdesk.model.data import Data
from stormdesk.model.errors import InputError
from stormdesk.model.fields import NO_TIMES
from stormdesk.model.radar import REFLECTIVITY, Radar
from stormdesk.model.track import Forecast, Run, Track
from stormdesk.review.shading import shadings, variables_of


class Pane(StrEnum):
    MAP = "map"
    RADAR = "radar"

    @property
    def other(self) -> "Pane":
        return Pane.RADAR if self is Pane.MAP else Pane.MAP


@dataclass(frozen=True, eq=False)
class Case:
    """Each pane has a clock. Whenever the active one lies in the other's span, they agree."""

    data: Data = field(default_factory=Data)
    storm: Track | None = None
    radar: Radar | None = None
    cell_id: str = ""
    shading: str = ""
    active: Pane = Pane.MAP
    clocks: Mapping[Pane, Time] = field(default_factory=dict)
    runs: Mapping[Track | Radar, Run] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()  # names of layers and methods

    @staticmethod
    def of(data: Data, storm_name: str = "") -> "Case":
        """Start midway through the data, where there is both a past and a future to see."""
        case = Case(data, shading=next(iter(shadings(data.fields)), ""))
        if data.radars:
            case = case.with_radar(data.radars[0])
        if storm_name or data.storms:
            storms = data.find_storms([storm_name] if storm_name else [])
            case = case.with_storm(max(storms, key=case._interest))
        elif data.fields.variables:
            case = case.with_storm(None)
        return case

    def resuming(self, old: "Case", added: Data) -> "Case":
        """After files are added, keep the old storm and radar unless they bring new ones."""
        case = replace(
            self, clocks={**self.clocks, **old.clocks}, shading=old.shading or self.shading
        )
        keys = [
            (radar.description, radar.grid) for radar in (*added.radars[:1], old.radar) if radar
        ]
        if keys:
            radar = next(
                (r for r in self.data.radars if (r.description, r.grid) == keys[0]),
                self.data.radars[0],
            )
            case = case.with_radar(radar)
        wanted = max(added.storms, key=self._interest, default=old.storm)
        if Pane.MAP in self.clocks:
            same = (storm for storm in self.data.storms if wanted and storm.id == wanted.id)
            case = case.with_storm(next(same, self.storm if wanted or not old.shading else None))
        return case.activated(Pane.RADAR if added.radars else Pane.MAP)

    def subject(self, pane: Pane) -> Track | Radar | None:
        return self.storm if pane is Pane.MAP else self.radar

    def run(self, pane: Pane) -> Run | None:
        subject = self.subject(pane)
        return self.runs.get(subject) if subject else None

    def needs_run(self, pane: Pane) -> bool:
        subject = self.subject(pane)
        has_no_cells = isinstance(subject, Radar) and subject.moment != REFLECTIVITY
        return subject is not None and not has_no_cells and subject not in self.runs

    def times(self, pane: Pane) -> Array:
        """What the pane steps through."""
        if pane is Pane.RADAR:
            return self.radar.times if self.radar else NO_TIMES
        return self.storm.fixes["time"] if self.storm else self._field_times()

    def index(self, pane: Pane) -> int:
        return latest(self.times(pane), self.clocks[pane])

    def issue_time(self, pane: Pane) -> Time:
        """The time of what the pane shows: its last fix or scan at or before its clock."""
        return np.datetime64(self.times(pane)[self.index(pane)])

    def forecasts(self, pane: Pane) -> Sequence[Forecast]:
        run = self.run(pane)
        issued = run.issued_at(self.issue_time(pane)) if run else []
        return [forecast for forecast in issued if forecast.method not in self.hidden]

    def cells(self) -> Sequence[Track]:
        run = self.run(Pane.RADAR)
        return run.tracks_at(self.issue_time(Pane.RADAR)) if run else []

    def at(self, time: Time) -> "Case":
        """Set the active clock, kept within its pane's span."""
        own = self.times(self.active)
        if not own.size:
            return self
        time = min(max(time, own[0]), own[-1])
        shared = {pane: time for pane in Pane if self._spans(pane, time)}
        return replace(self, clocks={**self.clocks, **shared})

    def visiting(self, time: Time) -> "Case":
        """Go to a time that the user typed, in whichever pane has it."""
        for pane in (self.active, self.active.other):
            if self._spans(pane, time):
                return replace(self, active=pane).at(time)
        spans = [" to ".join(map(readable, self.times(pane)[[0, -1]])) for pane in self.clocks]
        raise InputError(f"{readable(time)} is outside the data: {' and '.join(spans)}")

    def stepped(self, steps: int) -> "Case":
        times = self.times(self.active)
        if not times.size:
            return self
        return self.at(times[min(max(self.index(self.active) + steps, 0), times.size - 1)])

    def activated(self, pane: Pane) -> "Case":
        return replace(self, active=pane).at(self.clocks[pane]) if pane in self.clocks else self

    def with_storm(self, storm: Track | None) -> "Case":
        """Select a storm. With none, the map steps through the fields' own times."""
        if not (storm or self.shading):
            return self
        return replace(self, storm=storm)._entered(Pane.MAP)

    def with_radar(self, radar: Radar) -> "Case":
        return replace(self, radar=radar, cell_id="")._entered(Pane.RADAR)

    def with_cell(self, cell_id: str) -> "Case":
        return replace(self, cell_id=cell_id).activated(Pane.RADAR)

    def with_shading(self, shading: str) -> "Case":
        case = replace(self, shading=shading)
        return case if self.storm else case._entered(Pane.MAP)

    def with_run(self, subject: Track | Radar, run: Run) -> "Case":
        return replace(self, runs={**self.runs, subject: run})

    def toggled(self, layer: str) -> "Case":
        return replace(self, hidden=self.hidden ^ {layer})

    def _entered(self, pane: Pane) -> "Case":
        """Make a pane active on new data, at a time already on a clock if the data has it."""
        times = self.times(pane)
        kept = [self.clocks[p] for p in (pane, pane.other) if p in self.clocks]
        choices = [time for time in kept if self._spans(pane, time)]
        return replace(self, active=pane).at(choices[0] if choices else times[times.size // 2])

    def _spans(self, pane: Pane, time: Time) -> bool:
        times = self.times(pane)
        return bool(times.size and times[0] <= time <= times[-1])

    def _field_times(self) -> Array:
        return self.data.fields.times(variables_of(self.shading)[0])

    def _interest(self, storm: Track) -> tuple[bool, bool, int, float]:
        """Prefer a storm with radar, then one with fields, then the strongest of the last year."""
        with_radar, with_fields = (
            latest(times, storm.end) >= np.searchsorted(times, storm.start)
            for times in (self.times(Pane.RADAR), self._field_times())
        )
        peak_ms = float(np.nan_to_num(storm.fixes["wind_ms"]).max())
        return bool(with_radar), bool(with_fields), storm.start.item().year, peak_ms

"""What a typhoon method is given, and the motion that it reads from a track."""

from dataclasses import dataclass

import numpy as np

from stormdesk.geo.sphere import displace, offset_km, position_at
from stormdesk.model.basics import HOUR, Array, Time
from stormdesk.model.fields import Fields
from stormdesk.model.track import TYPHOONS, Forecast, Track, forecast_points

STEP = 6 * HOUR
PAST_STEPS = 4
SHORTEST_SPAN = 1 / 6  # of a step
LEAD_STEPS = TYPHOONS.leads / STEP


@dataclass(frozen=True, eq=False)
class History:
    """A storm of two or more fixes and its fields, both ending at the issue time."""

    track: Track
    fields: Fields

    @staticmethod
    def at(time: Time, track: Track, fields: Fields) -> "History":
        """The one place where the future is cut off, for forecasts and for training."""
        return History(track.until(time), fields.until(time))

    @property
    def place(self) -> tuple[float, float]:
        fix = self.track.fixes[-1]
        return float(fix["lat"]), float(fix["lon"])

    def past_motion_km(self) -> Array:
        """(east, north) km moved in each of the last four 6 h steps, the newest first.

        A step that the track only partly spans is scaled up; older ones repeat it.
        """
        times = np.maximum(self.track.end - STEP * np.arange(PAST_STEPS + 1), self.track.start)
        places = offset_km(*self.place, *position_at(self.track.fixes, times))
        spans = -np.diff(times) / STEP
        # Fixes minutes apart differ mostly by their rounding, which must not be scaled up.
        moves = -np.diff(places, axis=0) / np.maximum(spans, SHORTEST_SPAN)[:, None]
        known = np.minimum(np.arange(PAST_STEPS), max(int(np.sum(spans >= SHORTEST_SPAN)) - 1, 0))
        return np.asarray(moves[known])

    def forecast(
        self,
        method: str,
        offsets_km: Array,
        radii_km: Array,
        note: str = "",
        trained_on: bool = False,
    ) -> Forecast:
        """A forecast from its (east, north) offset at each lead."""
        issued = self.track.end
        points = forecast_points(issued + TYPHOONS.leads, *displace(*self.place, offsets_km))
        points["radius_km"] = radii_km
        return Forecast(self.track.id, method, issued, points, note, trained_on)


def every_history(track: Track, fields: Fields) -> list[History]:
    return [History.at(time, track, fields) for time in track.fixes["time"][1:]]

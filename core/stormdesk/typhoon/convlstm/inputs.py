"""What the default method reads: four small patches of each field, and the storm's own motion.

A southern storm is mirrored into the north. Channels hold the vectors first, as (east, north).
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from stormdesk.model.basics import SECOND, Array, Time
from stormdesk.typhoon.history import PAST_STEPS, STEP, History
from stormdesk.typhoon.patches import DISC_KM, NotCovered, Square

PIXELS, SAMPLES_PER_PIXEL = 16, 4
SQUARE = Square(PIXELS * SAMPLES_PER_PIXEL, 2 * DISC_KM)
EARTH_ROTATION_PER_S = 7.292e-5
LOWEST_GEOSTROPHIC_LAT = 15.0  # the balance fails towards the equator
WIND_SCALE_MS = 10.0


@dataclass
class Inputs:
    """Builds the patches of one storm's histories, cutting each frame once."""

    variables: Sequence[str]
    _frames: dict[tuple[Time, bool], Array] = field(default_factory=dict)

    @property
    def winds(self) -> list[tuple[str, str]]:
        pairs = [(u, f"v{u[1:]}") for u in self.variables if re.match(r"u[\d_]", u)]
        return [pair for pair in pairs if pair[1] in self.variables]

    @property
    def heights(self) -> list[str]:
        return [name for name in self.variables if re.fullmatch(r"z_[\d.]+hPa", name)]

    @property
    def scalars(self) -> list[str]:
        return [name for name in self.variables if not any(name in pair for pair in self.winds)]

    @property
    def vectors(self) -> int:
        """The storm's motion, each wind, and each height's geostrophic wind."""
        return 1 + len(self.winds) + len(self.heights)

    def patches(self, history: History) -> Array:
        """(frame, channel, row, column), 6-hourly, the newest last. Raises NotCovered.

        Where the older frames are missing, the oldest one at hand stands in for them.
        """
        frames = [self._frame(history, history.track.end)]
        for back in range(1, PAST_STEPS):
            try:
                frames.append(self._frame(history, history.track.end - back * STEP))
            except NotCovered:
                frames.append(frames[-1])
        motion = history.past_motion_km() * (1, np.copysign(1, history.place[0]))
        motion = motion[..., None, None] * 1000 / (STEP / SECOND) / WIND_SCALE_MS
        planes = np.broadcast_to(motion, (PAST_STEPS, 2, PIXELS, PIXELS))
        return np.concatenate([planes, frames], axis=1, dtype=np.float32)[::-1]

    def _frame(self, history: History, time: Time) -> Array:
        key = (time, history.place[0] < 0)
        if key not in self._frames:
            north = -1 if key[1] else 1
            cut = {name: SQUARE.cut(history, name, time)[::north] for name in self.variables}
            lat = max(
                abs(history.track.fix_at(max(time, history.track.start))["lat"]),
                LOWEST_GEOSTROPHIC_LAT,
            )
            coriolis = 2 * EARTH_ROTATION_PER_S * np.sin(np.radians(lat))
            winds = [part for u, v in self.winds for part in (cut[u], north * cut[v])]
            for name in self.heights:
                slope_y, slope_x = np.gradient(cut[name], 1000 * SQUARE.width_km / SQUARE.size)
                winds += [-slope_y / coriolis, slope_x / coriolis]
            scalars = [_pixels(cut[name]) for name in self.scalars]
            channels = [
                *(_pixels(w) / WIND_SCALE_MS for w in winds),
                *(s - s.mean() for s in scalars),
            ]
            self._frames[key] = np.reshape(channels, (-1, PIXELS, PIXELS))
        return self._frames[key]


def _pixels(values: Array) -> Array:
    """Block means. Gaps, and all outside the disc, take the disc's mean, which tells nothing."""
    known = SQUARE.disc & np.isfinite(values)
    filled = np.where(known, values, values[known].mean())
    blocks = filled.reshape(PIXELS, SAMPLES_PER_PIXEL, PIXELS, SAMPLES_PER_PIXEL)
    return np.asarray(blocks.mean(axis=(1, 3), dtype=float))

"""The readers' contract: each is `read(file: InputFile) -> Contents`."""

from collections.abc import Sequence
from dataclasses import dataclass

from stormdesk.formats.options import Question
from stormdesk.formats.radar.sweeps import VolumePart
from stormdesk.model.fields import Frame
from stormdesk.model.radar import Radar
from stormdesk.model.track import Forecast, Track


@dataclass(frozen=True)
class Contents:
    """What one file holds. Grids are read only when asked for."""

    storms: Sequence[Track] = ()
    guidance: Sequence[Forecast] = ()
    frames: Sequence[Frame] = ()
    radars: Sequence[Radar] = ()
    volumes: Sequence[VolumePart] = ()
    problems: Sequence[str] = ()  # what was left out; the file's name is put before each
    questions: Sequence[Question] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.storms or self.frames or self.radars or self.volumes)

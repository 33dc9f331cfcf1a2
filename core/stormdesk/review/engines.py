"""Running the engine that a pane needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from stormdesk.cells import methods as cell_methods
from stormdesk.cells.engine import nowcast
from stormdesk.cells.identify import Settings
from stormdesk.cells.trained import CellModel
from stormdesk.model.basics import Progress, silent
from stormdesk.model.choices import chosen
from stormdesk.model.data import Data
from stormdesk.model.radar import Radar
from stormdesk.model.track import Run, Track
from stormdesk.typhoon import methods as typhoon_methods
from stormdesk.typhoon.engine import forecast
from stormdesk.typhoon.trained import Model


@dataclass(frozen=True)
class Engines:
    """`methods` may name methods of both scales. A scale with none named runs its defaults."""

    methods: Sequence[str] = ()
    models: Sequence[Model | CellModel] = ()
    device: str = "auto"
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        self._methods()

    def including(self, method: str) -> "Engines":
        """With one more typhoon method."""
        typhoon = [name for name in self._methods() if name in typhoon_methods.METHODS]
        defaults = () if typhoon else typhoon_methods.DEFAULT_METHODS
        return replace(self, methods=[*self.methods, *defaults, method])

    def using(self, model: Model | CellModel) -> "Engines":
        engines = replace(self, models=[model, *self.models])
        return engines.including(model.method) if isinstance(model, Model) else engines

    @property
    def typhoon_models(self) -> list[Model]:
        return [model for model in self.models if isinstance(model, Model)]

    @property
    def cell_model(self) -> CellModel | None:
        return next((model for model in self.models if isinstance(model, CellModel)), None)

    def run(self, subject: Track | Radar, data: Data, progress: Progress = silent) -> Run:
        if isinstance(subject, Radar):
            names = [name for name in self._methods() if name in cell_methods.METHODS]
            return nowcast(
                subject, names, settings=self.settings, model=self.cell_model, progress=progress
            )
        names = [name for name in self._methods() if name in typhoon_methods.METHODS]
        return forecast(
            [subject],
            data.fields,
            names,
            models=self.typhoon_models,
            device=self.device,
            progress=progress,
        )

    def _methods(self) -> list[str]:
        return chosen("method", self.methods, [*typhoon_methods.METHODS, *cell_methods.METHODS])

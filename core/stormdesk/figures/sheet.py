"""A figure: scenes side by side, each with its title, colour bar, notes and credits."""

import math
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

from matplotlib import rc_context
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure, SubFigure

from stormdesk.figures.painter import FONT_POINTS, PIXELS_PER_INCH, paint
from stormdesk.formats.atomic import replacing
from stormdesk.model.errors import InputError
from stormdesk.model.track import SIMULATED
from stormdesk.scene.layout import Screen, fitted
from stormdesk.scene.look import BADGE_COLOUR, LIGHT
from stormdesk.scene.panes import credit
from stormdesk.scene.parts import Scene

ENDINGS = (".png", ".pdf", ".svg")
DPI = 300
# In pixels of a hundredth of an inch.
WIDTH, HEIGHT = 780, 700
LEFT, BOTTOM, MAP_WIDTH, MAP_HEIGHT = 52, 84, 648, 560


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"{path}: a figure's name must end in {', '.join(ENDINGS)}")


def save_figure(scenes: Sequence[Scene], path: Path) -> None:
    """The scenes must be made with the light theme."""
    check_ending(path)
    figure = draw_figure(scenes)
    with replacing(path) as scratch, rc_context({"pdf.fonttype": 42}):
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=DPI)


def draw_figure(scenes: Sequence[Scene]) -> Figure:
    columns = math.ceil(math.sqrt(len(scenes)))
    rows = math.ceil(len(scenes) / columns)
    inches = (columns * WIDTH / PIXELS_PER_INCH, rows * HEIGHT / PIXELS_PER_INCH)
    figure = Figure(inches, dpi=PIXELS_PER_INCH)
    for panel, scene in zip(
        figure.subfigures(rows, columns, squeeze=False).flat, scenes, strict=False
    ):
        _draw_panel(panel, scene)
    return figure


def _draw_panel(panel: SubFigure, scene: Scene) -> None:
    def rectangle(left: float, width: float) -> tuple[float, float, float, float]:
        return left / WIDTH, BOTTOM / HEIGHT, width / WIDTH, MAP_HEIGHT / HEIGHT

    view = fitted(scene.home, MAP_WIDTH / MAP_HEIGHT)
    paint(panel.add_axes(rectangle(LEFT, MAP_WIDTH)), scene, Screen(view, MAP_WIDTH, MAP_HEIGHT))
    if scene.raster:
        scale = scene.raster.scale
        colours = ScalarMappable(
            Normalize(scale.low, scale.high), ListedColormap(scale.rgba[1:-1] / 255)
        )
        axes = panel.add_axes(rectangle(LEFT + MAP_WIDTH + 10, 12))
        bar = panel.colorbar(colours, axes, ticks=list(scale.ticks))
        bar.set_label(scale.title, size=FONT_POINTS, parse_math=False)
        axes.tick_params(labelsize=FONT_POINTS, length=2.5)

    left, right, top = LEFT / WIDTH, (LEFT + MAP_WIDTH) / WIDTH, (BOTTOM + MAP_HEIGHT) / HEIGHT
    panel.text(left, top + 0.042, scene.title, size=13, weight="bold", parse_math=False)
    panel.text(left, top + 0.013, scene.subtitle, size=9.5, color=LIGHT.muted)
    if scene.simulated:
        badge = {"facecolor": BADGE_COLOUR, "linewidth": 0, "boxstyle": "round"}
        panel.text(right - 0.005, top + 0.02, SIMULATED, ha="right", weight="bold", bbox=badge)
    footer = "\n".join(fill(line, 125) for line in [*scene.notes, credit(scene)])
    baseline = (BOTTOM - 26) / HEIGHT
    panel.text(left, baseline, footer, size=7, color=LIGHT.muted, va="top", parse_math=False)

"""Colours and line styles. Observed is solid, forecast is dashed, and a method keeps its colour."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from cmweather.cm_colorblind import cmap_d
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from stormdesk.model.basics import Array
from stormdesk.scene.parts import BLANK, SHADES, VEILED, ColourScale, Style


@dataclass(frozen=True)
class Theme:
    dark: bool
    paper: str
    sea: str
    land: str
    coast: str
    ink: str
    muted: str
    highlight: str

    @property
    def observed(self) -> Style:
        return Style(self.ink, 1.8, marker="o", marker_size=4, casing=self.paper)

    @property
    def later(self) -> Style:
        return Style(self.ink, 1.3, marker="o", marker_size=3.5, opacity=0.5)

    @property
    def tie(self) -> Style:
        return Style(self.ink, 1.0, dash=(1, 2), opacity=0.85)

    def method(self, name: str) -> Style:
        return replace(METHOD_STYLES.get(name, OTHER_METHOD), casing=self.paper)


DARK = Theme(True, "#14181f", "#0e141c", "#232a32", "#8794a3", "#f2f5f8", "#9aa6b4", "#ffe14d")
LIGHT = Theme(False, "#ffffff", "#f7fafc", "#ebe9e2", "#525b66", "#14181f", "#59636f", "#0050d0")

# Paul Tol's vibrant colours, which stay apart under colour blindness. Dashes differ too.
METHOD_STYLES = {
    "convlstm": Style("#ee3377", 2.2, (3, 1.5), "o", 5.5),
    "cliper": Style("#ee7733", 1.6, (5, 2, 1, 2), "s", 4.5),
    "persistence": Style("#009988", 1.6, (2, 2), "^", 5.5),
    "convlstm-marker": Style("#aa66ee", 1.6, (6, 2), "d", 5),
    "learned": Style("#ee33bb", 1.6, (3, 1.5), "o", 3.5),
    "titan": Style("#0099ee", 1.6, (5, 2, 1, 2), "s", 3.5),
    "flow": Style("#00aa77", 1.6, (2, 2), "^", 4.5),
}
OTHER_METHOD = Style("#999999", 1.4, (2, 2), "d", 5)
BADGE_COLOUR = "#f2b01e"

REFLECTIVITY_RANGE = (5.0, 65.0)


@cache
def reflectivity_scale(theme: Theme) -> ColourScale:
    # Weak echo is faint, so that cells and their tracks stand out.
    dbz = np.linspace(*REFLECTIVITY_RANGE, SHADES)
    colours = cmap_d["HomeyerRainbow"](np.linspace(0, 1, SHADES))
    colours[:, 3] = np.interp(dbz, [5, 25, 35], [0.25, 0.6, 1])
    veil = (255, 255, 255, 22) if theme.dark else (60, 70, 85, 38)
    return ColourScale(
        "Reflectivity", "dBZ", *REFLECTIVITY_RANGE, range(10, 61, 10), _table(colours, veil)
    )


def field_scale(name: str, units: str, low: float, high: float, theme: Theme) -> ColourScale:
    """One hue, which leaves the others to the tracks."""
    high = high if high > low else low + 1
    dark = ["#1d3d6320", "#2562a6a0", "#58a6e0e6", "#d9f1fff2"]
    light = ["#d5e6f620", "#a3c8eaa0", "#5b9ddbd0", "#2a66b8d8"]
    ramp = LinearSegmentedColormap.from_list("", dark if theme.dark else light)
    ticks = [float(tick) for tick in MaxNLocator(4).tick_values(low, high) if low <= tick <= high]
    return ColourScale(name, units, low, high, ticks, _table(ramp(np.linspace(0, 1, SHADES))))


def moment_scale(moment: str, values: Array, theme: Theme) -> ColourScale:
    known = values[np.isfinite(values)]
    low, high = np.percentile(known, [2, 98]) if known.size else (0, 1)
    return field_scale(f"{moment}, lowest tilt", "", low, high, theme)


def colour_codes(values: Array, scale: ColourScale, blank_below: bool = False) -> Array:
    shown = values >= (scale.low if blank_below else -np.inf)
    codes = np.where(np.isnan(values), np.uint8(VEILED), np.uint8(BLANK))
    fraction = (values[shown] - scale.low) / (scale.high - scale.low)
    codes[shown] = 1 + np.rint(fraction.clip(0, 1) * (SHADES - 1))
    return codes


def _table(colours: Array, veil: tuple[int, ...] = (0, 0, 0, 0)) -> Array:
    return np.vstack([(0, 0, 0, 0), np.rint(colours * 255), veil]).astype(np.uint8)

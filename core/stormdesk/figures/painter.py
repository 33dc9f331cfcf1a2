"""Paints a scene on Matplotlib axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.textpath import text_to_path
from matplotlib.typing import ColorType

from stormdesk.model.basics import Array
from stormdesk.scene.backdrop import backdrop
from stormdesk.scene.layout import Box, Screen, legend_box, place_labels, scale_bar
from stormdesk.scene.look import LIGHT
from stormdesk.scene.parts import Scene, Style

PIXELS_PER_INCH = 100
POINTS_PER_PIXEL = 72 / PIXELS_PER_INCH
FONT_POINTS = 8
HALO = [withStroke(linewidth=2, foreground=LIGHT.paper)]


def paint(axes: Axes, scene: Scene, screen: Screen) -> None:
    view = screen.view
    ground = backdrop(scene.crs, view, LIGHT)
    axes.set_facecolor(LIGHT.sea)
    _fill(axes, ground.land, LIGHT.land)
    _fill(axes, ground.lakes, LIGHT.sea)
    if raster := scene.raster:
        image = raster.scale.rgba[raster.codes]
        axes.imshow(image, extent=raster.extent, origin="lower", aspect="auto", zorder=1)
        rings, veil = raster.beyond(view)
        _fill(axes, rings, tuple(veil / 255))
    for layer in ground.layers:
        axes.add_line(_line(layer.xy, layer.style, thinning=0.7))
    for layer in scene.layers:
        if layer.style.fill:
            axes.fill(*layer.xy.T, color=layer.style.colour, alpha=layer.style.fill, lw=0, zorder=2)
        axes.add_line(_line(layer.xy, layer.style))
    meridians, parallels = ground.edge_labels(view)
    axes.set_xticks(list(meridians.values()), list(meridians))
    axes.set_yticks(list(parallels.values()), list(parallels))
    axes.tick_params(labelsize=FONT_POINTS, length=2.5, color=LIGHT.coast)
    axes.set(xlim=view[:2], ylim=view[2:])

    busy = screen.busy_points(scene)
    reserved = [*_legend(axes, scene, screen, busy), *_scale_bar(axes, scene.crs, screen)]
    for label in place_labels([*scene.labels, ground.towns], screen, measure, busy, reserved):
        left, top, right, bottom = label.box
        centre = screen.on_map((left + right) / 2, (top + bottom) / 2)
        weight = "bold" if label.group.bold else "normal"
        _text(axes, centre, label.text, color=label.group.colour, weight=weight, va="center")
        if label.group.dotted:
            axes.plot(*screen.on_map(*label.point), "o", ms=2, color=label.group.colour)


def measure(text: str, bold: bool = False) -> tuple[float, float]:
    font = FontProperties(size=FONT_POINTS, weight="bold" if bold else "normal")
    width = text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
    return width / POINTS_PER_PIXEL + 3, FONT_POINTS / POINTS_PER_PIXEL + 3


def _text(axes: Axes, xy: tuple[float, float], text: str, **style: Any) -> None:
    axes.text(
        *xy, text, size=FONT_POINTS, ha="center", path_effects=HALO, parse_math=False, **style
    )


def _fill(axes: Axes, rings: Sequence[Array], colour: ColorType) -> None:
    path = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))
    axes.add_artist(PathPatch(path, facecolor=colour, linewidth=0, zorder=0))


def _line(xy: Array, style: Style, thinning: float = 1.0) -> Line2D:
    width = style.width * POINTS_PER_PIXEL * thinning
    return Line2D(
        xy[:, 0],
        xy[:, 1],
        color=style.colour,
        alpha=style.opacity,
        linewidth=width,
        linestyle="none" if not width else (0, style.dash) if style.dash else "solid",
        marker=style.marker.replace("d", "D"),
        markersize=style.marker_size * POINTS_PER_PIXEL,
        markeredgewidth=0,
        path_effects=[withStroke(linewidth=width + 0.9, foreground=style.casing)]
        if style.casing and not style.dash
        else [],
    )


def _legend(axes: Axes, scene: Scene, screen: Screen, busy: Array) -> list[Box]:
    if not scene.legend:
        return []
    handles = [_line(np.empty((0, 2)), style or Style("none", 0)) for _, style in scene.legend]
    texts = [text for text, _ in scene.legend]
    legend = axes.legend(
        handles, texts, fontsize=FONT_POINTS, loc="upper left", borderaxespad=0, handlelength=2.8
    )
    legend.get_frame().set(alpha=0.92, edgecolor=LIGHT.coast, linewidth=0.4)
    for text in legend.get_texts():
        text.set_parse_math(False)
    box = legend_box(screen, *legend.get_window_extent().size, busy)
    legend.set_bbox_to_anchor((box[0] / screen.width, 1 - box[1] / screen.height))
    return [box]


def _scale_bar(axes: Axes, crs: str, screen: Screen) -> list[Box]:
    if not (bar := scale_bar(crs, screen)):
        return []
    text, (left, _, right, bottom) = bar
    ends = np.array([screen.on_map(left, bottom), screen.on_map(right, bottom)])
    axes.add_line(_line(ends, Style(LIGHT.ink, 2, casing=LIGHT.paper)))
    _text(axes, screen.on_map((left + right) / 2, bottom - 4), text, va="bottom")
    return [bar[1]]

"""The radar pane's scene: reflectivity, cells, their tracks and their nowcasts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from stormdesk.geo.projection import Extent, project
from stormdesk.model.basics import HOUR, Array, readable
from stormdesk.model.errors import InputError
from stormdesk.model.radar import REFLECTIVITY, StoredScan
from stormdesk.model.track import CELLS, SIMULATED, Track
from stormdesk.review.case import Case, Pane
from stormdesk.scene.look import Theme, colour_codes, moment_scale, reflectivity_scale
from stormdesk.scene.parts import Labels, Raster, Scene, Style, drawn, lon_lat
from stormdesk.scene.tracks import (
    CONE,
    FUTURE,
    between,
    cone_layers,
    error_legend,
    forecast_layers,
    plain,
    verification,
)
from stormdesk.verify.outlines import forecast_outline

OUTLINES = "Cell outlines"
PAST = "Past tracks"
OUTLINE_COLOUR = "#101010"  # it always lies on bright echo, whatever the theme
TRAIL = 1 * HOUR


def radar_scene(case: Case, theme: Theme) -> Scene:
    radar = case.radar
    assert radar is not None
    stored = radar.scans[case.index(Pane.RADAR)]
    scene = Scene(
        radar.grid.crs,
        Extent.of(radar.grid),
        title=radar.title,
        subtitle=f"Issued {readable(stored.time)}",
        simulated=radar.source == SIMULATED,
        sources=[radar.source],
    )
    try:
        raster = _raster(stored, theme)
    except InputError as error:
        return replace(scene, notes=[str(error)])
    notes = (
        [] if radar.moment == REFLECTIVITY else ["These files hold no reflectivity, so no cells"]
    )
    scene = replace(scene, raster=raster, home=_covered(raster), notes=notes)
    return _with_cells(scene, case, theme) if case.cells() else scene


@lru_cache(maxsize=2)  # picking a cell or a layer redraws the same scan
def _raster(stored: StoredScan, theme: Theme) -> Raster:
    scan, scale = stored.read(), reflectivity_scale(theme)
    for moment, values in scan.moments.items():
        scale = moment_scale(moment, values, theme)
        return Raster(values, colour_codes(values, scale), Extent.of(scan.grid), scale)
    codes = colour_codes(scan.dbz, scale, blank_below=True)
    return Raster(scan.dbz, codes, Extent.of(scan.grid), scale)


def _covered(raster: Raster) -> Extent:
    seen, whole = ~np.isnan(raster.values), raster.extent
    if not seen.any():
        return whole
    x, y = (
        (np.flatnonzero(seen.any(axis=a))[[0, -1]] + (0, 1)) / seen.shape[1 - a] for a in (0, 1)
    )
    return Extent(*(whole.left + x * whole.width), *(whole.bottom + y * whole.height))


def _with_cells(scene: Scene, case: Case, theme: Theme) -> Scene:
    crs, time, with_truth = scene.crs, case.issue_time(Pane.RADAR), FUTURE not in case.hidden
    cells = sorted(case.cells(), key=lambda cell: -cell.fix_at(time)["area_km2"])
    now = np.array([cell.fix_at(time) for cell in cells])
    tracks, forecasts = {cell.id: cell for cell in cells}, case.forecasts(Pane.RADAR)

    outline = Style(OUTLINE_COLOUR)
    past = replace(plain(theme.observed), width=1.5)
    later = replace(theme.later, marker_size=3, opacity=0.6)
    observed: list[tuple[str, str, Sequence[Array], Style]] = [
        (OUTLINES, "Cell", now["outline"].tolist(), outline),
        (PAST, "Past hour", [between(cell, time - TRAIL, time) for cell in cells], past),
        (FUTURE, FUTURE, [between(cell, time, time + CELLS.leads[-1]) for cell in cells], later),
    ]
    shown = [entry for entry in observed if entry[0] not in case.hidden]
    layers = [drawn(crs, lines, style) for _, _, lines, style in shown]
    # Every method for every cell would bury the echo, so the others show for the selection only.
    drawn_for = [
        f for f in forecasts if f.method == forecasts[0].method or f.track_id == case.cell_id
    ]
    layers += forecast_layers(crs, drawn_for, tracks, theme)
    legend: list[tuple[str, Style | None]] = [
        (text, replace(style, colour=theme.muted) if style is outline else style)
        for _, text, _, style in shown
    ]
    legend += error_legend(forecasts, tracks, CELLS, theme, with_truth)
    labels = [Labels(project(crs, now["lat"], now["lon"]), list(tracks), theme.ink, limit=10)]
    fitted = dict.fromkeys(made.method for made in forecasts if made.trained_on)
    notes = [f"{', '.join(fitted)}: trained on this day"] if fitted else []
    targets = {
        cell.id: project(crs, *ring.T[::-1])
        for cell, ring in zip(cells, now["outline"], strict=True)
    }
    scene = replace(
        scene, layers=layers, labels=labels, legend=legend, notes=notes, targets=targets
    )
    selected = tracks.get(case.cell_id)
    return _with_selection(scene, case, selected, theme) if selected else scene


def _with_selection(scene: Scene, case: Case, cell: Track, theme: Theme) -> Scene:
    time = case.issue_time(Pane.RADAR)
    fix, style = cell.fix_at(time), Style(theme.highlight, 2.2, casing=theme.paper)
    whole = drawn(scene.crs, [fix["outline"], lon_lat(cell.until(time).fixes)], style)
    name = Labels(
        project(scene.crs, [fix["lat"]], [fix["lon"]]), [cell.id], theme.highlight, bold=True
    )
    others = scene.labels[0]
    unselected = np.array(others.texts) != cell.id
    labels = [
        name,
        replace(
            others, xy=others.xy[unselected], texts=np.array(others.texts)[unselected].tolist()
        ),
    ]
    layers = [*scene.layers, whole]
    if own := [made for made in case.forecasts(Pane.RADAR) if made.track_id == cell.id]:
        ties, leads = verification(scene.crs, cell, own[0], CELLS, theme, FUTURE not in case.hidden)
        main = own[0].points[np.isin(own[0].points["time"] - time, CELLS.main_leads)]
        shapes = [forecast_outline(fix, point) for point in main]
        layers += [ties, drawn(scene.crs, shapes, replace(theme.method(own[0].method), marker=""))]
        layers += cone_layers(scene.crs, cell, own[0], CELLS, theme) * (CONE not in case.hidden)
        labels.insert(1, replace(leads, limit=3))
    return replace(scene, layers=layers, labels=labels)

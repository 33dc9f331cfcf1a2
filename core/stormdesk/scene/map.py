"""The map pane's scene: a typhoon, its forecasts and the field beneath."""

from dataclasses import replace

import numpy as np

from stormdesk.geo.projection import Extent, mercator, project
from stormdesk.geo.sphere import position_at
from stormdesk.model.basics import Time, readable
from stormdesk.model.errors import InputError
from stormdesk.model.track import SIMULATED, TYPHOONS, Track
from stormdesk.review.case import Case, Pane
from stormdesk.review.details import remarks
from stormdesk.review.shading import variables_of
from stormdesk.scene.field import HIGHEST_LAT, height_contours, shaded
from stormdesk.scene.look import Theme
from stormdesk.scene.parts import Labels, Scene, Style, drawn, lon_lat
from stormdesk.scene.tracks import (
    CONE,
    FUTURE,
    between,
    cone_layers,
    error_legend,
    forecast_layers,
    verification,
)

FIELD = "Field"
CONTOURS = "500 hPa height"
MARGIN_KM = 550


def map_scene(case: Case, theme: Theme) -> Scene:
    time, storm = case.issue_time(Pane.MAP), case.storm
    frames = case.data.fields.current(variables_of(case.shading)[0], time)
    if storm:
        lat, lon, margin = storm.fixes["lat"], storm.fixes["lon"], MARGIN_KM
    else:
        field = frames[0].read()
        lat, lon, margin = np.linspace(field.lat[0], field.lat[-1], field.lon.size), field.lon, 0
    lon = np.unwrap(lon, period=360)
    crs = mercator(round((lon.min() + lon.max()) / 2))
    home = Extent.around(project(crs, lat.clip(-HIGHEST_LAT, HIGHEST_LAT), lon))
    sources = [storm.source] if storm else []
    sources += [frame.source for frame in frames]
    scene = Scene(
        crs,
        home.grown(margin, margin),
        title=storm.title if storm else "Fields",
        subtitle=f"Issued {readable(time)}" if storm else readable(time),
        simulated=SIMULATED in sources,
        sources=sources,
    )
    if storm:
        scene = _with_storm(_with_neighbours(scene, case, time, theme), case, storm, theme)
    try:
        return _with_fields(scene, case, time, theme)
    except InputError as error:
        return replace(scene, notes=[*scene.notes, str(error)])


def _with_fields(scene: Scene, case: Case, time: Time, theme: Theme) -> Scene:
    fields = case.data.fields
    if case.shading and FIELD not in case.hidden:
        raster = shaded(fields, case.shading, time, scene, theme)
        missing = [] if raster else [f"No {case.shading} field at this time"]
        scene = replace(scene, raster=raster, notes=[*scene.notes, *missing])
    if CONTOURS not in case.hidden and (found := height_contours(fields, time, scene, theme)):
        contours, levels = found
        scene = replace(
            scene,
            layers=[contours, *scene.layers],
            labels=[*scene.labels, levels],
            legend=[(f"{CONTOURS} (dam)", contours.style), *scene.legend],
        )
    return scene


def _with_neighbours(scene: Scene, case: Case, time: Time, theme: Theme) -> Scene:
    """The same agency's other storms of the moment, which a click selects."""
    others = [
        other
        for other in case.data.storms
        if case.storm and other.source == case.storm.source and other is not case.storm
        if other.start <= time <= other.end
    ]
    if not others:
        return scene
    paths = {
        o.id: drawn(scene.crs, [between(o, o.start, time)], Style(theme.muted, 1.3)) for o in others
    }
    now = np.array([project(scene.crs, *position_at(o.fixes, np.array(time))) for o in others])
    dots = replace(
        paths[others[0].id], xy=now, style=Style(theme.muted, 0, marker="o", marker_size=8)
    )
    return replace(
        scene,
        layers=[*paths.values(), dots],
        labels=[Labels(now, [other.title for other in others], theme.muted, bold=True)],
        targets={name: path.xy[:-1] for name, path in paths.items()},
    )


def _with_storm(scene: Scene, case: Case, storm: Track, theme: Theme) -> Scene:
    crs, time, tracks = scene.crs, case.issue_time(Pane.MAP), {storm.id: storm}
    forecasts, with_truth = case.forecasts(Pane.MAP), FUTURE not in case.hidden
    layers, labels = list(scene.layers), []
    legend: list[tuple[str, Style | None]] = [("Observed", theme.observed)]
    if with_truth:
        layers.append(drawn(crs, [between(storm, time, storm.end)], theme.later))
        legend.append(("Observed later", theme.later))
    if forecasts:
        ties, leads = verification(crs, storm, forecasts[0], TYPHOONS, theme, with_truth)
        if CONE not in case.hidden and (
            cone := cone_layers(crs, storm, forecasts[0], TYPHOONS, theme)
        ):
            layers = [*cone, *layers]
            scene = replace(scene, home=scene.home.joined(Extent.around(cone[0].xy).grown(50, 50)))
            legend.append((f"70% circles of {forecasts[0].method}", cone[0].style))
        layers += [ties, *forecast_layers(crs, forecasts, tracks, theme)]
        labels.append(leads)
        reach = Extent.around(leads.xy).grown(MARGIN_KM / 2, MARGIN_KM / 2)
        scene = replace(scene, home=scene.home.joined(reach))
    known = storm.until(time).fixes
    now = drawn(
        crs, [lon_lat(known[-1:])], Style(theme.highlight, 0, (), "o", 11, casing=theme.paper)
    )
    layers += [drawn(crs, [lon_lat(known)], theme.observed), now]
    midnights = known[:-1][known["time"][:-1] == known["time"][:-1].astype("M8[D]")]
    dates = [f"{day.day} {day:%b}" for day in midnights["time"].tolist()]
    labels += [
        *scene.labels,
        Labels(project(crs, midnights["lat"], midnights["lon"]), dates, theme.muted),
    ]
    legend += error_legend(forecasts, tracks, TYPHOONS, theme, with_truth)
    return replace(scene, layers=layers, labels=labels, legend=legend, notes=remarks(forecasts))

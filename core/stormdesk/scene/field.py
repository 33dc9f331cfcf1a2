"""The field beneath a typhoon: one shaded, and the steering flow's contours."""

from collections.abc import Sequence
from dataclasses import dataclass

import contourpy
import numpy as np

from stormdesk.geo.projection import Extent, central_meridian, project, unproject
from stormdesk.geo.sampling import closed, sample
from stormdesk.geo.sphere import wrap
from stormdesk.model.basics import Array, Time
from stormdesk.model.fields import GRAVITY_MS2, Field, Fields
from stormdesk.review.shading import WIND, variables_of
from stormdesk.scene.look import Theme, colour_codes, field_scale
from stormdesk.scene.parts import Labels, Layer, Raster, Scene, Style, joined

HEIGHT = "z_500hPa"
CONTOUR_STEP_M = 20
WIND_RANGE_MS = (0.0, 35.0)
HIGHEST_LAT = 80.0
MOST_PIXELS = 800
REACH_KM = 3000


@dataclass(frozen=True, eq=False)
class Mesh:
    """Pixel centres on a Mercator map, where rows are parallels and columns are meridians."""

    extent: Extent
    x: Array
    y: Array
    lat: Array
    lon: Array

    @staticmethod
    def over(regions: Sequence[Field], crs: str, home: Extent, fineness: float) -> "Mesh":
        """As much of the regions as lies near home: a global field would come out coarse."""
        middle = central_meridian(crs)
        lons = wrap(np.concatenate([closed(region).lon for region in regions]), middle)
        lats = np.concatenate([region.lat for region in regions]).clip(-HIGHEST_LAT, HIGHEST_LAT)
        lon_range = np.array([lons.min(), lons.max()]).clip(middle - 179.99, middle + 179.99)
        extent = Extent.around(project(crs, [lats.min(), lats.max()], lon_range))
        extent = extent.overlap(home.grown(REACH_KM, REACH_KM)) or extent
        finest_km = 111 * min(region.lon[1] - region.lon[0] for region in regions) / fineness
        step_km = max(finest_km, extent.width / MOST_PIXELS, extent.height / MOST_PIXELS)
        x, y = (
            np.linspace(low, high, 2 * max(2, round((high - low) / step_km)) + 1)[1::2]
            for low, high in (extent[:2], extent[2:])
        )
        lat, lon = unproject(crs, 0 * y, y)[0], unproject(crs, x, 0 * x)[1]
        return Mesh(extent, x, y, lat[:, None], lon[None, :])


def shaded(fields: Fields, shading: str, time: Time, scene: Scene, theme: Theme) -> Raster | None:
    frames = [fields.current(variable, time) for variable in variables_of(shading)]
    if not all(frames):
        return None
    regions = [[frame.read() for frame in variable] for variable in frames]
    mesh = Mesh.over(regions[0], scene.crs, scene.home, fineness=3)
    components = [sample(variable, mesh.lat, mesh.lon) for variable in regions]
    if shading == WIND:
        values, scale = np.hypot(*components), field_scale(WIND, "m/s", *WIND_RANGE_MS, theme)
    else:
        values = components[0]
        if np.isnan(values).all():
            return None
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        scale = field_scale(shading, frames[0][0].units, low, high, theme)
    return Raster(values, colour_codes(values, scale), mesh.extent, scale)


def height_contours(
    fields: Fields, time: Time, scene: Scene, theme: Theme
) -> tuple[Layer, Labels] | None:
    """500 hPa height, labelled in decametres."""
    regions = [frame.read() for frame in fields.current(HEIGHT, time)]
    if not regions:
        return None
    mesh = Mesh.over(regions, scene.crs, scene.home, fineness=0.5)
    metres = sample(regions, mesh.lat, mesh.lon) / GRAVITY_MS2
    contours = contourpy.contour_generator(mesh.x, mesh.y, np.ma.masked_invalid(metres))
    lines = [
        (level, np.asarray(line))
        for level in range(4600, 6100, CONTOUR_STEP_M)
        if level >= 5800 or level % (3 * CONTOUR_STEP_M) == 0  # they crowd in the westerlies
        for line in contours.lines(level)
    ]
    long = [(level, line) for level, line in lines if len(line) > 40]
    xy = np.array([line[len(line) // 2] for _, line in long]).reshape(-1, 2)
    return (
        Layer(joined([line for _, line in lines]), Style(theme.highlight, opacity=0.4)),
        Labels(xy, [f"{level / 10:g}" for level, _ in long], theme.muted, limit=8),
    )

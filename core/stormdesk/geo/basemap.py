"""The shipped Natural Earth extract, cut to a window and projected."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely

from stormdesk.geo.projection import Extent, central_meridian, project, unproject
from stormdesk.geo.sphere import wrap
from stormdesk.model.basics import Array
from stormdesk_resources import FOLDER

ARCHIVE = FOLDER / "basemap" / "natural_earth.npz"
STEPS_PER_DEGREE = 1000
CREDIT = "Natural Earth"


@dataclass(frozen=True)
class Window:
    """A range of latitude and longitude. `west` and `east` may pass 180."""

    west: float
    south: float
    east: float
    north: float


def window_of(crs: str, extent: Extent) -> Window:
    """The latitudes and longitudes that an extent shows, short of the map's far seam."""
    mesh = np.meshgrid(np.linspace(*extent[:2], 25), np.linspace(*extent[2:], 25))
    lat, lon = unproject(crs, *mesh)
    # Beyond its seam a projection repeats the globe: keep the places that map back.
    shown = np.abs(project(crs, lat, lon) - np.stack(mesh, axis=-1)).max(axis=-1) < 1
    if not shown.any():
        return Window(0, 0, 1, 1)
    middle = central_meridian(crs)
    lon = wrap(lon[shown], middle)
    margin = 0.1 * np.ptp(lon) + 0.01
    return Window(
        max(lon.min() - margin, middle - 179.9),
        max(lat[shown].min() - margin, -89.9),
        min(lon.max() + margin, middle + 179.9),
        min(lat[shown].max() + margin, 89.9),
    )


def shapes(layer: str, crs: str, window: Window) -> list[Array]:
    """A layer's lines, or its rings with holes wound the other way, as (n, 2) map coordinates."""
    parts = []
    for shift in (-360, 0, 360):
        box = (window.west + shift, window.south, window.east + shift, window.north)
        near = _tree(layer).geometries[_tree(layer).query(shapely.box(*box))]
        parts.append(shapely.get_parts(shapely.clip_by_rect(near, *box)))
    # Cut edges are long and straight in degrees, but curve on the map.
    cut = shapely.segmentize(np.concatenate(parts), 1.0)
    areas = shapely.get_dimensions(cut) == 2
    lines = np.concatenate([shapely.get_rings(shapely.orient_polygons(cut[areas])), cut[~areas]])
    if not lines.size:
        return []
    lon, lat = shapely.get_coordinates(lines).T
    return np.split(project(crs, lat, lon), np.cumsum(shapely.get_num_coordinates(lines))[:-1])


@cache
def towns() -> tuple[Array, Array, Array]:
    """Names, latitudes and longitudes, the most populous first."""
    with np.load(ARCHIVE) as archive:
        lon, lat = archive["towns.places"].T / STEPS_PER_DEGREE
        return archive["towns.names"], lat, lon


@cache
def _tree(layer: str) -> shapely.STRtree:
    with np.load(ARCHIVE) as archive:
        points = np.cumsum(archive[f"{layer}.steps"], axis=1).T / STEPS_PER_DEGREE
        offsets = [archive[key] for key in sorted(archive) if key.startswith(f"{layer}.offsets")]
    kind = shapely.GeometryType.POLYGON if len(offsets) == 2 else shapely.GeometryType.LINESTRING
    return shapely.STRtree(shapely.from_ragged_array(kind, np.ascontiguousarray(points), offsets))

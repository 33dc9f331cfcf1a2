"""A field's values at any places."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.ndimage import map_coordinates

from stormdesk.model.basics import Array
from stormdesk.model.fields import Field


def sample(regions: Iterable[Field], lat: Array, lon: Array) -> Array:
    """Bilinear values from the first region that has each place; NaN where none does."""
    values = np.full(np.broadcast_shapes(lat.shape, lon.shape), np.nan, np.float32)
    for region in regions:
        values = np.where(np.isnan(values), _bilinear(closed(region), lat, lon), values)
    return values


def closed(field: Field) -> Field:
    """A global field with its first column repeated at the end, so that it has no seam."""
    gap = field.lon[0] + 360 - field.lon[-1]
    if not 0 < gap < 1.5 * (field.lon[1] - field.lon[0]):
        return field
    lon = np.append(field.lon, field.lon[0] + 360)
    return replace(field, lon=lon, values=np.hstack([field.values, field.values[:, :1]]))


def _bilinear(field: Field, lat: Array, lon: Array) -> Array:
    eastward = field.lon[0] + (lon - field.lon[0]) % 360
    rows = np.interp(lat, field.lat, np.arange(field.lat.size), left=-1, right=-1)
    columns = np.interp(eastward, field.lon, np.arange(field.lon.size), left=-1, right=-1)
    places = np.broadcast_arrays(rows, columns)
    return np.asarray(
        map_coordinates(field.values, places, order=0 if field.is_direction else 1, cval=np.nan)
    )

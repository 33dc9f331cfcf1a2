"""Distances and offsets on a sphere. Arguments are in degrees and km, and broadcast."""

import numpy as np
from numpy.typing import ArrayLike

from stormdesk.model.basics import SECOND, Array

EARTH_RADIUS_KM = 6371.0


def wrap(lon: ArrayLike, centre: ArrayLike = 0.0) -> Array:
    """The same longitude, within 180 degrees of `centre`."""
    return np.asarray(lon - 360 * np.floor((np.subtract(lon, centre) + 180) / 360))


def offset_km(lat0: ArrayLike, lon0: ArrayLike, lat: ArrayLike, lon: ArrayLike) -> Array:
    """(east, north) from the first point to the second, on a last axis.

    This is the azimuthal equidistant projection, so its length is the great-circle distance.
    """
    phi0, phi, turn = np.radians(lat0), np.radians(lat), np.radians(np.subtract(lon, lon0))
    east = np.cos(phi) * np.sin(turn)
    north = np.cos(phi0) * np.sin(phi) - np.sin(phi0) * np.cos(phi) * np.cos(turn)
    up = np.sin(phi0) * np.sin(phi) + np.cos(phi0) * np.cos(phi) * np.cos(turn)
    distance = EARTH_RADIUS_KM * np.arctan2(np.hypot(east, north), up)
    bearing = np.arctan2(east, north)
    return np.stack([distance * np.sin(bearing), distance * np.cos(bearing)], axis=-1)


def displace(lat0: ArrayLike, lon0: ArrayLike, offset: Array) -> tuple[Array, Array]:
    """The (lat, lon) at an (east, north) offset in km: the inverse of `offset_km`."""
    phi0 = np.radians(lat0)
    arc = np.hypot(offset[..., 0], offset[..., 1]) / EARTH_RADIUS_KM
    bearing = np.arctan2(offset[..., 0], offset[..., 1])
    east, north, up = np.sin(arc) * np.sin(bearing), np.sin(arc) * np.cos(bearing), np.cos(arc)
    outward = up * np.cos(phi0) - north * np.sin(phi0)
    polar = up * np.sin(phi0) + north * np.cos(phi0)
    lat = np.degrees(np.arctan2(polar, np.hypot(east, outward)))
    return lat, wrap(lon0 + np.degrees(np.arctan2(east, outward)))


def distance_km(lat0: ArrayLike, lon0: ArrayLike, lat: ArrayLike, lon: ArrayLike) -> Array:
    return np.asarray(np.linalg.norm(offset_km(lat0, lon0, lat, lon), axis=-1))


def position_at(fixes: Array, times: Array) -> tuple[Array, Array]:
    """The (lat, lon) along a track, linear between its fixes and NaN outside them."""
    origin = fixes["time"][0]
    known, wanted = (fixes["time"] - origin) / SECOND, (times - origin) / SECOND
    lat = np.interp(wanted, known, fixes["lat"], left=np.nan, right=np.nan)
    lon = np.interp(wanted, known, np.unwrap(fixes["lon"], period=360), left=np.nan, right=np.nan)
    return np.asarray(lat), wrap(lon)

"""Optical flow between two scans, in and around the newer one's cells."""

from dataclasses import dataclass

import cv2
import numpy as np

from stormdesk.model.basics import Array
from stormdesk.model.radar import Grid, Scan

PIXEL_KM = 1.0
MOST_PIXELS = 4_500_000
DBZ_RANGE = (20.0, 55.0)
SMALLEST_SIDE = 64  # DIS needs room for its pyramid
SURROUNDINGS_KM = (16.0, 64.0)


@dataclass(frozen=True, eq=False)
class Picture:
    """Reflectivity as bytes, with `shrink` of the grid's pixels to each side of one of its own."""

    grey: Array
    shrink: int

    @staticmethod
    def of(scan: Scan) -> "Picture":
        shrink = max(
            round(PIXEL_KM / scan.grid.dy_km), int(np.ceil(np.sqrt(scan.dbz.size / MOST_PIXELS)))
        )
        low, high = DBZ_RANGE
        grey = cv2.convertScaleAbs(
            np.fmax(scan.dbz, np.float32(low)), None, 255 / (high - low), -255 * low / (high - low)
        )
        rows, columns = (max(-(-size // shrink), SMALLEST_SIDE) for size in grey.shape)
        padded = np.pad(
            grey, ((0, rows * shrink - grey.shape[0]), (0, columns * shrink - grey.shape[1]))
        )
        return Picture(cv2.resize(padded, (columns, rows), interpolation=cv2.INTER_AREA), shrink)


def moves_km(old: Picture, new: Picture, grid: Grid, pixels: Array, owners: Array) -> Array:
    """(cell, scale, x-y) map km moved since the old scan, by each cell and the echo around it."""
    if not owners.size:
        return np.empty((0, 1 + len(SURROUNDINGS_KM), 2))
    dis = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_FAST)
    dis.setFinestScale(1)
    dis.setPatchSize(12)
    dis.setPatchStride(6)
    forward = -dis.calc(new.grey, old.grey, None)  # type: ignore[call-overload]
    rows, columns = (index // new.shrink for index in np.unravel_index(pixels, grid.shape))
    samples = [forward[rows, columns]]
    echo = new.grey.astype(np.float32)
    sums, block = cv2.merge([forward[..., 0] * echo, forward[..., 1] * echo, echo]), 1.0
    for reach_km in SURROUNDINGS_KM:
        # Each scale is a blur of blocks half its reach wide, made from the scale before.
        wanted = max(reach_km / 2 / (grid.dy_km * new.shrink), block)
        size = [max(1, round(side / wanted)) for side in echo.shape]
        sums, block = cv2.resize(sums, size[::-1], interpolation=cv2.INTER_AREA), wanted
        near = cv2.GaussianBlur(sums, (0, 0), 2)[
            rows * size[0] // echo.shape[0], columns * size[1] // echo.shape[1]
        ]
        samples.append(near[:, :2] / near[:, 2:].clip(min=1e-6))
    totals = np.zeros((owners.max() + 1, len(samples), 2))
    np.add.at(totals, owners, np.stack(samples, axis=1))
    return np.asarray(
        totals / np.bincount(owners)[:, None, None] * new.shrink * (grid.dx_km, grid.dy_km)
    )

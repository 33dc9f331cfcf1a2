"""The largest inputs that Stormdesk takes. Each is checked before anything is allocated."""

import math
from collections.abc import Sequence

from stormdesk.model.errors import InputError

GIB = 2**30
MOST_PIXELS = 200_000_000  # in one level of a grid, or one sweep
MOST_VOXELS = 5_000_000_000
MOST_ALONG_AXIS = 2_000_000
MOST_FRAMES = 2_000_000  # times by levels by variables, in one file
MOST_ROWS = 5_000_000
MOST_TEXT_BYTES = 1 * GIB
MOST_UNPACKED_BYTES = 8 * GIB  # one file
MOST_ARCHIVE_BYTES = 64 * GIB
MOST_ARCHIVE_FILES = 100_000
MOST_NESTING = 3


def check(amount: float, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(f"it has {amount:,.0f} {what}, and the limit is {limit:,}")


def check_grid(shape: Sequence[int]) -> None:
    """The last two sizes are rows and columns."""
    check(max(shape), MOST_ALONG_AXIS, "points along one axis")
    check(math.prod(shape[-2:]), MOST_PIXELS, "pixels in a grid")
    check(math.prod(shape), MOST_VOXELS, "points in a volume")

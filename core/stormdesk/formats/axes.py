"""Grid axes, which files store in either direction."""

import numpy as np

from stormdesk.model.basics import Array
from stormdesk.model.errors import InputError


def ascending(axis: Array) -> slice:
    """The slice that puts an axis in ascending order."""
    steps = np.diff(axis)
    if not steps.size or not ((steps > 0).all() or (steps < 0).all()):
        raise InputError("its grid needs two or more points along each axis, in order")
    return slice(None, None, 1 if steps[0] > 0 else -1)

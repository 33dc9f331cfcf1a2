"""HDF5 attributes as plain Python values."""

from typing import Any

import h5py
import numpy as np


def attributes_of(group: h5py.Group) -> dict[str, Any]:
    """Writers store a single value as a scalar or as an array of one, and text as bytes or not."""
    found = {}
    for key, stored in group.attrs.items():
        value = np.asarray(stored).item() if np.size(stored) == 1 else stored
        found[key] = value.decode(errors="replace") if isinstance(value, bytes) else value
    return found

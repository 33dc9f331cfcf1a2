"""ODIM_H5 composites and images, as OPERA and its members publish them."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import h5py
import numpy as np

from stormdesk.formats.contents import Contents, InputFile
from stormdesk.formats.radar.layout import Layout, from_axes
from stormdesk.formats.radar.quantity import ZR, dbz_from_rate, dbz_from_reflectivity
from stormdesk.geo.projection import project
from stormdesk.model.basics import HOUR, Array, Time
from stormdesk.model.errors import InputError, blaming
from stormdesk.model.radar import NO_COVERAGE, NO_ECHO, Radar, Scan, StoredScan

Attributes = Mapping[str, Any]

REFLECTIVITIES = ("DBZH", "DBZV", "TH", "TV")
QUANTITIES = (*REFLECTIVITIES, "RATE", "ACRR")  # the best first


def read(file: InputFile) -> Contents:
    with h5py.File(file.path) as root:
        header = _attributes(root)
        if header.get("object") not in ("COMP", "IMAGE"):
            raise InputError(f"it is an ODIM {header.get('object')}, not a composite")
        arrays = list(_arrays(root))
        usable = [(path, what) for path, what in arrays if what.get("quantity") in QUANTITIES]
        if not usable:
            held = ", ".join(str(what.get("quantity")) for _, what in arrays)
            raise InputError(f"it holds no reflectivity or rain, only {held}")
        path, attributes = min(usable, key=lambda array: QUANTITIES.index(array[1]["quantity"]))
        layout = _layout(attributes, root[path].shape)
    time = _time(header, "")

    def read_scan() -> Scan:
        with blaming(file.name), h5py.File(file.path) as root:
            return Scan(time, layout.grid, layout.arrange(_dbz(root[path][()], attributes)))

    source = "EUMETNET OPERA" if "ORG:247" in header.get("source", "") else "ODIM composite"
    return Contents(radars=[Radar("", source, layout.grid, [StoredScan(time, read_scan)])])


def _arrays(root: h5py.File) -> Iterator[tuple[str, Attributes]]:
    """Each data array's path, with its own attributes laid over its dataset's and the root's."""
    for dataset in _numbered(root, "dataset"):
        for data in _numbered(dataset, "data"):
            yield f"{data.name}/data", ChainMap(*map(_attributes, (data, dataset, root)))


def _numbered(group: h5py.Group, prefix: str) -> list[h5py.Group]:
    names = [name for name in group if re.fullmatch(rf"{prefix}\d+", name)]
    return [group[name] for name in sorted(names, key=lambda name: int(name[len(prefix) :]))]


def _attributes(group: h5py.Group) -> dict[str, Any]:
    found = {}
    for name in ("how", "where", "what"):
        for key, stored in group[name].attrs.items() if name in group else ():
            value = np.asarray(stored).item() if np.size(stored) == 1 else stored
            found[key] = value.decode(errors="replace") if isinstance(value, bytes) else value
    return found


def _time(attributes: Attributes, prefix: str) -> Time:
    stamp = attributes[f"{prefix}date"] + attributes[f"{prefix}time"]
    return np.datetime64(datetime.strptime(stamp, "%Y%m%d%H%M%S"), "s")


def _layout(where: Attributes, shape: tuple[int, int]) -> Layout:
    # The corners are the outer corners of the corner pixels, and row 0 is north.
    left, bottom = project(where["projdef"], where["LL_lat"], where["LL_lon"])
    x_km = left + (np.arange(shape[1]) + 0.5) * where["xscale"] / 1000
    y_km = bottom + (np.arange(shape[0]) + 0.5) * where["yscale"] / 1000
    return from_axes(where["projdef"], x_km, y_km[::-1])


def _dbz(raw: Array, what: Attributes) -> Array:
    values = raw.astype(np.float32) * what.get("gain", 1.0) + what.get("offset", 0.0)
    if what["quantity"] in REFLECTIVITIES:
        dbz = dbz_from_reflectivity(values)
    else:
        if what["quantity"] == "ACRR":
            values /= (_time(what, "end") - _time(what, "start")) / HOUR
        dbz = dbz_from_rate(values, ZR(what.get("zr_a", ZR.a), what.get("zr_b", ZR.b)))
    # Both flags apply to the raw values. Where they are equal, the pixel counts as seen.
    dbz[raw == what.get("nodata", np.nan)] = NO_COVERAGE
    dbz[raw == what.get("undetect", np.nan)] = NO_ECHO
    return dbz

"""KNMI's own HDF5 images."""

import re

import h5py
import numpy as np
from dateutil.parser import parse

from stormdesk.formats import limits
from stormdesk.formats.contents import Contents
from stormdesk.formats.file import InputFile
from stormdesk.formats.radar.hdf5 import attributes_of
from stormdesk.formats.radar.layout import from_axes, in_metres
from stormdesk.formats.radar.quantity import Encoding
from stormdesk.formats.stamps import utc
from stormdesk.model.basics import HOUR
from stormdesk.model.errors import InputError, blaming
from stormdesk.model.radar import NO_COVERAGE, Radar, Scan, StoredScan

IMAGE = "image1/image_data"
UNITS = {"[DBZ]": "dBZ", "[MM/H]": "mm/h", "[MM]": "mm"}
FORMULA = re.compile(r"GEO=([-+.\de]+)\*PV\+?([-+.\de]+)?")


def read(file: InputFile) -> Contents:
    groups = ("overview", "geographic", "geographic/map_projection", "image1", "image1/calibration")
    with h5py.File(file.path) as root:
        said = {key: value for name in groups for key, value in attributes_of(root[name]).items()}
        shape = root[IMAGE].shape
    limits.check_grid(shape)
    parameter = said["image_geo_parameter"].upper()
    units = next((units for mark, units in UNITS.items() if mark in parameter), None)
    if units is None:
        raise InputError(f"it holds no reflectivity or rain, only {parameter}")
    start, end = (
        utc(parse(said[f"product_datetime_{e}"].replace(";", " "))) for e in ("start", "end")
    )
    formula = FORMULA.fullmatch(said["calibration_formulas"].replace(" ", ""))
    outside = said["calibration_out_of_image"]
    scaling = (float(formula[1]), float(formula[2] or 0), outside) if formula else None
    encoding = Encoding.of(file.options, units, scaling, (end - start) / HOUR)
    # The offsets count pixels from the projection's origin to the upper left corner.
    x_km = (said["geo_column_offset"] + np.arange(shape[1]) + 0.5) * said["geo_pixel_size_x"]
    y_km = (said["geo_row_offset"] + np.arange(shape[0]) + 0.5) * said["geo_pixel_size_y"]
    layout = from_axes(in_metres(said["projection_proj4_params"]), x_km, y_km)

    def read_scan() -> Scan:
        with blaming(file.name), h5py.File(file.path) as root:
            raw = root[IMAGE][()]
            dbz = encoding.dbz(raw)
            if missing := said["calibration_missing_data"]:  # reflectivity images use 0 for no echo
                dbz[raw == missing] = NO_COVERAGE
            return Scan(end, layout.grid, layout.arrange(dbz))

    product = said.get("product_group_name", parameter)
    return Contents(radars=[Radar("", "KNMI", layout.grid, [StoredScan(end, read_scan)], product)])

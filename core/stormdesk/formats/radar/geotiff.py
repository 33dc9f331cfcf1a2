"""GeoTIFF images of reflectivity or rain."""

import re
import warnings
from datetime import datetime
from xml.etree import ElementTree

import numpy as np
import pyproj
import rasterio

from stormdesk.formats import limits
from stormdesk.formats.contents import Contents
from stormdesk.formats.file import InputFile
from stormdesk.formats.radar.layout import Layout, from_axes, from_degrees
from stormdesk.formats.radar.quantity import Encoding, radar_units
from stormdesk.formats.stamps import supplied_time, utc
from stormdesk.model.basics import Time
from stormdesk.model.errors import InputError, blaming
from stormdesk.model.radar import Radar, Scan, StoredScan

# Such a file gets a message of ours.
warnings.filterwarnings("ignore", category=rasterio.errors.NotGeoreferencedWarning)


def read(file: InputFile) -> Contents:
    with rasterio.open(file.path, driver="GTiff") as image:
        if image.count != 1:
            raise InputError(f"it has {image.count} bands, and a radar grid has one")
        limits.check_grid(image.shape)
        layout, tags = _layout(image), _tags(image)
        named_units = {
            "units": image.units[0] or tags.get("units") or tags.get("quantity unit", "")
        }
        units, factor = radar_units("rain", named_units) or (None, 1.0)
        gain = float(tags.get("gain", image.scales[0])) * factor
        offset = float(tags.get("offset", image.offsets[0])) * factor
        nodata = float(tags.get("nodata", np.nan if image.nodata is None else image.nodata))
        scaling: tuple[float, ...] | None = (
            gain,
            offset,
            nodata,
            float(tags.get("undetect", np.nan)),
        )
        if "int" in image.dtypes[0] and "gain" not in tags and (gain, offset) == (1, 0):
            given = file.options.scaling
            scaling = given and (*given, nodata)[: max(len(given), 3)]
    encoding = Encoding.of(file.options, units, scaling)
    time = _time(tags) or supplied_time(file)

    def read_scan() -> Scan:
        with blaming(file.name), rasterio.open(file.path, driver="GTiff") as image:
            return Scan(time, layout.grid, layout.arrange(encoding.dbz(image.read(1))))

    source = tags.get("tifftag_copyright", "GeoTIFF")
    return Contents(
        radars=[Radar("", source, layout.grid, [StoredScan(time, read_scan)], encoding.units)]
    )


def _layout(image: rasterio.DatasetReader) -> Layout:
    transform = image.transform
    if image.crs is None or transform.b or transform.d:
        raise InputError("it is not on a north-up map grid with a coordinate system")
    x = transform.c + transform.a * (np.arange(image.width) + 0.5)
    y = transform.f + transform.e * (np.arange(image.height) + 0.5)
    crs = pyproj.CRS(image.crs.to_wkt())
    if crs.is_geographic:
        return from_degrees(y, x)
    km_per_unit = crs.axis_info[0].unit_conversion_factor / 1000
    return from_axes(crs.to_wkt(), x * km_per_unit, y * km_per_unit)


def _tags(image: rasterio.DatasetReader) -> dict[str, str]:
    tags = {key.lower(): value for key, value in (image.tags() | image.tags(1)).items()}
    # The Finnish Meteorological Institute nests its own XML in this tag.
    for item in ElementTree.fromstring(tags.get("gdal_metadata", "<none/>")):
        name = item.get("name", "").lower()
        tags |= {name: item.text or "", f"{name} unit": item.get("unit", "")}
    return tags


def _time(tags: dict[str, str]) -> "Time | None":
    """TIFF's own date tag is when the file was made, so it is not used."""
    text = next(
        (tags[key] for key in ("observation time", "valid_time", "time") if key in tags), ""
    )
    if re.fullmatch(r"\d{12}|\d{14}", text):
        return utc(datetime.strptime(f"{text:0<14}", "%Y%m%d%H%M%S"))
    return utc(datetime.fromisoformat(text)) if re.match(r"\d{4}-\d\d-\d\d.\d", text) else None

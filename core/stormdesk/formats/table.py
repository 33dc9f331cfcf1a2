"""The formats that Stormdesk reads. A file's content picks its reader; its name never does."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from stormdesk.formats.contents import Contents, InputFile
from stormdesk.formats.radar.quantity import radar_variables
from stormdesk.model.errors import InputError


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    matches: Callable[[InputFile], bool]

    def read(self, file: InputFile) -> Contents:
        contents: Contents = import_module(f"stormdesk.formats.{self.module}").read(file)
        return contents


# The first match wins.
FORMATS = [
    Format("ODIM composite", "radar.odim", lambda f: {"what", "dataset1"} <= f.hdf5_names),
    Format(
        "NetCDF radar grid",
        "radar.netcdf",
        lambda f: f.is_netcdf and bool(radar_variables(f.dataset)),
    ),
    Format("NetCDF fields", "fields.netcdf", lambda f: f.is_netcdf),
    Format("JMA best track", "tracks.jma", lambda f: f.has_line(r"\s*\d{8}\s+002\s")),
    Format("CMA best track", "tracks.cma", lambda f: f.has_line(r"\s*66666\s")),
]


def format_of(file: InputFile) -> Format:
    if not file.head:
        raise InputError("the file is empty")
    for candidate in FORMATS:
        if candidate.matches(file):
            return candidate
    raise InputError("not a track, field or radar format that Stormdesk reads")

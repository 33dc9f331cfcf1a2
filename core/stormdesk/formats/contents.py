"""The readers' contract: each is `read(file) -> Contents`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from stormdesk.model.fields import Frame
from stormdesk.model.radar import Radar
from stormdesk.model.track import Track

if TYPE_CHECKING:
    import xarray as xr

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


@dataclass(frozen=True)
class InputFile:
    """A file to read. `name` is what messages call it."""

    path: Path
    name: str

    @cached_property
    def head(self) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(8192)

    def text(self) -> str:
        return self.path.read_text("utf-8-sig", errors="replace")

    def has_line(self, pattern: str) -> bool:
        """Whether one of the first lines starts with the pattern."""
        start = self.head.decode("utf-8-sig", errors="replace")
        return re.search(f"^{pattern}", start, re.MULTILINE) is not None

    @property
    def is_hdf5(self) -> bool:
        return self.head.startswith(HDF5_SIGNATURE)

    @property
    def is_netcdf(self) -> bool:
        return self.is_hdf5 or self.head.startswith(b"CDF")

    @cached_property
    def hdf5_names(self) -> frozenset[str]:
        if not self.is_hdf5:
            return frozenset()
        import h5py

        with h5py.File(self.path) as root:
            return frozenset(root)

    @cached_property
    def dataset(self) -> "xr.Dataset":
        """A NetCDF file's variables: masked and scaled, but not yet read."""
        import xarray as xr

        # netCDF4 would open both kinds, but crashes under threads.
        engine = "h5netcdf" if self.is_hdf5 else "scipy"
        return xr.open_dataset(
            self.path, engine=engine, cache=False, decode_times=False, decode_timedelta=False
        )


@dataclass(frozen=True)
class Contents:
    """What one file holds. Grids are read only when asked for."""

    storms: Sequence[Track] = ()
    frames: Sequence[Frame] = ()
    radars: Sequence[Radar] = ()
    problems: Sequence[str] = ()

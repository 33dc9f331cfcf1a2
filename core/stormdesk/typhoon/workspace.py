"""A training run's files on disk, so that memory stays level and an interruption loses little."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree

import numpy as np

from stormdesk.formats.atomic import replacing
from stormdesk.model.basics import Array, Progress, reporting
from stormdesk.model.errors import InputError
from stormdesk.model.fields import Fields
from stormdesk.model.track import Track


@dataclass(frozen=True)
class Examples:
    """Each array's rows for all storms, mapped from disk, and how many rows each storm gave."""

    arrays: Mapping[str, Array]
    counts: Mapping[str, list[int]]

    def storm_of(self, name: str) -> Array:
        return np.repeat(np.arange(len(self.counts[name])), self.counts[name])


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def checkpoint(self, number: int) -> Path:
        return self.folder / f"network-{number}.npz"

    def gather(
        self,
        storms: Sequence[Track],
        extract: Callable[[Track], Mapping[str, Sequence[Array]]],
        progress: Progress,
    ) -> Examples:
        """Only one storm's examples are in memory at a time."""
        paths = [self.folder / f"storm-{number}.npz" for number in range(len(storms))]
        counts: dict[str, list[int]] = {}
        samples: dict[str, Array] = {}
        for storm, path in zip(reporting(storms, progress), paths, strict=True):
            if not path.exists():
                with replacing(path) as scratch, scratch.open("wb") as file:
                    np.savez(file, allow_pickle=False, **extract(storm))
            with np.load(path) as saved:
                for name, rows in saved.items():
                    counts.setdefault(name, []).append(len(rows))
                    if len(rows):
                        samples[name] = rows[0]
                        with (self.folder / name).open(
                            "ab" if sum(counts[name][:-1]) else "wb"
                        ) as file:
                            rows.tofile(file)
        arrays = {
            name: np.memmap(
                self.folder / name, row.dtype, "r", shape=(sum(counts[name]), *row.shape)
            )
            for name, row in samples.items()
        }
        return Examples(arrays, counts)


@contextmanager
def workspace(
    parent: Path | None, storms: Sequence[Track], fields: Fields, settings: object
) -> Iterator[Workspace]:
    """Under `parent` it outlives an interruption, and the same run finds it again."""
    if parent is None:
        with tempfile.TemporaryDirectory(prefix="stormdesk-", ignore_cleanup_errors=True) as folder:
            yield Workspace(Path(folder))
        return
    digest = hashlib.sha256(repr(settings).encode())
    for array in (*(s.fixes for s in storms), *map(fields.times, fields.variables)):
        digest.update(array.tobytes())
    kept = parent / digest.hexdigest()[:16]
    try:
        kept.mkdir(parents=True, exist_ok=True)
        yield Workspace(kept)
    except OSError as error:
        raise InputError(f"{kept}: cannot be written: {error.strerror}") from error
    rmtree(kept, ignore_errors=True)

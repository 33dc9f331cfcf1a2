"""What commands share as they run: progress bars, warnings, and opening their inputs."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import rich.progress
from rich.console import Console

from stormdesk.formats.load import load
from stormdesk.formats.options import ReadOptions
from stormdesk.model.basics import Progress
from stormdesk.model.data import Data
from stormdesk.model.errors import InputError


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar on standard error, when that is a terminal."""
    console = Console(stderr=True)
    with rich.progress.Progress(
        console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def warn(lines: Iterable[str]) -> None:
    for line in lines:
        print(f"warning: {line}", file=sys.stderr)


def open_data(
    paths: Sequence[Path] | None,
    reading: ReadOptions,
    outputs: Sequence[Path] = (),
    *,
    demo: bool = False,
    archive: bool = False,
) -> Data:
    if bool(paths or archive) == demo:
        raise InputError("name the files to read, or pass --demo alone")
    if demo:
        from stormdesk.simulate import demo as simulated

        return simulated.demo()
    with progress_bar("Reading") as progress:
        data = load(paths or (), reading, archive=archive, progress=progress)
    for output in outputs:
        data.protect(output)
    warn(data.problems)
    return data

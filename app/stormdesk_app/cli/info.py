"""`stormdesk info`."""

import sys

import typer

from stormdesk.model.errors import InputError
from stormdesk_app.cli.options import Paths


def info(paths: Paths) -> None:
    """Say what each file holds. Exits with 1 if one cannot be used."""
    from stormdesk.formats.load import read_files
    from stormdesk.review.inventory import inventory
    from stormdesk_app.cli.terminal import progress_bar, warn

    with progress_bar("Reading") as progress:
        readings = read_files(paths or [], progress)
    failed = False
    for reading in readings:
        try:
            lines = list(inventory(reading.contents))
            if not lines:
                raise InputError("\n".join(reading.contents.problems))
        except InputError as error:
            print(f"error: {error}", file=sys.stderr)
            failed = True
            continue
        print(f"{reading.name}: {reading.format}", *lines, sep="\n  ")
        warn(reading.contents.problems)
    raise typer.Exit(int(failed))

"""`stormdesk info`."""

import sys

import typer

from stormdesk.formats.options import ReadOptions
from stormdesk.model.errors import InputError
from stormdesk_app.cli.options import Paths, reads_files


@reads_files
def info(paths: Paths, *, reading: ReadOptions) -> None:
    """Say what each file holds. Exits with 1 if one cannot be used."""
    from stormdesk.formats.load import combine, read_files
    from stormdesk.review.inventory import counted, inventory, radar_summary
    from stormdesk_app.cli.terminal import progress_bar, warn

    with progress_bar("Reading") as progress:
        files = read_files(paths or [], reading, progress)
    failed = False
    for file in files:
        messages = [f"{file.name}: {problem}" for problem in file.problems]
        try:
            if file.contents.is_empty and not file.contents.questions:
                raise InputError("\n".join(messages))
            asked = [f"needs an option: {question}" for question in file.contents.questions]
            print(f"{file.name}: {file.format}", *inventory(file.contents), *asked, sep="\n  ")
            warn(messages[len(asked) :])
        except InputError as error:
            print(
                *(f"error: {line}" for line in str(error).splitlines()), sep="\n", file=sys.stderr
            )
            failed = True
    data = combine(files)
    if len(files) > 1 and (data.storms or data.radars):
        storms = [counted(len(data.storms), "storm")] if data.storms else []
        print("Together:", *storms, *map(radar_summary, data.radars), sep="\n  ")
    raise typer.Exit(int(failed))

"""The arguments and options that commands share."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option


def _utc(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise BadParameter(f"{text!r} is not a time such as 2016-09-12T06:00Z") from None
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


Paths = Annotated[
    list[Path] | None, Argument(metavar="PATH...", help="Files and folders, in any mix.")
]
Demo = Annotated[bool, Option("--demo", help="Use the simulated demo case in place of files.")]
Storms = Annotated[
    list[str] | None,
    Option("--storm", metavar="NAME_OR_ID", help="A storm's name, number or id. Repeatable."),
]
Methods = Annotated[
    list[str] | None,
    Option("--method", metavar="NAME", help="A method, in place of the defaults. Repeatable."),
]
Models = Annotated[
    list[Path] | None,
    Option("--model", metavar="FILE", help="A trained model, in place of the shipped one."),
]
Device = Annotated[str, Option(metavar="NAME", help="Where the network runs: auto, cpu or cuda.")]
When = Annotated[
    datetime | None,
    Option("--time", parser=_utc, metavar="TIME", help="The issue time, as 2016-09-12T06:00Z."),
]
Threshold = Annotated[float, Option("--threshold", metavar="DBZ", help="A cell's weakest echo.")]
MinArea = Annotated[float, Option("--min-area", metavar="KM2", help="A cell's least area.")]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write to.")]

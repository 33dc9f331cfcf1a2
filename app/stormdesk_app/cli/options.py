"""The arguments and options that commands share."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from stormdesk.formats.options import OPTIONS, ReadOptions, flag, parse_answer


def _utc(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        raise BadParameter(f"{text!r} is not a time such as 2016-09-12T06:00Z") from None


Paths = Annotated[
    list[Path] | None, Argument(metavar="PATH...", help="Files, folders and archives, in any mix.")
]
Demo = Annotated[bool, Option("--demo", help="Use the simulated demo case in place of files.")]
Archive = Annotated[bool, Option("--archive", help="Add the shipped IBTrACS tracks since 1980.")]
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
MinVolume = Annotated[float, Option("--min-volume", metavar="KM3", help="The same, in 3-D data.")]
Core = Annotated[float, Option("--core", metavar="DBZ", help="Divide large echoes at such cores.")]
Linker = Annotated[str, Option(metavar="NAME", help="overlap, or the paper's classifier.")]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write to.")]


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command an option for each thing that files can leave out, gathered as `reading`."""

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        typed = {name: arguments.pop(name) for name in OPTIONS}
        answers = {name: parse_answer(name, text) for name, text in typed.items() if text}
        command(**arguments, reading=ReadOptions(**answers))

    own = [p for p in signature(command).parameters.values() if p.name != "reading"]
    added = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                str | None, Option(flag(name), metavar=option.form, help=option.help)
            ],
        )
        for name, option in OPTIONS.items()
    ]
    gathered.__signature__ = Signature([*own, *added])  # type: ignore[attr-defined]
    gathered.__annotations__ = {p.name: p.annotation for p in [*own, *added]}
    return gathered

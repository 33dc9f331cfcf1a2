"""`stormdesk train`."""

import re
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from stormdesk.formats.options import ReadOptions
from stormdesk.model.choices import chosen
from stormdesk_app.cli.options import Demo, Device, Paths, Storms, reads_files


def _years(text: str) -> range:
    if not (match := re.fullmatch(r"(\d{4})(?:-(\d{4}))?", text)):
        raise BadParameter(f"{text!r} is not a year, or a range such as 1980-2015")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


@reads_files
def train(
    out: Annotated[Path, Option("--out", metavar="FILE", help="The .safetensors file to write.")],
    paths: Paths = None,
    method: Annotated[str, Option(metavar="NAME", help="convlstm or cliper.")] = "convlstm",
    storms: Storms = None,
    hold_out: Annotated[
        list[str] | None,
        Option(metavar="NAME_OR_ID", help="Leave out this storm, and all that share its dates."),
    ] = None,
    seasons: Annotated[
        range | None, Option(parser=_years, metavar="FIRST-LAST", help="Use only these years.")
    ] = None,
    epochs: Annotated[int | None, Option(min=1, help="Passes over the data.")] = None,
    seed: int = 0,
    device: Device = "auto",
    demo: Demo = False,
    *,
    reading: ReadOptions,
) -> None:
    """Train a typhoon model on tracks and fields. Other commands take it with --model."""
    from stormdesk.typhoon.training import apart_from, train_cliper, train_convlstm
    from stormdesk_app.cli.terminal import open_data, progress_bar

    [method] = chosen("trainable method", [method], ["convlstm", "cliper"])
    data = open_data(paths, demo, reading, [out])
    tracks = apart_from(
        data.find_storms(storms or ()), data.find_storms(hold_out) if hold_out else []
    )
    tracks = [track for track in tracks if seasons is None or track.start.item().year in seasons]
    with progress_bar("Training") as progress:
        if method == "cliper":
            model = train_cliper(tracks, progress=progress)
        else:
            model = train_convlstm(
                tracks, data.fields, epochs=epochs, seed=seed, device=device, progress=progress
            )
    model.save(out)
    card = model.cards[0]
    print(f"Wrote {method}, trained on {card.cases:,} fixes of {card.storms:,} storms, to {out}")

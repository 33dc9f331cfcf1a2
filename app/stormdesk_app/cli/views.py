"""`stormdesk open` and `stormdesk plot`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from stormdesk.formats.options import ReadOptions
from stormdesk_app.cli.options import (
    Archive,
    Core,
    Demo,
    Device,
    Linker,
    Methods,
    MinArea,
    MinVolume,
    Models,
    Paths,
    Storms,
    Threshold,
    When,
    reads_files,
)


@reads_files
def open_window(
    paths: Paths = None,
    storms: Storms = None,
    time: When = None,
    methods: Methods = None,
    models: Models = None,
    device: Device = "auto",
    threshold: Threshold = 35.0,
    min_area: MinArea = 10.0,
    min_volume: MinVolume = 50.0,
    core: Core = 45.0,
    linker: Linker = "overlap",
    archive: Archive = False,
    screenshot: Annotated[
        Path | None, Option(metavar="PNG", help="Save the window once all work is done, and exit.")
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Open the window on these files, or on the simulated demo."""
    import stormdesk
    from stormdesk.review.opening import Request
    from stormdesk_app.window.launch import launch

    trained = [stormdesk.load_model(path) for path in models or ()]
    engines = stormdesk.Engines(
        methods or (),
        trained,
        device,
        stormdesk.Settings(threshold, min_area, min_volume, core, linker),
    )
    launch(Request(paths or (), storms or (), time, reading, archive), engines, screenshot)


@reads_files
def plot(
    out: Annotated[Path, Option("--out", metavar="FILE", help="A .png, .pdf or .svg file.")],
    paths: Paths = None,
    storms: Storms = None,
    time: When = None,
    methods: Methods = None,
    models: Models = None,
    device: Device = "auto",
    threshold: Threshold = 35.0,
    min_area: MinArea = 10.0,
    min_volume: MinVolume = 50.0,
    core: Core = 45.0,
    linker: Linker = "overlap",
    archive: Archive = False,
    demo: Demo = False,
    *,
    reading: ReadOptions,
) -> None:
    """Draw observed and forecast tracks: a panel for each named storm, and one for radar."""
    import stormdesk
    from stormdesk_app.cli.terminal import open_data, progress_bar

    trained = [stormdesk.load_model(path) for path in models or ()]
    engines = stormdesk.Engines(
        methods or (),
        trained,
        device,
        stormdesk.Settings(threshold, min_area, min_volume, core, linker),
    )
    data = open_data(paths, reading, [out], demo=demo, archive=archive)
    with progress_bar("Drawing") as progress:
        stormdesk.plot(data, out, storms or (), time, engines=engines, progress=progress)
    print(f"Wrote {out}")

"""Everything that the user can ask for: its menu, its text, its keys and what it does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stormdesk.review.case import Pane
from stormdesk.review.opening import Request
from stormdesk.scene.look import DARK, LIGHT
from stormdesk_app.window import dialogs

if TYPE_CHECKING:
    from stormdesk_app.window.main_window import MainWindow

ALL_THE_WAY = 10**9
ZOOM_STEP = 1.4


@dataclass(frozen=True)
class Command:
    menu: str
    text: str
    keys: tuple[str, ...]
    run: Callable[["MainWindow"], object]


def _step(steps: int) -> Callable[["MainWindow"], None]:
    return lambda window: window.desk.show(window.desk.case.stepped(steps))


def _activate(pane: Pane) -> Callable[["MainWindow"], None]:
    return lambda window: window.desk.show(window.desk.case.activated(pane))


def _run_engines(window: "MainWindow") -> None:
    for pane in Pane:
        window.desk.run_engine(pane)


def _run_marker(window: "MainWindow") -> None:
    window.desk.set_engines(window.desk.engines.including("convlstm-marker"))


def _switch_theme(window: "MainWindow") -> None:
    window.set_theme(LIGHT if window.desk.theme.dark else DARK)


COMMANDS = {
    "open": Command("File", "Open files…", ("Ctrl+O",), lambda w: dialogs.ask_files(w, w.desk)),
    "folder": Command(
        "File", "Open folder…", ("Ctrl+Shift+O",), lambda w: dialogs.ask_folder(w, w.desk)
    ),
    "demo": Command("File", "Open the demo", (), lambda w: w.desk.open(Request())),
    "archive": Command(
        "File", "Open the track archive", (), lambda w: w.desk.open(Request(archive=True))
    ),
    "close": Command("File", "Close all files", ("Ctrl+W",), lambda w: w.desk.close_files()),
    "run": Command("File", "Resume cancelled work", ("F5",), _run_engines),
    "export": Command("File", "Export plot…", ("Ctrl+E",), lambda w: dialogs.ask_export(w, w.desk)),
    "quit": Command("File", "Quit", ("Ctrl+Q",), lambda w: w.close()),
    "first": Command("Time", "First", ("Ctrl+Left",), _step(-ALL_THE_WAY)),
    "back": Command("Time", "Step back", ("Left",), _step(-1)),
    "play": Command("Time", "Play or pause", ("Space",), lambda w: w.toggle_play()),
    "forward": Command("Time", "Step forward", ("Right",), _step(1)),
    "last": Command("Time", "Last", ("Ctrl+Right",), _step(ALL_THE_WAY)),
    "faster": Command("Time", "Faster", ("PgUp",), lambda w: w.player.change_speed(1)),
    "slower": Command("Time", "Slower", ("PgDown",), lambda w: w.player.change_speed(-1)),
    "map": Command("View", "Map", ("M",), _activate(Pane.MAP)),
    "radar": Command("View", "Radar", ("R",), _activate(Pane.RADAR)),
    "zoom in": Command("View", "Zoom in", ("=", "+"), lambda w: w.canvas.zoom(ZOOM_STEP)),
    "zoom out": Command("View", "Zoom out", ("-",), lambda w: w.canvas.zoom(1 / ZOOM_STEP)),
    "home": Command("View", "Fit to the data", ("0",), lambda w: w.canvas.go_home()),
    "find": Command("View", "Find a storm", ("Ctrl+F",), lambda w: w.browser.search.setFocus()),
    "fields": Command(
        "View", "Fields with no storm", (), lambda w: w.desk.show(w.desk.case.with_storm(None))
    ),
    "theme": Command("View", "Dark or light theme", ("Ctrl+T",), _switch_theme),
    "model": Command("Models", "Use a trained model…", (), lambda w: dialogs.ask_model(w, w.desk)),
    "marker": Command("Models", "Also run convlstm-marker", (), _run_marker),
    "images": Command(
        "Models", "Show convlstm-marker's images", (), lambda w: w.marker_images.start()
    ),
    "rank": Command("Models", "Rank the variables", (), lambda w: w.ranking.start()),
}

"""Starting the window."""

import signal
import sys
from functools import cache
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QBuffer, QEventLoop, QSize
from PySide6.QtWidgets import QApplication

from stormdesk.formats.atomic import replacing
from stormdesk.model.errors import InputError
from stormdesk.review.engines import Engines
from stormdesk.review.opening import Request
from stormdesk_app.window.main_window import MainWindow

PREFERRED_SIZE = QSize(1600, 900)


@cache
def application() -> tuple[QApplication, GarbageCollector]:
    made = QApplication(["stormdesk"])
    made.setStyle("Fusion")
    # Python's own collector could run in a worker thread, and destroy Qt objects there.
    return made, GarbageCollector()


def launch(request: Request, engines: Engines, screenshot: Path | None) -> None:
    qt, _ = application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's event loop would swallow Ctrl+C
    window = MainWindow(engines)
    room = PREFERRED_SIZE if screenshot else window.screen().availableSize()
    window.resize(PREFERRED_SIZE.boundedTo(room))
    window.show()
    window.desk.open(request)
    if screenshot:
        _save_when_done(window, screenshot)
    else:
        qt.exec()


def _save_when_done(window: MainWindow, path: Path) -> None:
    failures: list[str] = []
    window.desk.jobs.failed.connect(failures.append)
    window.desk.warned.connect(lambda text: print(f"warning: {text}", file=sys.stderr))
    while window.desk.jobs.current:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        if not window.desk.jobs.current:
            window.grab()  # laying out may resize a pane, which then needs a new backdrop
    image = QBuffer()
    window.grab().save(image, "PNG")
    window.close()
    window.desk.case.data.protect(path)
    with replacing(path) as scratch:
        scratch.write_bytes(image.data().data())
    if failures:
        raise InputError("\n".join(failures))

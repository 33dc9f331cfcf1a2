"""Holds the case, tells the widgets when it changes, and starts the work that it needs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from stormdesk.formats.load import Reading
from stormdesk.model.basics import Progress
from stormdesk.model.radar import Radar
from stormdesk.model.track import Run, Track
from stormdesk.review.case import Case, Pane
from stormdesk.review.engines import Engines
from stormdesk.review.models import load_model
from stormdesk.review.opening import Opened, Request, opened
from stormdesk.scene.look import DARK, LIGHT, Theme
from stormdesk.scene.panes import scene_of
from stormdesk_app.window.jobs import Jobs

ENGINE_JOBS = {Pane.MAP: "Forecasting", Pane.RADAR: "Tracking cells"}


class Desk(QObject):
    changed = Signal()
    closed = Signal()
    warned = Signal(str)
    exported = Signal(str)
    asked = Signal(list)

    def __init__(self, parent: QObject, engines: Engines) -> None:
        super().__init__(parent)
        self.case = Case()
        self.theme = DARK
        self.jobs = Jobs(self)
        self.engines = engines
        self._readings: Sequence[Reading] = ()
        self._requests: list[Request] = []
        self.jobs.idle.connect(self._open_next)

    def show(self, case: Case) -> None:
        old, self.case = self.case, case
        for pane in Pane:
            if case.subject(pane) is not old.subject(pane) or case.data is not old.data:
                self.run_engine(pane)
        self.changed.emit()

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.changed.emit()

    def set_engines(self, engines: Engines) -> None:
        self.engines = engines
        self.show(replace(self.case, runs={}))
        for pane in Pane:
            self.run_engine(pane)

    def load_model(self, path: Path) -> None:
        self.jobs.submit(
            "model", lambda _: load_model(path), lambda m: self.set_engines(self.engines.using(m))
        )

    def run_engine(self, pane: Pane) -> None:
        title, subject = ENGINE_JOBS[pane], self.case.subject(pane)
        self.jobs.cancel(title)
        if subject and self.case.needs_run(pane):
            work = partial(self.engines.run, subject, self.case.data)
            self.jobs.submit(title, work, partial(self._take_run, subject), title)

    def open(self, request: Request) -> None:
        """Add files to those that are open, or with none show the demo in place of them all."""
        self._requests.append(request)
        self._open_next()

    def _open_next(self) -> None:
        """Requests wait their turn, because each adds to the last."""
        if self._requests and "open" not in self.jobs.current:
            work = partial(opened, self._requests.pop(0), self._readings, self.case)
            self.jobs.submit("open", work, self._take_files, "Reading")

    def cancel_work(self) -> None:
        self._requests.clear()
        self.jobs.cancel(*(job.kind for job in self.jobs.shown()))

    def close_files(self) -> None:
        self._requests.clear()
        self.jobs.cancel("open")
        self._readings = ()
        self.show(Case())
        self.closed.emit()

    def export(self, path: Path) -> None:
        """Save the active pane as a figure."""
        case = self.case

        def work(progress: Progress) -> str:
            from stormdesk.figures.sheet import save_figure

            case.data.protect(path)
            subject, whole = case.subject(case.active), case
            if subject and case.needs_run(case.active):
                whole = case.with_run(subject, self.engines.run(subject, case.data, progress))
            save_figure([scene_of(whole, case.active, LIGHT)], path)
            return str(path)

        self.jobs.submit(f"export to {path}", work, self.exported.emit, "Exporting")

    def _take_files(self, result: Opened) -> None:
        if result.case:
            self._readings = result.readings
            self.show(replace(result.case, hidden=self.case.hidden))
        if result.problems:
            (self.jobs.failed if result.failed else self.warned).emit("\n".join(result.problems))
        if result.asks:
            self.asked.emit(result.asks)

    def _take_run(self, subject: Track | Radar, run: Run) -> None:
        self.show(self.case.with_run(subject, run))
        if run.notes:
            self.warned.emit("\n".join(run.notes))

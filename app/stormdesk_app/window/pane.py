"""The map pane or the radar pane: a heading, a canvas, a colour bar and notes."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout

from stormdesk.geo.projection import unproject
from stormdesk.model.track import SIMULATED
from stormdesk.review.case import Pane
from stormdesk.review.details import place_text
from stormdesk.scene.backdrop import Backdrop, backdrop
from stormdesk.scene.panes import credit, picked, scene_of
from stormdesk.scene.parts import Scene
from stormdesk_app.window.annotations import ColourBar
from stormdesk_app.window.canvas import Canvas
from stormdesk_app.window.desk import Desk
from stormdesk_app.window.theme import label

PICK_PIXELS = 10


class PaneWidget(QFrame):
    pointed = Signal(str)

    def __init__(self, desk: Desk, pane: Pane) -> None:
        super().__init__()
        self.setObjectName("pane")
        self._desk, self._pane = desk, pane
        self._requested: object = None
        self._framed: object = None
        self.canvas, self._colour_bar = Canvas(), ColourBar()
        self.title, self.subtitle = label("title"), label("muted")
        self.badge, self.notes = label("badge", SIMULATED), label("small", wrap=True)
        self.badge.hide()
        self.subtitle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.title.setMaximumWidth(260)
        self.notes.setFixedHeight(42)

        heading = QHBoxLayout()
        heading.addWidget(self.title)
        heading.addWidget(self.subtitle, 1)
        heading.addWidget(self.badge)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 4, 2, 0)
        layout.setSpacing(3)
        layout.addLayout(heading)
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self._colour_bar)
        layout.addWidget(self.notes)

        desk.changed.connect(self._refresh)
        self.canvas.view_changed.connect(self._fetch_backdrop)
        self.canvas.pressed.connect(self._activate)
        self.canvas.clicked.connect(self._pick)
        self.canvas.hovered.connect(self._read_out)
        self._refresh()

    def _refresh(self) -> None:
        case, pane, theme = self._desk.case, self._pane, self._desk.theme
        if self.property("active") != (case.active is pane):
            self.setProperty("active", case.active is pane)
            self.style().polish(self)
            self.update()
        if pane not in case.clocks:
            self._requested = None
            self._desk.jobs.cancel(f"{pane} scene")
            self.canvas.show_scene(None, go_home=False)
            return
        subject = case.subject(pane) or case.data
        choice = case.shading if pane is Pane.MAP else case.cell_id
        wanted = (
            subject,
            case.data,
            case.issue_time(pane),
            case.run(pane),
            choice,
            case.hidden,
            theme,
        )
        if wanted != self._requested:
            self._requested = wanted
            show = partial(self._show, subject)
            self._desk.jobs.submit(f"{pane} scene", lambda _: scene_of(case, pane, theme), show)

    def _show(self, subject: object, scene: Scene) -> None:
        if self.canvas.theme is not self._desk.theme:
            self.canvas.theme, self.canvas.ground = self._desk.theme, None
        self.canvas.show_scene(scene, go_home=subject is not self._framed)
        self._framed = subject
        self.title.setText(scene.title)
        self.subtitle.setText(scene.subtitle)
        self.badge.setVisible(scene.simulated)
        self.notes.setText("\n".join([*scene.notes[:2], credit(scene)]))
        self._colour_bar.scale = scene.raster.scale if scene.raster else None
        self._colour_bar.update()
        self._fetch_backdrop()

    def _fetch_backdrop(self) -> None:
        scene, ground, view = self.canvas.shown, self.canvas.ground, self.canvas.frame.view
        kind, theme = f"{self._pane} backdrop", self.canvas.theme
        if (
            scene
            and not (ground and ground.serves(scene.crs, view))
            and kind not in self._desk.jobs.current
        ):
            work = partial(backdrop, scene.crs, view, theme, slack=0.4)
            self._desk.jobs.submit(kind, lambda _: work(), partial(self._show_backdrop, theme))

    def _show_backdrop(self, theme: object, ground: Backdrop) -> None:
        if theme is self.canvas.theme:
            self.canvas.ground = ground
            self.canvas.viewport().update()
        self._fetch_backdrop()  # the view may have moved on meanwhile

    def _activate(self) -> None:
        if self._desk.case.active is not self._pane:
            self._desk.show(self._desk.case.activated(self._pane))

    def _pick(self, x: float, y: float) -> None:
        if not self.canvas.shown:
            return
        frame, case = self.canvas.frame, self._desk.case
        track_id = picked(self.canvas.shown, x, y, PICK_PIXELS * frame.view.width / frame.width)
        if self._pane is Pane.RADAR:
            self._desk.show(case.with_cell(track_id))
        elif storm := next((s for s in case.data.storms if s.id == track_id), None):
            self._desk.show(case.with_storm(storm))

    def _read_out(self, x: float, y: float) -> None:
        if scene := self.canvas.shown:
            lat, lon = map(float, unproject(scene.crs, x, y))
            value = scene.raster.text_at(x, y) if scene.raster else ""
            self.pointed.emit(f"{place_text(lat, lon)}   {value}" if np.isfinite(lat) else "")

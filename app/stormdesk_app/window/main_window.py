"""The window: its parts, put together."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QIcon, QKeySequence
from PySide6.QtWidgets import (
    QDockWidget,
    QMainWindow,
    QMenu,
    QSizePolicy,
    QSplitter,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from stormdesk.model.basics import readable
from stormdesk.review.case import Pane
from stormdesk.review.engines import Engines
from stormdesk.scene.look import Theme
from stormdesk.scene.panes import LAYERS
from stormdesk_app.window.browser import Browser
from stormdesk_app.window.canvas import Canvas
from stormdesk_app.window.choosers import FieldChooser, RadarChooser, Toggles, methods_run
from stormdesk_app.window.commands import COMMANDS
from stormdesk_app.window.desk import Desk
from stormdesk_app.window.inspector import Inspector
from stormdesk_app.window.pane import PaneWidget
from stormdesk_app.window.questions import QuestionDialog
from stormdesk_app.window.status import Banner, StatusBar
from stormdesk_app.window.studies import MarkerDialog, RankingDialog
from stormdesk_app.window.theme import apply_theme, glyph, label
from stormdesk_app.window.timeline import Player, Timeline
from stormdesk_resources import FOLDER

EMPTY_HINT = "Open storm tracks, fields or radar scans with Ctrl+O, or the demo from the File menu."


class MainWindow(QMainWindow):
    def __init__(self, engines: Engines) -> None:
        super().__init__()
        self.setWindowTitle("Stormdesk")
        self.setWindowIcon(QIcon(str(FOLDER / "icons" / "stormdesk.svg")))
        desk = Desk(self, engines)
        self.desk: Desk = desk
        self.player: Player = Player(desk)
        self.panes = {pane: PaneWidget(desk, pane) for pane in Pane}
        self.browser: Browser = Browser(desk)
        self.inspector, self.timeline = Inspector(desk), Timeline(desk)
        self.banner, self.status = Banner(), StatusBar(desk)
        self.clock, self.hint = label("title"), label("muted")
        self.questions = QuestionDialog(self, desk)
        self.questions.accepted.connect(self.banner.hide)
        self.ranking: RankingDialog = RankingDialog(self, desk)
        self.marker_images: MarkerDialog = MarkerDialog(self, desk)
        self.commands: dict[str, QAction] = {}

        self._add_menus()
        self._add_toolbar()
        self._add_panes()
        self._add_timeline()
        self.setStatusBar(self.status)

        desk.changed.connect(self._refresh)
        desk.jobs.changed.connect(self._refresh_hint)
        desk.jobs.failed.connect(self.banner.report)
        desk.closed.connect(self.banner.hide)
        desk.closed.connect(self.browser.search.clear)
        desk.warned.connect(self.banner.report)
        self.set_theme(desk.theme)

    @property
    def canvas(self) -> Canvas:
        return self.panes[self.desk.case.active].canvas

    def set_theme(self, theme: Theme) -> None:
        apply_theme(theme)
        for name in ("first", "back", "forward", "last"):
            self.commands[name].setIcon(glyph(name, theme))
        self.desk.set_theme(theme)
        self._show_playing()

    def toggle_play(self) -> None:
        if self.player.isActive():
            self.player.stop()
        else:
            self.player.start()
        self._show_playing()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.player.stop()
        self.desk.jobs.close()
        super().closeEvent(event)

    def _add_menus(self) -> None:
        menus: dict[str, QMenu] = {}
        for name, command in COMMANDS.items():
            if command.menu not in menus:
                menus[command.menu] = self.menuBar().addMenu(f"&{command.menu}")
            self.commands[name] = action = menus[command.menu].addAction(command.text)
            action.setShortcuts([QKeySequence(key) for key in command.keys])
            action.setToolTip(f"{command.text} ({', '.join(command.keys)})")
            action.triggered.connect(lambda _=False, run=command.run: run(self))
        self._view_menu = menus["View"]

    def _add_toolbar(self) -> None:
        toolbar = self._toolbar(Qt.ToolBarArea.TopToolBarArea)
        toolbar.addActions([self.commands[name] for name in ("open", "folder", "export")])
        toolbar.addSeparator()
        self.methods = Toggles("Methods", methods_run, self.desk, self)
        self.layers = Toggles("Layers", lambda _: LAYERS, self.desk, self)
        for menu in (self.methods, self.layers):
            self._view_menu.addMenu(menu)
            button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
            button.setText(f"{menu.title()} ")
            button.setMenu(menu)
            toolbar.addWidget(button)
        self.fields, self.radars = (
            FieldChooser(toolbar, self.desk),
            RadarChooser(toolbar, self.desk),
        )
        self.clock.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.clock.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        toolbar.addWidget(self.clock)

    def _add_panes(self) -> None:
        self._splitter = QSplitter(childrenCollapsible=False)
        for pane in self.panes.values():
            self._splitter.addWidget(pane)
            pane.pointed.connect(self.status.readout.setText)
        self._splitter.setSizes([1000, 1000])
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setCentralWidget(centre := QWidget())
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.banner)
        layout.addWidget(self.hint, 1)
        layout.addWidget(self._splitter, 1)
        docks = [
            self._dock("Storms and cells", self.browser, Qt.DockWidgetArea.LeftDockWidgetArea),
            self._dock("Selected", self.inspector, Qt.DockWidgetArea.RightDockWidgetArea),
        ]
        self.resizeDocks(docks, [196, 256], Qt.Orientation.Horizontal)

    def _add_timeline(self) -> None:
        toolbar = self._toolbar(Qt.ToolBarArea.BottomToolBarArea)
        panes = QActionGroup(self)
        for pane in Pane:
            self.commands[pane].setCheckable(True)
            toolbar.addAction(panes.addAction(self.commands[pane]))
        toolbar.addSeparator()
        toolbar.addActions([self.commands[n] for n in ("first", "back", "play", "forward", "last")])
        self.timeline.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        toolbar.addWidget(self.timeline)

    def _toolbar(self, area: Qt.ToolBarArea) -> QToolBar:
        toolbar = QToolBar(movable=False)
        toolbar.toggleViewAction().setVisible(False)
        self.addToolBar(area, toolbar)
        return toolbar

    def _dock(self, title: str, widget: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title)
        dock.setWidget(widget)
        dock.setTitleBarWidget(QWidget())
        self.addDockWidget(area, dock)
        self._view_menu.addAction(dock.toggleViewAction())
        return dock

    def _refresh(self) -> None:
        case = self.desk.case
        self.clock.setText(readable(case.clocks[case.active]) if case.clocks else "")
        for pane, widget in self.panes.items():
            widget.setVisible(pane in case.clocks)
            self.commands[pane].setEnabled(pane in case.clocks)
            self.commands[pane].setChecked(pane is case.active)
        self.commands["export"].setEnabled(bool(case.clocks))
        self._splitter.setVisible(bool(case.clocks))
        self.hint.setVisible(not case.clocks)
        self._refresh_hint()

    def _refresh_hint(self) -> None:
        self.hint.setText("Reading…" if "open" in self.desk.jobs.current else EMPTY_HINT)

    def _show_playing(self) -> None:
        name = "pause" if self.player.isActive() else "play"
        self.commands["play"].setIcon(glyph(name, self.desk.theme))

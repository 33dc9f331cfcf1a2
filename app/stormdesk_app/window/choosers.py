"""The toolbar's choices of field, radar, methods and layers."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QToolBar, QWidget

from stormdesk.review.case import Case, Pane
from stormdesk.review.shading import shadings
from stormdesk_app.window.desk import Desk


class Toggles(QMenu):
    """Shows and hides layers or methods by name."""

    def __init__(
        self, title: str, names: Callable[[Case], Sequence[str]], desk: Desk, parent: QWidget
    ) -> None:
        super().__init__(title, parent)
        self._names, self._desk = names, desk
        self.aboutToShow.connect(self._fill)
        self.triggered.connect(self._toggle)

    def _fill(self) -> None:
        self.clear()
        for name in self._names(self._desk.case):
            action = self.addAction(name)
            action.setCheckable(True)
            action.setChecked(name not in self._desk.case.hidden)

    def _toggle(self, action: QAction) -> None:
        self._desk.show(self._desk.case.toggled(action.text()))


def methods_run(case: Case) -> list[str]:
    runs = filter(None, map(case.run, Pane))
    return list(dict.fromkeys(made.method for run in runs for made in run.forecasts))


class Chooser(QComboBox):
    """A list that shows only when there is a choice to make."""

    def __init__(self, toolbar: QToolBar, tip: str) -> None:
        super().__init__()
        self.setToolTip(tip)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._slot = toolbar.addWidget(self)

    def offer(self, names: Sequence[str], current: int) -> None:
        if list(names) != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(names)
        self.setCurrentIndex(current)
        self._slot.setVisible(len(names) > 1)


class FieldChooser(Chooser):
    def __init__(self, toolbar: QToolBar, desk: Desk) -> None:
        super().__init__(toolbar, "The field shaded on the map")
        self._desk = desk
        desk.changed.connect(self._refresh)
        self.textActivated.connect(self._choose)

    def _refresh(self) -> None:
        names = shadings(self._desk.case.data.fields)
        self.offer(names, names.index(self._desk.case.shading) if names else -1)

    def _choose(self, name: str) -> None:
        self._desk.show(self._desk.case.with_shading(name))


class RadarChooser(Chooser):
    def __init__(self, toolbar: QToolBar, desk: Desk) -> None:
        super().__init__(toolbar, "The radar in the radar pane")
        self._desk = desk
        desk.changed.connect(self._refresh)
        self.activated.connect(self._choose)

    def _refresh(self) -> None:
        case = self._desk.case
        names = [
            f"{radar.description[:48]}, {str(radar.times[0])[:10]}" for radar in case.data.radars
        ]
        self.offer(names, case.data.radars.index(case.radar) if case.radar else -1)

    def _choose(self, index: int) -> None:
        self._desk.show(self._desk.case.with_radar(self._desk.case.data.radars[index]))

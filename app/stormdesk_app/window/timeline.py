"""The active pane's times: a tick for each, a handle, and playback."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from stormdesk.model.basics import Array, readable
from stormdesk.review.case import Pane
from stormdesk_app.window.annotations import small_font
from stormdesk_app.window.desk import Desk
from stormdesk_app.window.theme import ACCENT

STEPS_PER_SECOND = (1, 2, 4, 8, 16)
MARGIN = 14
AXIS_Y = 14


class Timeline(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.setMinimumSize(300, 40)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        desk.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        case, theme = self._desk.case, self._desk.theme
        times = case.times(case.active)
        if not times.size:
            return
        right = self.width() - MARGIN
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().mid(), 2))
            painter.drawLine(QLineF(MARGIN, AXIS_Y, right, AXIS_Y))
            # The other pane's times hang below the axis, where the two overlap.
            for pane, colour, top, bottom in (
                (case.active, theme.muted, AXIS_Y - 6, AXIS_Y + 2),
                (case.active.other, theme.highlight, AXIS_Y + 4, AXIS_Y + 9),
            ):
                own = case.times(pane)
                places = np.unique(self._x(own[(times[0] <= own) & (own <= times[-1])]).round())
                painter.setPen(QColor(colour))
                painter.drawLines([QLineF(x + 0.5, top, x + 0.5, bottom) for x in places])
            painter.setFont(small_font())
            painter.setPen(QColor(theme.muted))
            ends = QRectF(MARGIN, AXIS_Y + 10, right - MARGIN, 15)
            painter.drawText(ends, Qt.AlignmentFlag.AlignLeft, readable(times[0]))
            painter.drawText(ends, Qt.AlignmentFlag.AlignRight, readable(times[-1]))
            painter.setPen(QPen(QColor(theme.ink), 1.5))
            painter.setBrush(QColor(ACCENT))
            painter.drawEllipse(
                QPointF(float(self._x(np.array(case.clocks[case.active]))), AXIS_Y), 6, 6
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        case = self._desk.case
        times = case.times(case.active)
        if times.size:
            self._desk.show(case.at(times[np.abs(self._x(times) - event.position().x()).argmin()]))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def _x(self, times: Array) -> Array:
        first, last = self._desk.case.times(self._desk.case.active)[[0, -1]]
        fraction = (times - first) / max(last - first, np.timedelta64(1, "s"))
        return np.asarray(MARGIN + fraction * (self.width() - 2 * MARGIN))


class Player(QTimer):
    """Loops through the active pane's times."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk, self._speed = desk, 2
        self.change_speed(0)
        self.timeout.connect(self._step)

    def change_speed(self, notches: int) -> None:
        self._speed = min(max(self._speed + notches, 0), len(STEPS_PER_SECOND) - 1)
        self.setInterval(1000 // STEPS_PER_SECOND[self._speed])

    def _step(self) -> None:
        case = self._desk.case
        # A slow scan holds the loop back, or it would be superseded before it showed.
        if not case.clocks or any(f"{pane} scene" in self._desk.jobs.current for pane in Pane):
            return
        times = case.times(case.active)
        self._desk.show(case.at(times[(case.index(case.active) + 1) % times.size]))

"""Paints a scene in a view that pans and zooms."""

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsView

from stormdesk.geo.projection import Extent
from stormdesk.scene.backdrop import Backdrop
from stormdesk.scene.layout import Screen, fitted
from stormdesk.scene.look import DARK
from stormdesk.scene.parts import Scene
from stormdesk_app.window.annotations import Annotations
from stormdesk_app.window.strokes import Strokes

NARROWEST_KM, WIDEST_KM = 5, 60_000


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    """The land goes behind pyqtgraph's image, and all lines and text in front of it."""

    pressed = Signal()
    clicked = Signal(float, float)
    hovered = Signal(float, float)
    view_changed = Signal()

    def __init__(self) -> None:
        super().__init__(background=None)
        self.shown: Scene | None = None
        self.ground: Backdrop | None = None
        self.theme = DARK
        self._at_home = True
        self._press = QPointF()
        self.box = pg.ViewBox(lockAspect=True, enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.box.setLimits(minXRange=NARROWEST_KM, maxXRange=WIDEST_KM)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.box.addItem(self.image)
        self.setCentralItem(self.box)
        self.setMinimumSize(240, 200)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.box.sigRangeChanged.connect(self._on_range)
        self.box.sigRangeChangedManually.connect(self._leave_home)

    @property
    def frame(self) -> Screen:
        (left, right), (bottom, top) = self.box.viewRange()
        return Screen(Extent(left, right, bottom, top), self.box.width(), self.box.height())

    def show_scene(self, scene: Scene | None, go_home: bool) -> None:
        self.shown = scene
        raster = scene.raster if scene else None
        self.image.setVisible(raster is not None)
        if raster:
            self.image.setImage(raster.codes, levels=(0, 255), lut=raster.scale.rgba)
            extent = raster.extent
            self.image.setRect(QRectF(extent.left, extent.bottom, extent.width, extent.height))
        if go_home:
            self.go_home()
        self.viewport().update()

    def go_home(self) -> None:
        self._at_home = True
        if self.shown:
            view = fitted(self.shown.home, self.box.width() / max(self.box.height(), 1))
            self.box.setRange(xRange=view[:2], yRange=view[2:], padding=0)

    def zoom(self, factor: float) -> None:
        self._leave_home()
        self.box.scaleBy((1 / factor, 1 / factor))

    def drawBackground(self, painter: QPainter, rectangle: QRectF) -> None:
        painter.fillRect(rectangle, QColor(self.theme.sea))
        strokes = Strokes(painter, self.frame)
        if ground := self._matching_ground():
            strokes.fill(ground.land, QColor(self.theme.land))
            strokes.fill(ground.lakes, QColor(self.theme.sea))
        if self.shown and self.shown.raster:
            rings, veil = self.shown.raster.beyond(self.frame.view)
            strokes.fill(rings, QColor(*veil.tolist()))

    def drawForeground(self, painter: QPainter, rectangle: QRectF) -> None:
        if not self.shown:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        ground, screen = self._matching_ground(), self.frame
        for layer in [*(ground.layers if ground else ()), *self.shown.layers]:
            Strokes(painter, screen).layer(layer)
        Annotations(painter, screen, self.theme).draw(self.shown, ground)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if hasattr(self, "box") and self._at_home:  # pyqtgraph resizes during its own set-up
            self.go_home()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press = event.position()
        self.pressed.emit()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if (event.position() - self._press).manhattanLength() < QApplication.startDragDistance():
            self.clicked.emit(*self._on_map(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.hovered.emit(*self._on_map(event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.pressed.emit()
        super().wheelEvent(event)

    def _on_map(self, pixel: QPointF) -> tuple[float, float]:
        return self.frame.on_map(pixel.x(), pixel.y())

    def _matching_ground(self) -> Backdrop | None:
        matches = self.shown and self.ground and self.ground.crs == self.shown.crs
        return self.ground if matches else None

    def _on_range(self) -> None:
        self.view_changed.emit()
        self.viewport().update()

    def _leave_home(self) -> None:
        self._at_home = False

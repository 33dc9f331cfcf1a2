"""The lists of storms and of the present scan's cells."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from stormdesk.model.track import Track
from stormdesk.review.case import Pane
from stormdesk_app.window.desk import Desk
from stormdesk_app.window.tables import ROW_HEIGHT, Table


class Browser(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._listed_storms: Sequence[Track] | None = None
        self._listed_cells: Sequence[Track] = ()
        self.search = QLineEdit(placeholderText="Find a storm", clearButtonEnabled=True)
        self.search.setFocusPolicy(
            Qt.FocusPolicy.ClickFocus
        )  # or it would start with the arrow keys
        self.storms, self.cells = Table(), Table()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 2, 0, 2)
        layout.addWidget(self.search)
        layout.addWidget(self.storms, 1)
        layout.addWidget(self.cells, 1)

        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._choose_first)
        self.storms.chosen.connect(self._choose_storm)
        self.cells.chosen.connect(self._choose_cell)
        desk.changed.connect(self._refresh)

    def _refresh(self) -> None:
        case = self._desk.case
        storms, cells = case.data.storms, case.cells()
        if storms is not self._listed_storms:
            self._listed_storms = storms
            rows = [(s.title, str(s.start)[:10], s.id, *s.aliases) for s in storms]
            self.storms.fill(["Storm", "Formed"], rows)
            # A short list leaves its room to the cells.
            self.storms.setMaximumHeight(ROW_HEIGHT * (len(rows) + 2) if case.radar else 10_000)
        if cells is not self._listed_cells:
            self._listed_cells = cells
            fixes = {cell.id: cell.fix_at(case.issue_time(Pane.RADAR)) for cell in cells}
            sizes = [
                (id, round(fix["area_km2"]), round(fix["max_dbz"])) for id, fix in fixes.items()
            ]
            self.cells.fill(["Cell", "km²", "dBZ"], sizes)
        self.search.setVisible(bool(storms))
        self.storms.setVisible(bool(storms))
        self.cells.setVisible(case.radar is not None)
        self.storms.mark(storms.index(case.storm) if case.storm else None)
        self.cells.mark(next((i for i, cell in enumerate(cells) if cell.id == case.cell_id), None))

    def _filter(self, text: str) -> None:
        self.storms.search(text)
        self._refresh()

    def _choose_first(self) -> None:
        self.storms.selectRow(0)
        self.storms.setFocus()

    def _choose_storm(self, row: int) -> None:
        self._desk.show(self._desk.case.with_storm(self._desk.case.data.storms[row]))

    def _choose_cell(self, row: int) -> None:
        self._desk.show(self._desk.case.with_cell(self._listed_cells[row].id))

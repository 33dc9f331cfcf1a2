"""A read-only table that sorts and filters."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QSortFilterProxyModel,
    Qt,
    Signal,
)
from PySide6.QtWidgets import QHeaderView, QTableView

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
SEARCH_ROLE = Qt.ItemDataRole.UserRole
ROW_HEIGHT = 21


class Rows(QAbstractTableModel):
    """Values past the last heading are not shown, but a search finds them."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.headings: Sequence[str] = ()
        self.rows: Sequence[Sequence[Any]] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.TextAlignmentRole and index.column():
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == SEARCH_ROLE:
            return " ".join(map(str, self.rows[index.row()]))
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight if section else Qt.AlignmentFlag.AlignLeft
        return self.headings[section] if role == Qt.ItemDataRole.DisplayRole else None


class Table(QTableView):
    chosen = Signal(int)  # the row that the user picked, counted before sorting

    def __init__(self, sortable: bool = True) -> None:
        super().__init__()
        self.source = Rows(self)
        self.sorted = QSortFilterProxyModel(self)
        self.sorted.setSourceModel(self.source)
        self.sorted.setFilterRole(SEARCH_ROLE)
        self.sorted.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setModel(self.sorted)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(20)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(sortable)
        self.full_width = 0
        self._following = False
        self.selectionModel().selectionChanged.connect(self._on_selection)

    def fill(self, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self.source.beginResetModel()
        self.source.headings, self.source.rows = headings, rows
        self.source.endResetModel()
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.resizeColumnsToContents()
        self.full_width = header.length() + 2 * self.frameWidth()
        if headings:
            header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def mark(self, row: int | None) -> None:
        """Show a selection that was made elsewhere."""
        self._following = True
        index = self.sorted.mapFromSource(self.source.index(-1 if row is None else row, 0))
        if not index.isValid():
            self.clearSelection()
        elif not self.selectionModel().isSelected(index):
            self.setCurrentIndex(index)
        self._following = False

    def search(self, text: str) -> None:
        self._following = True  # Qt moves the selection off a row that is filtered out
        self.sorted.setFilterFixedString(text.strip())
        self._following = False

    def _on_selection(self) -> None:
        if not self._following and (rows := self.selectionModel().selectedRows()):
            self.chosen.emit(self.sorted.mapToSource(rows[0]).row())

"""The selected storm or cell: its values, and each method's error at each lead."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from stormdesk.review.details import details
from stormdesk.scene.tracks import FUTURE, km_text
from stormdesk_app.window.desk import Desk
from stormdesk_app.window.tables import ROW_HEIGHT, Table
from stormdesk_app.window.theme import label


class Inspector(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.title, self._names, self.values = label("title"), label("muted"), label()
        self._heading = label("muted", "Position error (km)")
        self.notes = label("small", wrap=True)
        self.errors = Table(sortable=False)
        self.errors.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for text in (self.title, self.values):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

        facts = QHBoxLayout()
        facts.addWidget(self._names)
        facts.addWidget(self.values, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 4, 6, 2)
        layout.addWidget(self.title)
        layout.addLayout(facts)
        layout.addSpacing(6)
        layout.addWidget(self._heading)
        layout.addWidget(self.errors, 100)
        layout.addWidget(self.notes)
        layout.addStretch(1)
        desk.changed.connect(self._refresh)

    def _refresh(self) -> None:
        case = self._desk.case
        said = details(case, with_truth=FUTURE not in case.hidden)
        self.title.setText(said.title)
        self._names.setText("\n".join(said.values))
        self.values.setText("\n".join(said.values.values()))
        self.notes.setText("\n".join(said.notes))
        rows = [
            (
                lead,
                *("" if np.isnan(km[row]) else km_text(km[row]) for km in said.errors_km.values()),
            )
            for row, lead in enumerate(said.leads)
        ]
        self.errors.fill(
            ["Lead", *(name.removeprefix("convlstm-") for name in said.errors_km)], rows
        )
        self.errors.setMinimumWidth(self.errors.full_width)
        self.errors.setMaximumHeight(ROW_HEIGHT * (len(rows) + 1) + 8)
        for widget in (self._heading, self.errors):
            widget.setVisible(bool(said.errors_km))

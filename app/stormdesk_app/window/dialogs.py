"""Asking for files to open or to write."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from stormdesk.review.opening import Request
from stormdesk_app.window.desk import Desk

FIGURE_KINDS = {"PNG image (*.png)": "png", "PDF (*.pdf)": "pdf", "SVG (*.svg)": "svg"}


def ask_files(parent: QWidget, desk: Desk) -> None:
    if names := QFileDialog.getOpenFileNames(parent, "Open tracks, fields or radar scans")[0]:
        desk.open(Request([Path(name) for name in names]))


def ask_folder(parent: QWidget, desk: Desk) -> None:
    if name := QFileDialog.getExistingDirectory(parent, "Open every file in a folder"):
        desk.open(Request([Path(name)]))


def ask_model(parent: QWidget, desk: Desk) -> None:
    if name := QFileDialog.getOpenFileName(parent, "Use a trained model", "", "*.safetensors")[0]:
        desk.load_model(Path(name))


def ask_export(parent: QWidget, desk: Desk) -> None:
    case = desk.case
    subject = case.subject(case.active)
    stamp = case.issue_time(case.active).item().strftime("%Y%m%d-%H%M")
    name = re.sub(r"\W+", "-", f"{subject.title if subject else 'fields'} {stamp}").lower()
    dialog = QFileDialog(parent, f"Export the {case.active} pane")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(FIGURE_KINDS))
    # The dialog adds the ending itself, so that it asks before replacing that very file.
    dialog.setDefaultSuffix("png")
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(FIGURE_KINDS[kind]))
    dialog.selectFile(name)
    if dialog.exec():
        desk.export(Path(dialog.selectedFiles()[0]))
    dialog.deleteLater()

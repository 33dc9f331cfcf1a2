import re
from pathlib import Path


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "convlstm" in capsys.readouterr().out
    assert (tmp_path / "demo.pdf").exists()
    assert (tmp_path / "cells/outlines.geojson").exists()

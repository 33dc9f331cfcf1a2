import threading

import pytest

from stormdesk.review.engines import Engines
from stormdesk_app.window.launch import application
from stormdesk_app.window.main_window import MainWindow


@pytest.fixture(scope="session")
def qapp():
    return application()[0]


@pytest.fixture
def window(qtbot):
    window = MainWindow(Engines())
    qtbot.addWidget(window)
    window.resize(1366, 768)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield window
    window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("stormdesk")]


@pytest.fixture
def settle(qtbot, window):
    """Waits until the window has no work left."""
    return lambda: qtbot.waitUntil(lambda: not window.desk.jobs.current, timeout=90_000)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process, and returns its exit code and all that it printed."""
    from stormdesk_app.cli.main import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["stormdesk", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        printed, code = "".join(capsys.readouterr()), ending.value.code
        return (1, printed + code) if isinstance(code, str) else (code or 0, printed)

    return run

import os
from pathlib import Path

import pytest

import stormdesk

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def real():
    """The folder of real tracks, reanalysis and radar."""
    if not os.environ.get("STORMDESK_DATA"):
        pytest.skip("needs real data: set STORMDESK_DATA to its folder")
    return Path(os.environ["STORMDESK_DATA"]).resolve()


@pytest.fixture(scope="session")
def demo():
    return stormdesk.demo()

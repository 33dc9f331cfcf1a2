"""The demo case."""

from datetime import datetime

import numpy as np

from stormdesk.model.basics import HOUR
from stormdesk.model.data import Data
from stormdesk.simulate.convection import simulate_convection
from stormdesk.simulate.typhoon import simulate_typhoon

START = np.datetime64(datetime(2030, 8, 20), "s")
RADAR_PLACE = (36.2, 127.3)


def demo(seed: int = 0) -> Data:
    """A simulated typhoon with its fields and, midway through its life, storms over Korea."""
    storm, fields = simulate_typhoon(START, seed)
    radar, _ = simulate_convection(START + 100 * HOUR, *RADAR_PLACE, seed)
    return Data([storm], fields, [radar])

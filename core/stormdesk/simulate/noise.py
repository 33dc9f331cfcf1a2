"""Random texture with the scales of weather."""

import numpy as np

from stormdesk.model.basics import Array


def texture(random: np.random.Generator, size: int, longest_px: float, slope: float) -> Array:
    """A square of unit variance that tiles, whose amplitude falls as wavenumber to the -slope."""
    wavenumber = np.hypot(np.fft.fftfreq(size)[:, None], np.fft.rfftfreq(size))
    amplitude = (wavenumber**2 + longest_px**-2) ** (-slope / 2)
    values = np.fft.irfft2(np.fft.rfft2(random.normal(size=(size, size))) * amplitude)
    return np.asarray((values - values.mean()) / values.std(), np.float32)

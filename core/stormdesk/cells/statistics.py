"""The paper's nine descriptive statistics, for all cells at once."""

import numpy as np

from stormdesk.model.basics import Array
from stormdesk.model.cell import STATISTICS


def nine_statistics(values: Array, owners: Array, count: int, bin_width: float) -> Array:
    """(cell, statistic), in the order of STATISTICS. Missing values are left out.

    The mode and the entropy, in bits, are of a histogram. The coefficient of variation is missing
    where the mean is within one bin of zero, as ZDR's can be, because it would blow up.
    """
    known = np.isfinite(values)
    order = np.lexsort((values[known], owners[known]))
    values, owners = values[known][order].astype(float), owners[known][order]
    table = np.full((count, len(STATISTICS)), np.nan)
    present, starts, own, sizes = np.unique(
        owners, return_index=True, return_inverse=True, return_counts=True
    )
    if not present.size:
        return table

    def quantile(share: float) -> Array:
        return np.asarray(np.interp(starts + share * (sizes - 1), np.arange(values.size), values))

    mean = np.bincount(own, values) / sizes
    std = np.sqrt(np.bincount(own, (values - mean[own]) ** 2) / sizes)
    bins = np.rint(values / bin_width)
    firsts = np.flatnonzero(
        np.diff(bins, prepend=np.nan).astype(bool) | np.diff(own, prepend=-1).astype(bool)
    )
    shares = np.diff(firsts, append=values.size) / sizes[own[firsts]]
    fullest_first = firsts[np.lexsort((-shares, own[firsts]))]
    mode = bins[fullest_first[np.unique(own[fullest_first], return_index=True)[1]]] * bin_width
    entropy = np.bincount(own[firsts], -shares * np.log2(shares))
    variation = std / np.where(np.abs(mean) < bin_width, np.nan, np.abs(mean))
    spread = quantile(0.75) - quantile(0.25)
    table[present] = np.column_stack(
        [mean, quantile(1), quantile(0), quantile(0.5), spread, mode, entropy, std, variation]
    )
    return table

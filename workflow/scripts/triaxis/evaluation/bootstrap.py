"""Errors on scores, from resampling clusters. The views of one cluster are not independent."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_DRAWS = 400


class Bootstrap:
    """A statistic is an array: for the sample, then for each resampling. NaN is skipped."""

    def __init__(self, families: pd.Series) -> None:
        self._family, distinct = pd.factorize(families, sort=True)
        count = len(distinct)
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _DRAWS)
        self._weights = np.vstack([np.ones(count), draws])

    def mean(self, values: ArrayLike) -> np.ndarray:
        values = np.asarray(values, float)
        known = np.isfinite(values)
        return ratio(self._sum(np.where(known, values, 0)), self._sum(known))

    def quantiles(self, values: ArrayLike, levels: Sequence[float]) -> np.ndarray:
        values = np.asarray(values, float)
        order = np.argsort(values)[: np.isfinite(values).sum()]
        if not len(order):
            return np.full((len(levels), len(self._weights)), np.nan)
        family, places = self._family[order], []
        for weights in self._weights:
            running = np.cumsum(weights[family])
            places.append(np.searchsorted(running, np.multiply(levels, running[-1])))
        return values[order][np.transpose(places)]

    def _sum(self, values: np.ndarray) -> np.ndarray:
        return self._weights @ np.bincount(self._family, values)


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return numerator / np.where(denominator > 1e-12, denominator, np.nan)


def interval(statistic: np.ndarray) -> dict[str, float]:
    """The value and its 68% interval."""
    low, high = np.nanpercentile(statistic, [16, 84])
    return {"value": statistic[0], "low": low, "high": high}

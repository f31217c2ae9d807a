"""Means and ratios with 95% intervals. Each sample is one deal, since its rounds share their luck."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple


class Estimate(NamedTuple):
    value: float
    margin: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.value - self.margin:{spec}} to {self.value + self.margin:{spec}})"


def mean(samples: Sequence[float]) -> Estimate:
    return Estimate(fmean(samples), 1.96 * stdev(samples) / len(samples) ** 0.5)


def ratio(ours: Sequence[float], theirs: Sequence[float]) -> Estimate:
    """Estimate the ratio of the two totals, with its margin by the delta method."""
    value = sum(ours) / sum(theirs)
    residuals = [our - value * their for our, their in zip(ours, theirs, strict=True)]
    return Estimate(value, mean(residuals).margin / fmean(theirs))

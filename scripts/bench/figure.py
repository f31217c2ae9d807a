"""One line of the benchmark's report."""

from collections.abc import Sequence
from typing import NamedTuple

TIME = "seconds, to be shown in units"


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    target: float | None = None  # at most

    def in_units(self, unit_seconds: float) -> "Figure":
        if self.unit != TIME:
            return self
        what = f"{self.what} ({self.value * 1000:,.0f} ms)"
        return Figure(what, self.value / unit_seconds, "units", self.target)

    def __str__(self) -> str:
        digits = 0 if self.value >= 100 else 1 if self.value >= 10 else 2
        line = f"{self.what:72}{self.value:9,.{digits}f} {self.unit:9}"
        if self.target is None:
            return line.rstrip()
        return f"{line} target {self.target:,g}{'' if self.value <= self.target else '  MISSED'}"


def ratio(what: str, seconds: float, against: float, target: float | None) -> Figure:
    shown = f"{what} ({seconds * 1000:,.0f} ms; {against * 1000:,.0f} ms)"
    return Figure(shown, seconds / against, "times", target)


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]

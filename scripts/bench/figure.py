"""One line of the benchmark's report."""

from collections.abc import Sequence
from typing import NamedTuple


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    target: float | None = None  # at most

    def __str__(self) -> str:
        digits = 0 if self.value >= 100 else 1 if self.value >= 10 else 2
        line = f"{self.what:66}{self.value:9,.{digits}f} {self.unit:9}"
        if self.target is None:
            return line.rstrip()
        return f"{line} target {self.target:,g}{'' if self.value <= self.target else '  MISSED'}"


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]

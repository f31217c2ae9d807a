"""Limits in time: a rate with a burst, and a total of seconds waited."""


class TokenBucket:
    """Limits a rate, with a store of up to `burst` tokens that gains `per_second`.

    `spend` takes some, and says whether there were enough.
    """

    def __init__(self, *, burst: float, per_second: float) -> None:
        self._burst = burst
        self._per_second = per_second
        self._left = burst
        self._at: float | None = None

    def spend(self, now: float, amount: float = 1) -> bool:
        if self._at is not None:
            self._left = min(self._burst, self._left + (now - self._at) * self._per_second)
        self._at = now
        if self._left < amount:
            return False
        self._left -= amount
        return True


class Stopwatch:
    """Adds up the time for which it has been running. A peer cannot reset it by making a short break."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._running_since: float | None = None

    def set_running(self, is_running: bool, now: float) -> None:
        if self._running_since is not None:
            self.seconds += now - self._running_since
        self._running_since = now if is_running else None

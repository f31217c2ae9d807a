"""A rate limit: a burst at once, and then so many a second."""


class TokenBucket:
    """Holds up to `burst` tokens, and gains `per_second` of them. `spend` says whether there were enough."""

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

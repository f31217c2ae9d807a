"""Choices read from the fuzzer's bytes, so that one target serves both hypothesis and atheris."""


class Dice:
    def __init__(self, data):
        self._data = data
        self._at = 0

    @property
    def is_spent(self):
        return self._at >= len(self._data)

    def take(self, size):
        self._at += size
        return self._data[self._at - size : self._at]

    def below(self, bound):
        return int.from_bytes(self.take(1 if bound <= 256 else 3)) % bound

    def rarely(self):
        return self.below(8) == 7

    def pick(self, items):
        return items[self.below(len(items))]

    def some(self, make, most):
        return tuple(make() for _ in range(self.below(most + 1)))

    def splice(self, data):
        """A few bytes of it replaced by a few others."""
        at = self.below(len(data) + 1)
        return data[:at] + self.take(self.below(5)) + data[at + self.below(5) :]

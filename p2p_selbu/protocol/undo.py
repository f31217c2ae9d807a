"""Changes to a log that can be taken back, so that an entry which fails halfway leaves nothing behind."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

_K = TypeVar("_K")
_V = TypeVar("_V")


class Undo:
    """Makes changes to containers and fields, and remembers how to reverse each until `clear`."""

    def __init__(self) -> None:
        self._reversals: list[Callable[[], object]] = []

    @property
    def mark(self) -> int:
        """A mark of the present state, which `back_to` can return to."""
        return len(self._reversals)

    def back_to(self, mark: int) -> None:
        while len(self._reversals) > mark:
            self._reversals.pop()()

    def clear(self) -> None:
        self._reversals.clear()

    def note(self, reverse: Callable[..., object], *arguments: Any) -> None:
        """Remember the call that reverses a change which the caller makes itself."""
        self._reversals.append(partial(reverse, *arguments))

    def put(self, mapping: dict[_K, _V], key: _K, value: _V) -> None:
        if key in mapping:
            self.note(mapping.__setitem__, key, mapping[key])
        else:
            self.note(mapping.pop, key)
        mapping[key] = value

    def setdefault(self, mapping: dict[_K, _V], key: _K, value: _V) -> _V:
        if key not in mapping:
            self.put(mapping, key, value)
        return mapping[key]

    def add(self, items: set[_K], item: _K) -> None:
        if item not in items:
            self.note(items.remove, item)
            items.add(item)

    def discard(self, items: set[_K], item: _K) -> None:
        if item in items:
            self.note(items.add, item)
            items.remove(item)

    def assign(self, owner: object, field: str, value: object) -> None:
        self.note(setattr, owner, field, getattr(owner, field))
        setattr(owner, field, value)

"""Makes control frames at random, from nothing but their types. Half of all values are at a limit."""

from typing import get_args

from msgspec import inspect

from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.charter import Charter

CONTROL_KINDS = {kind.__name__: inspect.type_info(kind) for kind in get_args(frames.Control)}
_LONGEST = 32  # where a type sets no limit


class FrameGenerator:
    def __init__(self, rng, checks):
        """Ids and the charter may be the real ones, which are taken from `checks`."""
        self._rng, self._checks = rng, checks
        self._ways = {}  # for each range, how values are picked from it

    def make(self, kind):
        return frames.encode(self._value(CONTROL_KINDS[kind]))

    def _value(self, type_):
        rng = self._rng
        match type_:
            case inspect.StructType() if type_.cls is Charter and rng.random() < 0.5:
                return self._checks.charter
            case inspect.StructType():
                is_old = not self._checks.charter.abilities.shares_evening
                fields = type_.fields[: len(type_.fields) - type_.cls.APPENDED * is_old]
                return type_.cls(*(self._value(field.type) for field in fields))
            case inspect.NamedTupleType():
                return type_.cls(*(self._value(field.type) for field in type_.fields))
            case inspect.UnionType():
                return self._value(rng.choice(type_.types))
            case inspect.LiteralType():
                return rng.choice(type_.values)
            case inspect.IntType():
                most = type_.lt - 1 if type_.lt else type_.le or 2**64 - 1
                return self._between(-(2**63) if type_.ge is None else type_.ge, most)
            case inspect.BoolType():
                return rng.random() < 0.5
            case inspect.NoneType():
                return None
            case inspect.StrType():
                return "".join(rng.choices("a1:. ø\n\x1b\u202e\U0001f0a1", k=self._length(type_)))
            case inspect.BytesType():
                return self._ids(self._length(type_))
            case inspect.TupleType():
                return tuple(map(self._value, type_.item_types))
            case inspect.VarTupleType():
                return tuple(self._value(type_.item_type) for _ in range(self._length(type_)))
            case inspect.DictType():
                size = self._length(type_)
                return {self._value(type_.key_type): self._value(type_.value_type) for _ in range(size)}
        raise NotImplementedError(f"no values of {type_}")

    def _between(self, least, most):
        """Each generator keeps to a few ways for each range, so that one value does not undo another."""
        rng = self._rng
        if (least, most) not in self._ways:
            ways = ["least", "most", "most", "small", "small", "any"]
            self._ways[least, most] = rng.sample(ways, rng.choice([1, 1, 2, len(ways)]))
        match rng.choice(self._ways[least, most]):
            case "least":
                return least
            case "most":
                return most
            case "small":
                return min(most, least + rng.randrange(5))
        return min(most, least + rng.getrandbits(rng.randint(0, (most - least).bit_length())))

    def _length(self, type_):
        return self._between(type_.min_length or 0, type_.max_length or _LONGEST)

    def _ids(self, length):
        """Nearly always whole ids: those of real entries, or of none."""
        rng, signed = self._rng, self._checks.signed
        count = -(-length // frames.ID_BYTES)
        if signed and rng.random() < 0.6:
            ids = b"".join(each.entry.id for each in rng.choices(signed, k=count))
        else:
            ids = rng.randbytes(count * frames.ID_BYTES)
        return ids if rng.random() < 0.9 else ids[:length]

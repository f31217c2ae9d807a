"""Turn bytes from outside into typed values, and back. No other module does."""

from typing import Annotated, Any, ClassVar, Self, TypeVar

import msgpack
import msgspec

from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.versions import VERSIONS, Version, unknown_rules

MAX_BYTES = 64 * 1024
MAX_ITEMS = 32

Hash = Annotated[bytes, msgspec.Meta(min_length=32, max_length=32)]
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]

# The house rules as a charter carries them.
RulesMap = dict[str, bool | int | str | tuple[int, ...] | None]

T = TypeVar("T")


class Garbled(Exception):
    """Bytes that are not what they claim to be. They cost a link, never a seat."""


class Shape(msgspec.Struct, frozen=True, array_like=True):
    """The base of every value on the wire, which is packed as an array of its tag, if any, and its fields.

    The last `APPENDED` fields came with version 3. They are left out while all of them have their defaults,
    so a value that an older version can carry has the same bytes in every version.
    """

    APPENDED: ClassVar[int] = 0

    @property
    def is_extended(self) -> bool:
        """Whether any appended field differs from its default."""
        count = self.APPENDED
        return count > 0 and msgspec.structs.astuple(self)[-count:] != self.__struct_defaults__[-count:]

    def fits(self, abilities: Version) -> bool:
        """Whether a table or a link with these abilities can carry the value."""
        return abilities.shares_evening or not self.is_extended

    def shortened(self) -> Self:
        """The same value, with the defaults in its appended fields."""
        return type(self)(*msgspec.structs.astuple(self)[: -self.APPENDED]) if self.is_extended else self


def pack(value: object) -> bytes:
    packed: bytes = msgpack.packb(value, default=_items)
    return packed


def _items(shape: msgspec.Struct) -> object:
    """Give what a struct is packed as: the array of a `Shape`, or the map of a version's house rules."""
    if not isinstance(shape, Shape):
        return msgspec.structs.asdict(shape)
    fields, tag = msgspec.structs.astuple(shape), shape.__struct_config__.tag
    if shape.APPENDED and not shape.is_extended:
        fields = fields[: -shape.APPENDED]
    return fields if tag is None else (tag, *fields)


def unpack(data: bytes, shape: type[T] | Any) -> T:
    if len(data) > MAX_BYTES:
        raise Garbled(f"{len(data)} bytes is more than {MAX_BYTES}")
    try:
        # The limits matter: msgpack allocates what an array's header claims before reading it.
        loose = msgpack.unpackb(data, max_array_len=MAX_ITEMS, max_map_len=MAX_ITEMS, max_ext_len=0)
        value: T = msgspec.convert(loose, shape, builtin_types=(bytes,))
    except (ValueError, msgpack.UnpackException, msgspec.ValidationError) as error:
        raise Garbled(str(error) or "not msgpack") from None
    # One value, one encoding: no spare items and no padded integers to hide anything in.
    if pack(value) != data:
        raise Garbled("not in the shortest encoding")
    return value


def write_rules(version: int, rules: HouseRules) -> RulesMap:
    if unknown := unknown_rules(version, rules):
        raise ValueError(f"version {version} cannot carry {unknown}")
    return msgspec.structs.asdict(msgspec.convert(rules, VERSIONS[version].rules, from_attributes=True))


def read_rules(version: int, rules: RulesMap) -> HouseRules:
    if version not in VERSIONS:
        raise Garbled(f"protocol version {version}")
    return HouseRules(**msgspec.structs.asdict(unpack(pack(rules), VERSIONS[version].rules)))

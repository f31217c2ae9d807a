import tracemalloc

import msgpack
import pytest

from p2p_selbu.protocol.wire.codec import Count, Garbled, Hash, Shape, pack, unpack


class Sample(Shape, frozen=True, tag="sample"):
    number: Count
    digest: Hash
    note: str | None = None


DIGEST = bytes(range(32))
ENCODED = b"\x94\xa6sample\x07\xc4\x20" + DIGEST + b"\xc0"


def test_a_shape_is_an_array_of_its_tag_and_its_fields():
    assert pack(Sample(7, DIGEST)) == ENCODED
    assert unpack(ENCODED, Sample) == Sample(7, DIGEST)


@pytest.mark.parametrize(
    "items",
    [
        ["other", 7, DIGEST, None],
        ["sample", 7, DIGEST],
        ["sample", 7, DIGEST, None, None],
        ["sample", -1, DIGEST, None],
        ["sample", 2**62, DIGEST, None],
        ["sample", 7.0, DIGEST, None],
        ["sample", True, DIGEST, None],
        ["sample", "7", DIGEST, None],
        ["sample", 7, DIGEST[:31], None],
        ["sample", 7, DIGEST + b"\0", None],
        ["sample", 7, "A" * 43 + "=", None],
        ["sample", 7, list(DIGEST), None],
        ["sample", 7, DIGEST, b"bytes"],
        {"type": "sample", "number": 7, "digest": DIGEST, "note": None},
    ],
)
def test_a_field_that_is_missing_spare_or_of_another_type_is_refused(items):
    with pytest.raises(Garbled):
        unpack(msgpack.packb(items), Sample)


@pytest.mark.parametrize(
    ("short", "long"),
    [
        (b"\x94", b"\xdc\x00\x04"),
        (b"\xa6sample", b"\xd9\x06sample"),
        (b"e\x07", b"e\xcc\x07"),
        (b"e\x07", b"e\xd0\x07"),
        (b"\xc4\x20", b"\xc5\x00\x20"),
    ],
)
def test_a_value_has_only_its_shortest_encoding(short, long):
    padded = ENCODED.replace(short, long, 1)
    assert msgpack.unpackb(padded) == msgpack.unpackb(ENCODED)
    with pytest.raises(Garbled, match="shortest"):
        unpack(padded, Sample)


def test_a_value_that_is_cut_short_or_followed_by_more_is_refused():
    for data in [*(ENCODED[:size] for size in range(len(ENCODED))), ENCODED + b"\xc0"]:
        with pytest.raises(Garbled):
            unpack(data, Sample)


def test_64_kib_is_the_most():
    assert unpack(msgpack.packb(bytes(65536 - 3)), bytes) == bytes(65536 - 3)
    with pytest.raises(Garbled, match="65537 bytes"):
        unpack(msgpack.packb(bytes(65536 - 2)), bytes)


def test_an_array_or_a_map_holds_at_most_32_items():
    assert len(unpack(pack([0] * 32), list[int])) == 32
    assert len(unpack(pack({str(key): 0 for key in range(32)}), dict[str, int])) == 32
    with pytest.raises(Garbled):
        unpack(pack([0] * 33), list[int])
    with pytest.raises(Garbled):
        unpack(pack({str(key): 0 for key in range(33)}), dict[str, int])


@pytest.mark.parametrize(
    "data",
    [
        b"\xd4\x01\x00",  # an extension
        b"\xc7\x00\x01",  # an empty one
        b"\xd6\xff\x00\x00\x00\x00",  # a timestamp
        b"\xc1",  # no type at all
        b"\x92\x01\xa2\xc3\x28",  # not UTF-8
        b"\x92\x01\xa3\xed\xa0\x80",  # a lone surrogate
        b"\x81\x90\x00",  # an array for a key
    ],
)
def test_what_no_shape_holds_is_refused(data):
    with pytest.raises(Garbled):
        unpack(data, tuple[int, bytes if data[0] == 0xC7 else str])


def _forest(depth):
    return b"\xdc\x00\x20" + _forest(depth - 1) * 32 if depth else b"\x90"


@pytest.mark.parametrize(
    "bomb",
    [
        b"\x91" * 65535 + b"\x00",
        b"\x81\xa0" * 32767 + b"\x00",
        b"\xdd\x00\x00\xff\xff" * 13000,
        b"\xdc\x00\x20" * 21000,
        b"\xc6\xff\xff\xff\xff",
        _forest(3),
    ],
    ids=["deep arrays", "deep maps", "long arrays", "arrays at the limit", "4 GB of bytes", "a forest"],
)
def test_a_small_frame_cannot_claim_much_memory_or_stack(bomb):
    tracemalloc.start()
    try:
        with pytest.raises(Garbled):
            unpack(bomb, Sample)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()

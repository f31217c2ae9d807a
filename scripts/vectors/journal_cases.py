"""Small journals: sound, torn and damaged. Each outcome is written here, and not taken from the program."""

import hmac
from collections.abc import Iterator
from typing import Any

import msgpack

from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.messages import Leave
from scripts.vectors.frame_cases import BIN, COUNT, HASH, TEXT, past_limits
from scripts.vectors.signed_game import SEEDS, SignedGame

_HEAD, _HOURS = b"SELBU-JOURNAL\n\0\3", 8 * 3600
_OWNER = ["owner", SEEDS[1], "Ola", None, 0]
_EMPTY = {"table": None, "entries": [], "runs": 0, "reached": {}, "roster": None, "take_over": None}
_NOTES: list[list[Any]] = [
    ["opened", TEXT, COUNT],
    ["reached", HASH, TEXT],
    ["old-release", []],
    ["roster", [], TEXT, True],
    ["clock", COUNT],
    ["take-over", TEXT],
    ["seated", BIN],
]


def _item(item: bytes | list[Any]) -> bytes:
    data = item if isinstance(item, bytes) else b"\0" + msgpack.packb(item)
    return len(data).to_bytes(4) + data


def _block(*items: bytes | list[Any], key: bytes = SEEDS[1], cut: int | None = None) -> bytes:
    joined = b"".join(map(_item, items))[:cut]
    checked = len(joined).to_bytes(4) + joined
    return b"SJB\xff" + checked + hmac.digest(key, checked, "sha256")[:16]


def _spoiled(block: bytes, at: int) -> bytes:
    return block[:at] + bytes([block[at] ^ 1]) + block[at + 1 :]


def _row(
    name: str, about: str, sound: bytes, rest: bytes, verdict: str | None, **found: Any
) -> dict[str, Any]:
    """Make a row of a journal whose blocks are sound as far as `rest`."""
    outcome = {"verdict": verdict, "offset": len(sound)}
    outcome |= {} if verdict == "damaged" else _EMPTY | {"paused": False} | found
    return {"name": name, "about": about, "bytes": sound + rest, "outcome": outcome if verdict else None}


def journals() -> Iterator[dict[str, Any]]:
    game, first, run = SignedGame(2, version=3), _block(_OWNER, key=b""), _block(["opened", None, 7580])
    start, seated = _HEAD + first, ["seated", pack(game.charter)]
    leaves = [game.aside(member, Leave()).blob for member in (1, 0)]
    yield _row("journal-magic", "The file begins otherwise.", start[:14].lower() + start[14:], b"", None)
    yield _row("journal-version", "Its version is 4.", _HEAD[:-1] + b"\4" + first, b"", None)

    def notes(address: str, name: str | None) -> list[list[Any]]:
        return [
            ["opened", None, 1],
            ["reached", HASH, address],
            ["roster", ["Ola"], name, True],
            ["take-over", name],
        ]

    yield _row(
        "last-notes",
        "Entries keep their order, and of `reached`, `roster` and `take-over` the last counts.",
        start
        + _block(seated, leaves[0], *notes("192.0.2.1:1", "Ola"))
        + _block(*notes("192.0.2.2:2", None), leaves[1]),
        b"",
        "sound",
        table=game.charter.id,
        entries=leaves,
        runs=2,
        reached={HASH.hex(): "192.0.2.2:2"},
        roster=[["Ola"], None, True],
    )
    owner = _block(["owner", SEEDS[1], "Ola", "", COUNT, None, HASH], key=b"")
    most = _block(["old-release", ["O"] * 32], ["opened", "", COUNT], ["old-release", []])
    yield _row(
        "note-limits",
        "A phone has no lasting key, and a list has 32 names.",
        _HEAD + owner + most,
        b"",
        "sound",
        runs=1,
    )
    owner = _block([*_OWNER, HASH, None], key=b"")
    yield _row("owner-alone", "There is only the owner, with a lasting key.", _HEAD + owner, b"", "sound")
    for name, about, times, paused in (
        (
            "clock-pause",
            "Two times are eight hours apart, and a third follows.",
            (0, _HOURS, _HOURS + 1),
            True,
        ),
        ("clock-no-pause", "Each gap is a second short of that.", (0, _HOURS - 1, 2 * _HOURS - 2), False),
        ("clock-goes-back", "The clock goes back by eight hours.", (_HOURS, 0), False),
    ):
        yield _row(name, about, start + _block(*(["clock", t] for t in times)), b"", "sound", paused=paused)

    for name, about, rest, verdict in (
        ("torn-block", "The last block lacks a byte.", run[:-1], "torn"),
        ("torn-check", "The last byte of its check is wrong.", _spoiled(run, len(run) - 1), "torn"),
        ("torn-mark", "Its mark is wrong.", _spoiled(run, 3), "torn"),
        (
            "unkeyed-block",
            "Its check has the first block's empty key.",
            _block(["clock", 0], key=b""),
            "torn",
        ),
        ("hidden-block", "A torn block holds a whole one with that key.", _block(b"\1" + first)[:-1], "torn"),
        ("damaged-block", "A sound block follows a bad one.", _spoiled(run, 12) + run, "damaged"),
        ("damaged-length", "So it does, where the length is wrong.", _spoiled(run, 4) + run, "damaged"),
        ("item-cut-short", "An item runs past its block.", _block(leaves[0], cut=-1), "damaged"),
        ("unknown-note", "A note has no known tag.", _block(["score", 0]), "damaged"),
        ("long-list", "A list has 33 names.", _block(["old-release", ["O"] * 33]), "damaged"),
        ("two-owners", "A second `owner` follows.", _block(_OWNER), "damaged"),
        ("two-charters", "A second `seated` follows.", _block(seated, seated), "damaged"),
        ("no-charter", "A `seated` holds no charter.", _block(["seated", b"\x90"]), "damaged"),
    ):
        yield _row(name, about, start, rest, verdict)
    yield _row("torn-first-block", "The first block lacks a byte.", _HEAD, first[:-1], "damaged")
    yield _row("no-owner", "The first item is no `owner`.", _HEAD, _block(["clock", 0], key=b""), "damaged")
    for name, about, note in past_limits(["owner", HASH, TEXT, TEXT, COUNT, HASH, HASH], "note-"):
        yield _row(name, about, _HEAD, _block(note, key=b""), "damaged")
    for name, about, note in (case for each in _NOTES for case in past_limits(each, "note-")):
        yield _row(name, about, start, _block(note), "damaged")

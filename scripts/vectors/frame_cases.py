"""Frames and step bodies for a decoder: each with all its fields at their limits, and then one past."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import msgpack

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.protocol.wire.charter import Charter, Player
from p2p_selbu.protocol.wire.codec import pack, unpack
from scripts.vectors.signed_game import SEEDS, SignedGame, vouched

COUNT, HASH, NAME = 2**62 - 1, b"\xaa" * 32, "å" * 24
# These stand for bytes and for text of any length.
BIN, TEXT = b"", ""

_GAMES = b"".join(bytes(63) + bytes([number]) for number in range(64))
_MEMBERS, _NAMES = [9] * 10, [NAME] * 10
_SUMMARIES = [[_NAMES, 1_000_000], *[[[], None]] * 31]
_GROUND, _GET = [9, "cheated", [HASH] * 11], ["get", "tonight", bytes(64), COUNT]
_BODIES: list[list[Any]] = [
    ["charter", BIN, BIN, HASH],
    ["lot", HASH, HASH],
    ["muster", "friend", HASH, [BIN] * 16, _MEMBERS, True, True],
    ["key", BIN, BIN],
    ["shuffle", BIN, BIN, HASH],
    ["shares", BIN, BIN, HASH, HASH],
    ["show", BIN, BIN, HASH, HASH, BIN, BIN],
    ["commit", HASH, HASH],
    ["reveal", COUNT, HASH],
    ["bid", COUNT, HASH],
    ["adjust", COUNT],
    ["play", COUNT, BIN, BIN, BIN],
    ["open", BIN, BIN],
    ["seal"],
]
_ASIDES: list[list[Any]] = [
    ["leave"],
    ["vote", HASH, HASH, _MEMBERS, _MEMBERS],
    ["ballot", HASH, _MEMBERS, [_GROUND, *[[0, "bot", []]] * 9], [HASH] * 32],
    ["closing", [HASH] * 11],
    ["done", HASH],
    ["whereabouts", COUNT, ["x" * 64, *[""] * 5]],
    ["sjobaep", COUNT, 9],
    ["reply", COUNT, HASH, "play-on"],
]
_FETCHING: list[list[Any]] = [_GET, ["piece", _GET, COUNT, bytes(60_000)], ["stay", True]]
# By version: the words that a house rule may hold, and the ends of its range. Later versions inherit them.
_ALLOWED: dict[int, dict[str, list[Any]]] = {
    1: {
        "rounds": ["up-down", "down-up"],
        "max_cards": [1],
        "trump": ["one", "none", "setesdal"],
        "scoring": ["standard", "zero-five", "squares"],
        "made": [None, [0]],
        "missed": [None, [0]],
        "vri_points": [0],
        "turn_seconds": [None, 1],
    },
    2: {
        "rounds": ["up-down", "down-up", "down", "up"],
        "trump": ["one", "setesdal", "pictures-none", "clubs,diamonds,hearts,spades,none"],
        "scoring": ["standard", "zero-five", "squares", "tricks"],
        "bidding": ["together", "in-turn", "hook"],
        "mover": ["highest", "first"],
        "middle": ["twice", "once", "each"],
        "lead": ["first", "highest-bid"],
        "dealer": ["left", "worst-miss"],
    },
    3: {"vri_points": [None, 0, 10_000], "stake": [None, 1]},
}
_CHAT = [COUNT, NAME, "å" * 400]


def _past(value: Any) -> Any:
    """Give what a field must not hold, if this is the most that it may."""
    match value:
        case bool():
            return 1
        case int():
            return value + 1
        case bytes() if value and len(value) % 64 == 0:  # whole ids, or whole games
            return value + (b"\xff" * 64 if value == _GAMES else bytes(1 if len(value) == 64 else 32))
        case bytes():
            return value + b"\0" if value else TEXT
        case str():
            return value + "x" if value else BIN
        case []:
            return None
    return [*value, value[-1]]


def _short(value: Any) -> Any:
    """Give a short value for a field that is not the one at fault."""
    if isinstance(value, list) and len(value) >= 10:
        return value[-1:]
    return value[:64] if isinstance(value, bytes | str) else value


def past_limits(value: list[Any], prefix: str = "") -> Iterator[tuple[str, str, list[Any]]]:
    """Spoil each field of a tagged value in turn. Gives a name, what is wrong, and the spoiled value."""
    tag, short = value[0], list(map(_short, value))
    for number in range(1, len(value)):
        about = f"Field {number} of `{tag}` is past its limit, or of another type."
        yield (
            f"{prefix}{tag}-field-{number}",
            about,
            [*short[:number], _past(value[number]), *short[number + 1 :]],
        )


class _Rows:
    """Collects the rows. Ola sends everything, at a table of two."""

    def __init__(self) -> None:
        self.charters = {version: SignedGame(2, version=version).charter for version in (1, 2, 3)}
        self.signer, self.rows = Signer(SEEDS[1]), list[dict[str, Any]]()

    def charter(self) -> Any:
        return msgpack.unpackb(pack(self.charters[3]))

    def signed(self, kind: int, tag: str, payload: list[Any]) -> bytes:
        packed = msgpack.packb(payload)
        return bytes([kind]) + self.signer.sign(tag, packed) + packed

    def aside(self, body: list[Any], version: int = 3) -> bytes:
        return self.signed(2, "aside", [self.charters[version].id, 1, body])

    def chat(self, *line: Any, table: bytes = b"", tag: str = "chat") -> bytes:
        return self.signed(3, tag, [table or self.charters[3].id, self.signer.public, *line])

    def add(
        self, name: str, about: str, data: bytes, outcome: Any = None, version: int = 3, kind: str = "frame"
    ) -> None:
        zeros = len(data) - len(data.rstrip(b"\0"))
        zeros = zeros if zeros > 64 else 0
        row = {"name": name, "about": about, "kind": kind, "version": version}
        self.rows.append(row | {"bytes": data[: len(data) - zeros], "zeros": zeros, "outcome": outcome})


def _control(value: list[Any]) -> bytes:
    return b"\0" + msgpack.packb(value)


def _hello(*appended: Any) -> list[Any]:
    return ["knock", "sit", NAME, HASH, *appended]


def _shapes(rows: _Rows) -> None:
    controls: list[list[Any]] = [
        _hello(*vouched(1).values(), HASH, _GAMES, _SUMMARIES, NAME),
        ["lobby", rows.charter(), COUNT, "å" * 300],
        ["started", rows.charter()],
        ["elsewhere", "å" * 300],
        ["welcome"],
        ["refusal", "other-table"],
        ["say", NAME, "å" * 400],
        ["brought", HASH, _GAMES, _SUMMARIES],
        ["rename", NAME],
        ["club", [bytes(16), "å" * 40]],
        ["old-release", _NAMES, _NAMES],
        ["have", bytes(32 * 1024)],
        ["want", bytes(32 * 64)],
        ["pulse", _MEMBERS, _MEMBERS, [[9, COUNT]] * 10, COUNT],
    ]
    for values, kind, framed in (
        (_BODIES, "body", msgpack.packb),
        (_ASIDES, "frame", rows.aside),
        (controls, "frame", _control),
        (_FETCHING, "frame", lambda value: b"\5" + msgpack.packb(value)),
    ):
        for value in values:
            outcome = {"fingerprint": rows.charters[3].fingerprint} if value[0] == "lobby" else {}
            about = f"Each field of `{value[0]}` is at its limit."
            rows.add(f"{value[0]}-limits", about, framed(value), outcome, kind=kind)
            for name, about, spoiled in past_limits(value):
                rows.add(name, about, framed(spoiled), kind=kind)


def _least(rows: _Rows) -> None:
    """Add the values whose fields are as small as they may be, and each word that a field may hold."""
    hellos = [["knock", purpose, None, None] for purpose in ("look", "watch", "link", "late")]
    reasons = [["refusal", reason] for reason in ("full", "crowded", "removed", "closed", "not-yet")]
    controls: list[list[Any]] = [
        *hellos,
        *reasons,
        ["knock", "sit", "O", None, None, None, None, b"", [], "P"],
        ["knock", "sit", "O", None, None, None, None, b"", [[[], 1]], None],
        ["elsewhere", ""],
        ["say", "O", "."],
        ["brought", HASH, b"", []],
        ["club", [bytes(16), "K"]],
        ["old-release", []],
        ["have", b""],
        ["pulse", [], [], [], 0],
    ]
    gets: list[list[Any]] = [["get", kind, b"", 0] for kind in ("left", "list", "club")]
    answers = [["reply", 0, HASH, answer] for answer in ("admit", "refuse", "stand-in", "drop", "finish")]
    for values, framed, version in (
        (controls, _control, 3),
        ([*gets, ["piece", gets[0], 0, b""]], lambda value: b"\5" + msgpack.packb(value), 3),
        (
            [["vote", HASH, None, [], []], ["ballot", HASH, [], [], []], ["whereabouts", 0, []], *answers],
            rows.aside,
            3,
        ),
        (answers[:4], partial(rows.aside, version=2), 2),
    ):
        for value in values:
            name = f"{value[0]}-least"
            number = sum(row["name"].startswith(name) for row in rows.rows) + 1
            about = f"This `{value[0]}` is as small as it may be."
            rows.add(name + f"-{number}" * (number > 1), about, framed(value), {}, version)


def _inner_values(rows: _Rows) -> None:
    def ballot(ground: list[Any]) -> bytes:
        return rows.aside(["ballot", HASH, [], [ground], []])

    def brought(stake: int) -> bytes:
        return _control(["brought", HASH, b"", [[[], stake]]])

    for name, about, frame in (
        ("ground-member", "A ground is against member 10.", ballot([10, "bot", []])),
        ("ground-kind", "A ground is of no known kind.", ballot([0, "slow", []])),
        ("ground-exhibits", "A ground has 12 exhibits.", ballot([0, "voted", [HASH] * 12])),
        ("long-address", "An address has 65 code points.", rows.aside(["whereabouts", 0, ["x" * 65]])),
        ("heard-member", "A `pulse` has heard of member 10.", _control(["pulse", [], [], [[10, 0]], 0])),
        ("negative-member", "It has a link to member −1.", _control(["pulse", [-1], [], [], 0])),
        ("heard-age", "It has an age of −1.", _control(["pulse", [], [], [[0, -1]], 0])),
        ("summary-stake", "A summary's stake is 0.", brought(0)),
        ("summary-stake-2", "It is over 1,000,000.", brought(1_000_001)),
        ("empty-say", "A line of chat is empty.", _control(["say", "Ola", ""])),
        ("ids-cut-short", "A `have` has 33 bytes.", _control(["have", bytes(33)])),
        ("long-club-id", "A club's id has 17 bytes.", _control(["club", [bytes(17), "K"]])),
        ("short-id", "A hash has 31 bytes.", _control(["brought", HASH[1:], b"", []])),
        (
            "summary-names",
            "A summary has eleven names.",
            _control(["brought", HASH, b"", [[["O"] * 11, None]]]),
        ),
        ("wanted-ids-cut-short", "So has a `want`.", _control(["want", bytes(33)])),
        (
            "long-piece",
            "A `piece` has 60,001 bytes.",
            b"\5" + msgpack.packb(["piece", _GET, 0, bytes(60_001)]),
        ),
        ("unknown-control", "A control frame has no known tag.", _control(["hello"])),
        ("frame-class", "A frame has the class 0x06.", b"\6" + msgpack.packb(["stay", True])),
        ("not-utf-8", "A text is not UTF-8.", _control(["rename", "?"])[:-1] + b"\xff"),
        (
            "absent-hello-fields",
            "A hello's are all absent.",
            _control(_hello(None, None, None, b"", [], None)),
        ),
        ("absent-old-release", "So is the one of `old-release`.", _control(["old-release", ["Ola"], []])),
        (
            "forged-hello",
            "A hello has Kari's lasting key and her proof.",
            _control(_hello(*vouched(0).values(), None, b"", [], None)),
        ),
        ("chat-number", "A line's number is 2^62.", rows.chat(COUNT + 1, "Ola", "Hei")),
        ("chat-name", "Its name has 25 code points.", rows.chat(1, NAME + "x", "Hei")),
        ("chat-text", "Its text has 401.", rows.chat(1, "Ola", "x" * 401)),
        ("foreign-chat", "It is for another table.", rows.chat(1, "Ola", "Hei", table=HASH)),
        ("forged-chat", "It is signed under another tag.", rows.chat(1, "Ola", "Hei", tag="aside")),
    ):
        rows.add(name, about, frame)
    rows.add("chat-limits", "Each field of a line of chat is at its limit.", rows.chat(*_CHAT), {})


def _versions(rows: _Rows) -> None:
    def knock(version: int, *appended: Any) -> bytes:
        return rows.signed(
            4, "request", [rows.charters[version].id, rows.signer.public, NAME, COUNT, *appended]
        )

    hello = _control(_hello(None, None, HASH, b"", [], None))
    rows.add("long-hello-at-version-2", "A hello has an appended field.", hello, version=2)
    rows.add("long-knock-at-version-2", "So has a knock.", knock(2, None, None, 0, None), version=2)
    rows.add("request-limits", "Each field of a knock is at its limit.", knock(3, None, None, 9, 9), {})
    for version, answer, outcome in (1, "admit", None), (2, "finish", None):
        reply = rows.aside(["reply", 0, HASH, answer], version)
        rows.add(
            f"{answer}-reply-at-version-{version}", f"A `reply` says `{answer}`.", reply, outcome, version
        )


def _charters(rows: _Rows) -> None:
    def charter(players: int = 2, version: int = 3, key: bytes = b"", **rules: Any) -> Any:
        roster = [Player(Signer(bytes([member]) * 32).public, "Ola") for member in range(players)]
        roster[0] = Player(key or roster[0].key, "Kari")
        rules_map = rows.charters[min(version, 3)].rules_map | rules
        return msgpack.unpackb(pack(Charter(version, rules_map, tuple(roster), 2**33)))

    order_8 = bytes.fromhex("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05")
    for name, about, value in (
        ("started-alone", "A started table has one player.", charter(1)),
        ("eleven-players", "It has eleven.", charter(11)),
        ("started-without-rounds", "Its `rounds` is `nil`.", charter(rounds=None)),
        ("unknown-rounds", "Its `rounds` is none of the four.", charter(rounds="sideways")),
        ("unknown-middle", "Its `middle` is none of the three.", charter(middle="thrice")),
        ("unknown-version", "Its version is 4.", charter(version=4)),
        ("key-off-curve", "A key is off the curve.", charter(key=(2).to_bytes(32, "little"))),
        (
            "key-not-reduced",
            "A key's `y` is 3 plus the prime.",
            charter(key=(2**255 - 16).to_bytes(32, "little")),
        ),
        ("key-of-order-8", "A key has order 8.", charter(key=order_8)),
    ):
        rows.add(name, about, _control(["started", value]))
    early = charter()
    rows.add("early-start", "`started` is −1.", _control(["started", [*early[:3], -1]]))
    rows.add("earliest-start", "It is 0.", _control(["started", [*early[:3], 0]]), {})
    rows.add("no-players", "A lobby has no player.", _control(["lobby", [*early[:2], [], 0], None, ""]))
    rows.add("ten-players", "A started table has ten players.", _control(["started", charter(10)]), {})
    for version in 1, 2, 3:
        allowed = _ALLOWED[1] | (_ALLOWED[2] if version > 1 else {}) | (_ALLOWED[3] if version > 2 else {})
        for number in range(4):
            rules = {key: values[number % len(values)] for key, values in allowed.items()}
            frame = _control(["started", charter(version=version, **rules)])
            rows.add(f"rules-{version}-allowed-{number + 1}", "Every rule has an allowed value.", frame, {})
    for version, key, value in (
        (1, "max_cards", 0),
        (2, "max_cards", 0),
        (2, "made", []),
        (1, "missed", []),
        (2, "missed", []),
        (3, "vri_points", -1),
        (3, "vri_points", 10_001),
    ):
        frame = _control(["started", charter(version=version, **{key: value})])
        rows.add(f"rules-{version}-{key}-of-{value or 'none'}", f"`{key}` is {value}.", frame)
    for players, rounds in (1, "up-down"), (5, "up-down"), (6, "down-up"):
        told = unpack(msgpack.packb(charter(players, rounds=rounds)), Charter).fingerprint
        about = f"A lobby of {players} has no `rounds`, and the fingerprint of `{rounds}`."
        frame = _control(["lobby", charter(players, rounds=None), None, ""])
        rows.add(f"lobby-of-{players}", about, frame, {"fingerprint": told})


def decoding() -> dict[str, Any]:
    rows = _Rows()
    for add in _shapes, _least, _inner_values, _versions, _charters:
        add(rows)
    charters = list(map(pack, rows.charters.values()))
    return {"version": 3, "charters": charters, "sender": rows.signer.public, "cases": rows.rows}

"""The encoding, the charter, and signed entries and requests."""

from functools import cache
from typing import NamedTuple

import msgpack
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from tests.crypto.reference import hash_of


class Refused(Exception):
    """Raised with the name of the check that fails."""


def need(holds, name):
    """Make one check. scripts/plant_errors.py finds each call, and shows that a vector fails without it."""
    if not holds:
        raise Refused(name)


def passes(function, *arguments):
    try:
        function(*arguments)
    except Refused:
        return False
    return True


def number(least, most):
    return lambda value: type(value) is int and least <= value <= most


def sized(kind, least, most):
    return lambda value: type(value) is kind and least <= len(value) <= most


def any_of(kind):
    return lambda value: type(value) is kind


def one_of(*values):
    return lambda value: value in values


def maybe(shape):
    return lambda value: value is None or shape(value)


def array(shape, least, most):
    return lambda value: sized(list, least, most)(value) and all(map(shape, value))


def fields(*shapes):
    is_long_enough = sized(list, len(shapes), len(shapes))
    return lambda value: is_long_enough(value) and all(s(v) for s, v in zip(shapes, value, strict=False))


def is_absent(value):
    return value is None or value is False or value in (b"", [])


def appended(usual, later):
    """An array whose `later` fields are all left out if each is absent, and are otherwise all there."""
    short, whole = fields(*usual), fields(*usual, *later)
    return lambda value: short(value) or (whole(value) and not all(map(is_absent, value[len(usual) :])))


def tagged(bodies, later=None):
    """One of these bodies. `later` has the appended fields of those that have any."""
    shapes = [appended((one_of(tag), *rest), (later or {}).get(tag, ())) for tag, rest in bodies.items()]
    return lambda value: any(shape(value) for shape in shapes)


def is_games(value):
    games = [value[at : at + 64] for at in range(0, len(value), 64)] if type(value) is bytes else [b""]
    return len(games) <= 64 and all(len(game) == 64 for game in games) and len(set(games)) == len(games)


def is_boolean(value):
    return type(value) is bool


def is_trump_list(value):
    suit = one_of("clubs", "diamonds", "hearts", "spades", "none")
    return type(value) is str and array(suit, 1, 32)(value.split(","))


BIN, HASH, NAME = any_of(bytes), sized(bytes, 32, 32), sized(str, 1, 24)
COUNT, MEMBER, POINTS = number(0, 2**62 - 1), number(0, 9), number(-10_000, 10_000)
MEMBERS, IDS = array(MEMBER, 0, 10), array(HASH, 0, 11)
LASTING = maybe(HASH), maybe(sized(bytes, 64, 64))
PLAYER = appended((HASH, NAME, maybe(MEMBER), maybe(NAME)), (*LASTING, maybe(MEMBER)))
CLUB = fields(sized(bytes, 16, 16), sized(str, 1, 40))
CHARTER = appended(
    (any_of(int), any_of(dict), array(PLAYER, 1, 10), number(0, 2**33)), (is_games, maybe(CLUB))
)
REQUEST = appended((HASH, HASH, NAME, COUNT), (*LASTING, maybe(MEMBER), maybe(MEMBER)))
GROUND = fields(MEMBER, one_of("cheated", "left", "voted", "walked", "bot"), IDS)

# Each of these three is by version.
RULES, STEPS, ASIDES = {}, {}, {}
RULES[1] = {
    "rounds": one_of("up-down", "down-up"),
    "max_cards": number(1, 10),
    "trump": one_of("one", "none", "setesdal"),
    "scoring": one_of("standard", "zero-five", "squares"),
    "made": maybe(array(POINTS, 1, 11)),
    "missed": maybe(array(POINTS, 1, 10)),
    "opp_ned": is_boolean,
    "vri_points": number(0, 10_000),
    "knockout": is_boolean,
    "hints": is_boolean,
    "turn_seconds": maybe(number(1, 3600)),
}
RULES[2] = RULES[1] | {
    "rounds": one_of("up-down", "down-up", "down", "up"),
    "max_cards": number(1, 13),
    "trump": lambda value: value in ("one", "setesdal", "pictures-none") or is_trump_list(value),
    "scoring": one_of("standard", "zero-five", "squares", "tricks"),
    "made": maybe(array(POINTS, 1, 14)),
    "missed": maybe(array(POINTS, 1, 13)),
    "bidding": one_of("together", "in-turn", "hook"),
    "mover": one_of("highest", "first"),
    "forehead": is_boolean,
    "middle": one_of("twice", "once", "each"),
    "lead": one_of("first", "highest-bid"),
    "dealer": one_of("left", "worst-miss"),
}
RULES[3] = RULES[2] | {
    "vri_points": maybe(number(0, 10_000)),
    "stake": maybe(number(1, 1_000_000)),
}
STEPS[1] = {
    "charter": (BIN, BIN, HASH),
    "lot": (HASH, HASH),
    "shuffle": (BIN, BIN, HASH),
    "shares": (BIN, BIN, HASH, HASH),
    "commit": (HASH, HASH),
    "reveal": (COUNT, HASH),
    "adjust": (COUNT,),
    "play": (COUNT, BIN, BIN, BIN),
    "seal": (),
}
STEPS[2] = STEPS[3] = STEPS[1] | {
    "muster": (one_of("stay", "retire", "bot", "friend"), maybe(HASH), array(BIN, 0, 16), MEMBERS),
    "key": (BIN, BIN),
    "show": (BIN, BIN, HASH, HASH, BIN, BIN),
    "bid": (COUNT, HASH),
    "open": (BIN, BIN),
}
APPENDED_TO_STEPS = {3: {"muster": (is_boolean, is_boolean)}}
ASIDES[1] = {
    "leave": (),
    "vote": (HASH, maybe(HASH), MEMBERS, MEMBERS),
    "ballot": (HASH, MEMBERS, array(GROUND, 0, 10), array(HASH, 0, 32)),
    "closing": (IDS,),
    "done": (HASH,),
    "whereabouts": (COUNT, array(sized(str, 0, 64), 0, 6)),
    "sjobaep": (COUNT, MEMBER),
}
ASIDES[2] = ASIDES[1] | {"reply": (COUNT, HASH, one_of("admit", "refuse", "stand-in", "drop"))}
ASIDES[3] = ASIDES[2] | {
    "reply": (*ASIDES[2]["reply"][:2], one_of("admit", "refuse", "stand-in", "drop", "finish", "play-on"))
}


def unpack(data, shape):
    reader = msgpack.Unpacker(max_array_len=64, max_map_len=64)
    reader.feed(data)
    try:
        value = reader.unpack()
    except (ValueError, msgpack.UnpackException):
        raise Refused("not-msgpack") from None
    need(reader.tell() == len(data), "bytes-after-value")
    need(msgpack.packb(value) == data[: reader.tell()], "long-encoding")
    need(shape(value), "shape")
    return value


@cache
def is_sound_key(key):
    p, y = 2**255 - 19, int.from_bytes(key, "little") % 2**255
    d = -121665 * pow(121666, -1, p)
    is_on_curve = y < p and pow((y * y - 1) * (d * y * y + 1), p // 2, p) < 2
    for _ in range(3 * is_on_curve):
        xx = (y * y - 1) * pow(d * y * y + 1, -1, p)
        y = (y * y + xx) * pow(2 + xx - y * y, -1, p) % p  # the double of the point
    return is_on_curve and y != 1


@cache
def is_signed(key, tag, frame):
    signature, message = frame[1:65], hash_of(f"sign/{tag}", frame[65:])
    try:
        Ed25519PublicKey.from_public_bytes(key).verify(signature, message)
    except InvalidSignature:
        return False
    return True


def check_lasting(key, lasting, proof):
    need(lasting or not proof, "proof-without-lasting-key")
    need(proof or not lasting, "lasting-key-without-proof")
    if lasting and proof:
        need(is_sound_key(lasting), "weak-lasting-key")
        need(is_signed(lasting, "player", b"\0" + proof + key), "forged-lasting-key")


def read_charter(data, is_draft=False):
    """Give the version, the rules, the roster, and the appended fields if they are there."""
    version, rules, roster, _, *evening = unpack(data, CHARTER)
    if version not in RULES:
        raise Refused("unknown-version")
    keys, people = [key for key, *_ in roster], [m for m, player in enumerate(roster) if player[2] is None]
    filled = rules | {"rounds": rules.get("rounds") or "up-down"} if is_draft else rules
    need(len(roster) >= 2 or is_draft, "one-player")
    need(list(rules) == list(RULES[version]), "rules-order")
    need(all(shape(filled[key]) for key, shape in RULES[version].items()), "rules-values")
    need(not (rules.get("bidding") == "hook" and rules["opp_ned"]), "hook-and-opp-ned")
    need(len(set(keys)) == len(keys), "one-key-twice")
    need(all(map(is_sound_key, keys)), "weak-key")
    need(all(owner in (None, *people) for _, _, owner, *_ in roster), "owner-is-no-person")
    need(all((owner is None) == (level is None) for _, _, owner, level, *_ in roster), "level-without-owner")
    need(version >= 3 or not evening, "tonight-at-version-2")
    for member, (key, _, owner, _, *more) in enumerate(roster):
        if more:
            need(version >= 3, "lasting-key-at-version-2")
            need(owner is None, "bot-with-lasting-key")
            check_lasting(key, *more[:2])
            need(more[2] in (None, *people), "via-a-bot")
            need(more[2] != member, "via-itself")
    return version, rules, roster, evening


def fingerprint(rules, roster, evening):
    more = [evening[0], msgpack.packb(evening[1])] if evening else []
    return hash_of("fingerprint", msgpack.packb(rules), msgpack.packb(roster), *more)[:12].hex(" ", 2)


class Entry(NamedTuple):
    """A signed message. A step's `body` is still packed, and an aside has no `step` and no `prev`."""

    frame: bytes
    id: bytes
    member: int
    body: bytes | list
    step: int | None = None
    prev: bytes | None = None

    @property
    def kind(self):
        return "step" if self.prev else self.body[0]


def read_entry(frame, version, table, roster):
    need(len(frame) <= 20_480, "long-entry")
    need(frame[:1] in (b"\1", b"\2"), "entry-class")
    if frame[:1] == b"\1":
        named, step, prev, member, body = unpack(frame[65:], fields(HASH, COUNT, HASH, MEMBER, BIN))
    else:
        named, member, body = unpack(frame[65:], fields(HASH, MEMBER, tagged(ASIDES[version])))
        step = prev = None
    need(named == table, "other-table")
    if member >= len(roster):
        raise Refused("member-off-roster")
    key = roster[member][0]
    need(any(key), "zero-key")
    need(is_signed(key, "step" if prev else "aside", frame), "bad-signature")
    return Entry(frame, hash_of("entry", frame[:1], frame[65:]), member, body, step, prev)


def read_request(frame, table, version):
    """Give the key, the name and any appended fields of a request for a seat at this table."""
    need(frame[:1] == b"\4", "request-class")
    named, key, name, _, *more = unpack(frame[65:], REQUEST)
    need(is_sound_key(key), "request-weak-key")
    need(is_signed(key, "request", frame), "forged-request")
    need(named == table, "foreign-request")
    if more:
        need(version >= 3, "long-request-at-version-2")
        check_lasting(key, *more[:2])
    return key, name, *more

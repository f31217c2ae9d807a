"""Records for the checks on form: the charter, the encoding, signatures, and the order of the parts."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import msgpack
import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.messages import Aside, Ballot, Entry, Ground, Leave, Muster, Step, sign
from scripts.vectors.cases import Case, reframed, refused, seated, sound
from scripts.vectors.signed_game import SEEDS, Reason, SignedGame

# The order of Ed25519's base point, and the encodings of that point and of the identity.
ORDER = 2**252 + 27742317777372353535851937790883648493
BASE, IDENTITY = b"\x58" + b"\x66" * 31, b"\1" + bytes(31)

# By version: values that a charter's rules must not have.
_BAD_RULES: dict[int, dict[str, list[Any]]] = {
    1: {
        "rounds": ["up", None],
        "max_cards": [11, 0],
        "trump": ["pictures-none"],
        "scoring": ["tricks"],
        "made": [[0] * 12, [], [10_001]],
        "missed": [[0] * 11, [-10_001]],
        "opp_ned": [0],
        "vri_points": [10_001, -1, 1.0],
        "knockout": [1],
        "hints": [None],
        "turn_seconds": [3601, 0],
    },
    2: {
        "rounds": [None],
        "max_cards": [14],
        "trump": ["clubs,one", ",".join(["none"] * 33)],
        "scoring": ["golf"],
        "made": [[0] * 15],
        "missed": [[0] * 14],
        "bidding": ["blind"],
        "mover": ["last"],
        "forehead": [1],
        "middle": ["thrice"],
        "lead": ["dealer"],
        "dealer": ["right"],
    },
}


class WeakSigner:
    """Signs for the identity, as anyone can."""

    public = IDENTITY

    def sign(self, tag: str, payload: bytes) -> bytes:
        return BASE + (1).to_bytes(32, "little")


def with_charter(name: str, about: str, game: SignedGame, *changes: tuple[tuple[Any, ...], Any]) -> Case:
    """Play a new game under a charter in which each path of indices has another value."""
    charter = msgpack.unpackb(pack(game.charter))
    for (*path, last), value in changes:
        inner = charter
        for index in path:
            inner = inner[index]
        inner[last] = value
    table = digest("table", packed := msgpack.packb(charter))
    game.position = game.base = replace(game.position, table_id=table, hash=table)
    case = refused(name, about, game.play("lot").play_step())
    return case._replace(parts=[(b"C", packed), *case.parts[1:]])


def _charters() -> Iterator[Case]:
    for version, bad in _BAD_RULES.items():
        for key, values in bad.items():
            for number, value in enumerate(values):
                name = f"rules-{version}-{key}" + (f"-{number + 1}" if number else "")
                about = f"Version {version} does not allow this `{key}`."
                yield with_charter(name, about, SignedGame(2, version=version), ((1, key), value))
    rules = SignedGame(2).charter.rules_map
    for name, about, *changes in (
        ("rules-order", "The rules' keys are in another order.", ((1,), dict(sorted(rules.items())))),
        ("rules-spare-key", "A version 1 charter has a rule of version 2.", ((1, "forehead"), False)),
        ("late-start", "`started` is over 2^33.", ((3,), 2**33 + 1)),
        ("long-name", "A name has 25 code points.", ((2, 0, 1), "å" * 25)),
        ("empty-name", "A name is empty.", ((2, 0, 1), "")),
        ("level-without-owner", "A person has a level.", ((2, 1, 3), "easy")),
        ("owner-without-level", "A bot has no level.", ((2, 1, 2), 0)),
        ("owner-is-no-person", "A bot owns itself.", ((2, 1, 2), 1), ((2, 1, 3), "easy")),
    ):
        yield with_charter(name, about, SignedGame(2), *changes)
    both = ((1, "bidding"), "hook"), ((1, "opp_ned"), True)
    yield with_charter("hook-and-opp-ned", "The hook comes with opp/ned.", SignedGame(2, version=2), *both)
    yield refused("one-player", "The roster has one member.", seated(1))
    game = SignedGame(2)
    game.secrets[1].signer = WeakSigner()
    yield with_charter("weak-key", "A member's key has order 1.", game, ((2, 1, 0), IDENTITY))
    for version, cards in (1, 10), (2, 13):
        most = HouseRules(
            rounds="up-down",
            max_cards=cards,
            trump="none" if version == 1 else ",".join(["none"] * 32),
            made=(10_000,) * (cards + 1),
            missed=(-10_000,) * cards,
            vri_points=10_000,
            turn_seconds=3600,
        )
        game = seated(2, version, rules=most, names=["å" * 24, "O"])
        yield sound(f"rules-{version}-limits", "The rules and a name are at their limits.", game)


def _on_leave(name: str, about: str, fields: list[Any], kind: bytes = b"\2", spare: bytes = b"") -> Case:
    """Put Ola out on a leave that he has duly signed with these fields. `None` stands for the table."""
    game = seated()
    payload = msgpack.packb([game.charter.id if each is None else each for each in fields]) + spare
    frame = kind + game.secrets[1].signer.sign("aside", payload) + payload
    leave = reframed(game, game.aside(1, Leave()), frame)
    return refused(name, about, game.put_out(Reason(Ground(1, "left", (leave.id,)), "left")))


def secret_of(private: bytes) -> int:
    return int.from_bytes(hashlib.sha512(private).digest()[:32], "little") & 2**254 - 8 | 2**254


def _signatures() -> Iterator[Case]:
    case = refused("", "", seated())
    charter, (_, leave), *rest = case.parts
    large = (int.from_bytes(leave[33:65], "little") + ORDER).to_bytes(32, "little")
    # Adding the point of order 2 negates both coordinates.
    point = int.from_bytes(
        Ed25519PrivateKey.from_private_bytes(SEEDS[8]).public_key().public_bytes_raw(), "little"
    )
    r = ((2**255 - 19 - point % 2**255) | (~point & 2**255)).to_bytes(32, "little")
    signed = r + SignedGame(2).charter.roster[1].key + digest("sign/aside", leave[65:])
    k = int.from_bytes(hashlib.sha512(signed).digest(), "little")
    s = (secret_of(SEEDS[8]) + k * secret_of(digest("signing-key", SEEDS[1]))) % ORDER
    for name, about, signature in (
        ("large-s", "A signature's `S` is too large by the order of the base point.", leave[1:33] + large),
        (
            "cofactor",
            "A signature holds only if it is multiplied by the cofactor.",
            r + s.to_bytes(32, "little"),
        ),
    ):
        yield case._replace(
            name=name, about=about, parts=[charter, (b"X", b"\2" + signature + leave[65:]), *rest]
        )

    game = seated()
    stray = game.keep(sign(game.secrets[0].signer, Aside(game.charter.id, 2, Ballot(bytes(32), (), (), ()))))
    yield refused("member-off-roster", "A backing ballot names member 2 of two.", _backed(game, stray))

    game = seated(3, 2)
    game.put_out(game.left(2)).muster(Muster(requests=(game.request(2),))).move_on()
    for number in range(256):
        ballot = game.aside(2, Ballot(bytes([number]) * 32, (), (), ()))
        k = int.from_bytes(
            hashlib.sha512(BASE + bytes(32) + digest("sign/aside", ballot.blob[65:])).digest(), "little"
        )
        if k % ORDER % 4 == 0:
            break
    forged = Entry(ballot.id, b"\2" + WeakSigner().sign("", b"") + ballot.blob[65:], ballot.message)
    game = _backed(game, ballot)
    game.exhibits[ballot.id] = forged
    yield refused("zero-key", "A backing ballot is forged for the zero key, which has order 4.", game)


def _backed(game: SignedGame, *backing: Entry) -> SignedGame:
    reasons = [game.left(member) for member in sorted(game.position.members)[1:]]
    return game.put_out(*reasons, ballots=[game.ballot(0, reasons, backing)])


def _entries() -> Iterator[Case]:
    yield _on_leave("entry-class", "An entry has the class 0x03.", [None, 1, ["leave"]], kind=b"\3")
    yield _on_leave("bytes-after-value", "A byte follows a payload.", [None, 1, ["leave"]], spare=b"\0")
    yield _on_leave("shape", "A leave has a spare field.", [None, 1, ["leave", 0]])
    yield _on_leave("boolean-member", "A member is `true`, and no integer.", [None, True, ["leave"]])
    yield _on_leave("other-table", "A leave is signed for another table.", [bytes(32), 1, ["leave"]])
    for make, name, size in (sound, "longest-entry", 20_480), (refused, "long-entry", 20_481):
        game = seated()
        step = Step(game.charter.id, 2, game.position.hash, 1, bytes(size - 139))
        entry = game.keep(sign(game.secrets[1].signer, step))
        assert len(entry.blob) == size
        yield make(name, f"An entry has {size:,} bytes.", game.put_out(game.cheated("malformed", entry)))
    for make, name, count in (sound, "longest-backing", 32), (refused, "long-backing", 33):
        game = seated()
        unsound = game.aside(1, Ballot(bytes(32), (), (), ()))
        yield make(
            name,
            f"A ballot's backing has {count} ids, of an unsound ballot.",
            _backed(game, *[unsound] * count),
        )


def _parts() -> Iterator[Case]:
    game = seated(3, 2)
    case = refused("", "", game)
    charter, first, second, *runs, final = parts = case.parts
    for name, about, changed in (
        ("charter-kind", "The charter's part has the kind `X`.", [(b"X", charter[1]), *parts[1:]]),
        ("unknown-part", "A part has the kind `?`.", [charter, (b"?", b""), *parts[1:]]),
        ("swapped-exhibits", "Two exhibits have changed places.", [charter, second, first, *runs, final]),
        ("doubled-exhibit", "An exhibit comes twice.", [charter, first, *parts[1:]]),
        ("doubled-run", "The last run comes twice.", [*parts[:-1], *parts[-3:]]),
        ("full-stop", "The part that ends a run is not empty.", [*parts[:-2], (b".", b"\0"), final]),
        ("empty-run", "A run has no messages.", [*parts[:-1], (b".", b""), final]),
    ):
        yield case._replace(name=name, about=about, parts=changed)
    yield case._replace(name="magic", about="The file begins otherwise.", head=case.head.lower())
    yield case._replace(
        name="record-version", about="The record's version is not its charter's.", head=case.head[:-1] + b"\1"
    )
    tail = b"H" + (33).to_bytes(4) + final[1]
    yield case._replace(
        name="part-cut-short", about="The last part lacks a byte.", parts=parts[:-1], tail=tail
    )
    yield refused(
        "spare-run", "No evidence rests on the muster of an abandoned round.", seated(2, 2).muster()
    )

    case = refused("", "", seated(2, 2).muster(by={1: Muster("retire")}))
    *before, kari, ola, stop, link, final = case.parts
    other = msgspec.structs.replace(msgspec.msgpack.decode(ola[1][65:], type=Step), prev=bytes(32))
    for name, about, seals in (
        ("run-lacks-message", "A run lacks a seal.", [kari]),
        ("run-order", "A run is not in member order.", [ola, kari]),
        (
            "run-of-two-positions",
            "A seal has another `prev`.",
            [kari, (b"M", sign(game.secrets[1].signer, other).blob)],
        ),
    ):
        yield case._replace(name=name, about=about, parts=[*before, *seals, stop, link, final])


def cases() -> Iterator[Case]:
    for group in _charters, _entries, _signatures, _parts:
        yield from group()

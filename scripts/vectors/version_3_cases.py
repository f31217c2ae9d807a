"""Records for what version 3 adds: the appended fields, finishing early, a pause, and taking over a seat."""

import hashlib
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.evening import Club, GameName
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.wire.messages import Muster
from p2p_selbu.protocol.wire.request import read_request
from scripts.vectors.cases import Case, seated, sound
from scripts.vectors.form_cases import BASE, IDENTITY, ORDER, WeakSigner, secret_of, with_charter
from scripts.vectors.signed_game import CLUB, SEEDS, TONIGHT, SignedGame, lasting_seed, vouched
from scripts.vectors.step_cases import Cheat

_FINISH, _RETIRES = Muster(finish=True), Muster("retire")


def _games(count: int) -> list[GameName]:
    return [GameName(bytes(32), number.to_bytes(32)) for number in range(count)]


def _charters() -> Iterator[Case]:
    yield sound("v3-plain", "A version 3 charter has no appended field.", seated(2, 3))
    most = HouseRules(rounds="up", max_cards=1, vri_points=None, stake=1_000_000)
    game = seated(2, 3, rules=most, tonight=_games(64), club=Club(bytes(16), "å" * 40))
    yield sound("v3-limits", "The stake, `tonight` and the club's name are at their limits.", game)
    yield sound("tonight-alone", "The fingerprint has a `club` of `nil`.", seated(2, 3, tonight=TONIGHT))
    game = seated(3, 3, club=CLUB).muster(by={2: _RETIRES})
    yield sound("club-alone", "The fingerprint has an empty `tonight`, also at a successor.", game)
    yield sound("via-alone", "A `via` of 0 is not absent.", seated(2, 3, appended={1: {"via": 0}}))
    game = seated(2, 3, appended={0: vouched(0), 1: vouched(1, 0)})
    yield sound("one-lasting-key-twice", "Two members have one lasting key.", game)

    ola, kari = (list(vouched(person).values()) for person in (1, 0))
    games, club = b"".join(TONIGHT[0]), list(CLUB)

    def player(*more: Any) -> tuple[tuple[Any, ...], Any]:
        return (2, 1, slice(4, None)), more

    def evening(*more: Any) -> tuple[tuple[Any, ...], Any]:
        return (slice(4, None),), more

    for name, about, change in (
        ("rules-3-vri_points", "`vri_points` is `false`.", ((1, "vri_points"), False)),
        ("rules-3-stake", "The stake is 0.", ((1, "stake"), 0)),
        ("rules-3-stake-2", "The stake is over 1,000,000.", ((1, "stake"), 1_000_001)),
        ("absent-fields", "A charter's appended fields are there, and all absent.", evening(b"", None)),
        ("absent-player-fields", "So are a player's.", player(None, None, None)),
        ("some-appended-fields", "A charter has `tonight` and no field for the club.", evening(games)),
        ("tonight-cut-short", "A game of `tonight` has 32 bytes.", evening(games[:32], None)),
        ("tonight-twice", "`tonight` has one game twice.", evening(games * 2, None)),
        ("long-tonight", "`tonight` has 65 games.", evening(b"".join(map(b"".join, _games(65))), None)),
        ("club-id", "A club's id has 15 bytes.", evening(b"", [bytes(15), "K"])),
        ("long-club-name", "A club's name has 41 code points.", evening(b"", [club[0], "å" * 41])),
        ("empty-club-name", "A club's name is empty.", evening(b"", [club[0], ""])),
        ("proof-without-lasting-key", "A player has a proof alone.", player(None, ola[1], None)),
        ("lasting-key-without-proof", "A player has a lasting key alone.", player(ola[0], None, None)),
        ("forged-lasting-key", "Ola has copied Kari's lasting key and its proof.", player(*kari, None)),
        (
            "weak-lasting-key",
            "A lasting key has order 1.",
            player(IDENTITY, WeakSigner().sign("", b""), None),
        ),
        ("via-itself", "`via` is the member itself.", player(None, None, 1)),
        ("via-off-roster", "`via` is member 2 of two.", player(None, None, 2)),
    ):
        yield with_charter(name, about, SignedGame(2, version=3), change)
    for name, about, change in (
        ("via-a-bot", "`via` is a bot.", player(None, None, 2)),
        ("bot-with-lasting-key", "A bot has an appended field.", ((2, 2, slice(4, None)), [None, None, 0])),
    ):
        yield with_charter(name, about, SignedGame(3, owners={2: 0}, version=3), change)
    for name, about, change in (
        ("tonight-at-version-2", "A version 2 charter has `tonight`.", evening(games, None)),
        ("lasting-key-at-version-2", "It has a lasting key.", player(*ola, None)),
        ("stake-at-version-2", "It has the rule `stake`.", ((1, "stake"), None)),
        ("no-vri-at-version-2", "Its `vri_points` is `nil`.", ((1, "vri_points"), None)),
    ):
        yield with_charter(name, about, SignedGame(2, version=2), change)


def _messages() -> Iterator[Case]:
    old, game = seated(2, 2), seated(2, 3)
    yield Cheat(old).says("finish-at-version-2", "malformed", "A version 2 muster says `finish`.", _FINISH)
    about, carried = "It carries a request with a lasting key.", (old.request(2, **vouched(2)),)
    yield Cheat(old).says("long-request-at-version-2", "malformed", about, requests=carried)
    usual: list[Any] = ["muster", "stay", None, [], []]
    for name, about, body in (
        ("absent-muster-fields", "A muster has both appended fields, and both are false.", [False, False]),
        ("some-muster-fields", "A muster has `finish`, and no field for `paused`.", [True]),
        ("finish-is-no-boolean", "`finish` is 1.", [1, False]),
        ("paused-is-no-boolean", "`paused` is `nil`.", [True, None]),
    ):
        yield Cheat(game).says(name, "malformed", about, usual + body)
    for name, about, knock in (
        ("request-forged-lasting-key", "A request has a copied proof.", game.request(2, **vouched(0))),
        ("request-large-seat", "A request names member 10.", game.request(2, seat=10)),
    ):
        yield Cheat(game).says(name, "malformed", about, requests=(knock,))


def _finishing() -> Iterator[Case]:
    about = "All say `finish` straight after the lot, and it means nothing."
    yield sound(
        "finish-at-the-start", about, seated(3, 3).muster(_FINISH, {2: replace(_FINISH, going="retire")})
    )
    game = seated(3, 3).play("muster", sealed=1)
    goes = Muster("retire", finish=True)
    about = "All say `finish` after a round. One also says `retire`, and counts all the same."
    yield sound("finish", about, game.fork().muster(_FINISH, {2: goes}))
    yield sound("finish-needs-all", "One muster lacks it.", game.fork().muster(_FINISH, {2: _RETIRES}))
    game.put_out(game.left(2)).muster(_FINISH, {1: goes})
    yield sound("finish-at-an-epoch", "All say it at the start of an epoch, and it means nothing.", game)


def _pauses() -> Iterator[Case]:
    paused, game = Muster(paused=True), seated(6, 3, owners={4: 0, 5: 0})
    about = "Two people of four say `paused`, one through a bot. At a later muster one of three does."
    half = game.fork().muster(by={1: paused, 4: paused, 3: _RETIRES}).move_on()
    half.put_out(half.left(5)).muster(by={1: paused, 2: _RETIRES})
    yield sound("paused-by-half", about, half)
    about = "One person of four says it with three seats."
    yield sound(
        "paused-by-one", about, game.fork().muster(by=dict.fromkeys((0, 4, 5), paused) | {3: _RETIRES})
    )
    game.put_out(game.left(2), game.left(3)).muster(by={1: Muster("retire", paused=True)})
    yield sound("paused-of-those-left", "One says it, of the two people who are left.", game)


def _another_proof(person: int) -> dict[str, Any]:
    """Sign the same key again with the nonce 1, as only an altered program would."""
    key, lasting = Signer(SEEDS[person]).public, vouched(person)["player"]
    k = int.from_bytes(hashlib.sha512(BASE + lasting + digest("sign/player", key)).digest(), "little")
    s = (1 + k * secret_of(digest("signing-key", lasting_seed(person)))) % ORDER
    return {"player": lasting, "proof": BASE + s.to_bytes(32, "little")}


def _carrying(*requests: bytes, going: Any = "stay") -> Muster:
    return Muster(going, requests=requests)


def _newcomers() -> Iterator[Case]:
    game = seated(3, 3, appended={member: vouched(member) for member in range(3)})
    per, liv, nils = game.request(4, **vouched(4), via=0), game.request(5, via=3), game.request(6, via=1)
    friend = Muster("friend", Signer(SEEDS[4]).public, (per, liv, nils))
    about = "A friend and two latecomers get their requests' fields, but no `via` that was off the roster."
    yield sound("newcomers-fields", about, game.fork().muster(_carrying(per, liv, nils), {2: friend}))
    usual = _carrying(game.request(3, **vouched(3), via=0), game.request(4, via=0))
    other = _carrying(game.request(3, **vouched(3, 0), via=0), game.request(4, via=1), going="retire")
    about = "Requests that differ in the lasting key or in `via` have different subjects."
    yield sound("subject", about, game.fork().muster(usual, {2: other}))
    one, another = game.request(3, **vouched(3)), game.request(3, **_another_proof(3))
    about = "Requests with one subject have two proofs. The last in the lowest member's muster counts."
    yield sound("two-proofs", about, game.muster(_carrying(one), {0: _carrying(one, another)}))


def _taking_over() -> Iterator[Case]:
    game = seated(5, 3, appended={1: vouched(1) | {"via": 0}}).muster(by={1: Muster("bot")}).move_on()
    game.put_out(game.left(4))

    def asked(*requests: bytes, by_one: tuple[bytes, ...] | None = None) -> SignedGame:
        """Every muster carries the requests, but for that of Åse, who retires."""
        own = _carrying(*(requests if by_one is None else by_one), going="retire")
        return game.fork().muster(_carrying(*requests), {3: own})

    back, liv = game.request(1), game.request(5, **vouched(5), seat=1)
    yield sound(
        "back-keeps-the-fields", "A held seat keeps its appended fields, also once back.", asked(back)
    )
    yield sound("take-over", "Liv takes over Ola's held seat.", asked(liv))
    about = "A namesake takes it over. The seat keeps its name, and counts under Ola's lasting key."
    yield sound("take-over-namesake", about, asked(game.request(5, "OLA\u200b", **vouched(5), seat=1)))
    about = "One who takes it over asks for another's name."
    yield sound("take-over-taken-name", about, asked(game.request(5, "Kari", seat=1)))
    about = "One muster carries her request for any seat instead."
    yield sound("take-over-needs-all", about, asked(liv, by_one=(game.request(5, **vouched(5)),)))
    yield sound(
        "return-outweighs-take-over", "One muster also carries Ola's.", asked(liv, by_one=(liv, back))
    )
    about = "Requests name a person's seat, one that is out, and one off the roster. None gives anything."
    wrong = game.request(5, seat=0), game.request(6, seat=4), game.request(7, seat=9)
    yield sound("seat-is-not-held", about, asked(*wrong))
    about = "Two ask for one seat, and the lower subject gets it."
    yield sound("two-take-over", about, asked(liv, game.request(6, seat=1)))
    yield sound("take-over-by-a-player", "Kari asks for it.", asked(game.request(0, seat=1)))
    for name, is_first in ("take-over-then-any-seat", True), ("any-seat-then-take-over", False):
        knocks = (game.request(5, f"Liv {number}") for number in range(99))
        knock = next(k for k in knocks if (read_request(liv).subject < read_request(k).subject) == is_first)
        yield sound(
            name, "One key asks for that seat and for any. The lower subject counts.", asked(liv, knock)
        )

    about = "All the others go as Liv takes over, so she runs their seats."
    yield sound("take-over-runs-the-bots", about, game.fork().muster(_carrying(liv, going="bot")))
    game.put_out(*game.voted(1))
    about = "The held seat is fresh and has gone out, so it cannot be taken over."
    yield sound("take-over-of-a-seat-that-is-out", about, asked(liv))


def cases() -> Iterator[Case]:
    for group in _charters, _messages, _finishing, _pauses, _newcomers, _taking_over:
        yield from group()

"""Records for the checks on step messages.

Each is sound, and puts a member out for one message. The epoch's hash names the offence, so a checker that
lacks the check, or makes it out of order, refuses the record.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import msgpack
from msgspec.structs import replace

from p2p_selbu.crypto.deck import pack_cards
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.position import Position
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.messages import Adjust, Consent, Muster, Reveal, Seal, Shuffle, Step, sign
from scripts.vectors.cases import Case, first_that, seated, sound
from scripts.vectors.form_cases import WeakSigner
from scripts.vectors.signed_game import SignedGame
from tests.crypto import reference
from tests.crypto.reference import G, N, combine, encode, encode_scalars, hash_of, scalar_of

_ZERO = bytes(32)


def _spoiled(proof: bytes, scalar: int = 1) -> bytes:
    """Change this scalar of a proof, counted from its end."""
    at = len(proof) - 32 * scalar + 31
    return proof[:at] + bytes([proof[at] ^ 1]) + proof[at + 1 :]


class Cheat:
    """One member, who signs a bad message on one position of a game."""

    def __init__(self, game: SignedGame, at: Position | None = None) -> None:
        self.game, self.at = game.fork(), at or game.position
        self.member = self.at.owing[-1]
        self.seed, self.ctx = (game.seeds + game.late_seeds)[self.member], self.at.context(self.member).parts
        then = game.fork()
        then.position = self.at
        self.honest: Any = then.owed(self.member)

    def says(
        self,
        name: str,
        offence: str,
        about: str,
        body: Any = None,
        *,
        by: int | None = None,
        step: int = 0,
        **changes: Any,
    ) -> Case:
        """Make the record. The message is `body`, or the honest one with `changes`, and `step` steps off."""
        game, at, member = self.game.fork(), self.at, self.member if by is None else by
        body = replace(self.honest, **changes) if body is None else body
        message = Step(
            at.table_id, at.step + step, at.hash, member, body if isinstance(body, bytes) else pack(body)
        )
        evidence = game.keep(sign(game.secrets[member].signer, message))
        return sound(name, f"{about} That is `{offence}`.", game.put_out(game.cheated(offence, evidence)))


def _possession(ctx: Any, secret: int, first_byte: int = 4) -> tuple[bytes, bytes]:
    """Make a deck key that begins with this byte, and a proof that would hold for it."""
    x, y = combine((secret, G))
    key = bytes([first_byte + y % 2 * (first_byte == 6)]) + encode((x, y))[1:]
    c = hash_of("possession/challenge", hash_of("possession/statement", *ctx, key), encode(G))[:16]
    return key, c + encode_scalars(1 + scalar_of(c) * secret)


def _of_another_curve(ctx: Any) -> dict[str, bytes]:
    """Make a deck key with `y` = 0, and a proof with an even challenge, so that the key drops out of it."""
    key = encode((1, 0))
    statement = hash_of("possession/statement", *ctx, key)
    tries = ((hash_of("possession/challenge", statement, encode(combine((s, G))))[:16], s) for s in count(1))
    return {"deck_key": key, "proof": next(c + encode_scalars(s) for c, s in tries if scalar_of(c) % 2 == 0)}


def _before_the_deal() -> Iterator[Case]:
    game = seated()
    ola = Cheat(game, game.runs[0].before)
    hybrid, proof = _possession(ola.ctx, 7, first_byte=6)
    yield ola.says(
        "charter-proof", "false-key", "The proof of possession fails.", proof=_spoiled(ola.honest.proof)
    )
    yield ola.says("long-proof", "false-key", "A byte follows a proof.", proof=ola.honest.proof + b"\0")
    yield ola.says("hybrid-point", "false-key", "The key is in hybrid form.", deck_key=hybrid, proof=proof)
    yield ola.says("point-off-curve", "false-key", "The key is off the curve.", deck_key=b"\4" + b"\1" * 64)
    about = "The key has order 2 on another curve, where its proof holds."
    yield ola.says("point-of-another-curve", "false-key", about, **_of_another_curve(ola.ctx))
    kari = msgpack.unpackb(game.runs[0].entries[0].message.body)
    yield ola.says("copied-key", "false-key", "The key and its proof are another member's.", kari)
    ola = Cheat(game, game.runs[1].before)
    yield ola.says("lot-opening", "changed-lot", "The value does not open the commitment.", value=_ZERO)
    yield ola.says("step-number", "malformed", "The step's number is wrong.", step=1)
    yield ola.says("step-number-first", "malformed", "The number and the lot are wrong.", step=1, value=_ZERO)
    yield ola.says("other-phase", "out-of-turn", "A seal comes in the lot.", Seal())
    yield ola.says(
        "other-phase-before-step-number", "out-of-turn", "So it does, misnumbered.", Seal(), step=1
    )
    yield ola.says("no-body", "malformed", "The body is not MessagePack.", b"\xc1")
    yield ola.says("short-hash", "malformed", "A hash has 31 bytes.", value=bytes(31))
    yield ola.says("large-count", "malformed", "A bid is 2^62.", Adjust(2**62))
    yield ola.says("largest-count", "out-of-turn", "A bid of 2^62 − 1 comes in the lot.", Adjust(2**62 - 1))
    yield ola.says("negative-count", "malformed", "A bid is −1.", Adjust(-1))
    yield ola.says("body-of-version-2", "malformed", "A muster comes at a version 1 table.", Muster())

    game = seated(2, 2)
    ola, knock, weak = Cheat(game), game.request(2), WeakSigner()
    payload = pack([game.charter.id, weak.public, "Per", 1])
    for name, about, changes in (
        ("request-class", "A request has the class 0x03.", {"requests": (b"\3" + knock[1:],)}),
        (
            "request-weak-key",
            "A request's key has order 1.",
            {"requests": (b"\4" + weak.sign("", b"") + payload,)},
        ),
        (
            "request-long-name",
            "A request's name has 25 code points.",
            {"requests": (game.request(2, "å" * 25),)},
        ),
        ("many-requests", "A muster has 17 requests.", {"requests": (knock,) * 17}),
        ("many-members", "A list has 11 members.", {"stand_ins": (0,) * 11}),
        ("large-member", "A member is 10.", {"stand_ins": (10,)}),
        ("unknown-going", "`going` is none of the four.", {"going": "sleep"}),
    ):
        yield ola.says(name, "malformed", about, **changes)
    game.muster(Muster(requests=(knock,) * 16, stand_ins=(9,) * 10)).move_on()
    late = Cheat(game)
    yield late.says("key-proof", "false-key", "A latecomer's proof fails.", proof=_spoiled(late.honest.proof))
    yield late.says("not-owed", "out-of-turn", "A member who has a deck key gives one.", game.owed(0), by=0)
    yield late.says(
        "not-owed-before-step-number", "out-of-turn", "So it does, misnumbered.", game.owed(0), by=0, step=1
    )


def _shuffles() -> Iterator[Case]:
    first = Cheat(seated())
    for name, scalar in ("E1", 5), ("E2", 4), ("E3", 3), ("E5", 1):
        proof = _spoiled(first.honest.proof, scalar)
        yield first.says(f"shuffle-{name.lower()}", "stacked-deck", f"Only {name} fails.", proof=proof)
    joint, fresh = first.at.to_shuffle()
    for name, stack in ("E4a", (1, 0)), ("E4b", (0, 1)):
        deck, proof = reference.make_shuffle(first.ctx, first.seed, joint.encoded, pack_cards(fresh), stack)
        yield first.says(
            f"shuffle-{name.lower()}", "stacked-deck", f"Only {name} fails.", deck=deck, proof=proof
        )

    game = SignedGame(2)
    cancelling = _possession(game.position.context(1).parts, -reference.deck_secret(game.seeds[0]))
    game.close([game.step(0, game.owed(0)), game.step(1, Consent(*cancelling, game.owed(1).lot_commitment))])
    (member,) = game.play_step().position.owing
    fresh = b"".join(reference.fresh_card(bytes(65), number) for number in range(52))
    shuffled = reference.make_shuffle(game.position.context(member).parts, _ZERO, bytes(65), fresh)
    game.put_out(game.cheated("stacked-deck", game.step(member, Shuffle(*shuffled, _ZERO))))
    yield sound("joint-key-is-identity", "The deck keys cancel. A shuffle is then `stacked-deck`.", game)


def _reveals(game: SignedGame, bid: int) -> tuple[Cheat, Reveal]:
    """Let Kari commit to 0 and Ola to this bid, and give his true opening."""
    ola, context = game.secrets[1], game.position.context(1)
    salt = hash_of("secret", game.seeds[1], b"bid", context.prev)
    commits = [
        game.step(0, game.secrets[0].chosen(game.position, 0)),
        game.step(1, ola.chosen(game.position, bid)),
    ]
    honest = game.fork().play_step()
    game.close(commits)
    cheat = Cheat(honest)
    cheat.game, cheat.at = game, game.position
    return cheat, Reveal(bid, salt)


def _dealt_for_plays(number: int) -> SignedGame:
    rules = HouseRules(rounds="down-up", max_cards=3, trump="none", opp_ned=True, turn_seconds=number)
    return seated(rules=rules).play("commit")


def _hands(game: SignedGame) -> list[Any]:
    """The leader's cards and the follower's, each with the suit that the leader has twice first."""
    position = game.position
    hands = [game.secrets[position.seating[(position.round.dealer + n) % 2]].cards(position) for n in (1, 0)]
    suits = [card.suit for card in hands[0]]
    return [sorted(hand, key=lambda card: -suits.count(card.suit)) for hand in hands]


def _suits_fit(game: SignedGame) -> bool:
    """Whether the leader has two of a suit that the follower lacks, and one that the follower has once."""
    (a, b, c), (d, e, f) = ([card.suit for card in hand] for hand in _hands(game))
    return a == b != c == d and not {e, f} & {a, c}


def _lay(game: SignedGame, card: Any) -> Any:
    return game.secrets[game.position.owing[0]].chosen(game.position, card)


def _played(game: SignedGame, *cards: Any) -> SignedGame:
    game = game.fork()
    for card in cards:
        game.close([game.step(game.position.owing[0], _lay(game, card))])
    return game


def _void_with_large_scalar(ctx: Any, seed: bytes, suit: int, cards: bytes, numbers: list[int]) -> bytes:
    """Make a void proof that would hold. A made-up branch may have any `z`, so one has `n`."""
    x = reference.deck_secret(seed)
    public = encode(combine((x, G)))
    branches = [(bytes(16), 1, 0)] * (3 * len(numbers))
    c = reference.void_challenge(
        hash_of("void/statement", *ctx, public, suit, cards), public, suit, cards, branches
    )
    scalars = [encode_scalars(1) + N.to_bytes(32)] * len(branches)
    for at, number in enumerate(numbers):
        true = 3 * at + number // 13 - (number // 13 > suit)
        branches[true] = c, 0, 0
        scalars[true] = encode_scalars(1 + scalar_of(c) * x, scalar_of(c) * (number % 13 + 2))
    return b"".join([c for c, _, _ in branches] + scalars)


def _a_round() -> Iterator[Case]:
    dealt = first_that(_suits_fit, _dealt_for_plays)
    game = dealt.fork()
    game.position = game.runs.pop().before
    ola = Cheat(game)
    proof = _spoiled(ola.honest.proof)
    yield ola.says("shares-lot", "changed-lot", "The salt does not open the commitment.", lot_salt=_ZERO)
    yield ola.says("shares-proof", "false-share", "The proof of the shares fails.", proof=proof)
    yield ola.says("shares-lot-before-shares-proof", "changed-lot", "Both fail.", lot_salt=_ZERO, proof=proof)
    yield Cheat(dealt).says("commit-digest", "false-hand", "The digest is not the hand's.", hand_digest=_ZERO)
    ola, opening = _reveals(dealt.fork(), 4)
    yield ola.says("reveal-too-high", "illegal-bid", "A bid of 4 is opened, with 3 cards.", opening)
    yield ola.says("reveal-opening", "changed-bid", "Another bid is revealed.", replace(opening, bid=3))
    yield ola.says(
        "reveal-opening-before-reveal-too-high", "changed-bid", "Both fail.", replace(opening, bid=5)
    )
    game = _reveals(dealt.fork(), 3)[0].game.play("adjust")
    for name, bid in ("adjust-by-one", 1), ("adjust-by-none", 3), ("adjust-too-high", 4):
        yield Cheat(game).says(name, "illegal-bid", f"A bid of 3 of 3 is moved to {bid}.", bid=bid)
    yield from _plays(game.play("play"), *_hands(dealt))


def _plays(game: SignedGame, leads: list[Any], follows: list[Any]) -> Iterator[Case]:
    leader = Cheat(game)
    proof = _spoiled(leader.honest.proof)
    yield leader.says("play-place", "card-not-held", "Place 3 of three cards is played.", place=3)
    yield leader.says("play-proof", "card-not-held", "The proof of the share fails.", proof=proof)
    yield leader.says("spare-void-proof", "malformed", "A lead has a void proof.", void_proof=b"\0")
    yield leader.says("play-proof-first", "card-not-held", "Both are wrong.", proof=proof, void_proof=b"\0")

    def follower(lead: Any, card: Any, make: Any) -> tuple[Cheat, Any]:
        cheat = Cheat(_played(game, lead))
        secrets, hand = game.secrets[cheat.member], cheat.at.hands[cheat.member]
        cards = secrets.cards(cheat.at)
        place, rest = cards.index(card), [n for n in range(3) if cards[n] != card]
        share = reference.make_shares(cheat.ctx, cheat.seed, hand[place].encoded)
        task = int(lead.suit), pack_cards([hand[n] for n in rest]), [cards[n].number for n in rest]
        return cheat, ["play", place, *share, make(cheat.ctx, cheat.seed, *task)]

    for name, about, lead, make in (
        (
            "void-proof",
            "A void proof holds for one card, and the other is of the suit.",
            leads[2],
            reference.make_void,
        ),
        ("no-void-proof", "A void proof is owed and is empty.", leads[0], lambda *_: b""),
        (
            "large-scalar",
            "A void proof has the scalar `n` in the place of 0.",
            leads[0],
            _void_with_large_scalar,
        ),
    ):
        cheat, body = follower(lead, follows[1], make)
        yield cheat.says(name, "revoke", about, body)

    again = Cheat(_played(game, leads[0], follows[1]))
    old = _lay(game, leads[0])
    share, proof = reference.make_shares(
        again.ctx, again.seed, again.at.hands[again.member][old.place].encoded
    )
    yield again.says(
        "play-twice", "card-twice", "A card is played again.", replace(old, share=share, proof=proof)
    )
    yield again.says("play-twice-before-play-proof", "card-twice", "So it is, with its old proof.", old)
    game = _played(game, leads[0], follows[1], leads[1], follows[2]).play("shuffle", sealed=1)
    yield sound("one-void-proof", "A suit is led twice. Only the first failure to follow owes a proof.", game)


def _a_forehead_round() -> Iterator[Case]:
    game = seated(3, 2, rules=HouseRules(rounds="up", max_cards=1, bidding="hook", forehead=True)).play(
        "show"
    )
    keeper = Cheat(game)
    lot, shares = {"lot_value": _ZERO}, {"proof": _spoiled(keeper.honest.proof)}
    yield keeper.says("show-lot", "changed-lot", "The value does not open the commitment.", **lot)
    yield keeper.says("show-shares", "false-share", "The proof of the shares fails.", **shares)
    yield keeper.says("show-lot-before-show-shares", "changed-lot", "Both fail.", **lot, **shares)
    for name, secret, scalar in ("show-proof", "x", 2), ("show-proof-of-rho", "ρ", 1):
        proof = _spoiled(keeper.honest.viewers_proof, scalar)
        yield keeper.says(name, "false-share", f"The show's proof of `{secret}` fails.", viewers_proof=proof)
    first = Cheat(game.play_step())
    yield first.says("bid-digest", "false-hand", "The digest is not the hand's.", hand_digest=_ZERO)
    yield first.says("bid-too-high", "illegal-bid", "The bid is 2, with one card.", bid=2)
    yield first.says("bid-digest-first", "false-hand", "Both fail.", bid=2, hand_digest=_ZERO)
    for bid in 1, 0:  # only the last bid is hooked
        (member,) = game.position.owing
        game.close([game.step(member, game.secrets[member].chosen(game.position, bid))])
    last = Cheat(game)
    yield last.says("bid-hooked", "hooked-bid", "The dealer makes the bids add up.", bid=0)
    yield last.says(
        "bid-digest-before-bid-hooked", "false-hand", "The digest fails too.", bid=0, hand_digest=_ZERO
    )
    keeper = Cheat(game.play("open"))
    yield keeper.says(
        "open-proof", "false-share", "The proof of the share fails.", proof=_spoiled(keeper.honest.proof)
    )
    game.play()
    yield sound("forehead-with-hook", "The round is played out.", game)


def cases() -> Iterator[Case]:
    for group in _before_the_deal, _shuffles, _a_round, _a_forehead_round:
        yield from group()

"""Records for the rules of the next roster. No round is dealt in them, and the fingerprints show each roster.

Where a wish must be passed over, somebody else retires at that muster, so that the record holds it.
"""

from collections.abc import Iterator

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.protocol.wire.messages import Muster
from scripts.vectors.cases import Case, seated, sound
from scripts.vectors.signed_game import SEEDS, SignedGame

_RETIRES, _TO_BOT = Muster("retire"), Muster("bot")


def _carrying(*requests: bytes) -> Muster:
    return Muster(requests=requests)


def _to_friend(person: int, *requests: bytes) -> Muster:
    return Muster("friend", Signer(SEEDS[person]).public, requests)


def _names() -> Iterator[Case]:
    names = [
        "Ola",
        "ola",
        "O\u200bla\x07",
        " Åse\t\n Li\u200d",
        "A\u030ase li",
        "\u200b",
        "👩\u200d🌾",
        "\u0958" * 24,
    ]
    game = seated(len(names), 2, names=names).muster(by={7: _RETIRES})
    yield sound("free-names", "Names are cleaned, cut and numbered when the roster changes.", game)
    game = seated(3, 2, names=["Straße", "x" * 21 + " yz", "Ola"])
    knocks = game.request(3, "Ola"), game.request(4, "STRASSE"), game.request(5, "x" * 21 + " yz")
    game.muster(_carrying(*knocks), {2: _to_friend(3, *knocks)})
    yield sound("newcomers-names", "Newcomers ask for names that are taken, the leaver's among them.", game)


def _held(members: int) -> SignedGame:
    """Ola has just given his seat to a bot, which Kari runs."""
    return seated(members, 2).muster(by={1: _TO_BOT}).move_on()


def _returns() -> Iterator[Case]:
    game = _held(4)
    game.put_out(*game.voted(1))
    about = "A held seat that is fresh goes out while its owner plays on, and is not lost."
    yield sound("fresh", about, game.fork().muster(by={3: _RETIRES}))
    game.muster(by={0: _carrying(game.request(1)), 3: _RETIRES})
    yield sound("return-to-a-seat-that-is-out", "One muster cannot bring its person back then.", game)

    game = _held(6)
    game.put_out(game.left(5)).muster(by={4: _RETIRES}).move_on()
    game.put_out(*game.voted(1)).muster(by={3: _RETIRES})
    yield sound("fresh-outlasts-a-table", "It is still fresh after another change of roster.", game)

    game = seated(4, 2)
    game.put_out(*game.voted(1))
    wanted, goes = Muster(stand_ins=(1,)), Muster("retire", stand_ins=(1,))
    yield sound(
        "stand-in-needs-all", "One muster lacks the stand-in.", game.fork().muster(wanted, {3: _RETIRES})
    )
    both = Muster(requests=(game.request(1),), stand_ins=(1,))
    yield sound(
        "stand-in-is-no-newcomer", "One who gets a stand-in gets no second seat.", game.fork().muster(both)
    )
    game.muster(by={3: _RETIRES}).move_on().put_out(game.left(2)).muster(wanted)
    yield sound("stand-in-too-late", "The vote was at an earlier table.", game)
    game = seated(4, 2)
    yield sound(
        "stand-in-needs-a-vote",
        "One who has left gets none.",
        game.put_out(game.left(1)).muster(wanted, {3: goes}),
    )
    game = seated(4, 2, owners={2: 1})
    voted = game.voted(2)
    about = "A person who is in gets none for a bot."
    yield sound("stand-in-for-one-who-is-in", about, game.fork().put_out(*voted).muster(wanted, {3: goes}))
    about = "A person has left and his bot was voted out. Only the bot is in again."
    yield sound("stand-in-for-the-bots", about, game.put_out(game.left(1), *voted).muster(wanted))


def _newcomers() -> Iterator[Case]:
    game = seated(2, 2)
    knocks = [game.request(person) for person in (2, 3, 4)] + [game.request(2, "Liv")]
    about = "Latecomers sit down by subject, once for each key, whatever a request's number."
    game.muster(_carrying(*knocks), {1: _carrying(game.request(4, number=2), *knocks[:2], knocks[3])})
    yield sound("newcomers-order", about, game)
    game = seated(9, 2, owners=dict.fromkeys(range(5, 9), 0))
    yield sound(
        "ten-members", "Two ask to join nine.", game.muster(_carrying(game.request(5), game.request(6)))
    )
    game = seated(4, 2, owners={2: 1})
    game.put_out(game.left(1))
    knock = game.request(1)
    game.muster(_carrying(knock), {3: Muster("retire", requests=(knock,))})
    yield sound("newcomer-is-playing", "One who is out, and whose bot plays, is no newcomer.", game)
    game = seated(3, 2)
    game.put_out(game.left(2)).muster(_carrying(game.request(2)))
    yield sound("newcomer-again", "One who has left comes late. His old seat gets the zero key.", game)


def _leavers() -> Iterator[Case]:
    game = seated(4, 2, owners={0: 1})
    yield sound(
        "a-bot-has-no-say",
        "A bot says `retire` and its owner stays.",
        game.muster(by={0: _RETIRES, 3: _RETIRES}),
    )
    game = seated(5, 2, owners={1: 0, 2: 0})
    game.put_out(game.left(0))
    about = "An owner who is out speaks through the lowest bot, and has no seat to give."
    yield sound("lowest-bot-speaks", about, game.fork().muster(by={1: _TO_BOT}))
    knock = game.request(5)
    about = "An owner who is out names a friend, who comes late instead."
    yield sound(
        "friend-of-one-who-is-out", about, game.fork().muster(_carrying(knock), {1: _to_friend(5, knock)})
    )
    yield sound(
        "gone-owner-runs-no-more",
        "An owner who is gone is no candidate.",
        game.muster(by={3: _TO_BOT, 4: _RETIRES}),
    )

    game = seated(3, 2)
    knock = game.request(3)
    game.muster(_carrying(knock), dict.fromkeys((1, 2), _to_friend(3, knock)))
    yield sound("one-friend-for-two", "Two name one friend, and the lower member goes.", game)
    game = seated(6, 2, owners={1: 0, 2: 0, 3: 0})
    game.put_out(game.left(3)).muster(by={0: _TO_BOT})
    yield sound("bots-are-spread", "Each bot, in or out, goes to whoever has the fewest that are in.", game)
    game = seated(4, 2, owners={3: 1})
    game.put_out(game.left(3)).muster(by={0: _TO_BOT})
    yield sound("bots-that-are-out-count-for-nothing", "Ola's bot is out, so he gets the next.", game)
    game = seated(3, 2, owners={2: 0})
    knock = game.request(3)
    game.muster(_carrying(knock), {1: Muster("bot", requests=(knock,))})
    yield sound("staying-before-arriving", "One who stays gets the bot, though a latecomer has fewer.", game)
    game = seated(2, 2)
    yield sound("nobody-stays", "Both give their seats to bots, and so retire.", game.fork().muster(_TO_BOT))
    game.muster(Muster("bot", requests=(game.request(2),)))
    yield sound("newcomer-runs-the-bots", "So they do, but a latecomer arrives.", game)


def cases() -> Iterator[Case]:
    for group in _names, _returns, _newcomers, _leavers:
        yield from group()

"""Makes the games of the sound records. Kari is member 0, Ola 1, Bjørn 2 and Åse 3.

A shuffle is 16 KB, so a game that is there to show a ballot ends before any round is sealed.
"""

from msgspec.structs import replace

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.view import Move, View
from p2p_selbu.protocol.wire.messages import Ground, Muster, Reveal
from scripts.vectors.signed_game import CLUB, SEEDS, TONIGHT, Reason, SignedGame, by_seat, vouched


def whole_game() -> SignedGame:
    return SignedGame(2, HouseRules(rounds="down-up", max_cards=2, trump="setesdal", opp_ned=True)).play()


def cheat() -> SignedGame:
    """Bjørn reveals another bid than the one that he committed to. The others play the game out."""
    game = SignedGame(3).play("reveal")
    honest = game.owed(2)
    assert isinstance(honest, Reveal)
    changed = game.step(2, replace(honest, bid=1 - honest.bid))
    return game.put_out(game.cheated("changed-bid", changed)).play()


def vote() -> SignedGame:
    """Bjørn vanishes once the seats are drawn, and is voted out. Ola leaves after one round."""
    game = SignedGame(3, HouseRules(rounds="up-down", max_cards=1, trump="none")).play("shuffle")
    game.put_out(*game.voted(2)).play("shuffle", sealed=1)
    return game.put_out(game.left(1))


def knocked_out() -> SignedGame:
    """Nine players and five rounds take the fewest shuffles of any knockout."""
    return SignedGame(9, HouseRules(rounds="up-down", max_cards=6, scoring="squares")).play(
        "shuffle", sealed=5
    )


def knockout() -> SignedGame:
    """After the knockout all but one leave."""
    game = knocked_out()
    return game.put_out(*map(game.left, sorted(game.position.members)[1:]))


def bot() -> SignedGame:
    """Member 1 is Bjørn's bot. A round ends in a perfect vri, and Bjørn leaves and takes the bot along."""

    def choose(view: View) -> Move:
        assert view.ask and view.seat is not None
        return (1, 0, 0)[view.seat] if view.ask.what == "bid" else by_seat(view)

    rules = HouseRules(rounds="down-up", max_cards=2, made=(3,), missed=(-5, -15), vri_points=7)
    game = SignedGame(3, rules, owners={1: 2}, choose=choose).play("shuffle", sealed=1)
    return game.put_out(Reason(Ground(1, "bot", ()), "left"), game.left(2))


def walked() -> SignedGame:
    """Bjørn alone votes the others out, so they put him out for having walked. Then Ola leaves."""
    game = SignedGame(3).play("shuffle")
    game.put_out(game.walked(2, game.voted(0, 1)))
    return game.put_out(game.left(1))


def two_messages() -> SignedGame:
    """Bjørn commits to both bids and leaves. Kari cites his leave, and Ola the two messages."""
    game = SignedGame(3).play("commit")
    both = [game.step(2, game.secrets[2].chosen(game.position, bid)) for bid in (0, 1)]
    cheated = game.cheated("two-messages", *both)
    game.drop_open_round()
    game.put_out(cheated, ballots=[game.ballot(0, [game.left(2)]), game.ballot(1, [cheated])])
    return game.put_out(game.left(1))


def two_ballots() -> SignedGame:
    """Bjørn leaves, and Ola signs two ballots on that."""
    game = SignedGame(3).play("shuffle")
    left = game.left(2)
    first = game.ballot(1, [left])
    return game.put_out(game.cheated("two-ballots", first, game.ballot(1, [left], [first])), left)


def disputed(version: int = 1) -> SignedGame:
    """Kari, her bot and Ola vote out Bjørn and Åse: three seats, but two people of four. Kari then leaves."""
    game = SignedGame(5, owners={4: 0}, version=version).play("shuffle" if version == 1 else "muster")
    game.put_out(*game.voted(2, 3), disputed=(2, 3))
    return game.put_out(game.left(0), Reason(Ground(4, "bot", ()), "left"), disputed=(2, 3)).play()


def hook() -> SignedGame:
    rules = HouseRules(
        rounds="down",
        max_cards=2,
        trump="none,hearts",
        scoring="tricks",
        bidding="hook",
        lead="highest-bid",
        dealer="worst-miss",
    )
    return SignedGame(2, rules, version=2).play()


def forehead() -> SignedGame:
    rules = HouseRules(
        rounds="up", max_cards=1, trump="pictures-none", opp_ned=True, mover="first", forehead=True
    )
    return SignedGame(3, rules, version=2).play()


def evening() -> SignedGame:
    """Bjørn is Kari's bot. Each round after the first is played at a table of its own."""
    rules = HouseRules(rounds="up-down", max_cards=3, middle="once", missed=(-5,))
    game = SignedGame(3, rules, owners={2: 0}, version=2).play("muster", sealed=1)
    game.muster(Muster(requests=(game.request(3),))).move_on().play("muster", sealed=2)

    # Kari gives her seat to Per, and her bot moves to Ola's program.
    yes = Muster(requests=(game.request(4),))
    game.muster(yes, {0: replace(yes, going="friend", friend=Signer(SEEDS[4]).public)})
    game.move_on().play("muster", sealed=3)

    game.put_out(*game.voted(1, 2)).muster(Muster(stand_ins=(1,))).move_on().play("muster", sealed=4)

    # Only Åse has heard Ola ask for his seat back. She retires, and Per gives his seat to a bot.
    return (
        game.muster(by={0: Muster("bot"), 3: Muster("retire", requests=(game.request(1),))}).move_on().play()
    )


def bought_redeal() -> SignedGame:
    """Bjørn is Kari's bot, and is voted out. Kari then makes her bid, and scores a miss."""
    rules = HouseRules(rounds="up", max_cards=1, missed=(-5, -15))
    game = SignedGame(3, rules, owners={2: 0}, version=2).play("muster")
    return game.put_out(*game.voted(2)).play()


def held_seat() -> SignedGame:
    """Ola gives his seat to a bot. Kari runs it and leaves, so it moves to Bjørn, who leaves too."""
    game = SignedGame(3, version=2).play("muster")
    game.muster(by={1: Muster("bot")}).move_on()
    game.put_out(game.left(0), Reason(Ground(1, "bot", ()), "left")).muster().move_on()
    return game.put_out(game.left(2)).play()


def cut_hands() -> SignedGame:
    """Per joins four who play 13 cards. The others then leave before he has given a deck key."""
    game = SignedGame(4, HouseRules(rounds="down", max_cards=13), version=2).play("muster")
    game.muster(Muster(requests=(game.request(4),))).move_on()
    return game.put_out(*map(game.left, range(4))).play()


def retired() -> SignedGame:
    """Bjørn is not let in, as Kari does not carry his request. She retires, so the successor has no run."""
    game = SignedGame(2, version=2).play("muster")
    return game.muster(by={0: Muster("retire"), 1: Muster(requests=(game.request(2),))}).move_on()


def early() -> SignedGame:
    """Ola plays on a phone and gives his seat to a bot. Bjørn takes it over, and they finish early."""
    rules = HouseRules(rounds="up", max_cards=3, vri_points=None, stake=50)
    appended = {0: vouched(0), 1: vouched(1) | {"via": 0}}
    game = SignedGame(2, rules, version=3, appended=appended, tonight=TONIGHT, club=CLUB).play("muster")
    game.muster(by={1: Muster("bot")}).move_on().play("muster", sealed=1)
    game.muster(Muster(requests=(game.request(2, **vouched(2), seat=1),))).move_on()
    return game.play("muster", sealed=2).muster(Muster(finish=True)).play()


GAMES = {
    "game": whole_game,
    "cheat": cheat,
    "vote": vote,
    "knockout": knockout,
    "bot": bot,
    "walked": walked,
    "two-messages": two_messages,
    "two-ballots": two_ballots,
    "disputed": disputed,
    "v2-hook": hook,
    "v2-forehead": forehead,
    "v2-disputed": lambda: disputed(version=2),
    "v2-evening": evening,
    "v2-redeal": bought_redeal,
    "v2-held": held_seat,
    "v2-cut": cut_hands,
    "v2-retired": retired,
    "v3-early": early,
}
DISPUTED = {"disputed": [2, 3], "v2-disputed": [2, 3]}  # the members who are disputed at a game's end

"""Records for the house rules and the lots. Rules that take many rounds to show are in `sheets`."""

from collections.abc import Iterator
from typing import Any

from p2p_selbu.game.events import Deal
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.view import Move, View
from p2p_selbu.protocol.wire.messages import Muster
from scripts.vectors.cases import Case, first_that, seated, sound
from scripts.vectors.signed_game import SignedGame, by_seat
from scripts.vectors.step_cases import Cheat
from tests.crypto.reference import Stream


def _hand_sizes() -> Iterator[Case]:
    rules: dict[str, Any]
    for name, seats, rules in (
        ("down-up", 7, {"rounds": "down-up", "max_cards": 8}),
        ("no-knockout", 7, {"rounds": "up-down", "max_cards": 8, "knockout": False}),
        ("middle-each", 3, {"rounds": "up-down", "max_cards": 2, "middle": "each"}),
        ("middle-once", 2, {"rounds": "down-up", "max_cards": 2, "middle": "once"}),
        ("up-to-ten", 6, {"rounds": "up", "max_cards": 13}),
        ("up-to-thirteen", 2, {"rounds": "up", "max_cards": 13}),
        ("down", 6, {"rounds": "down", "max_cards": 13}),
    ):
        yield sound(name, f"The hand sizes of {seats} seats.", seated(seats, 2, rules=HouseRules(**rules)))


def _one_card(number: int, seats: int = 2, version: int = 2, **rules: Any) -> SignedGame:
    """Begin a game whose first round has one card. The number only changes the lots."""
    house = HouseRules(**{"rounds": "up-down", "max_cards": 1, "turn_seconds": number} | rules)
    return seated(seats, version, rules=house, choose=_one_bids_one)


def _one_bids_one(view: View) -> Move:
    """The dealer bids 1 and the others 0."""
    assert view.ask and view.game.round
    return int(view.seat == view.game.round.dealer) if view.ask.what == "bid" else by_seat(view)


def _one_round(game: SignedGame) -> SignedGame:
    return game.play("seal").play_step()


def _shown(game: SignedGame) -> str:
    return next(e for run in game.runs for e in run.events if isinstance(e, Deal)).shown[0].code


def _draws_again(game: SignedGame) -> bool:
    """Whether the second card of the round's lot has the suit of the first."""
    run = next(run for run in game.runs if run.before.phase == "shares")
    lot = Stream("lot", game.charter.id, *(entry.blob[-66:-34] for entry in run.entries))
    return lot.below(52) // 13 == lot.below(52) // 13


def _rounds() -> Iterator[Case]:
    yield sound("in-turn", "Bids in turn may add up.", _one_round(_one_card(1, bidding="in-turn")))
    game = _one_round(_one_card(1, bidding="in-turn", opp_ned=True))
    yield sound("in-turn-opp-ned", "Bids in turn add up, and the highest is moved.", game)
    game = first_that(
        lambda g: _shown(g)[1] in "JQK", lambda n: _one_round(_one_card(n, trump="pictures-none"))
    )
    yield sound("pictures-none", "The lot shows a picture, so there is no trump.", game)
    game = first_that(_draws_again, lambda n: _one_round(_one_card(n, version=1, trump="setesdal")))
    yield sound("setesdal-draws-again", "The second trump card has the suit of the first.", game)
    game = _one_card(1, rounds="down", max_cards=2, forehead=True).play()
    yield sound("forehead-of-two", "Only the round of one card is on the forehead, with no viewers.", game)

    game = seated(2, 2, rules=HouseRules(rounds="down", max_cards=4, trump="setesdal", turn_seconds=14))
    about = "One trump suit is played on the other, with a void proof. A seat proves two voids."
    yield sound("two-trump-suits", about, _one_round(game))

    def without_the_bot(number: int) -> SignedGame:
        game = seated(3, rules=HouseRules(rounds="up-down", max_cards=1, turn_seconds=number), owners={2: 0})
        return _one_round(game.put_out(*game.voted(2)))

    game = first_that(lambda g: g.position.seated_game.totals[g.position.seat(0)], without_the_bot)
    yield sound(
        "no-charge-at-version-1", "A bot is voted out, and its owner makes a bid and scores it.", game
    )

    def after_two_epochs(number: int) -> SignedGame:
        rules = HouseRules(rounds="up-down", max_cards=1, turn_seconds=number)
        game = seated(4, 2, rules=rules, owners={2: 0})
        _one_round(game.put_out(*game.voted(2)))
        return _one_round(game.put_out(game.left(3)))

    game = first_that(lambda g: g.position.seated_game.totals[g.position.seat(0)], after_two_epochs)
    yield sound("charged-once", "At version 2 that costs one round. A later epoch charges nothing.", game)

    def is_lopsided(game: SignedGame) -> bool:
        """Whether the higher seat has dealt, and has the higher total."""
        deal = next(e for run in game.runs for e in run.events if isinstance(e, Deal))
        return deal.dealer == 1 and game.position.seated_game.totals == (10, 11)

    game = first_that(is_lopsided, lambda n: _one_round(_one_card(n)))
    knock = game.request(2)
    game.muster(Muster(requests=(knock,)), {game.position.seating[0]: Muster("retire", requests=(knock,))})
    about = "After the highest seat's deal a latecomer deals. His total ignores one who retires as he comes."
    yield sound("latecomer-deals", about, _one_round(game.move_on()))


def _after_a_loss() -> Iterator[Case]:
    game = seated(5, 2, rules=HouseRules(rounds="down", max_cards=10))
    game.put_out(game.left(4)).muster(Muster(requests=(game.request(5),)))
    yield sound("cut-by-those-in", "A latecomer makes five who are in, so hands of ten stay.", game)

    game = _one_card(1, 3, bidding="hook")
    game.put_out(game.left(2)).play("bid").play_step()
    about = "One of three has left, and the second bid adds up."
    yield Cheat(game).says("hook-after-a-loss", "hooked-bid", about, bid=1)

    game = _one_card(1, 5, forehead=True, lead="highest-bid")
    about = "One of five has left. Each card has two viewers, and the highest bid leads."
    yield sound("forehead-of-four", about, _one_round(game.put_out(game.left(0))))

    game = seated(4, 2, rules=HouseRules(rounds="up", max_cards=1, turn_seconds=1), owners={2: 0})
    game.put_out(game.left(2)).muster(by={3: Muster("retire")}).move_on()
    about = "A bot leaves, and the roster changes. Its owner then makes a bid, and scores a miss."
    yield sound("charge-outlasts-a-table", about, _one_round(game))


def cases() -> Iterator[Case]:
    yield from _hand_sizes()
    yield from _rounds()
    yield from _after_a_loss()

"""Each reason is held to what its sentence says, in games whose every hand and outcome the test knows."""

from collections import Counter
from random import Random

import pytest

from p2p_selbu.bots.reasons import reason
from p2p_selbu.client.notices import Hint
from p2p_selbu.game.cards import BY_CODE, DECK, KING, Card
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.trick import winning_place
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal.width import width
from p2p_selbu.ui.texts import Texts, catalogue
from tests.bots.tables import play_game, position

GAMES = [
    (2, HouseRules(max_cards=7)),
    (3, HouseRules(max_cards=6, trump="setesdal", opp_ned=True)),
    (4, HouseRules(max_cards=8)),
    (4, HouseRules(max_cards=5, trump="none", missed=(-5, -15))),
    (5, HouseRules(max_cards=3, forehead=True, bidding="hook")),
    (7, HouseRules(max_cards=4, scoring="tricks")),
]


def claims_of_a_bid(view, bid):
    round_ = view.game.round
    trumps = {card.suit for card in round_.trump}
    strong = [card for card in view.hand if card.suit in trumps or card.rank >= KING]
    others = [card for card in DECK if card not in view.hand]
    sure = [c for c in view.hand if all(winning_place([o, c], round_.trump) == 1 for o in others)]
    return {
        "sure-trumps": lambda count: count == len(sure) > 0,
        "weak-hand": lambda: not strong and bid == 0,
        "strong-cards": lambda count: count == len(strong) == bid,
        "some-lose": lambda count: count == len(strong) > max(bid, len(sure)),
        "few-players": lambda count, players: (
            (count, players) == (round_.cards, len(round_.seats)) and bid > len(strong)
        ),
        "forehead": lambda count: (
            not view.hand and count == sum(card.suit in trumps for card in view.foreheads if card)
        ),
    }


def claims_of_a_card(view, card):
    round_, legal = view.game.round, view.ask.legal
    lying = [play.card for play in round_.trick]
    bid, took = round_.bids[view.seat], sum(trick.winner == view.seat for trick in round_.taken)
    need, trumps = bid - took, {shown.suit for shown in round_.trump}
    gone = {play.card for trick in round_.taken for play in trick.plays}
    later = [
        seat for seat in round_.seats if seat != view.seat and seat not in [p.seat for p in round_.trick]
    ]

    def leads(*cards):
        return winning_place([*lying, *cards], round_.trump) == len(lying)

    possible = [
        other
        for other in DECK
        if other not in {*gone, *lying, *view.hand} and any(other.suit not in round_.voids(s) for s in later)
    ]
    beaters = [other for other in possible if not leads(card, other)]
    stronger = [
        other
        for other in view.hand
        if (other.suit in trumps, other.rank) > (card.suit in trumps, card.rank)
        or (other.rank == card.rank and card.suit in trumps and not leads(card, other))
    ]
    is_bust = not 0 <= need <= len(view.hand)
    wants = {seat: round_.bids[seat] - sum(t.winner == seat for t in round_.taken) for seat in round_.seats}
    holder = round_.trick[winning_place(lying, round_.trump)].seat if lying else None

    def power(each):
        return each.suit in trumps, each.rank

    own = power(card)
    loses_lowest = not leads(card) and own == min(map(power, legal))
    misses = {view.game.rules.points(bid, tricks) for tricks in range(round_.cards + 1) if tricks != bid}
    return {
        "forced": lambda: legal == (card,),
        "bust": lambda: is_bust and len(misses) == 1,
        "bust-points": lambda: is_bust and len(misses) > 1,
        "lose": lambda: need == 0 and not leads(card),
        "lose-highest": lambda: (
            need == 0 and not leads(card) and all(leads(c) for c in legal if c.rank > card.rank)
        ),
        "bust-take": lambda: is_bust and leads(card) and 0 < wants[holder] <= len(view.hand),
        "bust-give": lambda: is_bust and not leads(card) and wants[holder] == 0,
        "bust-win": lambda: (
            is_bust and leads(card) and not beaters and any(0 < n <= len(view.hand) for n in wants.values())
        ),
        "bust-low": lambda: is_bust and not lying and beaters and 0 in wants.values(),
        "bid-goes": lambda: not leads(card) and need == len(view.hand),
        "last-of-suit": lambda suit: not leads(card) and [c for c in view.hand if c.suit == suit] == [card],
        "keep-high": lambda count, card: (
            count == need > 0 and card in view.hand and loses_lowest and power(card) > own
        ),
        "shed-high": lambda count, later: (
            not leads(card)
            and 0 < count == need < later == len(view.hand) - 1
            and all(leads(c) for c in legal if power(c) > own)
        ),
        "keep-both": lambda low, high: (
            not leads(card)
            and {low, high} < {*view.hand}
            and power(low) < own < power(high)
            and 0 < need < len(view.hand) - 1
        ),
        "let-go": lambda count, later: not leads(card) and (count, later) == (need, len(view.hand) - 1),
        "win": lambda count: leads(card) and not beaters and count == need > 0,
        "one-too-many": lambda: leads(card) and not beaters and need == 0,
        "can-be-beaten": lambda count: need == 0 and count == len(beaters) > 0,
        "ahead": lambda count: lying and leads(card) and count == need > 0,
        "only-trump": lambda count: beaters and {c.suit for c in beaters} <= trumps and count == need > 0,
        "strongest": lambda count: not stronger and count == need > 0,
        "keep-stronger": lambda count: stronger and count == need > 0,
    }


def test_every_legal_move_has_a_reason_that_is_true_of_the_position():
    rng, given = Random(1), Counter()

    def decide(view):
        for move in view.ask.legal:
            key, facts = reason(view, move)
            claims = claims_of_a_card(view, move) if isinstance(move, Card) else claims_of_a_bid(view, move)
            assert claims[key.removeprefix("hint.")](**dict(facts)), (key, facts, move, view)
            given[key] += 1
        # Low bids, or nearly every seat would be bust.
        return rng.choice(view.ask.legal[:3] if view.ask.what == "bid" else view.ask.legal)

    for seed in range(3):
        for seats, rules in GAMES:
            play_game(seats, rules, decide, seed)
    assert given.total() > 8_000
    assert set(given) == {key.removesuffix(".one") for key in catalogue("hint")} - {"hint.bid", "hint.card"}


@pytest.mark.parametrize("language", ["en", "nb"])
def test_every_sentence_of_a_hint_fits_one_line(language):
    for key, entry in catalogue("hint").items():
        line = entry[language].format(
            move="♥10",
            percent=100,
            count=10,
            players=10,
            later=10,
            card="♥10",
            low="♥10",
            high="♥10",
            suit="diamonds",
        )
        assert width(line) <= 78, key


def test_cards_that_all_lose_each_get_a_reason_of_their_own():
    view = position("H2 H7 HQ C4", seat=3, bids=(1, 1, 1, 1), played="HA H4 H5")
    assert [
        describe.hint(Hint(card, 0.5, *reason(view, card)), Texts("en"))[1] for card in view.ask.legal
    ] == [
        "You need 1 more, so lose as low as you can and keep ♥Q.",
        "It loses, and keeps ♥Q to win with and ♥2 to lose with.",
        "It is your highest losing card, and you need only 1 of the 3 tricks to come.",
    ]


def test_a_hint_says_that_its_chance_needs_every_hint_followed_and_gives_its_reason():
    view, card = position("HQ H3", seat=3, bids=(1, 1, 1, 0), played="HK H4 H5"), BY_CODE["HQ"]
    assert describe.hint(Hint(card, 0.66, *reason(view, card)), Texts("en")) == [
        "Hint: play ♥Q. You make your bid 66% of the time if you follow every hint.",
        "You want no more tricks, and this is your highest card that is sure to lose.",
    ]

"""What holds in every game, under any house rules, worked out here from the bare events."""

from hypothesis import given, settings
from hypothesis import strategies as st

from p2p_selbu.game import hindsight
from p2p_selbu.game.events import Adjusted, Bid, Bids, Call, Committed, Deal, Out, Play, Score, Trick
from p2p_selbu.game.view import View
from tests.game.playing import play_game, seen_by

points = st.none() | st.lists(st.integers(-50, 50), min_size=1, max_size=4).map(tuple)
house_rules = st.fixed_dictionaries(
    {
        "rounds": st.sampled_from([None, "up-down", "down-up", "down", "up"]),
        "max_cards": st.integers(1, 13),
        "trump": st.sampled_from(["one", "none", "setesdal", "pictures-none", "spades", "hearts,none,clubs"]),
        "scoring": st.sampled_from(["standard", "zero-five", "squares", "tricks"]),
        "made": points,
        "missed": points,
        "opp_ned": st.booleans(),
        "vri_points": st.integers(0, 20),
        "knockout": st.booleans(),
        "bidding": st.sampled_from(["together", "in-turn", "hook"]),
        "mover": st.sampled_from(["highest", "first"]),
        "forehead": st.booleans(),
        "middle": st.sampled_from(["twice", "once", "each"]),
        "lead": st.sampled_from(["first", "highest-bid"]),
        "dealer": st.sampled_from(["left", "worst-miss"]),
    }
).filter(lambda rules: not (rules["opp_ned"] and rules["bidding"] == "hook"))
games = st.builds(
    lambda seed, seats, outs, rules: play_game(seed, seats, outs=outs, **rules),
    st.integers(0, 2**32),
    st.integers(2, 10),
    st.dictionaries(st.integers(1, 8), st.just([Out(1, "left")]), max_size=1),
    house_rules,
)
seeded = settings(derandomize=True, database=None, max_examples=30, deadline=None)


def rounds(events):
    starts = [place for place, event in enumerate(events) if isinstance(event, Deal)]
    return [events[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


@seeded
@given(games)
def test_every_card_is_played_once_and_every_trick_and_point_is_counted(events):
    totals = [0] * len(events[0].players)
    for round_ in rounds(events):
        deal, (score,) = round_[0], only(Score, round_)
        assert len({play.card for play in only(Play, round_)}) == deal.cards * len(deal.seats)
        winners = [trick.winner for trick in only(Trick, round_)]
        assert len(winners) == deal.cards
        for seat in range(len(totals)):
            assert score.tricks[seat] == (winners.count(seat) if seat in deal.seats else None)
            assert (score.points[seat] is None) == (seat not in deal.seats)
            totals[seat] += score.points[seat] or 0
        assert list(score.totals) == totals
    assert list(events[-1].totals) == totals


@seeded
@given(games)
def test_no_card_in_a_trick_beats_the_one_that_takes_it(events):
    for round_ in rounds(events):
        trumps, size = [card.suit for card in round_[0].trump], len(round_[0].seats)
        plays = only(Play, round_)
        for number, trick in enumerate(only(Trick, round_)):
            cards = {play.seat: play.card for play in plays[number * size : (number + 1) * size]}
            led = next(iter(cards.values())).suit
            trumped = [card for card in cards.values() if card.suit in trumps]
            rivals = trumped or [card for card in cards.values() if card.suit == led]
            highest = [card for card in rivals if card.rank == max(rival.rank for rival in rivals)]
            assert cards[trick.winner] in highest
            assert len(highest) == 1 or cards[trick.winner].suit == trumps[1]


@seeded
@given(games)
def test_every_seat_hears_either_one_ryk_or_one_staa_in_a_round(events):
    for round_ in rounds(events):
        (score,) = only(Score, round_)
        said = sorted((call.seat, call.term) for call in only(Call, round_) if call.term in ("ryk", "staa"))
        assert said == [(s, "staa" if score.bids[s] == score.tricks[s] else "ryk") for s in round_[0].seats]


@seeded
@given(games)
def test_opp_ned_moves_one_bid_just_when_the_bids_add_up(events):
    for round_ in rounds(events):
        (bids,), (score,) = only(Bids, round_), only(Score, round_)
        due = events[0].rules.opp_ned and sum(filter(None, bids.bids)) == round_[0].cards
        assert len(only(Adjusted, round_)) == due
        assert sum(abs(bids.bids[seat] - score.bids[seat]) for seat in round_[0].seats) == due


@seeded
@given(games)
def test_a_seat_is_asked_for_each_of_its_moves_and_may_do_just_what_the_rules_allow(events):
    start, *rest = seen_by(0, events)
    view, hands = View.begin(start), hindsight.hands(events)
    for event in rest:
        match event:
            case Deal():
                held, led = list(hands[event.round].get(0, ())), None
            case Committed(seat=0):
                assert view.ask.what == "bid"
            case Adjusted(seat=0) | Bid(seat=0):
                assert event.bid in view.ask.legal
            case Play(seat=0) if not view.game.round.is_forehead:
                assert list(view.ask.legal) == ([card for card in held if card.suit == led] or held)
                held.remove(event.card)
            case Bid() | Play() | Trick() | Score():
                assert view.ask is None
        if isinstance(event, Trick):
            led = None
        elif isinstance(event, Play) and led is None:
            led = event.card.suit
        view = view.after(event)


@seeded
@given(games)
def test_bids_in_turn_go_from_the_dealers_left_and_never_add_up_under_the_hook(events):
    rules, count = events[0].rules, len(events[0].players)
    for round_ in rounds(events):
        deal, (bids,) = round_[0], only(Bids, round_)
        order = sorted(deal.seats, key=lambda seat: (seat - deal.dealer - 1) % count)
        in_turn = [] if rules.bidding == "together" else [Bid(seat, bids.bids[seat]) for seat in order]
        assert only(Bid, round_) == in_turn
        assert rules.bidding != "hook" or bids.balance != "exact"

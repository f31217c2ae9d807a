"""What the felt, the seats and the hand show at each moment of a round."""

import re
from dataclasses import replace

import pytest

from p2p_selbu.client.notices import Answered, BotPlaying, Fingerprint, Shuffling, TableCode
from p2p_selbu.game.cards import DECK
from p2p_selbu.game.events import Bid, Bids, Committed, Deal, Play, Score, Trick
from p2p_selbu.ui.texts import Texts, rank_label
from p2p_selbu.ui.tui.draw import code, hands, scores
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.draw.layout import layout
from tests.ui.tui.painting import painted, rows, screen_after, within
from tests.ui.tui.stories import NAMES, cards, deal, start, until, whole_game

SIZES = (80, 24), (120, 40)
CARD = r"(?:10|[2-9JQKA])[♣♦♥♠]"


def at_seats(events, part, size=(80, 24), language="en", colour=True):
    """The text in one part of each seat's place, clockwise from the viewer's."""
    canvas = painted(screen_after(events, language), size, colour)
    return [within(canvas, getattr(place, part)) for place in layout(*size, len(events[0].players)).places]


def middle(events, size=(80, 24), language="en"):
    return within(painted(screen_after(events, language), size), layout(*size, len(events[0].players)).middle)


def top_row(events, language="en"):
    return rows(painted(screen_after(events, language)))[0]


def hand_of(events, legal=(), cursor=None, size=(80, 24), colour=True, choose=print):
    canvas, box = Canvas(*size, colour=colour), layout(*size, 4).hand
    hands.own(canvas, box, screen_after(events).scene, hands.OfferedMoves(legal, cursor, choose), Texts("en"))
    return canvas, within(canvas, box).split("\n")


def bid_row(legal, hooked=None, room=78, choose=print):
    canvas = Canvas(room, 1, colour=False)
    hands.bids(canvas, canvas.box, ["Your bid?"], hands.OfferedMoves(legal, None, choose), hooked)
    return canvas


def plays(codes):
    return [Play(seat, card) for seat, card in enumerate(cards(codes))]


@pytest.mark.parametrize("colour", [True, False])
def test_only_the_selected_card_rises_and_no_digit_stands_under_any(colour):
    events, legal = [start(4), deal("C4 C9 HK SA")], cards("C4 C9")
    _, still = hand_of(events, legal, colour=colour)
    _, lines = hand_of(events, legal, legal[1], colour=colour)
    assert not still[0].strip() and "▲" not in "".join(still)

    def row_of(label, among):
        return next(y for y, line in enumerate(among) if label in line)

    rises = [row_of(label, still) - row_of(label, lines) for label in ("4♣", "9♣", "K♥", "A♠")]
    assert rises == [0, 1, 0, 0]
    assert abs(lines[-1].index("▲▲▲") - lines[row_of("9♣", lines)].index("9♣")) <= 1
    assert not set("123") & set("".join(lines))


def test_a_selected_card_that_may_not_be_played_stays_down_under_a_cross():
    _, lines = hand_of([start(4), deal("C4 HK")], cards("C4"), cards("HK")[0])
    assert lines[0].strip() == "✗" and "▲" not in lines[-1]


@pytest.mark.parametrize(("language", "word"), [("en", "led"), ("nb", "ut")])
@pytest.mark.parametrize("colour", [True, False])
def test_the_card_that_was_led_is_marked_whoever_holds_the_trick(language, word, colour):
    events = [start(4), deal("C4 HK"), Bids((0, 1, 0, 0), "under"), *plays("C4 CA C5 C6")]
    for moment in events[:-1], [*events, Trick(1)]:
        faces = at_seats(moment, "card", language=language, colour=colour)
        assert [word in face for face in faces] == [True, False, False, False]
        assert "4♣" in faces[0]


def test_an_undertrumf_has_one_star_and_an_overtrumf_two():
    events = [start(4, trump="setesdal"), deal("C4 H4 S4", trump="H7 S9"), Bids((0, 1, 0, 0), "under")]
    text = "\n".join(hand_of(events)[1])
    assert re.findall("(★*) +4", text.split("\n")[-1]) == ["", "★", "★★"]
    assert " ★ undertrumf" in text and "★★ overtrumf" in text
    assert "★ undertrumf ♥  ★★ overtrumf ♠" in top_row(events)
    assert not re.search(r"\b(under|over)\b", "".join(rows(painted(screen_after(events)))), re.IGNORECASE)


@pytest.mark.parametrize(
    ("bids", "language", "said"),
    [
        ((1, 1, 1, 0), "en", "The bids add up: 3 bid, 3 tricks to take"),
        ((1, 1, 1, 2), "en", "Overbid: 5 bid, 3 tricks to take"),
        ((1, 0, 0, 0), "nb", "Undermeldt: 1 meldt, 3 stikk å ta"),
    ],
)
def test_the_top_row_tells_bids_from_tricks(bids, language, said):
    assert said in top_row([start(4), deal("C4 H4 S4"), Bids(bids, "exact")], language)


def test_a_bid_gets_its_tick_only_when_the_last_trick_is_taken():
    events = [start(2), deal("C4 C5", seats=2), Bids((2, 0), "exact")]
    events += [*plays("C4 C2"), Trick(0), *plays("C5 C3"), Trick(0)]
    ticks = ["".join(at_seats(events[:count], "plate")).count("✓") for count in range(2, len(events) + 1)]
    assert ticks == [0] * 7 + [2]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("seats", [2, 4, 7, 10])
def test_a_name_of_fourteen_letters_is_whole_with_its_total_at_any_table(seats, size):
    names = tuple(name.ljust(14, "e") for name in NAMES)
    events = [start(seats, names=names), Score(1, *[(0,) * seats] * 3, (120,) * seats)]
    events += [replace(deal("C4 C5", seats=seats), round=2), Bids((1,) * seats, "over")]
    for name, plate in zip(names, at_seats(events, "plate", size), strict=False):
        assert name in plate and "120p" in plate and "…" not in plate


def test_the_standings_give_up_their_marks_before_they_cut_a_name():
    game = screen_after(whole_game(start(2, names=("Bjørnstjerne Berg", "Ola"), max_cards=3))).scene.game
    canvas = Canvas(27, 2, colour=True)
    scores.standings(canvas, canvas.box, game, 0)
    assert "Bjørnstjerne Berg " in within(canvas, canvas.box)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("seats", [2, 4, 5, 10])
def test_the_shuffle_keeps_off_the_felt_where_the_points_stand(seats, size):
    scored = [start(seats), deal("C4", seats=seats), Bids((0,) * seats, "under")]
    scored.append(Score(1, (0,) * seats, (0,) * seats, (10,) * seats, (10,) * seats))
    before, after = (
        painted(screen_after(events), size) for events in (scored, [*scored, Shuffling(2, 1, 2)])
    )
    plan = layout(*size, seats)
    assert within(after, plan.felt) == within(before, plan.felt)
    assert within(after, plan.felt).count("+") == seats
    assert "Shuffling " + "━" * 10 + "╌" * 10 in within(after, plan.hand)


def test_whoever_is_last_before_a_knockout_is_marked_and_nobody_earlier():
    # Seven seats hold seven cards each, so one goes after round 14, before the hand of eight.
    def after_round(last):
        totals = 50, 60, 40, 70, 45, 80, 90
        return [start(7), *(Score(number, *[(0,) * 7] * 3, totals) for number in range(1, last + 1))]

    assert ["in danger" in tag for tag in at_seats(after_round(12), "tag")] == [
        seat == 2 for seat in range(7)
    ]
    assert "Knockout after round 14" in top_row(after_round(12))
    assert "Bjørn!" in within(painted(screen_after(after_round(12)), (120, 40)), layout(120, 40, 7).sidebar)
    assert not re.search("danger|Knockout", "".join(rows(painted(screen_after(after_round(3))))))


def test_a_seat_says_when_a_bot_plays_for_it():
    tags = at_seats([start(4), deal("C4"), BotPlaying((2,))], "tag")
    assert ["a bot plays" in tag for tag in tags] == [False, False, True, False]


def test_the_table_code_keeps_its_order_before_the_first_hand_and_on_its_page():
    events = [Fingerprint("7f3a 92bd"), start(4), TableCode(cards("S7 HK D3 C2 SA"))]
    in_order = "♠7 +♥K +♦3 +♣2 +♠A"
    assert re.search(in_order, "\n".join(rows(painted(screen_after(events)))))
    lines = code.lines(screen_after(events).scene.state, Texts("en"), 60)
    page = "\n".join("".join(text for text, _ in line) for line in lines)
    assert re.search(in_order, page) and "7f3a 92bd" in page


@pytest.mark.parametrize("colour", [True, False])
@pytest.mark.parametrize("size", [(60, 22), *SIZES, (160, 50)])
def test_each_of_thirteen_cards_can_be_read_and_clicked(size, colour):
    held, clicked = DECK[::4], []
    events = [start(4, max_cards=13), replace(deal("C4"), cards=13, hand=held)]
    canvas, lines = hand_of(events, held, None, size, colour, clicked.append)
    assert re.findall(CARD, "".join(lines)) == [rank_label(card.rank) + card.suit.symbol for card in held]
    for y, row in enumerate(rows(canvas)):
        for label in re.finditer(CARD, row):
            canvas.spot_at(label.start(), y).click()
    assert tuple(clicked) == held


@pytest.mark.parametrize("room", [58, 78])
def test_every_bid_up_to_thirteen_has_its_button(room):
    assert re.findall(r"\d+", rows(bid_row(tuple(range(14)), room=room))[0]) == [
        str(bid) for bid in range(14)
    ]


def test_the_hooked_bid_is_crossed_out_in_its_place():
    assert rows(bid_row((0, 1, 3), hooked=2))[0].split() == ["Your", "bid?", "0", "1", "✗2", "3"]


def test_bids_in_turn_appear_one_by_one_with_whose_turn_it_is():
    events = [start(4, bidding="in-turn"), deal("C4 H4 S4"), Bid(0, 2), Bid(1, 0), Bid(2, 3)]
    for heard in range(4):
        plates = at_seats(events[: 2 + heard], "plate")
        assert re.findall(r"bid (\d)", "".join(plates)) == ["2", "0", "3"][:heard]
        assert ["▸" in plate for plate in plates] == [seat == heard for seat in range(4)]
        assert ["thinking" in plate for plate in plates] == [seat == heard for seat in range(4)]
    assert "5 bid so far, 3 to take" in middle(events)


def test_on_the_forehead_you_see_every_card_but_your_own_until_it_falls():
    dealt = replace(deal("C4"), hand=(), foreheads=(None, *cards("H2 D9 SA")))
    events = [start(4, forehead=True), dealt, Answered(1, "you"), Committed(0)]
    faces = at_seats(events, "card")
    assert [re.findall(CARD, face) for face in faces] == [[], ["2♥"], ["9♦"], ["A♠"]]
    assert "?" in faces[0] and "locked in: 1" in at_seats(events, "plate")[0]
    fallen = at_seats([*events, Bids((1, 0, 0, 1), "over"), *plays("C4 H2")], "card")
    assert re.findall(CARD, "".join(fallen)) == ["4♣", "2♥", "9♦", "A♠"]


def test_a_spectator_sees_only_backs_on_the_forehead():
    events = until(whole_game(start(4, seat=None, forehead=True)), lambda _, event: isinstance(event, Bids))
    faces = at_seats(events, "card")
    assert all("?" in face for face in faces) and not re.search(CARD, "".join(faces))


@pytest.mark.parametrize("size", SIZES)
def test_a_fixed_trump_is_a_suit_and_no_card(size):
    events = until(whole_game(start(4, trump="spades")), lambda _, event: isinstance(event, Deal))
    assert re.search("Trump +♠ spades", middle(events, size)) and "♠A" not in middle(events, size)


def test_a_shown_picture_says_that_it_means_no_trump():
    events = [start(4, trump="pictures-none"), replace(deal("H4", trump="HQ"), trump=())]
    assert re.search("♥Q +means no trump", middle(events)) and "No trump" in top_row(events)
    assert "★" not in "".join(hand_of(events)[1])

import unicodedata

import pytest
from hypothesis import given, settings, strategies

from p2p_selbu.errors import Problem
from p2p_selbu.game.cards import BY_CODE, DECK
from p2p_selbu.ui.plain import requests, sentences
from p2p_selbu.ui.texts import Texts, card_label
from p2p_selbu.ui.typed import could_be_move, read_move
from tests.ui.scripted import cards, dealt, view_of

BIDDING = view_of(dealt("C7 DK HT SA"))
ADJUSTING = view_of(dealt("C7 DK HT SA", bids=(2, 1, 1), opp_ned=True))


def playing(hand, led=None):
    return view_of(dealt(hand, bids=(0, 0, 0), led=led))


def refusal(text, view):
    with pytest.raises(Problem) as caught:
        view.check(read_move(text, view))
    return caught.value


SPELLINGS = {
    "HT": ["HT", "h10", "10h", "10♥", "♥10", "10 ♥️", "hjerter 10", "HJERTER TI", "hj 10", "ten of hearts",
           "th", "  h  10 ", "Ｈ１０", "hjerter\u00a010", "h-10", "'HT'", "play the 10 of hearts.", "10",
           "hjertertieren", "hjarter 10", "jeg legger hjerter 10er", "hiver hjerter 10'eren"],
    "C7": ["Kl 7", "k7", "7c", "kløver sju", "KLØVER SYV", "klover 7", "kloever 7", "7 of clubs", "clubs"],
    "SA": ["spar ess", "ace of spades", "sparess", "SA", "as", "se", "A♠", "ess", "spill spar ess!"],
    "DK": ["ruter konge", "rk", "DK", "king of diamonds", "ruterkongen", "K♦"],
    "D7": ["legg ruter 7", "jeg spiller ut ruter sju", "I'll lead the 7 of diamonds, please"],
    "C8": ["kløver åtte", unicodedata.normalize("NFD", "kløver åtte"), "klover aatte"],
    "HJ": ["hjerter knekt", "hj kn", "HJ", "jack of hearts"],
    "SQ": ["spar dame", "sd", "qs", "queen"],
}  # fmt: skip


@pytest.mark.parametrize(("code", "text"), [(code, text) for code in SPELLINGS for text in SPELLINGS[code]])
def test_a_card_is_read_however_it_is_typed(code, text):
    assert read_move(text, playing(f"{code} D2")) == BY_CODE[code]


def test_every_card_is_read_back_as_any_screen_writes_it():
    anything = playing(" ".join(BY_CODE))
    for card in DECK:
        spoken = (sentences.move(card, Texts(language)) for language in ("en", "nb"))
        for text in card.code, card.code.lower(), card_label(card), *spoken:
            assert read_move(text, anything) == card
            assert requests.read(text) is None


def test_a_rank_alone_means_the_one_legal_card_of_that_rank():
    assert read_move("10", playing("HT ST", led="S3")) == BY_CODE["ST"]


@pytest.mark.parametrize(
    ("text", "hand"), [("10", "HT ST"), ("kd", "CQ DK"), ("k", "C2 HK"), ("d", "D3 SQ"), ("spar", "S2 S3")]
)
def test_what_could_be_two_cards_asks_which(text, hand):
    problem = refusal(text, playing(f"{hand} H4"))
    assert (problem.key, problem.facts["cards"]) == ("typed.ambiguous", cards(hand))


def test_the_answer_to_which_need_only_tell_them_apart():
    assert read_move("hearts", playing("H2 HT ST"), cards("HT ST")) == BY_CODE["HT"]


def test_another_card_may_be_named_in_answer_to_which():
    assert read_move("h2", playing("H2 HT ST"), cards("HT ST")) == BY_CODE["H2"]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("banana", "typed.unreadable-card"),
        ("h1", "typed.unreadable-card"),
        ("h 1 0", "typed.unreadable-card"),
        ("HT S2", "typed.unreadable-card"),
        ("", "typed.unreadable-card"),
        ("h9", "move.not-held"),
        ("9", "typed.none-held"),
        ("HT", "move.follow-suit"),
        ("10", "move.follow-suit"),
        ("0", "move.card-wanted"),
        ("-2", "move.card-wanted"),
    ],
)
def test_unreadable_and_illegal_cards_get_different_answers(text, key):
    assert refusal(text, playing("HT S2", led="S3")).key == key


@pytest.mark.parametrize(
    ("text", "bid"),
    [("2", 2), (" 02 ", 2), ("two", 2), ("TO", 2), ("én", 1), ("ett stikk", 1), ("null", 0), ("zero", 0),
     ("jeg melder tre", 3), ("I bid 4 tricks.", 4), ("３", 3), ("jeg tar 2", 2), ("I’ll take two", 2),
     ("eg tek eitt stikk", 1), ("tar ingen", 0)],
)  # fmt: skip
def test_bids_come_in_digits_or_words(text, bid):
    assert read_move(text, BIDDING) == bid


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("5", "move.bid-range"),
        ("−1", "move.bid-range"),
        ("HT", "move.bid-wanted"),
        ("1.5", "typed.unreadable-bid"),
        ("1,0", "typed.unreadable-bid"),
        ("1 2", "typed.unreadable-bid"),
        ("up", "typed.unreadable-bid"),
        ("9" * 5000, "typed.unreadable-bid"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_bid_is_refused_with_its_reason(text, key):
    assert refusal(text, BIDDING).key == key


@pytest.mark.parametrize(
    ("text", "bid"),
    [("opp", 3), ("down", 1), ("+1", 3), ("-1", 1), ("1", 1), ("tre", 3), ("går opp", 3), ("en ned", 1)],
)
def test_opp_ned_takes_a_direction_or_the_new_bid(text, bid):
    assert read_move(text, ADJUSTING) == bid


def test_chatter_is_not_taken_for_a_move():
    assert not any(map(could_be_move, ["hello", "hei", "ok", "yes", "takk", ""]))


@settings(derandomize=True, max_examples=150, database=None, deadline=None)
@given(strategies.text() | strategies.text("hkds10²٣-+. ♥"))
def test_any_text_gives_a_move_or_a_problem(text):
    for view in BIDDING, ADJUSTING, playing("HT ST"):
        try:
            move = read_move(text, view)
        except Problem as problem:
            said = sentences.problem(problem, Texts("nb"))
            assert "Cc" not in map(unicodedata.category, said)
        else:
            assert could_be_move(text), move

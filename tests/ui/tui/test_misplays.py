"""A slip of the finger or a stray word plays nothing."""

import pytest

from p2p_selbu.client.commands import Answer, Begin, HoldStart, PlayForced, WantHint
from p2p_selbu.client.notices import Answered, BotPlaying, End, Hint, Waiting
from p2p_selbu.client.preferences import Preferences
from p2p_selbu.game.events import Bids, Play, Trick
from p2p_selbu.game.view import Ask
from tests.ui.tui.player import Player
from tests.ui.tui.stories import NAMES, cards, deal, lobby, start, whole_game

DEALT = start(2), deal("C9 CK DQ DA H2 HT HJ HA S8 S9", seats=2)
TO_BID = *DEALT, Ask("bid", tuple(range(11)))
TO_LEAD = *DEALT, Bids((1, 2), "under"), Ask("card", DEALT[1].hand)
LED = *TO_LEAD[:-1], Play(0, *cards("H2")), Play(1, *cards("H3")), Trick(1), Play(1, *cards("D2"))
TO_FOLLOW = *LED, Ask("card", cards("DQ DA"))
GAME = whole_game(start(2, max_cards=1))
ENDED = *GAME, End(GAME[-1], "ab", "game.selbu")
# Model-written: what people might type at a table when they forget to open the chat.
WORDS = [
    "ja", "nei", "ok", "hei", "hi", "ha", "ha ha", "haha", "ah", "da", "sa", "as", "er", "se", "kk", "yes",
    "no", "help", "hjelp", "quit", "bra", "bot", "brb", "bob", "takk", "thanks", "to", "at", "is", "it",
    "i think so", "lol", "gg", "pizza kl 8", "vent", "din tur", "nice", "skål", "??", "hva?", "xd", "xx",
    "rått", "rart", "quite", "veldig bra",
]  # fmt: skip


@pytest.mark.parametrize(
    ("language", "keys", "card"),
    [("en", *each.split()) for each in ("8 S8", "2 H2", "10 HT", "t HT", "j HJ", "q DQ", "k CK", "9s S9")]
    + [("en", *each.split()) for each in ("s9 S9", "9…s S9", "h10 HT", "99 C9", "9…9…9 S9", "dq DQ", "→ C9")]
    + [("nb", *each.split()) for each in ("d DQ", "k CK", "k9 C9", "kn HJ", "rd DQ", "e…h HA", "ja…8 S8")],
)
def test_a_typed_rank_or_suit_means_that_card(language, keys, card):
    player = Player(*TO_LEAD, language=language).type(keys)
    assert player.sent == [] and cards(card)[0].suit.symbol in player.look().split("Enter ")[1][:12]
    assert player.type("⏎").sent == [Answer(*cards(card))]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ("", "Type a rank"),
        ("⏎", "Choose a card first"),
        ("3", "You hold no card that fits “3”"),
        ("q…9", "You must follow suit with diamonds"),
        ("9s⏎", "You must follow suit with diamonds"),
        ("d", "Which one: ♦Q, ♦A?"),
        ("q⌫", "Type a rank"),
        ("q…ja", "“ja” does nothing now. To chat, press /."),
    ],
)
def test_what_fits_no_single_legal_card_says_why_and_leaves_enter_nothing_to_play(keys, reason):
    player = Player(*TO_FOLLOW).type(keys)
    assert reason in player.look()
    assert player.type("…⏎").sent == []


@pytest.mark.parametrize("language", ["en", "nb"])
@pytest.mark.parametrize(
    ("told", "before"),
    [(TO_BID, "2…"), (TO_LEAD, "→…"), ((*LED, Waiting((1,))), ""), ((lobby(NAMES[:3]),), ""), (ENDED, "")],
    ids=["bid", "card", "waiting", "lobby", "end"],
)
def test_no_stray_word_does_anything_that_cannot_be_undone(told, before, language):
    for word in WORDS:
        sent = Player(*told, language=language).type(f"{before}{word}⏎", gap=0.3).sent
        assert set(sent) <= {WantHint(), HoldStart(True), HoldStart(False)}, word


def test_a_word_that_is_also_a_card_takes_a_second_enter():
    assert Player(*TO_LEAD).type("ha⏎⏎").sent == [Answer(*cards("HA"))]


def test_the_table_answers_again_once_the_word_is_over():
    assert Player(lobby()).type("ja⏎⏎").sent == [Begin()]
    assert Player(*TO_BID).type("ja⏎2⏎").sent == [Answer(2)]
    assert Player(*TO_BID).type("pp2⏎").sent == [Answer(2)]


@pytest.mark.parametrize(("keys", "bids"), [("12⏎", []), ("1…2⏎", [2]), ("10⏎", [10]), ("1…0…0⏎", [0])])
def test_digits_in_one_go_are_one_number(keys, bids):
    assert Player(*TO_BID).type(keys).sent == [Answer(bid) for bid in bids]


def test_keys_typed_before_a_question_was_on_view_do_not_answer_it():
    player = Player(*LED).type("q⎋→")
    player.tell(TO_FOLLOW[-1])
    assert player.type("⏎").sent == []
    # These were read from the terminal in time, and only handled late.
    for told, keys in (TO_BID, "2⏎"), (TO_FOLLOW, "→⏎"):
        player = Player(*told)
        player.now -= 60
        assert player.type(keys).type("……………………………………⏎").sent == []


def test_the_enter_that_closes_a_menu_leaves_the_next_one_nothing_to_play():
    assert Player(*TO_LEAD).type("8⎋⏎⏎").sent == []


def test_a_hint_that_comes_during_a_stray_word_is_not_played_by_its_enter():
    player = Player(*TO_LEAD).type("ingen")
    player.tell(Hint(*cards("S8"), 0.5))
    assert player.type("⏎").sent == [WantHint()]


def test_a_forced_card_is_selected_and_one_that_is_played_for_you_is_told():
    player = Player(*LED, Ask("card", cards("DQ")))
    assert "Enter plays ♦Q" in player.look() and player.sent == []
    player.tell(Answered(*cards("DQ"), "forced"))
    assert "Your forced card ♦Q was played for you." in player.look()


def test_it_is_told_when_a_bot_plays_for_someone_and_when_it_stops():
    player = Player(*DEALT, BotPlaying((1,)), BotPlaying(()))
    assert "A bot plays for Ola." in player.look() and "Ola plays again." in player.look()


def test_the_menu_changes_the_pace_and_the_forced_card_and_has_them_remembered():
    player = Player(*TO_BID).type("⎋↓→↓⏎")
    assert player.remembered == [Preferences("fast"), Preferences("fast", play_forced=True)]
    assert player.sent == [PlayForced(True)]
    assert "Pause, and carry on later" in player.look()

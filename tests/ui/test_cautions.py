"""Each screen shows the session's cautions, a relay and a split table, in both languages."""

import pytest

from p2p_selbu.client.commands import Auto, HandOver, LeaveTable, Relay, Retire
from p2p_selbu.client.notices import Caution, Cautions, Going, Split
from p2p_selbu.ui.jsonl import reader, writer
from p2p_selbu.ui.plain.replies import ScreenAction
from p2p_selbu.ui.texts import Texts
from tests.ui.plain import test_seats as plain
from tests.ui.tui import test_coming_and_going as tui

GUESTS = ("Ola", "Per")
RELAYING = Going("bot", relay_for=GUESTS, is_put_off=True)
NEEDED = Cautions(
    (
        Caution("bot", "leaving.relay.seated", GUESTS),
        Caution("retire", "leaving.relay.retired", GUESTS),
        Caution("at-once", "leaving.cuts-off", GUESTS),
        Caution("pause", "leaving.cuts-off", GUESTS),
    )
)
WARNING = "Ola and Per need your program to reach each other"


def choose(player, label):
    next(item for item in player.live._overlays.panel.items() if item.label.startswith(label)).choose()


@pytest.mark.parametrize(
    ("line", "done"),
    [("hand over", HandOver()), ("retire", Retire()), ("leave", LeaveTable()), ("pause", ScreenAction.STOP)],
)
def test_plain_mode_warns_before_each_way_out(line, done):
    player = plain.Player(plain.leading(), NEEDED)
    assert player.types(line) == [] and WARNING in player.told
    assert player.types("yes") == [done]


def test_plain_mode_lets_one_stay_as_a_relay_or_decline():
    player = plain.Player(plain.leading(), NEEDED)
    assert player.types("pause") == [] and player.types("auto") == [Auto(True)]
    assert "Type relay off" in player.narrator.tell(RELAYING)[0]
    assert player.types("relay off") == player.types("mellomledd av") == [Relay(False)]


@pytest.mark.parametrize(("label", "sent"), [("Hand over to a bot", HandOver()), ("Retire", Retire())])
def test_the_full_screen_warns_before_going(label, sent):
    player = tui.Player(*tui.dealt(), NEEDED).type("⎋↑⏎")
    choose(player, label)
    assert WARNING in tui.words(player) and player.sent == []
    assert player.type("↓⏎").sent == [sent]


def test_the_full_screen_offers_to_relay_in_place_of_a_pause_and_to_stop_relaying():
    player = tui.Player(*tui.dealt(), NEEDED).type("⎋")
    choose(player, "Pause")
    assert WARNING in tui.words(player)
    choose(player, "Stay as a relay")
    player.tell(RELAYING)
    assert WARNING in tui.words(player) and WARNING in player.live.parting_words()[0]
    choose(player.type("⎋"), "Go without")
    assert player.sent == [Auto(True), Relay(False)]


@pytest.mark.parametrize(
    ("language", "words"), [("en", "The table has split"), ("nb", "Bordet har delt seg")]
)
def test_every_screen_tells_of_a_split(language, words):
    split = Split(("Ola",))
    assert words in plain.narrating(*plain.leading(), language=language).tell(split)[0]
    assert words in writer.of_notice(split, Texts(language))["message"]
    player = tui.Player(*tui.dealt(), split, language=language)
    assert words in tui.words(player) and words in tui.words(player.type(" "))


def test_json_names_each_caution_and_takes_the_choice():
    events = [writer.of_notice(notice, Texts("en")) for notice in (NEEDED, RELAYING)]
    assert [(each["way"], each["refused"]) for each in events[0]["open"]][-1] == ("pause", False)
    assert (events[1]["relay_for"], events[1]["put_off"]) == (GUESTS, True)
    assert reader.read('{"relay": false}', None) == Relay(False)

"""What the lobby says of the game to come."""

import re
from dataclasses import replace

import pytest
from msgspec import structs

from p2p_selbu.client.notices import Listening
from p2p_selbu.client.state import ClientState
from p2p_selbu.ui import rules_text
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import lobby as drawing
from p2p_selbu.ui.tui.draw.canvas import Canvas
from tests.ui.tui.painting import rows
from tests.ui.tui.stories import NAMES, lobby

MANY_RULES = {
    "rounds": "down-up", "middle": "each", "bidding": "hook", "trump": "none", "lead": "highest-bid",
    "scoring": "zero-five", "forehead": True, "max_cards": 13, "hints": True, "turn_seconds": 30,
}  # fmt: skip


def shown(table, size=(80, 24), language="en", listening=None):
    canvas = Canvas(*size, colour=True)
    drawing.lobby(canvas, replace(ClientState().after(table), listening=listening), Texts(language))
    return "\n".join(rows(canvas))


@pytest.mark.parametrize(("seats", "rounds"), [(2, 20), (7, 17), (10, 15)])
def test_the_lobby_says_how_many_rounds_and_about_how_long(seats, rounds):
    assert re.search(f"{rounds} rounds, about \\d", shown(lobby(NAMES[:seats])))


@pytest.mark.parametrize("language", ["en", "nb"])
@pytest.mark.parametrize("size", [(80, 24), (120, 40)])
def test_every_word_of_many_house_rules_is_on_view(size, language):
    table = lobby(NAMES[:4], **MANY_RULES)
    text = shown(table, size, language)
    words = " ".join(rules_text.house_rules(table.rules, Texts(language))).split()
    assert [word for word in words if word not in text] == []


def test_a_long_name_goes_before_the_words_beside_it():
    assert "Bjørnstjerne Bjørnson 24" in shown(
        lobby(("Kari", "Bjørnstjerne Bjørnson 24"), bots=(None, "strong"))
    )


def test_no_address_is_offered_without_a_network():
    listening = Listening("127.0.0.1", (), has_network=False)
    assert "selbu-p2p join" in shown(lobby())
    assert "selbu-p2p join" not in shown(lobby(), listening=listening)


def test_the_smallest_window_lists_all_ten_players():
    text = shown(lobby(NAMES, password=True), (60, 22))
    assert all(name in text for name in NAMES)


def test_many_house_rules_leave_room_for_the_chat():
    state = ClientState().after(lobby(NAMES[:4], **MANY_RULES))
    chat, _ = drawing.lobby(Canvas(80, 24, colour=True), state, Texts("nb"))
    assert chat.h >= 5


def test_the_long_code_is_shown_only_when_somebody_has_the_old_release_and_that_player_is_marked():
    table = lobby(NAMES[:3])
    assert table.fingerprint not in shown(table) and "1.0" not in shown(
        structs.replace(table, address="kari-pc")
    )
    text = shown(structs.replace(table, protocol=1, old_release=("Ola",)))
    assert table.fingerprint in text
    assert re.findall(r"(\w+) +has 1\.0", text) == ["Ola"]

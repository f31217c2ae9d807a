"""What the laptop's own screens show of its phones, and the commands that they give."""

from dataclasses import replace

import pytest

from p2p_selbu.client.commands import ManagePhones
from p2p_selbu.client.notices import Listening, Phones, PhoneSeat, Waiting
from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui.jsonl import reader, writer
from p2p_selbu.ui.plain.phones import news
from p2p_selbu.ui.texts import Texts
from tests.ui.plain.test_slips import Player as Typist
from tests.ui.tui import stories
from tests.ui.tui.player import Player

URL = "http://192.168.100.100:7590/abcdefghjkmnpq/"
HERE = Listening("192.168.100.100:7580")
PHONES = Phones(URL, (PhoneSeat("Ola", True), PhoneSeat("Anne Lise", False, is_auto=True)), ("10.0.0.7",))
GAME = stories.start(), stories.deal("HJ D5")


@pytest.mark.parametrize(
    ("line", "action", "subject"),
    [("phones auto ola", "auto", "Ola"), ("Mobil manuell anne", "manual", "Anne Lise"),
     ("mobiler fjern Anne Lise", "remove", "Anne Lise"), ("phone code 1", "code", "Ola"),
     ("telefoner forny!", "renew", ""), ("phones  address 10.0.0.7", "address", "10.0.0.7")],
)  # fmt: skip
def test_plain_mode_takes_the_owners_commands_as_people_type_them(line, action, subject):
    assert Typist(GAME, HERE, PHONES).types(line) == [ManagePhones(action, subject)]


@pytest.mark.parametrize(
    ("story", "line", "answer"),
    [([], "phones", "only join a table on the network"),
     ([HERE, PHONES], "phones", "Anne Lise: offline, auto"),
     ([HERE, PHONES], "phones are fun", "phones renew"),
     ([HERE, PHONES], "phones code", "NAME"),
     ([HERE, PHONES], "phones auto Per", "has the name “Per”"),
     ([HERE, PHONES], "pause", "runs the seats of Ola and Anne Lise")],
)  # fmt: skip
def test_plain_mode_answers_without_a_command(story, line, answer):
    typist = Typist(GAME, *story)
    assert typist.types(line) == []
    assert answer in typist.told


def test_plain_mode_names_the_phone_that_has_come_back_wherever_it_stands_in_the_list():
    assert news(Phones(URL, PHONES.seats[1:]), PHONES, Texts("en")) == ["Ola has come, on a phone."]


def test_json_lines_name_each_phone_and_take_strict_commands():
    event = writer.of_notice(PHONES, Texts("en"))
    assert (event["event"], event["url"]) == ("phones", URL)
    assert [(each["name"], each["connected"]) for each in event["seats"]] == [
        ("Ola", True),
        ("Anne Lise", False),
    ]
    assert reader.read('{"phones": true}', HouseRules()) == ManagePhones("open")
    assert reader.read('{"phones": "code", "name": "Ola"}', HouseRules()) == ManagePhones("code", "Ola")
    for line in (
        '{"phones": 1}',
        '{"phones": false}',
        '{"phones": ["renew"]}',
        '{"phones": "auto", "name": 1}',
    ):
        with pytest.raises(InvalidInput):
            reader.read(line, HouseRules())


def test_one_stray_key_lets_no_phone_in():
    player = Player(HERE, stories.lobby()).type("…m…⏎")
    assert player.sent == []
    assert player.type("…m…↓⏎").sent == [ManagePhones("open")]


@pytest.mark.parametrize("language", ["en", "nb"])
def test_a_lobby_of_ten_is_shown_whole_beside_the_code_and_the_address(language):
    shown = Player(HERE, stories.lobby(stories.NAMES), PHONES, language=language).look()
    assert [
        text for text in (*stories.NAMES, "█" * 37, URL[:30], "selbu-p2p join") if text not in shown
    ] == []


def test_the_full_screen_puts_one_phone_on_auto_and_moves_it_in_a_game():
    player = Player(HERE, *GAME, PHONES).type("…m…↓⏎…↓⏎")
    assert player.type("…↓⏎").sent == [ManagePhones("auto", "Ola"), ManagePhones("code", "Ola")]
    assert "█" * 37 not in player.look()
    player.tell(Phones(URL, (PhoneSeat("Ola", False, transfer_url=URL.replace("abc", "xyz")),)))
    assert "█" * 37 in player.look() and "xyz" in player.look()


def test_a_program_that_stays_for_phones_says_so_and_asks_before_it_closes():
    player = Player(HERE, *GAME, Phones(URL, PHONES.seats, is_staying=True))
    assert "runs the seats of Ola and Anne Lise" in player.look()
    assert "Stay for the phones" in player.type("…q").look()


@pytest.mark.parametrize(
    ("missing", "phones", "told"),
    [((1, 2, 3), [], "Ola, Bjørn and Ingrid play through one laptop"), ((1,), [], None),
     ((1,), [PHONES], "let a bot play for Ola")],
)  # fmt: skip
def test_the_missing_are_said_to_be_on_one_laptop(missing, phones, told):
    start = replace(GAME[0], via=(None, "Bjørn", None, "Bjørn"))
    typist = Typist([start, GAME[1]], *phones, Waiting(missing))
    typist.types("table")
    assert told in typist.told if told else "one laptop" not in typist.told

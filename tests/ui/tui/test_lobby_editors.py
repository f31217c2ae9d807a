"""The lobby's editors on the full screen: the rules, the club and the evening, and one's own name."""

import re
from dataclasses import fields

import pytest
from msgspec import structs

from p2p_selbu.client import notices
from p2p_selbu.client.commands import HoldStart, NewEvening, Rename, SetClub, SetRules, TickGame
from p2p_selbu.client.notices import LobbyGame
from p2p_selbu.errors import CommandRefused
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui.options.house_rules import RULES
from p2p_selbu.ui.options.presets import Presets
from tests.peer.test_tonight import game
from tests.ui.tui.player import Player
from tests.ui.tui.stories import NAMES, lobby

PLAYED = LobbyGame(game(1), True, ("Kari", "Ola"), ("Kari", "Ola", "Åse"), 50, is_checked=True)
INVENTED = LobbyGame(game(2), True, ("Ola",))


def evening(*games, **table):
    return structs.replace(
        lobby(**table), games=games, club="Tirsdag", club_label="Tirsdag", known_clubs=("Tirsdag", "Hytta")
    )


def rules_sent(player):
    return [each.rules for each in player.sent if isinstance(each, SetRules)]


def rows(player):
    return [item.label for item in player.live._overlays.panel.items()]


def point_at(player, label):
    while label not in next(row for row in player.look().splitlines() if "▸" in row):
        assert label in rows(player)
        player.type("↓")
    return player


@pytest.mark.parametrize("key", "re")
def test_an_editor_holds_the_start_for_as_long_as_it_is_open(key):
    player = Player(lobby(starts_at=3)).type(key)
    assert player.sent == [HoldStart(True)]
    assert player.type("⎋").sent == [HoldStart(True), HoldStart(False)]


def test_the_editor_leads_with_few_rules_and_any_that_is_not_as_usual():
    leading = ["Preset", "Largest hand", "Trump", "Bidding", "Opp/ned", "Scoring", "Stake for a point"]
    assert rows(Player(lobby()).type("r")) == [*leading, "More rules…"]
    player = Player(lobby(hints=True)).type("r")
    assert rows(point_at(player, "Hints").type("→")) == [*leading, "Hints", "More rules…"]


@pytest.mark.parametrize(
    ("label", "without", "with_"),
    [
        ("Who moves under opp/ned", lobby(), lobby(opp_ned=True)),
        ("Opp/ned", lobby(bidding="hook"), lobby(bidding="in-turn")),
        ("Middle round", lobby(rounds="up", middle="once"), lobby()),
        ("Scoring", lobby(made=(5,), missed=(-5,)), lobby(made=(5,))),
        ("Knockouts at a large table", lobby(NAMES[:5]), lobby(NAMES[:6])),
        ("Knockouts at a large table", lobby(NAMES[:6], max_cards=8), lobby(starts_at=6)),
    ],
)
def test_a_rule_that_has_no_say_just_now_is_hidden(label, without, with_):
    assert [label in rows(Player(table).type("r↑⏎")) for table in (without, with_)] == [False, True]


def test_the_cursor_stays_on_its_rule_when_a_guest_brings_another_into_play():
    player = point_at(Player(lobby(NAMES[:5])).type("r↑⏎"), "Hints")
    player.tell(lobby(NAMES[:6]))
    assert rules_sent(player.type("→")) == [HouseRules(hints=True)]


def test_the_editor_leads_with_the_presets_then_the_saved_ones_and_comes_back_to_the_own_rules(tmp_path):
    own, saved = HouseRules(hints=True), HouseRules(max_cards=3)
    Presets(tmp_path).save("hytta", saved)
    player = Player(lobby(hints=True), home=tmp_path).type("r" + "→" * (len(PRESETS) + 2))
    assert rules_sent(player) == [*PRESETS.values(), saved, own]


def test_the_editor_saves_a_preset(tmp_path):
    player = Player(lobby(forehead=True), home=tmp_path).type("r↑⏎")
    player.live.field.submit("hytta")
    assert Presets(tmp_path).find("hytta") == HouseRules(forehead=True) and "hytta" in player.look()


@pytest.mark.parametrize("language", ["en", "nb"])
@pytest.mark.parametrize("field", [each.name for each in fields(HouseRules)])
def test_every_rule_can_be_changed_and_is_explained_in_the_screens_own_words(field, language):
    english = {choice for rule in RULES.values() for choice in rule.choices} - {"setesdal", "standard"}
    player = Player(lobby(NAMES[:7], opp_ned=True), language=language).type("r↑⏎")
    menu = player.live._overlays.panel
    [rule] = [rule for rule in RULES.values() if rule.field == field]
    menu.cursor = [item.name for item in menu.items()].index(rule.name)
    for _ in rule.steps or [None]:
        shown, item = player.type("→").look(), menu.items()[menu.cursor]
        assert item.value in shown and item.about.split()[-1] in shown and "--" not in item.about
        if rule.name in ("trump", "made", "missed", "stake"):
            typed = player.type("⏎").live.field.value
            player.live.field.submit(typed if rule.steps else "-1")
            item = item._replace(value=typed)
        assert language == "en" or english.isdisjoint(re.findall(r"[\w-]+", f"{item.about} {item.value}"))
    assert any(
        getattr(rules, field) != getattr(HouseRules(opp_ned=True), field) for rules in rules_sent(player)
    )


@pytest.mark.parametrize("language", ["en", "nb"])
def test_a_list_of_trumps_can_be_typed_on_as_it_is_shown(language):
    field = Player(lobby(trump="clubs,none"), language=language).type("r↓↓⏎").live
    field.field.submit(field.field.value + ", ♠")
    assert field.state.sent_rules.trump == "clubs,none,spades"


def test_the_hook_turns_opp_ned_off():
    player = point_at(Player(lobby(opp_ned=True)).type("r"), "Bidding").type("←")
    assert rules_sent(player) == [HouseRules(bidding="hook")]


def test_beside_an_old_release_the_editor_skips_what_it_cannot_play_and_forgets_what_was_refused():
    player = Player(structs.replace(lobby(max_cards=10), protocol=1)).type("r↓→")
    assert player.sent[-1].rules.max_cards == 1
    player.tell(structs.replace(lobby(max_cards=1), protocol=1))
    assert player.type("↓↓→").sent[-1].rules.bidding == "in-turn"
    player.tell(notices.Refused(CommandRefused("table.not-started")))
    assert player.type("↑↑→").sent[-1].rules == HouseRules(max_cards=2)


@pytest.mark.parametrize("language", ["en", "nb"])
def test_a_full_lobby_shows_its_club_and_its_games_and_still_all_ten_players(language):
    shown = Player(evening(PLAYED, players=NAMES, password=True), language=language).look()
    assert re.search(r"(Club|Klubb): Tirsdag\. (Settled with|Gjøres opp med) 1 ", shown)
    assert all(name in shown for name in NAMES) and re.search("e (evening|kvelden)", shown)


def test_a_guest_reads_each_game_and_the_doubtful_one_is_on_the_lobby_itself():
    player = Player(evening(PLAYED, INVENTED, players=NAMES[:3], you=2))
    assert "Only Ola brings 1." in player.look().splitlines()[4]
    assert (
        "Game 1, in: Kari, Ola and Åse, 0.50 kr a point. Brought by Kari and Ola." in player.type("e").look()
    )
    assert player.sent == []


def test_the_host_ticks_the_game_that_the_cursor_was_on_though_the_list_has_changed():
    player = Player(evening(INVENTED)).type("e↓↓")
    player.tell(evening(PLAYED, INVENTED))
    assert player.type("⏎↑↑⏎").sent[1:] == [TickGame(game(2), False), NewEvening(True)]


def test_the_host_turns_through_the_known_clubs_or_types_a_name():
    player = Player(evening()).type("e→←⏎")
    player.live.field.submit("x" * 41)
    assert "from 1 to 40 characters" in player.look()
    player.live.field.submit("Onsdag")
    assert player.sent[1:] == [SetClub("Hytta"), SetClub(None), SetClub("Onsdag")]


def test_a_numbered_guest_is_told_how_to_change_name():
    player = Player(lobby(("Nina", "Nina 2"), you=1))
    assert "so you are Nina 2. Press u" in player.look()
    player.type("u").live.field.submit(" Gro ")
    assert player.sent == [Rename("Gro")] and player.live.field is None


def test_a_second_window_asks_until_it_has_a_name():
    player = Player(notices.NeedName("Nina"))
    assert "Nina is at this table already" in player.look()
    for typed in " ", "Gro":
        player.live.field.submit(typed)
    assert player.sent == [Rename("Gro")]


def test_turning_through_the_presets_leaves_none_of_their_rows_behind():
    player = Player(lobby()).type("r")
    first = rows(player)
    assert "Middle round" in rows(player.type("→→→"))
    assert rows(player.type("→→")) == first


def test_a_lobby_that_has_opened_no_longer_says_that_we_wait_for_it():
    player = Player(lobby(("Ola",)), notices.Status("join.rematch", name="Kari"))
    assert "Waiting for Kari to open the rematch" in player.look()
    player.tell(lobby(("Kari", "Ola"), you=1))
    assert "Waiting for Kari to open the rematch" not in player.look()


@pytest.mark.parametrize(("language", "row"), [("en", "Table code…"), ("nb", "Bordkode …")])
def test_a_row_that_opens_a_page_has_its_languages_ellipsis(language, row):
    assert row in rows(Player(lobby(), language=language).type("⎋"))

"""Command lines as people type and paste them."""

import pytest

from p2p_selbu.game.rules import HouseRules
from p2p_selbu.net.addresses import parse_address


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--trump ingen", {"trump": "none"}),
        ("--trumf Setesdal", {"trump": "setesdal"}),
        ("--trump no trump", {"trump": "none"}),
        ("--trump rotating", {"trump": "clubs,diamonds,hearts,spades"}),
        ("--trump Spar", {"trump": "spades"}),
        ("--trump kløver, uten trumf og hjerter", {"trump": "clubs,none,hearts"}),
        ("--trump ♣♦", {"trump": "clubs,diamonds"}),
        ("--trump pictures none", {"trump": "pictures-none"}),
        ("--melding etter tur --panne", {"bidding": "in-turn", "forehead": True}),
        ("--lead highest --dealer worst miss", {"lead": "highest-bid", "dealer": "worst-miss"}),
        ("--middle 1 --mover første --rounds up", {"middle": "once", "mover": "first", "rounds": "up"}),
        ("--rounds up down", {"rounds": "up-down"}),
        ("--made 10, 15", {"made": (10, 15)}),
        ("--made=10 15 --hints", {"made": (10, 15), "hints": True}),
        ("--missed -5, -15", {"missed": (-5, -15)}),
        ("–missed –5 , —15", {"missed": (-5, -15)}),
        ("--rounds up/down", {"rounds": "up-down"}),
        ("--rounds ned opp", {"rounds": "down-up"}),
        ("--rounds down–up", {"rounds": "down-up"}),
        ("--turn-seconds 30s", {"turn_seconds": 30}),
        ("--turn-seconds 2 min", {"turn_seconds": 120}),
        ("--opp-ned on", {"opp_ned": True}),
        ("--opp-ned=av", {}),
        ("--knockout nei", {"knockout": False}),
        ("--no-knockout off", {}),
        ("—max–cards 3", {"max_cards": 3}),
        ("-max-cards 3", {"max_cards": 3}),
        ("--Max_Cards=3", {"max_cards": 3}),
        ("--again off --scoring “zero five”", {"scoring": "zero-five"}),
    ],
)
def test_a_house_rule_is_read_as_it_was_meant(seated, typed, meant):
    assert seated(f"play {typed}")[2].rules == HouseRules(**meant)


@pytest.mark.parametrize("typed", ["“Kari Nordmann”", "«Kari Nordmann»", "'‘Kari Nordmann’'"])
def test_curly_quotes_hold_a_name_together_and_are_no_part_of_it(seated, typed):
    assert seated(f"join --name {typed} 127.0.0.1")[1].name == "Kari Nordmann"


@pytest.mark.parametrize("password", ["-bot", "“x”", "a=b", "—"])
def test_a_password_is_taken_exactly_as_typed(seated, password):
    assert seated(f"host --password {password}")[1].password == password


@pytest.mark.parametrize(
    "typed",
    [
        "127.0.0.1 7581",
        "127.0.0.1 : 7581",
        "selbu-p2p join 127.0.0.1:7581",
        "Kom hit -> 127.0.0.1:7581 ! --name Per",
        "--patience 2 min 127.0.0.1:7581",
    ],
)
def test_an_address_may_come_in_several_words(seated, typed):
    note = "selbu-p2p: The address is read as 127.0.0.1:7581. “Kom hit -> !” is not used.\n"
    assert str(parse_address(seated(f"join {typed}", note * ("Kom" in typed))[2])) == "127.0.0.1:7581"


def test_commands_options_and_levels_may_be_norwegian(seated):
    _, settings, table = seated("spill --navn Åse --bot lett --boter 2 --bot-level STERK")
    assert (settings.name, settings.bot, table.bots, table.bot_level) == ("Åse", "easy", 2, "strong")


@pytest.mark.parametrize("typed", ["--lang no", "--lang nb_NO.UTF-8", "—lang norsk", "--språk=Bokmål"])
def test_norwegian_goes_by_any_of_its_names(selbu, typed):
    assert selbu(f"{typed} history")[1].startswith("Ingen spill")
    assert "tar et helt tall" in selbu(f"play --bots x {typed}")[2]


@pytest.mark.usefixtures("seated")
def test_points_for_a_miss_keep_their_meaning_with_a_warning(selbu):
    status, _, warning = selbu("play --missed 5,10")
    assert (status, warning.count("\n")) == (0, 1)
    assert "-5,-10" in warning


def test_the_full_screen_is_given_the_warning_in_place_of_standard_error(selbu, monkeypatch):
    told = []
    monkeypatch.setattr("p2p_selbu.cli.console.is_terminal", lambda: True)
    monkeypatch.setattr("p2p_selbu.ui.tui.app.run", lambda visit, texts, presets, notes: told.extend(notes))
    assert selbu("play --ui tui --bots 1 --max-cards 1 --missed 5") == (0, "", "")
    assert [note.key for note in told] == ["option.misses-pay"]


@pytest.mark.usefixtures("seated")
@pytest.mark.parametrize(
    ("rules", "is_told"),
    [
        ("--preset oh-hell --missed -5", True),
        ("--preset plump --max-cards 3 --missed -5", True),
        ("--preset bondebridge --missed -5", True),
        ("--preset oh-hell --missed -5 --vripoeng av", False),
        ("--preset oh-hell", False),
        ("--preset setesdal --no-knockout --missed -5", False),
    ],
)
def test_a_penalty_in_another_game_warns_that_a_perfect_vri_escapes_it(selbu, rules, is_told):
    status, _, warning = selbu(f"play {rules}")
    assert (status, "vri-points off" in warning) == (0, is_told)

"""What the command line hands to a session. No session is run."""

from p2p_selbu.game.rules import HouseRules
from p2p_selbu.store.history import games as history
from tests.cli.test_club_history import fill
from tests.store.history.made_up import record
from tests.store.test_clubs import NAMESAKE, TUESDAY, sit


def test_play_is_three_normal_bots_in_plain_lines_off_a_terminal(seated, tmp_path):
    screen, options, table_settings = seated("play")
    assert (screen, options.home, options.patience, options.interactive) == ("plain", tmp_path, 120, False)
    assert (table_settings.bots, table_settings.bot_level, table_settings.rules) == (
        3,
        "normal",
        HouseRules(),
    )


def test_every_house_rule_reaches_the_table(seated):
    *_, table_settings = seated(
        "host --rounds down-up --max-cards 4 --trump setesdal --scoring squares --made 10,15 "
        "--missed=-5,-15,-35,-75 --opp-ned --vri-points 7 --no-knockout --hints --turn-seconds 20"
    )
    assert table_settings.rules == HouseRules(
        rounds="down-up", max_cards=4, trump="setesdal", scoring="squares", made=(10, 15),
        missed=(-5, -15, -35, -75), opp_ned=True, vri_points=7, knockout=False, hints=True, turn_seconds=20,
    )  # fmt: skip
    assert (table_settings.players, table_settings.bots) == (None, 0)


def test_rules_beside_again_override_the_last_games(seated, monkeypatch):
    last = HouseRules(max_cards=3, trump="none", made=(1, 2), opp_ned=True, knockout=False, turn_seconds=9)
    monkeypatch.setattr(history, "last_rules", lambda home: last)
    assert seated("host --again")[2].rules == last
    changed = seated(
        "host --again --max-cards 10 --no-opp-ned --knockout --turn-seconds none --scoring squares"
    )
    assert changed[2].rules == HouseRules(trump="none", scoring="squares")


def test_join_passes_on_the_address_and_the_seats_options(seated):
    screen, options, address, *flags = seated("join 127.0.0.1:9 --ui json --bot easy --patience 0 --name Åse")
    assert (screen, address, flags) == ("json", "127.0.0.1:9", [False, False, None])
    assert (options.bot, options.patience, options.name) == ("easy", 0, "Åse")
    assert seated("join --watch")[2:] == (None, True, False, None)


def test_taking_over_asks_late_and_under_that_seats_name_unless_another_is_given(seated):
    _, options, *rest = seated("join --take-over Eirik")
    assert (options.name, rest) == ("Eirik", [None, False, True, "Eirik"])
    assert seated("join --late --take-over Eirik --name Per")[1].name == "Per"
    assert seated("join --late")[2:] == (None, False, True, None)


def test_the_password_option_beats_the_environment_and_resume_uses_neither(seated, monkeypatch):
    monkeypatch.setenv("SELBU_PASSWORD", "blåbær")
    assert seated("join")[1].password == "blåbær"
    assert seated("host --password multe")[1].password == "multe"
    assert seated("resume")[1].password is None


def test_a_terminal_remembers_the_name_the_language_and_the_forced_card_and_a_pipe_does_not(
    seated, selbu, monkeypatch
):
    with monkeypatch.context() as terminal:
        terminal.setattr("p2p_selbu.cli.console.is_terminal", lambda: True)
        seated("play --ui plain --name Åse --lang norsk --pace rask --play-forced")
        settings = seated("host --ui plain")[1]
        assert (settings.name, settings.usual_name, settings.plays_forced) == (None, "Åse", True)
        assert selbu("history")[1].startswith("Ingen spill")
        assert "tar et helt tall" in selbu("play --bots x")[2]
    settings = seated("host")[1]
    assert (settings.usual_name, settings.plays_forced) == (None, False)
    assert selbu("history")[1].startswith("No games")


def test_a_known_club_opens_with_its_rules_under_any_that_are_given_and_another_name_is_a_new_club(
    seated, tmp_path
):
    sit(tmp_path, TUESDAY, "Ola", stake=50, max_cards=3)
    table = seated("host --club blåklokka --max-cards 5 --new-evening")[2]
    assert (table.club, table.rules, table.new_evening) == (TUESDAY, HouseRules(stake=50, max_cards=5), True)
    assert seated("host --club blåklokka --preset setesdal")[2].rules == HouseRules(trump="setesdal")
    table = seated("host --club «Hytta»")[2]
    assert (table.club.name, table.rules) == ("Hytta", HouseRules()) and table.club.id != TUESDAY.id
    assert seated("host")[2].club is None


def test_a_club_that_only_the_game_files_name_is_hosted_and_not_made_anew(seated, tmp_path):
    fill(tmp_path, [record(number, {"Kari": 1, "Ola": 2}, club=TUESDAY, stake=number) for number in (2, 1)])
    table = seated("host --club blåklokka")[2]
    assert (table.club, table.rules.stake) == (TUESDAY, 2)


def test_again_keeps_the_club_only_if_the_last_game_was_the_clubs(seated, tmp_path, monkeypatch):
    sit(tmp_path, TUESDAY, "Ola", stake=50)
    monkeypatch.setattr(history, "last_rules", lambda home: HouseRules(stake=50))
    assert [seated(f"host --again {more}")[2].club for more in ("", "--club none")] == [TUESDAY, None]
    monkeypatch.setattr(history, "last_rules", lambda home: HouseRules(max_cards=1))
    assert seated("host --again")[2].club is None


def test_the_host_is_told_which_of_two_clubs_with_one_name_is_meant(seated, selbu, tmp_path):
    for club, guest in (TUESDAY, "Ola"), (TUESDAY, "Ola"), (NAMESAKE, "Per"):
        sit(tmp_path, club, guest)
    told = " ".join(selbu("host --club Blåklokka")[2].split())
    assert "last had Kari and Ola" in told and '--club "blåklokka 2"' in told
    assert selbu("host --club", "x" * 41)[0] == 2

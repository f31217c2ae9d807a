from dataclasses import replace
from types import SimpleNamespace

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from p2p_selbu.client import commands, notices
from p2p_selbu.client.interface import Paused
from p2p_selbu.client.preferences import Preferences
from p2p_selbu.client.visit import Visit
from p2p_selbu.errors import Problem
from p2p_selbu.game import events
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui.plain import screen as plain
from tests.game.playing import play_game, seen_by
from tests.ui.scripted import dealt, lobby, needs_pty

TABLES = tuple(notices.FoundTable(host, ("127.0.0.1:7580",), 2, False, False) for host in ("Kari", "Åse"))
RESULT = events.Result((11, 0, 10), (0,), (0, 11, 1), 12, True)
LEADING = dealt("H2 HT ST", bids=(1, 1, 0))


def on_a_terminal(test):
    return needs_pty(pytest.mark.usefixtures("with_and_without_editing")(test))


def test_unreadable_illegal_and_ambiguous_lines_are_told_apart_and_asked_again(perform):
    async def script(stage):
        stage.ask(LEADING)
        stage.type("banana\nspar ess\n10\nhjerter")
        assert await stage.move() == BY_CODE["HT"]

    assert perform(plain, script).text.splitlines()[-6:] == [
        "Your card? You lead, so any will do.",
        "I cannot read 'banana' as a card. Try H10, hearts 10 or ace of spades, or type help.",
        "Your card? You lead, so any will do.",
        "You do not hold the ace of spades.",
        "Your card? You lead, so any will do.",
        "Which card do you mean: the 10 of hearts or the 10 of spades?",
    ]


def test_piped_moves_wait_for_one_question_each(perform):
    async def script(stage):
        stage.type("start\n1\n\nH2\nsay done")
        stage.keyboard.close()
        stage.emit(lobby())
        assert await stage.command() == commands.Begin()
        await wait_all_tasks_blocked()
        stage.ask(dealt("H2 HT ST"))
        assert await stage.command() == commands.Answer(1)
        await wait_all_tasks_blocked()  # the first question is still open, but it has had its answer
        stage.emit(notices.Answered(1, "you"))
        stage.ask(LEADING)
        assert await stage.move() == BY_CODE["H2"]
        assert [await stage.command(), await stage.command()] == [commands.Say("done"), commands.InputEnded()]

    assert "wanted now" not in perform(plain, script).text


@pytest.mark.parametrize(
    ("told", "refusal"),
    [
        (dealt("H2", seat=None), "It is not your turn."),
        ([*dealt("H2"), notices.AutoChanged(True)], "A bot is playing for you."),
    ],
)
def test_a_piped_move_that_will_never_be_asked_for_blocks_nothing(perform, told, refusal):
    async def script(stage):
        stage.emit(*told)
        stage.type("1\nleave")
        assert await stage.command() == commands.LeaveTable()

    assert refusal in perform(plain, script).text


def test_a_hosts_piped_move_does_not_wait_for_a_game_that_nothing_starts(perform):
    async def script(stage):
        stage.emit(lobby())
        stage.type("1\nstart\n1")
        stage.keyboard.close()
        assert await stage.command() == commands.Begin()
        stage.emit(notices.Refused(Problem("lobby.too-few")))
        assert await stage.command() == commands.InputEnded()

    assert perform(plain, script).text.count("The game has not started yet.") == 2


def test_each_lobby_line_builds_on_the_one_before(perform):
    async def script(stage):
        stage.emit(lobby())
        stage.type("set max-cards 1\nset hints\nremove Ola\nremove Bjørn")
        for command, outcome in [
            (commands.SetRules(HouseRules(max_cards=1)), lobby(max_cards=1)),
            (commands.SetRules(HouseRules(max_cards=1, hints=True)), lobby(max_cards=1, hints=True)),
            (commands.Remove(1), lobby(("Kari", "Bjørn"))),
            (commands.Remove(1), lobby(("Kari",))),
        ]:
            assert await stage.command() == command
            await wait_all_tasks_blocked()
            stage.emit(outcome)

    perform(plain, script)


def test_a_move_that_the_session_refuses_can_be_made_again(perform):
    async def script(stage):
        stage.ask(LEADING)
        stage.type("h2\nh2")
        await stage.command()
        stage.emit(notices.Refused(Problem("move.not-your-turn")))
        assert await stage.move() == BY_CODE["H2"]

    perform(plain, script)


def test_a_failure_comes_out_bare_after_the_lines_before_it(perform):
    async def script(stage):
        stage.ask(dealt("H2"))
        raise Problem("move.not-your-turn")

    with pytest.raises(Problem):
        perform(plain, script)
    assert perform.stage.text.endswith("Your bid, 0 to 1?\n")


@pytest.mark.parametrize("seat", [0, None])
def test_ctrl_c_tells_a_player_how_to_come_back(perform, seat):
    async def script(stage):
        stage.emit(*dealt("H2", seat=seat))
        await stage.sees("Trump is")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        perform(plain, script)
    assert ("selbu-p2p resume" in perform.stage.text) == (seat == 0)


def test_a_pipe_gets_no_bell_no_rematch_and_only_what_it_can_encode(perform):
    async def script(stage):
        stage.ask(dealt("H2"))
        stage.emit(RESULT, notices.End(RESULT, "ff", "a.selbu"))

    shown = perform(plain, script, script, encoding="ascii").shown.decode("ascii")
    assert "Bjorn: 10 points, difference 1" in shown
    assert "\a" not in shown
    assert "again" not in shown


@on_a_terminal
def test_a_move_typed_out_of_turn_is_not_saved_for_later(perform):
    async def script(stage):
        stage.emit(lobby(), *dealt("H2 HT", bids=(1, 1, 1), led="H3")[:-1])
        await stage.sees("Bjørn is next.")
        stage.type("HT")
        await stage.sees("It is not your turn.")
        stage.ask(dealt("H2 HT", bids=(1, 1, 1), led="H3"))
        await stage.sees("Follow suit with the 2 of hearts or the 10 of hearts.")
        stage.type("2")
        assert await stage.move() == BY_CODE["H2"]

    perform(plain, script, terminal=True)


@on_a_terminal
def test_the_bell_rings_and_enter_plays_a_card_only_when_there_is_no_choice(perform):
    async def script(stage):
        stage.ask(LEADING)
        await stage.sees("\a")
        stage.type("")
        await stage.sees("Your card?")
        stage.type("H10")
        await stage.move()
        stage.ask(dealt("H2 ST", bids=(1, 1, 1), led="H3"))
        await stage.sees("Enter plays the 2 of hearts.")
        stage.type("")
        assert await stage.move() == BY_CODE["H2"]

    perform(plain, script, terminal=True)


@on_a_terminal
def test_leaving_takes_a_yes(perform):
    async def script(stage):
        stage.ask(LEADING)
        await stage.sees("Your card?")
        stage.type("leave\nh2\nsay still here\nforlat\nJa")
        assert await stage.command() == commands.Say("still here")
        assert await stage.command() == commands.LeaveTable()

    assert "You stay." in perform(plain, script, terminal=True).text


@on_a_terminal
def test_a_table_is_chosen_and_its_password_is_typed_unseen(perform):
    async def script(stage):
        stage.emit(notices.ChooseTable(TABLES))
        await stage.sees("2: Åse's table (2 players)")
        stage.type("3\nåse")
        assert await stage.command() == commands.PickTable(1)
        for was_wrong, password in (False, "help"), (True, " blåbær"):
            stage.emit(notices.NeedPassword(was_wrong))
            await stage.sees("it will not show")
            stage.type(password)
            assert await stage.command() == commands.GivePassword(password)
        stage.emit(lobby())
        await stage.sees("Type start")
        stage.type("say seen again")
        await stage.sees("say seen again")

    shown = perform(plain, script, terminal=True).text
    assert "'3' is not one of the tables." in shown
    assert "blåbær" not in shown


@on_a_terminal
def test_the_echo_comes_back_when_a_password_is_never_given(perform):
    async def script(stage):
        stage.emit(notices.NeedPassword(False))
        await stage.sees("it will not show")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        perform(plain, script, terminal=True)
    perform.stage.type("visible")
    trio.run(perform.stage.sees, "visible")


@on_a_terminal
@pytest.mark.parametrize(("answer", "games"), [("ja", 2), ("no", 1)])
def test_a_rematch_is_offered_on_a_terminal_and_keeps_the_choice_of_forced_cards(perform, answer, games):
    async def first(stage):
        stage.ask(dealt("H2"))
        stage.emit(notices.PlayForcedChanged(True), RESULT, notices.End(RESULT, "ff", "a.selbu"))
        await stage.sees("Play again")
        stage.type(f"score\n{answer}")
        assert await stage.command() == commands.LeaveTable()

    async def second(stage):
        assert await stage.command() == commands.PlayForced(True)
        stage.ask(dealt("H3"))
        await stage.sees("Your bid")
        stage.type("0")
        assert await stage.move() == 0

    shown = perform(plain, first, second, terminal=True).text
    assert shown.count("The game begins") == games
    assert "Standings:" in shown


@on_a_terminal
def test_nobody_is_asked_for_a_rematch_whose_bot_made_every_move(perform):
    def with_bot(visit, *more):
        visit.session.settings = replace(visit.session.settings, bot="easy")
        plain.run(Visit(visit.session), *more)

    async def script(stage):
        game = play_game(players=2, max_cards=1)
        stage.emit(*game, notices.End(game[-1], "ff", "a.selbu"))

    assert "Type yes or no" not in perform(SimpleNamespace(run=with_bot), script, script, terminal=True).text


@needs_pty
@pytest.mark.parametrize(
    ("seat", "waiting", "question"),
    [
        (None, [], "Stay for the next game"),
        (None, [notices.Knocks((notices.Knock("Liv", ("Kari",), is_ours=True),))], "Stay for the next game"),
        (None, [notices.SeatHeld(1, True)], "Stay for the next game"),
        (0, [notices.AutoChanged(True)], "Play again"),
    ],
    ids=["watching", "asking", "held", "auto"],
)
def test_one_who_was_never_asked_to_move_is_offered_the_rematch(perform, seat, waiting, question):
    async def first(stage):
        game = play_game(players=2, max_cards=1)
        game = game if seat is None else seen_by(seat, game)
        stage.emit(game[0], *waiting, *game[1:], notices.End(game[-1], "ff", "a.selbu"))
        await stage.sees(question)
        stage.type("yes")
        assert await stage.command() == commands.LeaveTable()

    async def second(stage):
        stage.emit(lobby())

    assert "127.0.0.1:7580" in perform(plain, first, second, terminal=True).text


@on_a_terminal
def test_a_second_line_typed_ahead_does_not_answer_the_next_question(perform):
    async def script(stage):
        stage.ask(LEADING)
        await stage.sees("Your card?")
        stage.type("H2\nHT")
        while not stage.commands.statistics().tasks_waiting_send:
            await trio.lowlevel.checkpoint()
        await stage.sees("HT")
        stage.emit(stage.view.ask)
        await stage.sees("Your card?")
        assert await stage.command() == commands.Answer(BY_CODE["H2"])
        await stage.sees("typed before the question came")
        stage.type("ST")
        assert await stage.move() == BY_CODE["ST"]

    perform(plain, script, terminal=True)


@needs_pty
def test_pause_stops_and_says_how_to_carry_on(perform):
    async def script(stage):
        stage.ask(LEADING)
        stage.type("pause")
        await stage.command()

    with pytest.raises(Paused):
        perform(plain, script, terminal=True)
    assert "selbu-p2p resume" in perform.stage.text


@needs_pty
def test_the_end_offers_the_replay_and_has_chat(perform):
    async def script(stage):
        game = seen_by(0, play_game(players=2, max_cards=1))
        stage.ask(dealt("H2"))
        stage.emit(*game, notices.End(game[-1], "ff", "a.selbu"), notices.RematchAnswers(("Ola",), (), ()))
        await stage.sees("or replay")
        await stage.sees("For a rematch: Ola.")
        stage.type("say gg\nreprise")
        assert await stage.command() == commands.Say("gg")
        await stage.sees("Your costliest moves")
        stage.type("")
        await stage.sees("ROUND 1 OF 2")
        stage.type("r")
        await stage.sees("ROUND 2 OF 2")
        stage.type("q")
        await stage.sees("Play again")
        stage.type("nei takk")
        assert await stage.command() == commands.LeaveTable()

    assert "Score after round 2" not in perform(plain, script, script, terminal=True).text


def test_the_pace_and_forced_cards_are_set_by_typing_and_remembered(perform):
    async def script(stage):
        stage.emit(lobby())
        stage.type("tempo rolig\ntvunget på\nsay done")
        assert await stage.command() == commands.PlayForced(True)
        await stage.command()

    remembered = []
    perform(plain, script, remember=remembered.append)
    assert remembered[-1] == Preferences(pace="slow", play_forced=True)


@needs_pty
@pytest.mark.parametrize(
    ("pace", "clock", "pauses"), [("normal", None, 0), ("slow", None, 1), ("slow", 30, 0)]
)
def test_the_slow_pace_pauses_before_the_others_cards_unless_a_clock_runs(
    perform, monkeypatch, pace, clock, pauses
):
    async def script(stage):
        stage.ask(dealt("H2 HT", bids=(1, 1, 1), turn_seconds=clock))
        await stage.sees("Your card?")
        stage.type("H2")
        stage.emit(events.Play(0, await stage.move()), events.Play(1, BY_CODE["H3"]))
        await stage.sees("Ola plays")

    async def sleep(seconds):
        slept.append(seconds)
        await real_sleep(0)

    slept, real_sleep = [], trio.sleep
    monkeypatch.setattr(trio, "sleep", sleep)
    perform(plain, script, terminal=True, preferences=Preferences(pace=pace))
    assert sum(seconds > 0.5 for seconds in slept) == pauses

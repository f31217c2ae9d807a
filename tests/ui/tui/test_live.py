"""Getting to the table, the lobby, trouble during the game, and the end."""

import gc
import weakref

import pytest

from p2p_selbu.client import commands, notices
from p2p_selbu.errors import Problem
from p2p_selbu.game import engine
from p2p_selbu.game.events import Call, Out, Result, Score
from p2p_selbu.game.rules import HouseRules
from tests.ui.tui.driver import FakeSession, piloted, seated
from tests.ui.tui.stories import AWKWARD_NAMES, NAMES, deal, lobby, start, view_after, whole_game

DEALT = start(4), deal("HK")
# The rule book's example: totals 120, 131 and 98.
RESULT = Result((120, 131, 98), (1,), (11, 0, 33), 44, complete=True)
ENDED = (
    start(3),
    Score(1, (1, 0, 0), (1, 0, 1), (11, 10, 0), RESULT.totals),
    Call("anti-perfect", 2),
    RESULT,
    notices.End(RESULT, "ab", "records/game.selbu", (notices.AllTime("high", 131, (1,), 125),)),
)


@piloted
async def test_a_table_is_chosen_among_those_found():
    found = (
        notices.FoundTable("Kari", ("10.0.0.1:7580",), 3, False, False),
        notices.FoundTable("[i]Ola", ("10.0.0.2:7580",), 1, True, True),
    )
    async with seated(notices.ChooseTable(found)) as table:
        assert "1 player · started · password · 10.0.0.2:7580" in table.text
        await table.press("escape", "enter")
        await table.click("[i]Ola")
        assert table.sent == [commands.PickTable(1)]


@pytest.mark.parametrize("arrival", [lobby(NAMES), start(4)], ids=["lobby", "game"])
@piloted
async def test_a_note_from_the_command_line_waits_for_the_lobby_or_the_game(arrival):
    async with seated(notes=[Problem("preset.saved", name="fredag", path="a.toml")]) as table:
        assert "fredag" not in table.text
        await table.tell(arrival)
        assert "fredag" in table.text


@piloted
async def test_a_password_is_typed_unseen_and_a_wrong_one_says_so():
    async with seated(notices.NeedPassword(False)) as table:
        await table.press(*"bær")
        assert "bær" not in table.text and "•••" in table.text
        await table.press("enter")
        await table.tell(notices.NeedPassword(True))
        assert "That password was wrong" in table.text and "•" not in table.text
        assert table.sent == [commands.GivePassword("bær")]


@pytest.mark.parametrize("size", [(80, 24), (130, 40)])
@piloted
async def test_the_lobby_shows_who_the_rules_and_the_join_command(size):
    rules = {
        "trump": "setesdal",
        "opp_ned": True,
        "hints": True,
        "turn_seconds": 30,
        "vri_points": 5,
        "max_cards": 7,
    }
    async with seated(lobby(NAMES, you=1, **rules), notices.Chat("Per", "klar!"), size=size) as table:
        wanted = (
            *NAMES,
            "selbu-p2p join 192.168.1.23",
            "Setesdal",
            "opp/ned",
            "30 s",
            "Per: klar!",
        )
        assert [text for text in wanted if text not in table.text] == []
        await table.press("enter", "b", "r", "x", "/", "j", "a", "enter")
        assert table.sent == [commands.Say("ja")]


@piloted
async def test_the_host_adds_a_bot_removes_a_guest_and_starts():
    async with seated(lobby(AWKWARD_NAMES[:4])) as table:
        await table.press("b", "down", "enter", "x", "down", "down", "down")
        await table.tell(lobby((AWKWARD_NAMES[0], *AWKWARD_NAMES[2:4])))  # the one chosen moves up a place
        await table.press("enter")
        await table.click("Press Enter to start")
        assert table.sent == [commands.AddBot("strong"), commands.Remove(2), commands.Begin()]


@piloted
async def test_the_host_changes_the_rules_and_a_bad_list_is_kept_to_be_corrected():
    async with seated(lobby(turn_seconds=25)) as table:
        await table.press("r", "down", "left", "up", "up", "up", "right", "down", "enter")
        await table.click("Own points for a made bid")
        await table.press(*"9,x", "enter")
        assert table.find(" 9,x ")[1] == table.find("▸ Own points for a made bid")[1]
        assert "--made takes whole numbers" in table.text
        await table.press("backspace", "8", "enter")
        assert table.sent[-1] == commands.SetRules(HouseRules(max_cards=9, turn_seconds=30, made=(9, 8)))


@piloted
async def test_a_scoring_chosen_in_the_editor_replaces_the_own_lists_of_points():
    async with seated(lobby(made=(1, 2))) as table:
        await table.press("r", *["down"] * 5, "right")
        _, sent = table.sent
        assert sent.rules == HouseRules(scoring=sent.rules.scoring) != HouseRules()


@piloted
async def test_the_awaited_are_named_and_can_be_voted_out():
    async with seated(*DEALT) as table:
        assert "v vote" not in table.text
        await table.tell(notices.Waiting((2,)), notices.Voted(1, (2,)))
        assert (
            "waiting for Bjørn. Voted to go on: Ola. Press v to vote or pause." in table.text
            and "awaited" in table.text
        )
        await table.press("v", "enter", "v", "up", "enter")
        assert table.sent == [commands.Drop(2)]
        await table.tell(notices.Waiting(()))
        assert "awaited" not in table.text


@piloted
async def test_a_cheat_is_named_and_the_news_outlasts_the_new_deal():
    async with seated(*DEALT, Out(2, "cheated"), DEALT[1]) as table:
        assert "Bjørn cheated and is out." in table.text
        assert table.rows[table.find("Bjørn   ")[1] + 1].split() == ["cheated"]


@piloted
async def test_a_sjobaep_is_named_among_the_others():
    async with seated(*DEALT) as table:
        await table.press("escape", "down", "down", "down", "enter", "up", "enter")
        assert table.sent == [commands.NameSjobaep(3)]


@piloted
async def test_a_spectator_has_no_hand_and_no_keys_of_a_seat():
    async with seated(*whole_game(start(4, seat=None))[:3]) as table:
        assert "You are watching" in table.text and "pos" not in table.text
        await table.press("b", "down", "enter", "i", "1", "enter")
        assert table.sent == []


@piloted
async def test_leaving_is_confirmed_first_and_warns_of_the_bots_that_go_along():
    async with seated(start(3, owners=(None, None, 0)), Out(0, "knockout")) as table:
        await table.press("escape", "up", "enter")
        assert "your bots go too: Bjørn." in table.text
        await table.press("enter")
        assert table.sent == []
        await table.pilot.press("q", "up", "enter", "down", "enter")
        await table.wait(lambda: not table.app.is_running or table.app._exit)
    assert table.session.commands == [commands.LeaveTable()]
    assert table.app.failure is None and table.app.content.parting_words() == []


@pytest.mark.parametrize("keys", [("ctrl+c",), ("/", "ctrl+c"), ("escape", "up", "up", "enter")])
@piloted
async def test_closing_the_window_keeps_the_seat(keys):
    async with seated(*DEALT) as table:
        await table.pilot.press(*keys)
    assert isinstance(table.app.failure, KeyboardInterrupt)
    assert table.session.cancelled and table.session.commands == []
    assert "selbu-p2p resume" in table.app.content.parting_words()[0]


@piloted
async def test_the_sessions_problem_closes_the_window_and_is_passed_on():
    problem = Problem("move.not-your-turn")
    with pytest.raises(Problem) as caught:
        async with seated(lobby()) as table:
            table.session.stop(problem)
            await table.wait(lambda: table.app.failure)
    assert caught.value is problem


@piloted
async def test_a_fault_inside_textual_is_passed_on_and_not_printed(monkeypatch, capfd):
    with pytest.raises(ZeroDivisionError):
        async with seated(*DEALT) as table:
            monkeypatch.setattr(table.app.surface, "render_line", lambda y: 1 / 0)
            await table.pilot.press("p")
            await table.wait(lambda: table.app.failure)
    assert "Traceback" not in capfd.readouterr().err


@piloted
async def test_the_end_screen_has_winner_differences_margin_titles_and_stays_after_the_session():
    async with seated(*ENDED) as table:
        table.session.stop()
        await table.settle()
        lines = [row.split() for row in table.rows]
        assert "Ola wins!" in table.text and "New all-time-high: 131 (Ola)" in table.text
        assert ["1.", "Ola", "131", "0", "1/1", "winner"] in lines
        assert ["2.", "Kari", "120", "11", "1/1"] in lines
        assert ["3.", "Bjørn", "98", "33", "0/1", "anti-perfect"] in lines
        assert ["Margin", "44", "sum", "of", "differences"] in lines
        assert "rematch" not in table.text
        await table.pilot.press("q")
    words = table.app.content.parting_words()
    assert table.app.failure is None
    assert words[0] == "Ola wins with 131 points." and words[-1] == "The game is saved in your history."


@piloted
async def test_the_end_screen_has_chat_and_a_replay_that_leads_back_to_it():
    events = whole_game(start(2, max_cards=1))
    async with seated(*events, notices.End(events[-1], "ab", "game.selbu")) as table:
        await table.press("/", "g", "g", "enter")
        await table.tell(notices.Chat("Ola", "takk for spillet"))
        assert table.sent == [commands.Say("gg")] and "Ola: takk for spillet" in table.text
        await table.press("v")
        await table.wait(lambda: "The coach is going" not in table.text)
        await table.press("home")
        assert "Round 1/2" in table.text
        await table.press("escape")
        assert "Margin" in table.text


@piloted
async def test_an_unfinished_game_has_no_winner():
    events = [start(2), Out(1, "left")]
    (result,) = engine.finish(view_after(events).game)
    async with seated(*events, result, notices.End(result, "ab", "game.selbu")) as table:
        assert "has no winner" in table.text and "wins" not in table.text and "Margin" not in table.text


@piloted
async def test_the_result_is_told_even_if_the_window_closes_before_showing_it():
    events = whole_game(start(2, max_cards=1))
    async with seated() as table:
        await table.tell(*events, notices.End(events[-1], "ab", "game.selbu"))
        await table.pilot.press("ctrl+c")
    assert table.app.content.parting_words()[-1] == "The game is saved in your history."


@piloted
async def test_one_key_starts_a_rematch_once_the_old_session_is_done_and_nothing_of_it_is_kept():
    second = FakeSession()
    async with seated(*ENDED, again=second) as table:
        await table.press("r", "down", "enter")
        await table.wait(second.running.is_set)
        assert table.session.commands == [commands.LeaveTable()]
        first, table.session = weakref.ref(table.session), second
        await table.tell(lobby())
        await table.press("enter")
        assert "selbu-p2p join" in table.text and table.sent == [commands.Begin()]
        gc.collect()
        assert first() is None
    assert table.app.content.parting_words() == []

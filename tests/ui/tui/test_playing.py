"""Bidding and playing, by keys and by mouse."""

import asyncio

from textual import events

from p2p_selbu.client.commands import Answer, Auto, Say, WantHint
from p2p_selbu.client.notices import Answered, AutoChanged, Chat, Hint, Refused, Shuffling
from p2p_selbu.client.pace import CountWord, Pacer
from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Bids, Call, Committed, Play, Trick
from p2p_selbu.game.view import Ask
from tests.ui.tui.driver import piloted, seated
from tests.ui.tui.stories import cards, deal, start, whole_game

C4, H9, HK, H3 = cards("C4 H9 HK H3")
DEALT = start(2), deal("C4 H9 HK S2", seats=2)
TO_BID = *DEALT, Ask("bid", (0, 1, 2, 3, 4))
FIRST_TRICK = *DEALT, Bids((1, 2), "under"), Play(0, C4), Play(1, cards("C9")[0]), Trick(1)
TO_FOLLOW = *FIRST_TRICK, Play(1, H3), Ask("card", (H9, HK))


@piloted
async def test_a_newcomer_is_told_how_to_bid_and_a_stray_enter_bids_nothing():
    async with seated(*TO_BID) as table:
        assert "How many tricks will you take?" in table.text
        assert "Type it or use ← →, then Enter." in table.text
        await table.press("enter")
        assert "Choose a number first" in table.text
        await table.press("7")
        assert "a bid is from 0 to 4" in table.text
        await table.press("enter", "2")
        assert "Take exactly 2 and you score 12." in table.text
        assert table.sent == []
        await table.press("enter", "enter")
        assert table.sent == [Answer(2)]


@piloted
async def test_ten_is_bid_as_one_and_zero():
    hand = deal("C2 C3 C4 C5 C6 C7 C8 C9 CT CJ", seats=2)
    async with seated(start(2), hand, Ask("bid", tuple(range(11))), language="nb") as table:
        assert "Hvor mange stikk tar du?" in table.text
        await table.press("1", "0", "enter")
        assert table.sent == [Answer(10)]


@piloted
async def test_bids_stay_hidden_through_the_count_and_then_show_at_once(monkeypatch):
    monkeypatch.setattr(Pacer, "_pause_before", lambda _, update: 600 * isinstance(update, CountWord | Bids))
    async with seated(*TO_BID) as table:
        await table.click(" 3   4 ")
        await table.click("[3]")
        assert table.sent == [Answer(3)]
        await table.recount(Answered(3, "you"), Committed(0))
        assert "1 of 2 locked in" in table.text and "Ola is choosing a bid" in table.text
        await table.recount(Committed(1))
        await table.tell(Bids((3, 2), "over"))
        for count in ("ÉN,  ", "ÉN, TO,  ", "ÉN, TO, TRE!"):
            await table.press("space")
            assert count in table.text and "bid 2" not in table.text and "OVER" not in table.text
        await table.press("space")
        assert "OVERBID  5 bid, 4 tricks to take" in table.text
        assert "bid 3 won 0" in table.text and "bid 2 won 0" in table.text


@piloted
async def test_opp_ned_offers_only_the_two_neighbouring_bids():
    async with seated(
        start(2, opp_ned=True), DEALT[1], Bids((3, 1), "exact"), Ask("adjust", (2, 4))
    ) as table:
        assert "move your bid of 3 by one" in table.text
        await table.press("3", "enter", "right", "right", "enter")
        assert table.sent == [Answer(4)]


@piloted
async def test_the_arrows_pass_over_cards_that_may_not_be_played():
    async with seated(*TO_FOLLOW) as table:
        await table.press("left", "enter")
        assert table.sent == [Answer(HK)]


@piloted
async def test_an_illegal_card_says_why_and_a_legal_one_is_chosen_by_one_click_and_played_by_the_next():
    async with seated(*TO_FOLLOW) as table:
        await table.click("2♠")
        assert "You must follow suit with hearts: ♥9, ♥K." in table.text
        await table.click("2♠")
        await table.click("9♥")
        await table.pilot.hover(offset=table.find("K♥"))
        await table.click("K♥")
        assert "Enter plays ♥K" in table.text and table.sent == []
        await table.click("K♥")
        assert table.sent == [Answer(HK)]


@piloted
async def test_a_card_chosen_out_of_turn_says_so_until_the_turn_comes():
    async with seated(*FIRST_TRICK) as table:
        await table.click("K♥")
        assert "It is not your turn." in table.text
        await table.recount(*TO_FOLLOW[-2:])
        assert "not your turn" not in table.text and table.sent == []


@piloted
async def test_a_refused_answer_can_be_given_again():
    async with seated(*TO_FOLLOW) as table:
        await table.press("9", "enter")
        await table.tell(Refused(Problem("move.not-your-turn")))
        assert "It is not your turn." in table.text
        await table.press("k", "enter")
        assert table.sent == [Answer(H9), Answer(HK)]


@piloted
async def test_without_colour_illegal_cards_are_dashed_and_the_taker_is_pointed_at(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with seated(*TO_FOLLOW) as table:
        assert table.find("9♥")[1] == table.find("K♥")[1] == table.find("2♠")[1]
        assert "╎2♠ ╎" in table.text
        assert "★ trump" in table.text and "~ døske-kort" in table.text
        await table.recount(Answered(HK, "you"), Play(0, HK), Trick(0))
        assert "▶ ║K♥ ║ ◀" in table.text and "You take the trick" in table.text
        styles = [segment.style for strip in table.strips for segment in strip if segment.style]
        assert all(
            colour is None or colour.is_default for style in styles for colour in (style.color, style.bgcolor)
        )


@piloted
async def test_every_cell_has_its_own_background_so_a_light_terminal_hides_nothing():
    async with seated(*TO_FOLLOW) as table:
        await table.press("/", "x")
        assert all(
            not segment.style.bgcolor.is_default
            for strip in table.strips
            for segment in strip
            if segment.text
        )


@piloted
async def test_a_finished_trick_stays_with_its_table_talk_until_a_key_skips_the_pause(monkeypatch):
    monkeypatch.setattr("p2p_selbu.client.pace.TRICK_STAYS", 600)
    async with seated(*FIRST_TRICK) as table:
        await table.tell(Call("ryk", 1), Call("metthet"), Play(1, H3))
        assert all(
            text in table.text
            for text in ("9♣", "4♣", "Ola takes the trick", "Ryk! Ola is bust", " Metthet! ")
        )
        await table.press("space")
        assert "3♥" in table.text and "9♣" not in table.text
        await table.press("l")
        assert "The last trick" in table.text and "9♣" in table.text and "3♥" not in table.text
        await table.press("l")
        assert "3♥" in table.text


@piloted
async def test_the_bell_and_the_title_tell_of_your_turn(monkeypatch):
    async with seated(*DEALT) as table:
        bells, written = [], []
        monkeypatch.setattr(table.app, "bell", lambda: bells.append("ding"))
        monkeypatch.setattr(table.app._driver, "write", written.append)
        await table.tell(TO_BID[-1])
        await table.tell(Answered(1, "you"))
        assert bells == ["ding"]
        assert written == ["\x1b]2;▶ Your turn · Selbu-whist\x07", "\x1b]2;Selbu-whist\x07"]


@piloted
async def test_chat_keeps_what_is_typed_through_anything_that_happens():
    async with seated(*FIRST_TRICK) as table:
        await table.press("/", *"blå q")
        await table.recount(Chat("[b]Ola", "[link=x]hei[/] {0}"), Play(1, H3), Ask("card", (H9, HK)))
        await table.pilot.resize_terminal(100, 30)
        await table.settle()
        await table.click("K♥")
        await table.click("K♥")
        await table.recount(*TO_FOLLOW)
        assert "» [b]Ola: [link=x]hei[/] {0}" in table.text and "blå q" in table.rows[-1]
        await table.press("backspace", "escape", "/", "1", "enter")
        assert table.sent == [Answer(HK), Say("blå 1")]


@piloted
async def test_a_paste_reaches_the_chat_whole_and_one_too_long_is_kept_to_be_shortened():
    async with seated(*TO_BID) as table:
        table.app.post_message(events.Paste("2\r\nwho\tpays\x07\n"))
        await table.press("enter", "/")
        table.app.post_message(events.Paste("x" * 401))
        await table.press("enter")
        assert "401" in table.text
        await table.press("backspace", "enter")
        assert table.sent == [Say("2 who pays"), Say("x" * 400)]


@piloted
async def test_keys_typed_faster_than_the_screen_keep_their_order():
    async with seated(*TO_BID) as table:
        for key in ("2", "enter", "/", "q", "x", "backspace", "a", "enter"):
            table.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await table.settle()
        assert table.sent == [Answer(2), Say("qa")]


@piloted
async def test_a_hint_points_at_its_move_and_gives_the_chance():
    async with seated(start(2, owners=(None, 0)), *TO_FOLLOW[1:]) as table:
        await table.click("i hint")
        await table.tell(Hint(HK, 0.625))
        assert "62%" in table.text
        await table.press("enter")
        assert table.sent == [WantHint(), Answer(HK)]


@piloted
async def test_a_bot_holds_the_seat_until_the_same_key_takes_it_back():
    async with seated(*TO_BID) as table:
        await table.press("b", "enter")
        assert table.sent == []
        await table.press("b", "down", "enter")
        await table.tell(AutoChanged(True))
        assert "A bot is playing for you" in table.text and "How many tricks" not in table.text
        await table.recount(*DEALT)
        await table.press("B")
        assert table.sent == [Auto(True), Auto(False)]


@piloted
async def test_a_seat_that_a_bot_plays_from_the_start_is_taken_back_by_the_same_key():
    async with seated(start(2, owners=(None, 0)), DEALT[1], bot="easy") as table:
        assert "A bot is playing for you" in table.text
        await table.press("a")
        assert table.sent == [Auto(False)]


@piloted
async def test_alone_with_bots_the_seat_is_held_one_move_at_a_time_so_that_it_can_be_taken_back():
    async with seated(start(2, owners=(None, 0)), *TO_BID[1:]) as table:
        await table.press("b", "down", "enter")
        assert "A bot is playing for you" in table.text and "How many tricks" not in table.text
        await table.tell(Hint(1, 0.5))
        await table.recount(Answered(1, "you"), Bids((1, 2), "under"), Ask("card", DEALT[1].hand))
        await table.press("a")
        await table.tell(Hint(HK, 0.5))
        assert table.sent == [WantHint(), Answer(1), WantHint()]
        assert "Lead any card" in table.text


@piloted
async def test_the_turn_clock_counts_down_and_says_what_the_bot_chose():
    async with seated(start(2, turn_seconds=600), *TO_BID[1:]) as table:
        await table.wait(lambda: " 59" in table.text and "s left" in table.text)
        await table.tell(Answered(1, "clock"))
        assert "Your time ran out, so your bot chose 1." in table.text and "s left" not in table.text


@piloted
async def test_shuffling_shows_its_progress():
    async with seated(start(2)) as table:
        for done in (1, 3):
            await table.tell(Shuffling(1, done, 4))
            assert f"Shuffling {'━' * 5 * done}╌" in table.text


@piloted
async def test_the_table_survives_any_resize_and_a_large_window_gets_the_standings():
    async with seated(*TO_FOLLOW) as table:
        for size, text in (
            ((1, 1), ""),
            ((50, 15), "at least 60×22"),
            ((150, 45), "Standings"),
            ((80, 23), "K♥"),
        ):
            await table.pilot.resize_terminal(*size)
            await table.settle()
            assert text in table.text
        await table.press("9", "enter")
        assert table.sent == [Answer(H9)]


@piloted
async def test_the_pages_open_over_the_table_and_tell_when_it_is_your_turn():
    async with seated(*whole_game(start(2, max_cards=2))[:25], *TO_BID) as table:
        for key, text in (("p", "Score sheet"), ("g", "Points behind the leader"), ("n", "Chat and news")):
            await table.press(key)
            assert text in table.text and "Your turn" in table.rows[-1]
            await table.press("1", "enter", key)
        await table.press("?")
        assert "How to play" in table.text
        await table.press("end", "pageup")
        assert "sjøbæp " in "".join(table.rows[:-1])
        await table.press("escape")
        assert "How many tricks" in table.text and table.sent == []


@piloted
async def test_an_idle_table_paints_nothing_and_keeps_no_timer():
    async with seated(*TO_BID) as table:
        await table.press("/")
        await table.wait(lambda: all(timer.cancelled() for timer in asyncio.get_running_loop()._scheduled))
        frame = table.app.surface.canvas
        await table.settle()
        assert table.app.surface.canvas is frame

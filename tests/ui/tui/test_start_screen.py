from functools import partial

import pytest
from msgspec.structs import replace

from p2p_selbu.client.launcher import Join, Practise
from p2p_selbu.client.notices import FoundTable
from p2p_selbu.errors import Unreachable
from p2p_selbu.ui.tui.screens.start import StartScreen
from tests.ui.launcher import KARIS, PAUSED, SAVED, UNDER_WAY, start_menu
from tests.ui.tui.driver import piloted, showing


@piloted
async def test_the_menu_is_shown_before_the_search_ends_and_a_found_table_does_not_move_the_cursor():
    menu = start_menu(tables=(KARIS, UNDER_WAY))
    async with showing(StartScreen(menu)) as screen:
        await screen.press("down")
        assert "looking…" in screen.text
        assert "▸ Host a table" in screen.text
        menu.launcher.search_may_end.set()
        await screen.see("Join Kari")
        assert "▸ Host a table" in screen.text
        await screen.press("up", "enter")
        assert "Join or watch [b]Per's game" in screen.text
        await screen.click("Join Kari")
    assert menu.choice == Join("127.0.0.1:7580")


@piloted
async def test_a_newcomer_starts_on_learn_and_is_asked_for_a_name_before_hosting():
    menu = start_menu(name=None, first=True)
    async with showing(StartScreen(menu)) as screen:
        assert "▸ Learn" in screen.text
        await screen.click("Host a table")
        await screen.press(*"x" * 25, "enter")
        assert "at most 24 characters" in screen.text
        await screen.press("escape")
        assert menu.choice is None
        await screen.press("enter", *"Kari", "enter")
    assert (menu.choice, menu.launcher.profile.name) == ("host", "Kari")


@piloted
async def test_history_shows_the_league_and_leads_to_a_replay():
    menu = start_menu(games=(SAVED,))
    async with showing(StartScreen(menu)) as screen:
        await screen.click("History")
        await screen.see("Replay 2023-11")
        await screen.click("League table")
        assert "THE LEAGUE" in screen.text
        await screen.press("escape", "down", "enter")
    assert menu.choice == SAVED


@piloted
async def test_the_language_changes_at_once_and_practice_can_be_set_up():
    menu = start_menu()
    async with showing(StartScreen(menu)) as screen:
        await screen.click("Language / Språk")
        await screen.click("Øv")
        await screen.press("down", "left", "down", "right", "down", "left")
        assert "6 runder" in screen.text
        await screen.click("Start")
    assert (menu.choice, menu.launcher.profile.language) == (Practise(2, "strong", 3), "nb")


@pytest.mark.parametrize("size", [(60, 22), (80, 24)])
@piloted
async def test_a_failure_is_shown_with_the_menu_and_enter_carries_on(size):
    menu = start_menu(paused=(PAUSED,))
    menu.news = Unreachable("join.none-found")
    async with showing(StartScreen(menu), size) as screen:
        assert menu.texts.problem(menu.news)[:30] in screen.text
        assert "▸ Carry on" in screen.text
        await screen.press("enter")
    assert menu.choice == PAUSED


@pytest.mark.parametrize(
    ("failure", "said"), [(Unreachable("discovery.local-network"), "Local Network"), (KeyError(), "A fault")]
)
@piloted
async def test_a_search_that_fails_says_why_and_leaves_the_menu_open(failure, said, errors):
    menu = start_menu(tables=failure)
    menu.launcher.search_may_end.set()
    async with showing(StartScreen(menu), (120, 30)) as screen:
        await screen.see("cannot be searched")
        await screen.press("enter")
        assert said in " ".join(screen.text.replace("│", " ").split())
        await screen.press("escape")
        await screen.click("Learn")
    assert menu.choice == "learn"


@pytest.mark.parametrize("page", ["main", "join"])
@pytest.mark.parametrize("fate", ["lost", "pushed down", "new address first"])
@piloted
async def test_the_cursor_stays_on_its_table_whatever_the_next_search_finds(page, fate):
    ylva = FoundTable("Ylva", ("127.0.0.9:7580",), 1, started=False, password=False)
    others = tuple(replace(KARIS, addresses=(f"127.0.0.{n}:7580",)) for n in (1, 2, 3))
    moved = replace(ylva, addresses=("127.0.0.8:7580", *ylva.addresses))
    menu = start_menu()
    menu.at, menu.cursors[page] = page, ylva.addresses[0]
    menu.show_tables((KARIS, ylva))
    async with showing(StartScreen(menu)) as screen:
        found = {"lost": others, "pushed down": (*others, ylva), "new address first": (KARIS, moved)}[fate]
        for _ in range(2):
            screen.app.post(partial(menu.show_tables, found))
            await screen.settle()
        assert "▸ Join Ylva" in screen.text
        assert ("no longer found" in screen.text) == (fate == "lost")
        await screen.press("enter")
    assert menu.choice.address in moved.addresses

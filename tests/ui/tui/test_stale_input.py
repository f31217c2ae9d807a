"""Input that was meant for what stood on the screen a moment ago does not act on what has replaced it."""

import pytest

from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.input import stale
from p2p_selbu.ui.tui.input.controls import Field, Key, Press
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays
from tests.ui.tui.driver import piloted, showing


class Dialogs:
    """A screen whose dialogs do nothing to guard themselves."""

    title, frame_seconds = "", 0

    def __init__(self):
        self.overlays, self.done = Overlays(Texts("en"), "live"), []

    field = property(lambda self: self.overlays.field)
    open = close = touched = lambda *_: None

    def offered(self):
        return self.overlays.keys(
            [Key(("enter",), lambda: self.done.append("start"), "start"), Key(("x",), print)]
        )

    def paint(self, canvas):
        self.overlays.paint(canvas, [])

    def ask(self, *rows):
        self.rows = list(rows)
        items = lambda: [Item(row, lambda row=row: self.done.append(row)) for row in self.rows]  # noqa: E731
        self.overlays.show(Menu("Which?", items))


CHANGES = {
    "another dialog": (lambda screen: screen.ask("Per"), "Per"),
    "another row": (lambda screen: screen.rows.__setitem__(0, "Per"), "Per"),
    "closed": (lambda screen: screen.overlays.close_panel(), "start"),
}


@pytest.fixture
def slow_reader(monkeypatch):
    monkeypatch.setattr(stale, "REACTION_SECONDS", 60)  # so that a busy machine is quick enough


@pytest.mark.usefixtures("slow_reader")
@pytest.mark.parametrize("change", CHANGES)
@piloted
async def test_enter_and_a_click_count_only_once_a_change_can_have_been_seen(change):
    (content := Dialogs()).ask("Kari")
    act, meant = CHANGES[change]
    async with showing(content) as screen:
        place = screen.find("Kari")
        screen.app.post(lambda: act(content))
        await screen.settle()
        await screen.pilot.press("enter")
        await screen.pilot.click(offset=place)
        assert content.done == []
        await screen.press("enter")
        assert content.done == [meant]


@pytest.mark.usefixtures("slow_reader")
@piloted
async def test_quick_keys_count_in_what_the_player_opens_but_half_a_double_click_does_not():
    content = Dialogs()
    content.overlays.show(Menu("Which?", lambda: [Item("Forget", lambda: content.ask("Delete"))]))
    async with showing(content) as screen:
        place = screen.find("Forget")
        for _ in range(2):
            await screen.pilot.click(offset=place)
            await screen.settle()
        assert (screen.find("Delete"), content.done) == (place, [])
        await screen.pilot.press("enter", "escape", "enter")
        assert content.done == ["Delete", "start"]


def test_a_key_waits_half_a_second_if_it_meant_something_else_and_otherwise_only_for_the_frame():
    guard = stale.StaleInput(content := Dialogs())
    guard.painted(Canvas(1, 1, colour=True), 10)
    assert [guard.is_stale(Press("enter", at)) for at in (9.9, 10.1)] == [True, False]
    content.ask("Kari")
    guard.look()
    assert guard.is_stale(Press("enter", 19))
    guard.painted(Canvas(1, 1, colour=True), 20)
    assert [guard.is_stale(Press("enter", at)) for at in (20.4, 20.6)] == [True, False]
    assert not guard.is_stale(Press("down", 20.1))


def test_the_rest_of_a_line_is_no_command_when_its_field_has_gone():
    guard = stale.StaleInput(content := Dialogs())
    content.overlays.start_typing(Field("Name", print, print))
    guard.painted(Canvas(1, 1, colour=True), 10)
    content.overlays.stop_typing()
    guard.painted(Canvas(1, 1, colour=True), 20)
    assert all(guard.is_stale(Press("x", at, "x")) for at in (20.3, 20.6, 20.9))
    assert [guard.is_stale(Press("enter", at)) for at in (21.2, 21.5)] == [True, False]


@pytest.mark.parametrize(("key", "is_held"), [("/", False), ("down", True)])
def test_enter_counts_at_once_in_what_the_player_opens_after_a_change_but_not_after_an_arrow(key, is_held):
    guard = stale.StaleInput(content := Dialogs())
    guard.painted(Canvas(1, 1, colour=True), 10)
    content.ask("Kari")
    guard.painted(Canvas(1, 1, colour=True), 20)
    assert not guard.is_stale(Press(key, 20.1))
    content.ask("Per")
    guard.acted()
    assert guard.is_stale(Press("enter", 20.2)) == is_held

"""The QR code, as a camera sees it on a terminal of 80 by 24."""

import pytest

from tests.browser.camera import DARK, LIGHT, Terminal
from tests.netns import open_lan
from tests.phones.phone import Phone, request
from tests.processes.party import LOOPBACK, PROGRAM

DOWN = "\x1b[B"


@pytest.mark.parametrize("screen", ["tui", "plain"])
def test_the_code_scans_on_a_dark_and_a_light_terminal_however_many_have_come(screen, tmp_path):
    with Terminal([*PROGRAM, "host", "--phones", "--ui", screen, *LOOPBACK, "--home", tmp_path]) as terminal:
        url = terminal.scan(DARK)
        assert url.startswith("http://127.0.0.1:759") and request(url).status == 200
        for name in "Ola", "Per", "Gro", "Liv":
            Phone(url, name).sees("lobby").lock()
        terminal.shows("Liv")
        assert terminal.scan(DARK) == terminal.scan(LIGHT) == url


@pytest.mark.parametrize("screen", ["tui", "plain"])
def test_the_code_scans_on_a_light_terminal_without_colours_too(screen, tmp_path):
    words = "host", "--phones", "--ui", screen, *LOOPBACK, "--home", tmp_path
    with Terminal([*PROGRAM, *words], NO_COLOR="1") as terminal:
        assert terminal.scan(LIGHT) == terminal.scan(DARK)


def test_plain_mode_lets_phones_in_during_a_game_and_shows_a_code_for_one_seat(tmp_path):
    words = "host", "--players", 2, "--bots", 1, "--ui", "plain", *LOOPBACK, "--home", tmp_path
    with Terminal([*PROGRAM, *words]) as terminal:
        terminal.shows("Your bid")
        terminal.type("mobiler\r")
        url = terminal.scan()
        old = Phone(url, "Ola")
        terminal.shows("admit Ola")
        terminal.type("phones code ol\r")
        assert Phone(terminal.scan(LIGHT, other_than=url), "").url != old.url
        old.sees("message")


@pytest.mark.parametrize("screen", ["tui", "plain"])
def test_the_longest_address_can_be_chosen_and_scans_too(screen, tmp_path):
    longest = "fd75:1111:2222:3333:4444:5555:6666:7777"
    with open_lan() as lan:
        laptop = lan.add_host(plugged_in=False)
        lan.plug(laptop, "eth0", "10.75.0.9/24", f"{longest}/64")
        with Terminal(
            laptop.command([*PROGRAM, "host", "--phones", "--ui", screen, "--home", tmp_path])
        ) as terminal:
            first = terminal.scan()
            assert first.startswith("http://10.75.0.9:7590/")
            if screen == "tui":
                terminal.type("m")
                terminal.shows("Renew")
            terminal.type(DOWN * 2 + "\r" if screen == "tui" else f"phones address {longest}\r")
            assert terminal.scan(LIGHT, other_than=first) == first.replace("10.75.0.9", f"[{longest}]")

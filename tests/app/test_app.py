"""Each part of the program that PyInstaller could have left out is there."""

import os
import re
import select
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from p2p_selbu import __version__
from scripts.environment import ROOT, requirements
from tests.netns import open_lan
from tests.phones.phone import check_serves
from tests.processes.party import PATIENCE
from tests.processes.story import check_same_game, check_story
from tests.releases.builds import TODAY, Build

# Wine's console moves the cursor where another would print spaces, so they are left out too.
NOT_LETTERS = re.compile(rb"\x1b\[[0-9;?<>$ ]*[a-zA-Z]|\s")


@contextmanager
def on_a_terminal(app, *words):
    """Gives a function that types some keys and then waits until a text is shown."""
    termios = pytest.importorskip("termios")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (40, 120))

    def shows(text, *, after=""):
        os.write(ours, after.encode())
        shown, deadline = b"", time.monotonic() + PATIENCE
        while NOT_LETTERS.sub(b"", text.encode()) not in NOT_LETTERS.sub(b"", shown):
            assert time.monotonic() < deadline and process.poll() is None, shown[-3000:].decode(
                errors="replace"
            )
            if select.select([ours], [], [], 0.2)[0]:
                shown += os.read(ours, 1 << 16)

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([*app.program, *map(str, words)], start_new_session=True, **streams)
    try:
        yield shows
    finally:
        os.close(ours)
        os.close(theirs)
        process.terminate()
        process.wait(PATIENCE)


def test_the_strong_bot_plays_and_gives_a_hint(app, party):
    player = app.seat(
        party, "Kari", "play", "--bots", 2, "--bot-level", "strong", "--max-cards", 2, "--hints"
    )
    player.next("ask", what="bid")
    player.send(hint=True)
    player.next("hint")
    player.play_on()
    end = check_story(player.finish())
    [record] = party.home("Kari").glob("records/*.selbu")
    assert TODAY.report("verify", record, "--json", home=party.home("Ola"))[0]["hash"] == end["hash"]


def test_it_serves_the_page_for_phones(app):
    check_serves(app.program)


def test_the_log_says_why_a_link_could_not_be_opened(app, party, tmp_path):
    host = TODAY.seat(party, "Kari", "host", "--password", "secret")
    app.seat(party, "Ola", "join", host.address, "--password", "wrong", "--log", "selbu.log").refusal()
    first, *rest = (tmp_path / "selbu.log").read_text(encoding="utf-8").splitlines()
    assert f"selbu-p2p {__version__}, join" in first
    assert any(line.endswith("has failed: link.password-wrong") for line in rest)


@pytest.mark.parametrize(("language", "question"), [("en", "How many tricks"), ("nb", "Hvor mange stikk")])
def test_the_full_screen_asks_for_a_bid_in_each_language(app, tmp_path, language, question):
    with on_a_terminal(app, "play", "--name", "Bjørn 猫", "--lang", language, "--home", tmp_path) as shows:
        shows(question)


@pytest.mark.parametrize("words", [(), ("--ui", "plain")], ids=["full-screen", "plain"])
def test_with_no_command_it_opens_the_start_menu(app_on, words):
    # The menu searches the LAN.
    with open_lan() as lan, on_a_terminal(app_on(lan.add_host()), *words) as shows:
        shows("Host a table")


def test_it_finds_a_table_and_is_found(app_on, party):
    with open_lan() as lan:
        programs = app_on(lan.add_host()).program, lan.add_host().command(TODAY.program)
        options = "--ui", "json", "--bot", "easy", "--password", "secret", "--home"
        for number, (hosts, joins) in enumerate([programs, reversed(programs)]):
            table = "host", "--players", 2, "--max-cards", 1
            host = party.start([*hosts, *table, *options, party.home(f"host{number}")])
            host.saw("listening")
            guest = party.start([*joins, "join", *options, party.home(f"guest{number}")])
            check_same_game(host.finish(), guest.finish())


def test_history_checks_large_new_records_in_worker_processes(app, tmp_path):
    records = tmp_path / "home" / "records"
    records.mkdir(parents=True)
    for name in "knockout", "game", "vote":
        shutil.copy(ROOT / "protocol" / "vectors" / f"{name}.selbu", records)
    assert sum(path.stat().st_size for path in records.iterdir()) > 1 << 20  # less is checked in one process
    [history] = app.report("history", "--json", home=records.parent)
    assert len(history["games"]) == 3


def run(app, *words, **variables):
    """Runs the file with these variables, which `env -i` would otherwise drop."""
    *before, file = app.program
    settings = [f"{name}={value}" for name, value in variables.items()] if not file.endswith(".exe") else []
    command = [*before, *settings, file, *words]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, timeout=PATIENCE)


def test_it_prints_the_licence_of_all_that_it_holds(app):
    text = run(app, "--licences").stdout.decode().replace("\r\n", "\n")
    sections = dict(re.findall(r"^={78}\n(.*)\n={78}\n\n((?s:.*?))(?=^={78}\n.*\n={78}\n\n|\Z)", text, re.M))
    by_name = {title.split()[0].lower().replace("_", "-"): body for title, body in sections.items()}
    assert "PYTHON SOFTWARE FOUNDATION LICENSE" in by_name["python"]
    assert "Apache License" in by_name["openssl"]
    assert {re.match(r"[\w-]+", line)[0] for line in requirements()} | {"pyinstaller"} <= by_name.keys()
    assert [title for title in sections if "readline" in title] == []


def test_it_writes_in_the_encoding_that_is_asked_for(app):
    assert "døske".encode("latin-1") in run(app, "rules", "døske-kort", PYTHONIOENCODING="latin-1").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_development_mode_shows_the_traceback_of_an_error_that_ends_it(app):
    if app.program[-1].endswith(".exe"):
        pytest.skip("Wine has no /dev/full")
    with open("/dev/full", "wb") as full:
        for asked in "", "1":
            command = [*app.program[:-1], f"PYTHONDEVMODE={asked}", app.program[-1], "rules"]
            said = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, timeout=PATIENCE).stderr
            assert (b"Traceback" in said, b"No space left" in said) == (bool(asked), True)


@pytest.mark.parametrize("fate", ["deleted", "replaced"])
def test_it_goes_on_when_its_file_is_gone(app, tmp_path, fate):
    *before, file = app.program
    if file.endswith(".exe"):
        pytest.skip("Windows keeps a running file from being deleted")
    copy = Path(shutil.copy(file, tmp_path / "copy"))
    records = tmp_path / "home" / "records"
    records.mkdir(parents=True)
    for name in "knockout", "game", "vote":
        shutil.copy(ROOT / "protocol" / "vectors" / f"{name}.selbu", records)
    with open_lan() as lan:  # the menu searches the LAN
        moved = Build("a copy", tuple(lan.add_host().command([*before, str(copy)])), tmp_path)
        with on_a_terminal(moved, "--ui", "plain", "--home", records.parent) as shows:
            shows("Host a table")
            copy.unlink()
            if fate == "replaced":
                copy.write_text(f"#!/bin/sh\n: > '{tmp_path}/ran'\n")
                copy.chmod(0o755)
            shows("League table", after="history\n")
            shows("Your bid", after="back\npractise\nstart\nKari\n")
    assert not (tmp_path / "ran").exists()


def test_a_start_clears_up_after_a_killed_copy_and_leaves_a_running_one(app, party, tmp_path):
    if app.program[-1].endswith(".exe"):
        pytest.skip("the temporary folder is the test's own only on Linux and macOS")
    running = app.seat(party, "Kari", "play", "--bots", 1, "--max-cards", 1)
    running.next("ask", what="bid")
    [kept] = tmp_path.glob("_MEI*")
    others = set(psutil.Process().children(recursive=True))
    app.seat(party, "Ola", "play").next("ask", what="bid")
    killed = set(psutil.Process().children(recursive=True)) - others
    for act in psutil.Process.suspend, psutil.Process.kill:  # or one would clear up after the other
        for process in killed:
            act(process)
    psutil.wait_procs(killed, timeout=2)
    assert len(list(tmp_path.glob("_MEI*"))) == 2
    assert run(app, "--version").returncode == 0
    assert list(tmp_path.glob("_MEI*")) == [kept]
    assert [path.name for path in kept.rglob("*readline*") if ".so" in path.name] == []

"""`--log FILE`, and unforeseen errors as the commands tell them."""

import json
import logging
import os
import re
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from p2p_selbu import __version__, unforeseen
from p2p_selbu.cli import log_file
from p2p_selbu.cli.app import COMMANDS
from p2p_selbu.net.discovery import announcement
from p2p_selbu.protocol import steps
from p2p_selbu.store import records
from p2p_selbu.store.history import workers
from p2p_selbu.store.journal import file as journal_file
from p2p_selbu.store.journal.format import Owner
from p2p_selbu.ui.jsonl import screen as json_lines
from tests.cli.program import run
from tests.logged_errors import plant

VECTORS = Path(__file__).parents[2] / "protocol" / "vectors"
TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}[+-]\d\d:\d\d "
LOG = logging.getLogger("p2p_selbu.test")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "selbu.log"


@pytest.mark.parametrize("line", ["play", "host --password hemmelig", "join 127.0.0.1", "resume"])
def test_each_command_that_plays_adds_to_the_file_and_begins_with_the_version(seated, path, line):
    path.write_text("earlier\n")
    seated(f"{line} --log '{path}'")
    seated(f"--logg='{path}' {line}")
    earlier, first, _, second, _ = path.read_text().splitlines()
    assert earlier == "earlier" and "hemmelig" not in path.read_text()
    assert all(
        re.match(f"{TIME}selbu-p2p {__version__}, {line.split()[0]}, ", each) for each in (first, second)
    )


def test_the_start_menu_takes_it_too(selbu, path, monkeypatch):
    monkeypatch.setattr("p2p_selbu.cli.console.is_terminal", lambda: True)
    monkeypatch.setattr(COMMANDS[""], "function", lambda **options: LOG.info("in the menu"))
    assert selbu("--log", path) == (0, "", "")
    assert "start menu" in path.read_text() and "in the menu" in path.read_text()


@pytest.mark.parametrize("name", [".", "missing/selbu.log", "pipe", "/dev/full"])
def test_a_path_that_cannot_be_written_is_one_line_before_anything_starts(selbu, tmp_path, name):
    if name in ("pipe", "/dev/full") and sys.platform != "linux":
        pytest.skip("only Linux has both")
    if name == "pipe":
        os.mkfifo(tmp_path / name)
    status, out, complaint = selbu("play --ui json --log", tmp_path / name)
    assert (status, out, complaint.count("\n")) == (1, "", 1) and "Cannot write the log" in complaint
    assert not list(tmp_path.glob("journals*"))


@pytest.mark.parametrize(
    ("name", "data"), [("a.selbu", b"SELBU-RECORD\n\0\2"), ("mine.toml", b"hints = true\n")]
)
def test_a_file_that_more_lines_would_spoil_is_left_as_it_is(selbu, tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    status, _, complaint = selbu("play --ui json --log", tmp_path / name)
    assert (status, (tmp_path / name).read_bytes()) == (1, data) and "other than a log" in complaint


def test_a_line_is_written_at_once_and_others_text_cannot_begin_another(path, monkeypatch):
    # pytest's own copy of the line would hold a lone surrogate, which xdist cannot send.
    monkeypatch.setattr(logging.getLogger("p2p_selbu"), "propagate", False)
    with log_file.writing(path, "play"):
        LOG.info("as %s", "Per\n2026-01-01\r\u2028\x85\x1b[2J\udc80 Bjørn" + "x" * 5000)
        [_, line] = path.read_text(encoding="utf-8").splitlines()
    assert r"Per\n2026-01-01\r\u2028\x85\x1b[2J\udc80 Bjørn" in line and len(line) < 1100


def test_a_flood_is_counted_and_hides_neither_other_lines_nor_an_error(path, errors, monkeypatch):
    monkeypatch.setattr(log_file, "MAX_BYTES", 20_000)
    with log_file.writing(path, "play"):
        for number in range(1000):
            LOG.info("flood %d", number)
        LOG.info("another kind")
        for _ in range(1000):
            LOG.info("long %s", "x" * 900)
        with unforeseen.contained("testing"):
            raise ZeroDivisionError
    text = path.read_text()
    assert "another kind" in text and "ZeroDivisionError" in text and "the log is full" in text
    assert re.search(r"\d{3} more were left out like this: flood", text) and len(text) < 25_000


def test_an_error_that_ends_the_program_gives_its_traceback_but_not_its_message(
    selbu, path, monkeypatch, errors
):
    def fail(visit, texts, secret="the ace of spades"):
        try:
            raise KeyError(secret)
        except KeyError as error:
            raise ExceptionGroup(secret, [ValueError(secret)]) from error

    monkeypatch.setattr(json_lines, "run", fail)
    status, _, complaint = selbu("play --ui json --log", path)
    text = path.read_text()
    assert status == 1 and "Traceback" not in complaint and "spades" not in text
    assert all(word in text for word in ("in fail", "KeyError", "ValueError", "test_log_file.py"))


def test_a_record_that_fails_is_skipped_by_name_and_reported_each_time(
    selbu, tmp_path, path, monkeypatch, errors
):
    for name in "walked", "v2-retired":
        shutil.copy(VECTORS / f"{name}.selbu", tmp_path)
    with monkeypatch.context() as patch:
        plant(patch, steps, "successor")
        for command in "history", "settle", f"history --log '{path}'":
            status, out, complaint = selbu(command)
            assert status == 0 and (out + complaint).count("--log") == 1 and "v2-retired" in out + complaint
        for command in "verify", "replay":
            status, _, complaint = selbu(command, tmp_path / "v2-retired.selbu")
            assert (status, complaint.count("\n")) == (
                1,
                1,
            ) and "v2-retired.selbu was not checked" in complaint
        table = bytes.fromhex(json.loads((VECTORS / "v2-retired.json").read_text())["table"])
        assert not list(records.of_table(tmp_path, table))
    assert len(errors) == 6 and "ZeroDivisionError" in path.read_text()
    assert len(json.loads(selbu("history --json")[1])["games"]) == 2


def test_a_record_that_fails_in_a_worker_is_reported_here(monkeypatch, errors):
    paths = [VECTORS / "v2-retired.selbu", VECTORS / "v2-held.selbu"]
    plant(monkeypatch, steps, "successor")
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    monkeypatch.setattr(workers, "started", lambda count, job: nullcontext())
    monkeypatch.setattr(workers, "_share_out", lambda paths, pipes: ((p, workers.Unchecked()) for p in paths))
    assert [path for path, _ in workers.verify(paths, parallel=True)] == paths and len(errors) == 2


def test_a_journal_that_fails_is_named(selbu, tmp_path, monkeypatch, errors):
    (file := journal_file.JournalFile.create(tmp_path, Owner(bytes(32), "Kari", None, 1))).close()
    plant(monkeypatch, journal_file, "parse")
    _, out, complaint = selbu("resume --list")
    assert file.path.name in out + complaint and "--log" in out + complaint and errors


def test_an_announcement_that_fails_costs_no_other_and_is_told_at_the_end(selbu, monkeypatch, errors):
    def seen(host):
        said = announcement.Announcement(host, host, 1, False, False)
        return announcement.Sighting(announcement.properties_of(said), ("192.0.2.1",), 7580)

    sightings = [seen("Per"), seen("Kari")]

    async def find_tables(until_first):
        return announcement.merge(sightings, [])

    monkeypatch.setattr("p2p_selbu.net.discovery.lan.find_tables", find_tables)
    plant(monkeypatch, announcement, "clean", lambda text: text == "Per")
    status, out, complaint = selbu("tables")
    assert (
        (status, complaint.count("\n"), len(errors)) == (0, 1, 1) and "Kari" in out and "--log" in complaint
    )


def test_the_help_does_not_load_logging(tmp_path):
    done = run(tmp_path, "play", "--help", PYTHONPATH=str(VECTORS.parents[1]), PYTHONPROFILEIMPORTTIME="1")
    assert b"--log FILE" in done.stdout and b" typer\n" in done.stderr and b" logging\n" not in done.stderr

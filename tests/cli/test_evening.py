"""Which games a laptop brings to a lobby and settles, and what `settle` and the screens say of them."""

import json
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from p2p_selbu.client.notices import End, Evening
from p2p_selbu.client.state import ClientState
from p2p_selbu.errors import Problem
from p2p_selbu.game.evening import GameName
from p2p_selbu.game.events import Out
from p2p_selbu.session import remembered
from p2p_selbu.store import tonight
from p2p_selbu.store.history import games as history
from p2p_selbu.store.history import lookup
from p2p_selbu.store.history.workers import summary
from p2p_selbu.ui.jsonl import writer
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.reports.settlement import evening_lines
from p2p_selbu.ui.texts import Texts
from tests.store.history.made_up import HOUR, NOON, YEAR, record
from tests.store.test_clubs import TUESDAY, sit
from tests.ui.scripted import new_visit
from tests.ui.tui.player import Player

EN = Texts("en")
NEWER = "is from a later release, so it is not used, and is left as it is."
ONE = record(1, {"Kari": 20, "Ola": 10})
TWO = record(2, {"Kari": 10, "Ola": 13, "Per": 12}, after=[ONE])
BOTH = {"Kari": 7, "Per": -1, "Ola": -6}


class Laptop:
    def __init__(self, home, selbu, monkeypatch):
        self.home, self.now, self._selbu = home, NOON + 100, selbu
        monkeypatch.setattr(time, "time", lambda: self.now)

    def plays(self, game, *, has_paused=False):
        history.remember(self.home, self._write(game), game)
        tonight.update(self.home, lambda own: own.after_end(summary(game), self.now, has_paused=has_paused))

    def sits_down(self, game):
        names = [(each.table.hex(), each.hash.hex()) for each in game.tonight]
        tonight.update(self.home, lambda own: own.after_sitting_down(game.table, names, self.now))

    def fetches(self, game):
        lookup.keep(self.home, game.hash.encode(), summary(game))

    def copies(self, game):
        lookup.refresh(self.home, new=lookup.Saved(self._write(game), summary(game)))

    def settle(self, options=""):
        status, out, error = self._selbu(f"settle --json {options}")
        assert (status, error) == (0, "")
        return json.loads(out)

    def screen(self):
        return tonight.running_score(self.home, self.now)

    def brings(self):
        return remembered._read(self.home).games

    def _write(self, game):
        (self.home / "records").mkdir(exist_ok=True)
        (path := self.home / "records" / f"{game.hash}.selbu").write_text(game.hash)
        return path


@pytest.fixture
def laptop(tmp_path, selbu, monkeypatch):
    return Laptop(tmp_path, selbu, monkeypatch)


def test_a_laptop_that_lacks_a_game_shows_no_payments_until_the_file_has_come(laptop, selbu):
    laptop.plays(TWO)
    lacking, settled = laptop.screen(), laptop.settle()
    assert (settled["missing"], settled["payments"], settled["balances"]) == ([ONE.hash], [], {})
    said = "This laptop lacks one of the evening's games, so it cannot say who pays whom."
    assert evening_lines(lacking, EN) == [said] == selbu("settle")[1].splitlines()[:1]
    assert writer.of_notice(lacking, EN) == {"event": "status", "message": said}
    laptop.fetches(ONE)
    whole, settled = laptop.screen(), laptop.settle()
    assert (settled["games"], settled["balances"], settled["agreed"]) == ([ONE.hash, TWO.hash], BOTH, True)
    assert writer.of_notice(whole, EN)["payments"] == settled["payments"]

    ending = *TWO.events[:-1], lacking, TWO.events[-1], End(TWO.events[-1], TWO.hash, "x")
    narrator = Narrator(EN, new_visit())
    assert said in [line for notice in ending for line in narrator.tell(notice)]
    assert "Ola owes Kari 6 points." in narrator.tell(whole)
    before, after = Player(*ending).look(), Player(*ending, whole).look()
    assert ("lacks one" in before, "owes" in before) == (True, False)
    assert ("lacks one" in after, "Ola owes Kari 6 points." in after) == (False, True)


def test_a_game_with_no_sum_withdraws_the_last_games_bill(laptop):
    laptop.plays(ONE)
    nothing = Evening(0, (), ())
    assert ClientState().after(laptop.screen()).after(nothing).evening is None
    assert writer.of_notice(nothing, EN) is None


def test_an_agreed_bill_does_not_follow_merged_names_or_other_games(laptop, selbu):
    other = record(3, {"Kari": 10, "Kary": 99}, laptops={"Kari": "x"}, after=[ONE, TWO], started=NOON + 100)
    laptop.plays(ONE)
    laptop.plays(TWO)
    laptop.fetches(other)
    (laptop.home / "names.json").write_text('{"version": 1, "same": {"per": "Pelle"}}')
    settled = laptop.settle()
    assert settled["balances"] == dict(laptop.screen().points) == BOTH
    assert settled["notes"] == [
        f"Not in this bill: the game of {EN.when(NOON + 100)}, between Kari and Kary."
    ]
    assert "own sum" not in selbu("settle")[1]
    assert "own sum" in selbu("settle --since 1.1.2020")[1]


@pytest.mark.parametrize("protocol", [2, 3])
@pytest.mark.parametrize("wrong", [YEAR, 3 * HOUR, -YEAR])
def test_a_hosts_clock_neither_keeps_a_game_in_later_evenings_nor_out_of_its_own(laptop, protocol, wrong):
    first = record(1, {"Kari": 20, "Ola": 10}, started=NOON + wrong, protocol=protocol)
    laptop.plays(first)
    laptop.plays(record(2, {"Kari": 20, "Ola": 10}, after=[first] * (protocol == 3), protocol=protocol))
    assert laptop.settle()["balances"] == dict(laptop.screen().points) == {"Kari": 20, "Ola": -20}
    laptop.now += 24 * HOUR
    laptop.plays(record(3, {"Kari": 10, "Ola": 11}, started=laptop.now, protocol=protocol))
    for later in 0, 2 * YEAR:
        laptop.now += later
        assert laptop.settle()["balances"] == dict(laptop.screen().points) == {"Ola": 1, "Kari": -1}
    assert laptop.screen().is_own == (protocol == 2)


@pytest.mark.parametrize(("later", "is_open"), [(8 * HOUR - 1, True), (8 * HOUR, False), (-8 * HOUR, False)])
def test_the_evening_is_over_eight_hours_from_its_last_games_end_in_either_direction(laptop, later, is_open):
    laptop.plays(TWO)
    laptop.now += later
    assert laptop.brings() == (ONE.name, TWO.name) * is_open


@pytest.mark.parametrize(("games", "brought"), [(63, 63), (64, 0)])
def test_at_64_games_a_new_evening_opens(laptop, games, brought):
    earlier = tuple(GameName(bytes([n]) * 32, bytes([n]) * 32) for n in range(1, games))
    laptop.plays(replace(ONE, tonight=earlier))
    assert len(laptop.brings()) == brought


def test_with_no_evening_file_the_last_run_counts_but_not_one_in_the_future(laptop):
    games = [
        record(number, {"Kari": 20, "Ola": 10}, started=NOON + hours * HOUR, protocol=2)
        for number, hours in enumerate([-20, -7, 0, 24 * 365])
    ]
    for game in games:
        laptop.copies(game)
    assert laptop.settle()["games"] == [games[1].hash, games[2].hash]
    assert laptop.brings() == (games[1].name, games[2].name)


@pytest.mark.parametrize("started", [NOON - YEAR, NOON + 50, NOON + YEAR])
def test_a_copied_game_that_names_our_last_gives_its_tables_bill(laptop, started):
    laptop.plays(ONE)
    laptop.copies(replace(TWO, started=started))
    assert (laptop.settle()["balances"], laptop.settle()["agreed"]) == (BOTH, True)


@pytest.mark.parametrize(("hours", "balance"), [(-9, 10), (-1, 13), (1, 13), (9, 3)])
def test_a_copied_game_of_an_older_release_counts_by_its_start(laptop, hours, balance):
    laptop.plays(record(1, {"Kari": 20, "Ola": 10}, protocol=2))
    laptop.copies(record(2, {"Kari": 13, "Ola": 10}, protocol=2, started=NOON + hours * HOUR))
    laptop.now += 10 * HOUR
    assert laptop.settle()["balances"]["Kari"] == dict(laptop.screen().points)["Kari"] == balance


def test_removing_its_file_drops_a_game_from_a_laptops_own_sum(laptop):
    for number in 1, 2:
        laptop.plays(last := record(number, {"Kari": 10 + number, "Ola": 10}, protocol=2))
    (laptop.home / "records" / f"{last.hash}.selbu").unlink()
    assert laptop.settle()["balances"] == {"Kari": 1, "Ola": -1}


@pytest.mark.parametrize("lost", [[ONE], [TWO], [ONE, TWO]])
def test_a_game_whose_file_is_lost_stays_in_an_agreed_evening_and_is_missing(laptop, lost):
    laptop.plays(ONE)
    laptop.plays(TWO)
    for game in lost:
        (laptop.home / "records" / f"{game.hash}.selbu").unlink()
    assert (laptop.settle()["missing"], laptop.settle()["payments"]) == ([each.hash for each in lost], [])
    assert (laptop.screen().missing, laptop.brings()) == (len(lost), (ONE.name, TWO.name))


def test_a_false_ending_in_the_charter_does_not_keep_the_true_one_from_the_next_lobby(laptop):
    false = record(1, {"Kari": 0, "Ola": 99}, hash="f" * 64)
    laptop.plays(ONE)
    laptop.plays(last := record(2, {"Kari": 10, "Ola": 13}, after=[ONE, false]))
    assert laptop.brings() == (ONE.name, false.name, last.name)


@pytest.mark.parametrize("protocol", [2, 3])
def test_the_ending_that_was_kept_is_brought_in_place_of_a_removed_one(laptop, protocol):
    laptop.plays(ours := record(1, {"Kari": 20, "Ola": 10}, protocol=protocol, hash="ff" * 32))
    laptop.copies(theirs := record(1, {"Kari": 10, "Ola": 20}, protocol=protocol))
    assert (laptop.settle()["games"], laptop.brings()) == ([ours.hash], (ours.name,))
    (laptop.home / "records" / f"{ours.hash}.selbu").unlink()
    assert (laptop.settle()["games"], laptop.brings()) == ([theirs.hash], (theirs.name,))


def test_a_removed_ending_of_an_earlier_game_in_our_own_sum_is_not_brought(laptop):
    laptop.plays(ours := record(1, {"Kari": 10, "Ola": 20}, hash="ff" * 32))
    laptop.plays(last := record(2, {"Kari": 10, "Ola": 13}, protocol=2))
    laptop.copies(ONE)
    (laptop.home / "records" / f"{ours.hash}.selbu").unlink()
    assert (laptop.settle()["games"], laptop.brings()) == ([ONE.hash, last.hash], (ONE.name, last.name))


@pytest.mark.parametrize("disputed", [(), ("Kari",)])
def test_our_disputed_ending_is_billed_and_brought_unless_another_is_undisputed(laptop, disputed):
    laptop.plays(ours := replace(ONE, disputed=("Ola",)))
    laptop.copies(theirs := record(1, {"Kari": 10, "Ola": 20}, hash="ff" * 32, disputed=disputed))
    counts = ours if disputed else theirs
    assert (laptop.settle()["games"], laptop.brings()) == ([counts.hash], (counts.name,))


def test_an_ending_that_the_charter_names_is_brought_though_we_have_only_another(laptop):
    laptop.plays(record(1, {"Kari": 10, "Ola": 20}, hash="ff" * 32))
    laptop.plays(TWO)
    assert (laptop.settle()["missing"], laptop.brings()) == ([ONE.hash], (ONE.name, TWO.name))


@pytest.mark.parametrize("says_goodbye", [True, False])
def test_a_game_that_we_went_from_is_brought_and_is_billed_once_it_is_fetched(laptop, says_goodbye):
    laptop.plays(ONE)
    laptop.sits_down(TWO)
    if says_goodbye:
        tonight.update(laptop.home, lambda own: own.after_leaving(TWO.table, laptop.now))
        assert (laptop.settle()["missing"], laptop.settle()["payments"]) == ([TWO.table], [])
    else:  # it may only be paused
        assert laptop.settle()["games"] == [ONE.hash] and "a later game" in laptop.settle()["notes"][0]
    assert laptop.brings() == (ONE.name, GameName(TWO.name.table, bytes(32)))
    assert tonight.left(laptop.home) == (TWO.name.table,)
    laptop.fetches(TWO)
    assert (laptop.settle()["balances"], laptop.settle()["notes"]) == (BOTH, [])
    assert (laptop.brings(), tonight.left(laptop.home)) == ((ONE.name, TWO.name), ())


@pytest.mark.parametrize(
    ("in_record", "measured", "games", "agreed"),
    [(True, False, 1, True), (False, True, 2, True), (None, True, 1, False), (None, False, 2, True)],
)
def test_the_musters_say_whether_a_game_stood_paused_or_else_our_own_clock(
    laptop, in_record, measured, games, agreed
):
    laptop.plays(ONE)
    laptop.plays(replace(TWO, paused=in_record), has_paused=measured)
    settled = laptop.settle()
    assert (len(settled["games"]), len(laptop.brings()), settled["agreed"]) == (games, games, agreed)
    assert any("stood paused" in note for note in settled["notes"]) == (games == 1)
    assert any("this laptop's clock" in note for note in settled["notes"]) == (not agreed)


@pytest.mark.parametrize("names_ours", [True, False])
def test_watching_another_table_does_not_replace_our_own_evening(laptop, names_ours):
    laptop.plays(ONE)
    watched = replace(TWO, tonight=TWO.tonight * names_ours, started=laptop.now)
    laptop.copies(watched)
    tonight.update(laptop.home, lambda own: own.after_watching(summary(watched), laptop.now))
    assert laptop.settle()["games"] == [ONE.hash, TWO.hash][: 1 + names_ours]


def test_each_game_counts_at_its_own_stake_and_one_without_counts_for_nothing(laptop, selbu):
    games = []
    for number, stake in enumerate([200, None, 50], 1):
        games.append(record(number, {"Kari": 10 + number, "Ola": 10}, after=games, stake=stake))
        laptop.plays(games[-1])
    note = "Game 2 had no stake, so it counts for nothing."
    assert (laptop.settle()["balances"]["Kari"], laptop.settle()["notes"]) == (3.5, [note])
    assert (laptop.settle("--rate 10")["balances"]["Kari"], laptop.settle("--rate 10")["notes"]) == (60, [])
    assert "at 0.50 and 2.00 kr a point" in selbu("settle")[1]
    assert evening_lines(laptop.screen(), EN) == [
        "The evening after 3 games: Kari +3.50 kr, Ola -3.50 kr.",
        "Ola pays Kari 3.50 kr.",
        note,
    ]
    event = writer.of_notice(laptop.screen(), EN)
    assert (event["payments"][0]["amount"], event["at_stakes"]["payments"]) == (
        6,
        laptop.settle()["payments"],
    )


@pytest.mark.parametrize("language", ["en", "nb"])
def test_with_no_stake_a_screen_has_no_kroner(laptop, language):
    laptop.plays(ONE)
    assert " kr" not in " ".join(evening_lines(laptop.screen(), Texts(language)))


def test_a_bill_names_those_in_it_who_are_not_at_the_table(laptop):
    laptop.plays(ONE)
    laptop.plays(record(2, {"Kari": 10, "Liv": 9, "Per": 8}, after=[ONE], between=lambda _: [Out(2, "left")]))
    assert laptop.settle()["notes"] == [
        "Ola and Per are not at the table, and may be settling these games at another."
    ]


def test_of_two_endings_that_a_charter_names_the_undisputed_one_counts(laptop):
    rival = record(1, {"Kari": 0, "Ola": 99}, hash="ee" * 32, disputed=("Kari",))
    for game in rival, ONE:
        laptop.fetches(game)
    laptop.plays(replace(TWO, tonight=(rival.name, ONE.name)))
    assert laptop.settle()["balances"] == BOTH and "does not count" in laptop.settle()["notes"][0]


def test_an_ending_that_the_charter_does_not_name_changes_no_bill(laptop):
    laptop.plays(replace(ONE, disputed=("Ola",)))
    laptop.plays(TWO)
    laptop.copies(record(1, {"Kari": 0, "Ola": 99}, hash="ee" * 32))
    assert laptop.settle()["balances"] == dict(laptop.screen().points) == BOTH
    assert "ee" * 32 in laptop.settle()["notes"][1]


@pytest.mark.parametrize(
    ("text", "is_replaced"),
    [("{", True), ('{"version": 1, "left": ["?"]}', True), ('{"version": 2, "games": 1}', False)],
)
def test_an_unusable_evening_file_is_begun_again_unless_it_is_newer(laptop, selbu, text, is_replaced):
    (path := laptop.home / "evening.json").write_text(text)
    assert (laptop.brings(), tonight.left(laptop.home)) == ((), ())
    laptop.plays(ONE)
    status, out, error = selbu("settle --json")
    assert (status, json.loads(out)["games"], path.read_text() != text) == (0, [ONE.hash], is_replaced)
    assert error == ("" if is_replaced else f"{path} {NEWER}\n")


def save_a_club(laptop):
    with suppress(Problem):
        sit(laptop.home, TUESDAY, "Ola")


# How each file comes to be written, and the commands that must say why it is not used.
STORED = {
    "last-game.json": (lambda laptop: laptop.plays(TWO), ["play --again", "host --again"]),
    "evening.json": (lambda laptop: laptop.plays(TWO), ["settle", "host", "join 127.0.0.1:1"]),
    "clubs.json": (save_a_club, ["history --club Blåklokka", "host --club Blåklokka", "join 127.0.0.1:1"]),
}


@pytest.mark.parametrize("name", STORED)
def test_a_later_releases_file_is_named_and_never_replaced(laptop, selbu, seated, name):
    write, commands = STORED[name]
    laptop.copies(ONE)
    (path := laptop.home / name).write_bytes(later := b'\xef\xbb\xbf{"version": 2}')
    write(laptop)
    for command in commands:
        assert f"{path} {NEWER}" in selbu(command)[2], command
    assert (path.read_bytes(), list(laptop.home.glob("*.damaged"))) == (later, [])


@pytest.mark.parametrize("name", STORED)
def test_every_damaged_file_is_named_and_kept_when_it_is_replaced(laptop, selbu, seated, name):
    write, commands = STORED[name]
    laptop.copies(ONE)
    for junk in b'{"version": 1, "ru', b"\xff":
        (path := laptop.home / name).write_bytes(junk)
        told = [selbu(command)[2] for command in commands]
        assert all(f"{path} is damaged" in each for each in told), told
        write(laptop)
        [copy] = (each for each in laptop.home.glob("*.damaged") if each.read_bytes() == junk)
        assert copy.name in told[0] and json.loads(path.read_bytes())["version"] == 1
    assert len(list(laptop.home.glob("*.damaged"))) == 2


def test_again_with_no_game_to_fall_back_on_names_the_file_that_it_cannot_use(laptop, selbu):
    (path := laptop.home / "last-game.json").write_text('{"version": 2}')
    assert selbu("play --again") == (1, "", f"selbu-p2p: {path} {NEWER}\n")


def test_replay_takes_the_game_that_ended_here_last_or_else_none_from_the_future(laptop):
    ahead, behind = replace(ONE, started=NOON + YEAR), record(3, {"Kari": 1, "Ola": 2}, started=NOON - YEAR)
    laptop.copies(ahead)
    laptop.copies(TWO)
    assert history.last_played(laptop.home, history.load(laptop.home), laptop.now).hash == TWO.hash
    laptop.plays(behind)
    assert history.last_played(laptop.home, history.load(laptop.home), laptop.now).hash == behind.hash

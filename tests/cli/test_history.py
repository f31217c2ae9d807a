"""Practice apart, merged names, and the replay of a game by its number."""

import json

import pytest

from tests.protocol.playing import record_bytes


def games_by_name(selbu, field):
    return {row["name"]: row["games"] for row in json.loads(selbu("history --json")[1])[field]}


def test_people_has_no_bots_and_no_practice_and_league_has_both(selbu, played):
    played(Kari=20, Ola=10, Abot=30)
    played(Kari=20, Abot=10)
    assert games_by_name(selbu, "people") == {"Kari": 1, "Ola": 1}
    assert games_by_name(selbu, "league") == {"Kari": 2, "Ola": 1, "Abot": 2}


def test_practice_is_listed_apart_and_keeps_its_number(selbu, played):
    played(Kari=20, Abot=10)
    played(Kari=20, Ola=10)
    sections = {
        section.split("\n")[0]: section.split("\n")[1:] for section in selbu("history")[1].split("\n\n")
    }
    assert (sections["GAMES"][0][0], sections["PRACTICE AGAINST BOTS"][0][0]) == ("2", "1")
    assert [row.split()[:2] for row in sections["LEAGUE TABLE"][1:]] == [["Kari", "1"], ["Ola", "1"]]


def test_two_spellings_are_pointed_out_and_can_be_merged_and_split(selbu, played):
    played(Bjørn=20, Ola=10)
    played(Bjorn=20, Ola=10)
    assert "selbu-p2p history --merge Bjorn Bjørn" in selbu("history")[1]
    assert selbu("history --merge bjorn Bjørn")[0] == 0
    assert games_by_name(selbu, "people") == games_by_name(selbu, "league") == {"Bjørn": 2, "Ola": 2}
    assert "--merge" not in selbu("history")[1]
    assert selbu("history --split Bjørn")[0] == 0
    assert games_by_name(selbu, "people") == {"Bjørn": 1, "Bjorn": 1, "Ola": 2}


def test_a_merged_name_brings_its_other_spellings_along(selbu, played):
    for name in "Bjorn", "Bjørn", "Bamse":
        played(**{name: 20}, Ola=10)
    selbu("history --merge Bjorn Bjørn")
    selbu("history --merge Bjorn Bamse")
    assert games_by_name(selbu, "people") == {"Bamse": 3, "Ola": 3}


@pytest.mark.parametrize(
    ("names", "cause"),
    [("Kari Ola", "same table"), ("Kari Kary", "Nobody called Kary"), ("Kari KARI", "both times")],
)
def test_a_merge_that_makes_no_sense_is_refused(selbu, played, tmp_path, names, cause):
    played(Kari=20, Ola=10)
    status, _, said = selbu(f"history --merge {names}")
    assert (status, cause in said, (tmp_path / "names.json").exists()) == (1, True, False)


def test_merged_spellings_that_later_share_a_table_count_apart_in_that_game(selbu, played):
    played(Bjørn=20, Ola=10)
    played(Bjorn=20, Ola=10)
    selbu("history --merge Bjorn Bjørn")
    played(Bjorn=20, Bjørn=10)
    assert games_by_name(selbu, "people") == {"Bjørn": 3, "Bjorn": 1, "Ola": 2}


@pytest.mark.parametrize("text", ["{", '{"version": 2, "same": {}}'])
def test_a_file_of_names_that_cannot_be_used_is_named_and_never_replaced(selbu, played, tmp_path, text):
    played(Bjørn=20, Ola=10)
    played(Bjorn=20, Ola=10)
    (tmp_path / "names.json").write_text(text)
    status, out, said = selbu("history")
    assert (status, "LEAGUE TABLE" in out, "names.json" in said) == (0, True, True)
    assert (selbu("history --merge Bjorn Bjørn")[0], (tmp_path / "names.json").read_text()) == (1, text)


def test_replay_takes_the_newest_game_or_a_number_but_a_file_of_that_name_first(selbu, tmp_path, monkeypatch):
    assert selbu("replay")[0] == 1
    for seed, name in enumerate(["old.selbu", "new.selbu"]):
        (tmp_path / name).write_bytes(record_bytes(seed=seed, started=1_800_000_000 + seed))

    def replayed(typed):
        return json.loads(selbu(f"replay --ui json {typed}")[1].splitlines()[-1])["record"]

    assert [replayed(typed) for typed in ("", "1", "2")] == [
        str(tmp_path / f"{n}.selbu") for n in ("new", "old", "new")
    ]
    assert "lists 2 games" in selbu("replay 3")[2]
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    (tmp_path / "new.selbu").rename("1")
    assert replayed("1") == str(tmp_path / "elsewhere" / "1")

"""The lasting keys of the people who play on one laptop."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.store import players
from p2p_selbu.store.players import of_person, of_phone, rename
from p2p_selbu.ui.texts import Texts


def test_a_name_keeps_its_key_and_another_name_phone_or_laptop_has_another(tmp_path):
    home, other = tmp_path / "ours", tmp_path / "theirs"
    kari = of_person(home, "Kari")
    assert kari == of_person(home, " kari") == (kari.seed, None)
    assert of_phone(home, "kari") == of_phone(home, "kari")
    others = of_person(home, "Ola"), of_phone(home, "kari"), of_phone(home, "2"), of_person(other, "Kari")
    assert len({kari, *others}) == 5
    assert players.known(home) == {Signer(each.seed).public for each in (kari, others[0])}
    assert os.name == "nt" or (home / "players.json").stat().st_mode & 0o077 == 0


def test_a_person_keeps_their_key_through_changes_of_name(tmp_path):
    kari = of_person(tmp_path, "Kari")
    rename(tmp_path, "Kari", "Karin")
    rename(tmp_path, "Karin", "K")
    assert [of_person(tmp_path, name) for name in ("K", "Karin", "Kari")] == [kari] * 3


def test_changing_to_the_name_of_another_who_has_played_here_is_to_be_them(tmp_path):
    kari, ola = of_person(tmp_path, "Kari"), of_person(tmp_path, "Ola")
    rename(tmp_path, "Kari", "Ola")
    assert (of_person(tmp_path, "Kari"), of_person(tmp_path, "Ola")) == (kari, ola)


def test_programs_that_start_at_once_agree_on_the_secret_and_lose_no_name(tmp_path):
    names = [f"Gjest {number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        first = list(pool.map(lambda name: of_person(tmp_path, name), names))
    assert players.known(tmp_path) == {Signer(each.seed).public for each in first}
    assert first == [of_person(tmp_path, name) for name in names]


@pytest.mark.parametrize(
    ("damage", "is_secret_whole"),
    [
        (lambda data: data[:-5], True),
        (lambda data: data.decode().encode("utf-16"), True),
        (lambda data: data.replace(b'"names": {', b'"names": ['), True),
        (lambda data: data.replace(b'"secret": "', b'"secret": "0')[:60], False),
        (lambda data: data.replace(secret := json.loads(data)["secret"][:64].encode(), secret[::-1]), False),
        (lambda data: b"", False),
        (lambda data: b"[" * 100_000, False),
    ],
)
def test_a_damaged_file_is_kept_and_told_once_and_a_whole_secret_is_saved(tmp_path, damage, is_secret_whole):
    before, path = of_person(tmp_path, "Kari"), tmp_path / "players.json"
    path.write_bytes(damaged := damage(path.read_bytes()))
    after = of_person(tmp_path, "Kari")
    [copy] = tmp_path.glob("*.damaged")
    assert copy.read_bytes() == damaged and copy.name in Texts("nb").problem(after.news)
    assert (after.seed == before.seed) == is_secret_whole
    assert of_person(tmp_path, "Kari") == (after.seed, None)


@pytest.mark.parametrize("data", [b'{"version": 2, "keys": []}', bytes(2**20 + 1)], ids=["later", "huge"])
def test_a_file_that_we_cannot_take_for_ours_is_left_alone_and_we_play_without_a_key(tmp_path, data):
    (path := tmp_path / "players.json").write_bytes(data)
    seed, news = of_person(tmp_path, "Kari")
    assert seed is None and str(path) in Texts("en").problem(news)
    assert path.read_bytes() == data and not players.known(tmp_path)

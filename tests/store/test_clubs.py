"""What a laptop remembers of clubs, and which tables it accepts as theirs."""

import json
from itertools import count
from types import SimpleNamespace

import pytest

from p2p_selbu.client.clubs import find_club
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import StorageError
from p2p_selbu.game.evening import Club
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.wire.charter import Charter, Player
from p2p_selbu.store import clubs, players

TUESDAY, NAMESAKE = Club(b"t" * 16, "Blåklokka"), Club(b"n" * 16, "blåklokka")
_CLOCK = count()


def key_of(name):
    return name.encode().ljust(32)


def sit(home, club, *others, phone=None, is_chosen=False, version=3, **rules):
    """Sit down with these others, and say whether the table is accepted as the club's."""
    own = Signer(players.of_person(home, "Kari").seed).public
    roster = [
        Player(key_of("Kari"), "Kari", player=own),
        *(Player(key_of(name), name, player=key_of(name)) for name in others),
    ]
    roster += [Player(key_of(phone), phone, player=key_of(phone), via=0)] if phone else []
    agreed = HouseRules(**rules).for_seats(len(roster))
    charter = Charter.of(version, agreed, tuple(roster), next(_CLOCK), (), club)
    clubs.remember(home, charter, charter, club, is_chosen=is_chosen)
    return club is not None and clubs.of_table(home, charter.id) == club


def past(*names, club=TUESDAY, protocol=3):
    number = next(_CLOCK)
    keys = tuple((key_of(name),) for name in names)
    return SimpleNamespace(table=f"{number:064x}", started=number, keys=keys, club=club, protocol=protocol)


def test_a_club_is_remembered_with_the_rules_of_its_last_table(tmp_path):
    sit(tmp_path, TUESDAY, "Ola", stake=100)
    sit(tmp_path, TUESDAY, "Ola", "Per", stake=50, vri_points=None)
    sit(tmp_path, None, "Mor", max_cards=3)
    known = find_club(clubs.known(tmp_path), "BLAKLOKKA")
    assert (known.club, known.rules, known.is_last) == (TUESDAY, HouseRules(stake=50, vri_points=None), False)
    assert (
        clubs.last_rules(tmp_path) == HouseRules(max_cards=3)
        and find_club(clubs.known(tmp_path), "Blå") is None
    )


def test_of_two_clubs_with_one_name_the_one_with_more_games_keeps_it(tmp_path):
    for club in TUESDAY, TUESDAY, NAMESAKE:
        sit(tmp_path, club, "Ola")
    assert [each.label for each in clubs.known(tmp_path)] == ["blåklokka 2", "Blåklokka"]
    assert [find_club(clubs.known(tmp_path), typed).club for typed in ("blåklokka", "Blåklokka 2")] == [
        TUESDAY,
        NAMESAKE,
    ]


def test_a_table_is_the_clubs_if_it_is_new_to_us_or_we_host_it_or_a_member_is_there(tmp_path):
    assert sit(tmp_path, TUESDAY, "Ola")
    assert sit(tmp_path, TUESDAY, "Per", is_chosen=True)
    assert sit(tmp_path, TUESDAY, "Åse", "Per")
    assert sit(tmp_path, TUESDAY, "Åse")


def test_a_game_beside_an_older_release_counts_in_a_guests_club_and_makes_no_member(tmp_path):
    sit(tmp_path, TUESDAY, "Ola")
    assert sit(tmp_path, TUESDAY, "Ola", "Mons", version=2) and not sit(tmp_path, TUESDAY, "Mons")


def test_a_club_that_began_beside_an_older_release_gets_its_members_at_the_next_table(tmp_path):
    sit(tmp_path, TUESDAY, "Ola", version=2)
    assert sit(tmp_path, TUESDAY, "Ola") and not sit(tmp_path, TUESDAY, "Mons")


def test_a_stranger_who_knows_the_clubs_id_gains_nothing_by_seating_us_and_our_phone(tmp_path):
    sit(tmp_path, TUESDAY, "Ola", phone="Telefon")
    assert [sit(tmp_path, TUESDAY._replace(name="Mons"), "Mons", phone="Telefon") for _ in range(2)] == [
        False
    ] * 2
    assert not sit(tmp_path, TUESDAY, "Mons") and clubs.known(tmp_path)[0].label == "Blåklokka"


def test_whoever_has_played_with_a_member_is_one_but_an_invented_game_makes_none(tmp_path):
    sit(tmp_path, TUESDAY, "Ola")
    clubs.add(tmp_path, TUESDAY.id, [past("Ola", "Per"), past("Per", "Åse"), past("Mons", "Mons 2")])
    assert sit(tmp_path, TUESDAY, "Åse") and not sit(tmp_path, TUESDAY, "Mons")


def test_a_fetched_game_is_listed_unless_its_charter_could_have_named_the_club_and_does_not(tmp_path):
    sit(tmp_path, TUESDAY, "Ola")
    games = [past(), past(club=None, protocol=2), past(club=None), past(club=NAMESAKE)]
    clubs.add(tmp_path, TUESDAY.id, games)
    assert [clubs.of_table(tmp_path, bytes.fromhex(each.table)) for each in games] == [
        TUESDAY,
        TUESDAY,
        None,
        None,
    ]


@pytest.mark.parametrize(
    "junk", [b"", b"[]", b"\xff", b'{"version": 1, "clubs": [], "last_rules": {"max_cards": 99}}']
)
def test_a_damaged_file_knows_no_club_and_is_kept_aside(tmp_path, junk):
    (tmp_path / "clubs.json").write_bytes(junk)
    assert (clubs.known(tmp_path), clubs.last_rules(tmp_path)) == ((), None)
    assert sit(tmp_path, TUESDAY, "Ola") and next(tmp_path.glob("clubs-*.damaged")).read_bytes() == junk


def test_a_file_of_a_later_release_is_left_alone(tmp_path):
    (tmp_path / "clubs.json").write_text(later := json.dumps({"version": 2}))
    with pytest.raises(StorageError, match="newer"):
        sit(tmp_path, TUESDAY, "Ola")
    assert (tmp_path / "clubs.json").read_text() == later

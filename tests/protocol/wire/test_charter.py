import dataclasses

import pytest
from msgspec.structs import replace

from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.wire.charter import Charter, free_name, read_charter
from p2p_selbu.protocol.wire.codec import Garbled, pack
from tests.protocol.playing import make_charter

CHARTER = make_charter(3, bots=2)
KARI, OLA, BJORN, BOT, OTHER_BOT = CHARTER.roster

VERSION_1 = Charter.of(1, CHARTER.rules, CHARTER.roster, CHARTER.started)
OTHER_RULES = {
    "rounds": "down-up",
    "max_cards": 3,
    "trump": "none",
    "scoring": "squares",
    "made": (10, 15),
    "missed": (-5,),
    "opp_ned": True,
    "vri_points": 5,
    "knockout": False,
    "hints": True,
    "turn_seconds": 30,
    "bidding": "hook",
    "mover": "first",
    "forehead": True,
    "middle": "once",
    "lead": "highest-bid",
    "dealer": "worst-miss",
    "stake": 50,
}


def with_rules(**rules):
    return replace(CHARTER, rules_map=CHARTER.rules_map | rules)


def with_roster(*roster):
    return replace(CHARTER, roster=roster)


def test_a_charter_comes_back_from_its_bytes():
    charter = with_rules(**OTHER_RULES | {"bidding": "in-turn"})  # the hook does not go with opp/ned
    assert read_charter(pack(charter)) == charter


def test_every_house_rule_and_every_part_of_the_roster_is_in_the_id_and_the_fingerprint():
    assert list(OTHER_RULES) == [field.name for field in dataclasses.fields(HouseRules)]
    charters = [
        CHARTER,
        *(with_rules(**{name: value}) for name, value in OTHER_RULES.items()),
        with_roster(KARI, BJORN, OLA, BOT, OTHER_BOT),
        with_roster(KARI, OLA, BJORN, BOT),
        with_roster(KARI, replace(OLA, name="Ole"), BJORN, BOT, OTHER_BOT),
        with_roster(KARI, replace(OLA, key=make_charter(2, seed=1).roster[1].key), BJORN, BOT, OTHER_BOT),
        with_roster(KARI, OLA, BJORN, replace(BOT, owner=1), OTHER_BOT),
        with_roster(KARI, OLA, BJORN, replace(BOT, level="strong"), OTHER_BOT),
    ]
    assert (
        len({each.id for each in charters}) == len({each.fingerprint for each in charters}) == len(charters)
    )


def test_the_start_time_changes_the_id_but_not_the_fingerprint():
    later = replace(CHARTER, started=CHARTER.started + 1)
    assert later.id != CHARTER.id
    assert later.fingerprint == CHARTER.fingerprint


def test_a_lobby_that_leaves_the_rounds_open_shows_the_fingerprint_of_the_game():
    draft = with_rules(rounds=None)
    draft.check(seated=False)
    assert draft.fingerprint == CHARTER.fingerprint


@pytest.mark.parametrize(
    ("charter", "reason"),
    [
        (replace(CHARTER, version=4), "version 4"),
        (replace(CHARTER, version=1), "unknown field"),
        (replace(VERSION_1, rules_map=VERSION_1.rules_map | {"max_cards": 11}), "<= 10"),
        (replace(CHARTER, started=2**33 + 1), r"\$\[3\]"),
        (with_rules(rounds=None), "not ready"),
        (with_rules(max_cards=0), "house rules"),
        (with_rules(max_cards=0), "house rules"),
        (with_rules(made=()), "house rules"),
        (with_rules(missed=(-(10**9),)), "house rules"),
        (with_rules(turn_seconds=0), "house rules"),
        (with_rules(trump="two"), "trump"),
        (with_roster(KARI), "not ready"),
        (with_roster(*make_charter(10).roster, BOT), "length <= 10"),
        (with_roster(KARI, replace(OLA, key=KARI.key)), "used twice"),
        (with_roster(KARI, replace(OLA, key=(1).to_bytes(32, "little"))), "weak"),
        (with_roster(KARI, replace(OLA, name="")), "length >= 1"),
        (with_roster(KARI, replace(OLA, name="å" * 25)), "length <= 24"),
        (with_roster(KARI, replace(BOT, owner=1)), "not run by a person"),
        (with_roster(KARI, replace(BOT, owner=2)), "not run by a person"),
        (with_roster(KARI, BOT, replace(OTHER_BOT, owner=1)), "not run by a person"),
        (with_roster(KARI, replace(BOT, level=None)), "level"),
        (with_roster(KARI, replace(OLA, level="easy")), "level"),
    ],
)
def test_a_charter_that_no_table_could_have_is_refused(charter, reason):
    with pytest.raises(Garbled, match=reason):
        read_charter(pack(charter))


def test_a_person_and_their_bots_are_one():
    assert CHARTER.everyone == {0, 1, 2}
    assert CHARTER.people([0, 3, 4]) == {0}
    assert CHARTER.run_by([0]) == {0, 3, 4}
    assert CHARTER.run_by([1, 3]) == {1, 3}


def test_names_are_safe_and_different_whatever_the_host_wrote():
    charter = make_charter(5, names=["Åse", "A\u030ase", " åse\u202e ", "\x1b[2JOla\r\n", "\x07"])
    assert charter.names == ("Åse", "Åse 2", "åse 3", "[2JOla", "?")


def test_a_long_name_makes_room_for_its_number():
    assert free_name("x" * 30, ["x" * 24]) == "x" * 22 + " 2"


def test_a_new_field_in_the_house_rules_changes_no_table_id():
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class LaterRules(HouseRules):
        jokers: int = 0

    later = LaterRules(**dataclasses.asdict(CHARTER.rules))
    assert Charter.of(1, later, CHARTER.roster, CHARTER.started).id == VERSION_1.id


@pytest.mark.parametrize(
    "rules_map",
    [
        dict(reversed(VERSION_1.rules_map.items())),
        VERSION_1.rules_map | {"jokers": 0},
        VERSION_1.rules_map | {"opp_ned": 0},
        dict(list(VERSION_1.rules_map.items())[:-1]),
    ],
)
def test_version_1_has_just_its_own_rules_in_their_order(rules_map):
    with pytest.raises(Garbled):
        read_charter(pack(replace(VERSION_1, rules_map=rules_map)))

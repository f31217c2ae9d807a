"""The fields that version 3 appends: their bytes, their checks, and that no older table takes them."""

import msgpack
import pytest
from msgspec.structs import replace

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.evening import Club
from p2p_selbu.protocol.record import check_record, claimed_table
from p2p_selbu.protocol.referee import Cheat, judge
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.charter import read_charter, vouch
from p2p_selbu.protocol.wire.codec import Garbled, pack, unpack
from p2p_selbu.protocol.wire.messages import Muster, Reply, StepBody, read_entry
from p2p_selbu.protocol.wire.request import Request, read_request, sign_request
from p2p_selbu.store import records
from tests.protocol.musters import Musters, asks, says, yes
from tests.protocol.playing import extended, make_charter, seed_of
from tests.protocol.stage import Stage

SEEDS = list(map(seed_of, range(10)))
CHARTER = extended(make_charter(3, bots=1), SEEDS)
KARI, OLA, BJORN, BOT = CHARTER.roster
STRANGER = Signer(seed_of(5))
REQUEST = Request(bytes(32), STRANGER.public, "Åse", 1, *vouch(bytes(32), STRANGER.public))


def test_appended_fields_are_all_there_or_all_left_out():
    short = ["muster", "stay", None, [], []]
    assert pack(Muster()) == msgpack.packb(short)
    assert pack(Muster(paused=True)) == msgpack.packb([*short, False, True])
    for appended in [False, False], [True]:
        with pytest.raises(Garbled):
            unpack(msgpack.packb(short + appended), StepBody)


def test_the_rules_of_version_3_are_those_of_version_2_and_then_the_stake():
    assert list(CHARTER.rules_map) == [*make_charter(2, version=2).rules_map, "stake"]


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_charter_is_made_without_them_and_refused_with_them(version):
    plain = make_charter(3, version=version)
    assert pack(extended(plain, SEEDS)) == pack(plain)
    for charter in (
        replace(plain, games=CHARTER.games),
        replace(plain, club_as_sent=CHARTER.club),
        plain.with_roster(CHARTER.roster[:3]),
    ):
        with pytest.raises(Garbled, match=f"version {version}"):
            read_charter(pack(charter))


def test_each_is_in_the_id_and_the_fingerprint():
    other = dict(zip(("player", "proof"), vouch(bytes(32), OLA.key), strict=True))
    charters = [
        CHARTER,
        replace(CHARTER, games=CHARTER.games[:64]),
        replace(CHARTER, club_as_sent=None),
        replace(CHARTER, club_as_sent=CHARTER.club._replace(id=bytes(16))),
        replace(CHARTER, club_as_sent=CHARTER.club._replace(name="Fredag")),
        CHARTER.with_roster([KARI, replace(OLA, **other), BJORN, BOT]),
        CHARTER.with_roster([KARI, replace(OLA, via=0), BJORN, BOT]),
    ]
    assert [read_charter(pack(each)) for each in charters] == charters
    assert len({each.id for each in charters}) == len({each.fingerprint for each in charters}) == 7


@pytest.mark.parametrize(
    ("charter", "reason"),
    [
        (replace(CHARTER, games=bytes(65)), "64 bytes each"),
        (replace(CHARTER, games=bytes(128)), "named twice"),
        (extended(CHARTER, SEEDS, games=65), "length <= 4096"),
        (replace(CHARTER, club_as_sent=Club(bytes(15), "Torsdag")), "length >= 16"),
        (replace(CHARTER, club_as_sent=Club(bytes(16), "å" * 41)), "length <= 40"),
        (CHARTER.with_roster([KARI, replace(OLA, player=KARI.player, proof=KARI.proof)]), "has not signed"),
        (CHARTER.with_roster([KARI, replace(OLA, proof=None)]), "has not signed"),
        (CHARTER.with_roster([KARI, replace(OLA, player=None)]), "has not signed"),
        (CHARTER.with_roster([KARI, replace(OLA, owner=0, level="easy")]), "a bot has a lasting key"),
        *((CHARTER.with_roster([KARI, replace(OLA, via=via), BOT]), "another person") for via in (1, 2, 3)),
    ],
)
def test_an_unsound_charter_is_refused(charter, reason):
    with pytest.raises(Garbled, match=reason):
        read_charter(pack(charter))


def test_one_lasting_key_may_have_two_seats_and_a_person_may_have_none():
    twin = dict(zip(("player", "proof"), vouch(bytes(32), OLA.key), strict=True))
    first = dict(zip(("player", "proof"), vouch(bytes(32), KARI.key), strict=True))
    CHARTER.with_roster([replace(KARI, **first), replace(OLA, **twin), BJORN.shortened()]).check()


def test_a_clubs_name_is_shown_as_text():
    assert replace(CHARTER, club_as_sent=Club(bytes(16), "\x1b[2J\nKlubb")).club.name == "[2J Klubb"


def test_the_largest_charter_fits_a_frame_and_the_head_of_a_record():
    names = ["\U0001f0a1" * 23 + str(number) for number in range(10)]
    rules = {"trump": ",".join(["diamonds"] * 32), "made": (-10_000,) * 14, "missed": (-10_000,) * 13}
    charter = extended(make_charter(10, names=names, **rules), SEEDS, games=64)
    assert frames.decode(frames.encode(frames.Started(charter))).charter == charter
    head = b"SELBU-RECORD\n\0\3C" + len(pack(charter)).to_bytes(4) + pack(charter)
    assert claimed_table(head[: records._CHARTER_BYTES]) == charter.id


def test_a_yes_to_one_request_is_no_yes_to_another_key_laptop_or_seat():
    other = replace(REQUEST, player=KARI.player)
    requests = REQUEST, REQUEST.shortened(), other, replace(REQUEST, via=0), replace(REQUEST, seat=0)
    assert len({each.subject for each in requests}) == 5
    assert replace(REQUEST, number=2, table_id=CHARTER.id).subject == REQUEST.subject


def test_a_request_cannot_borrow_anothers_lasting_key():
    assert read_request(sign_request(STRANGER, REQUEST)) == REQUEST
    with pytest.raises(Garbled, match="has not signed"):
        read_request(sign_request(STRANGER, replace(REQUEST, player=KARI.player, proof=KARI.proof)))


@pytest.mark.parametrize("field", ["finish", "paused", "requests"])
@pytest.mark.parametrize("version", [2, 3])
def test_a_muster_that_uses_them_is_malformed_at_version_2(version, field):
    stage = Stage(2, version=version).play_to("muster")
    knock = sign_request(STRANGER, replace(REQUEST, table_id=stage.charter.id))
    muster = Muster(**{field: (knock,) if field == "requests" else True})
    step = stage.signed(0, muster).message
    if version == 3:
        assert judge(stage.position, step).muster == muster
    else:
        with pytest.raises(Cheat, match="malformed"):
            judge(stage.position, step)


@pytest.mark.parametrize("answer", ["finish", "play-on"])
def test_a_reply_about_finishing_is_garbage_at_version_2(answer):
    def read(stage):
        entry = stage.seats[0].sign_aside(stage.charter.id, Reply(0, bytes(32), answer))
        return read_entry(entry.blob, stage.charter, stage.charter.id)

    assert read(Stage(2, version=3)).aside.answer == answer
    with pytest.raises(Garbled, match="version 2"):
        read(Stage(2, version=2))


def test_a_seat_keeps_its_persons_lasting_key_while_a_bot_holds_it_and_its_laptop_when_they_are_back():
    game, phone = Musters(3, version=3), replace(asks("Åse"), player=bytes(32), via=1)
    assert game.muster(yes(phone)) == {3: "late"}
    assert (game.roster[3].player, game.position.game.via) == (bytes(32), (None, None, None, "Ola"))
    assert game.play().muster(by={3: says("bot")}) == {3: "bot"}
    assert (game.roster[3].player, game.position.game.via_of(3)) == (bytes(32), None)
    assert game.play().muster(yes(phone)) == {3: "back"}
    assert (game.roster[3].player, game.position.game.via_of(3)) == (bytes(32), "Ola")


def test_a_laptop_that_is_not_on_the_roster_is_left_out():
    game = Musters(3, version=3)
    game.muster(yes(replace(asks("Åse"), via=3)))
    assert (game.roster[3].via, game.position.game.via) == (None, ())


def test_a_record_tells_the_evening_the_club_and_each_holders_lasting_key():
    stage = Stage(2, is_extended=True, max_cards=1, middle="once").play_to("over")
    final = check_record(stage.record())[1]
    record = records.Record.ending_at(final)
    assert (record.protocol, len(record.tonight), record.club.name) == (3, 2, "Torsdagsklubben")
    assert record.name == (stage.charter.id, final.hash)
    by_name = {each.name: (each.player,) for each in stage.charter.roster}
    assert record.keys == tuple(by_name[name] for name in record.game.players)
    assert dict(zip(record.game.players, record.game.via, strict=True)) == {"Kari": None, "Ola": "Kari"}

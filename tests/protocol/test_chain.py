"""The tables of one game: which entries a peer keeps for each, and the record of them all."""

from unittest.mock import patch

import pytest

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import Problem
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.peer.log_sync import UNKEPT_SECONDS
from p2p_selbu.peer.presence import SILENCE_SECONDS
from p2p_selbu.protocol import chain, intake, record
from p2p_selbu.protocol.chain import Chain
from p2p_selbu.protocol.record import check_record, story, write_record
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.messages import Closing, Done, Leave, Muster, Naming, Seal
from p2p_selbu.store import records
from scripts.vectors import signed_game
from scripts.vectors.refused_chains import three_tables
from scripts.vectors.signed_game import SEEDS, SignedGame


def mustering(members=3):
    return SignedGame(members, HouseRules(rounds="up-down", max_cards=2), version=2).play("muster")


def with_latecomer(person=3):
    game = mustering()
    return game.muster(Muster(requests=(game.request(person),))).move_on()


def watching(game, key=bytes(32)):
    tables = Chain(game.charter, frozenset(), key)
    hear(tables, game)
    return tables


def hear(tables, game):
    for kind, blob in game.parts:
        if kind in b"XM":
            tables.receive(blob)


def test_an_entry_for_a_table_that_is_not_founded_yet_is_ignored_and_kept_when_it_comes_again():
    game = with_latecomer()
    key, tables = game.step(3, game.owed(3)), Chain(game.charter, frozenset(), bytes(32))
    assert tables.receive(key.blob) == "ignored"
    before = tables.branches
    hear(tables, game)
    assert tables.branches != before
    assert (tables.receive(key.blob), tables.entries[-1]) == ("kept", key)


def test_at_version_1_an_entry_for_another_table_is_garbage():
    tables = Chain(SignedGame(2).charter, frozenset(), bytes(32))
    with pytest.raises(Garbled, match="another table"):
        tables.receive(SignedGame(3).aside(0, Leave()).blob)


def test_a_journal_may_hold_no_entry_of_an_unknown_table():
    with pytest.raises(Garbled, match="another table"):
        watching(mustering()).restore(with_latecomer().aside(0, Leave()).blob)


def test_a_seats_old_key_signs_nothing_at_the_next_table():
    game = mustering()
    ola = game.secrets[1]
    tables = watching(game.muster(by={1: Muster("bot")}).move_on())
    with pytest.raises(Garbled, match="signature"):
        tables.receive(ola.sign_aside(game.position.table_id, Leave()).blob)
    assert tables.receive(game.aside(1, Leave()).blob) == "kept"


def test_a_leave_counts_only_at_its_own_table():
    game = with_latecomer()
    tables = watching(game)
    assert tables.receive(game.secrets[1].sign_aside(game.charter.id, Leave()).blob) == "kept"
    assert not tables.follow(game.position.table_id).log.proven


def test_a_latecomers_key_says_which_member_is_ours():
    game = with_latecomer()
    assert watching(game, Signer(SEEDS[3]).public).follow(game.position.table_id).log.local == {3}


def test_a_peer_keeps_entries_for_only_so_many_tables_that_it_has_not_followed():
    """Ola and Bjørn are voted out and come back in turn, and nobody ever deals."""
    game, asides = mustering(4), []
    tables = watching(game)
    game.muster(by={2: Muster("bot")}).move_on()
    for turn in range(chain.MAX_TABLES_AHEAD + 1):
        asides.append((game.position.table_id, game.aside(0, Naming(0, 1))))
        person, other = (2, 1) if turn % 2 else (1, 2)
        game.put_out(*game.voted(person))
        game.muster(Muster(requests=(game.request(other),), stand_ins=(person,))).move_on()
    hear(tables, game)
    fates = [tables.receive(entry.blob) for _, entry in asides]
    assert fates == ["kept"] * chain.MAX_TABLES_AHEAD + ["ignored"]
    tables.follow(asides[0][0])
    assert tables.receive(asides[-1][1].blob) == "kept"


def test_a_peer_keeps_only_so_many_bytes_for_tables_that_it_has_not_followed():
    game = with_latecomer()
    tables, namings = watching(game), [game.aside(member, Naming(0, 1)).blob for member in (0, 3)]
    with patch.object(chain, "MAX_BYTES_AHEAD", 100):
        assert [tables.receive(blob) for blob in namings] == ["kept", "ignored"]
        tables.follow(game.position.table_id)
        assert tables.receive(namings[1]) == "kept"
        hear(tables, game.play("muster").muster(by={1: Muster("retire")}).move_on())
        assert tables.receive(game.aside(0, Naming(0, 1)).blob) == "kept"


def test_small_entries_for_tables_ahead_cannot_hold_up_a_neighbour_until_it_looks_silent():
    """A neighbour fetches in the order listed, and slowly if it does not keep what it gets."""
    game, share = with_latecomer(), 128
    tables, namings = watching(game), [game.aside(0, Naming(number, 1)).blob for number in range(50)]
    with patch.object(chain, "MAX_BYTES_AHEAD", chain.MAX_BYTES_AHEAD // share):
        kept = [tables.receive(blob) for blob in namings].count("kept")
    assert 0 < kept * share * UNKEPT_SECONDS < SILENCE_SECONDS / 2


def test_giving_a_seat_to_a_bot_and_taking_it_back_gives_no_fresh_room_for_asides():
    game = with_latecomer()
    tables = watching(game)
    assert tables.receive(game.aside(1, Naming(0, 0)).blob) == "kept"
    game.play("muster").muster(by={1: Muster("bot")}).move_on()
    hear(tables, game.play("muster").muster(Muster(requests=(game.request(1),))).move_on())
    with patch.object(intake, "MAX_ASIDE_BYTES", 100):
        fates = [tables.receive(game.aside(member, Naming(0, 2)).blob) for member in (0, 1)]
    assert fates == ["kept", "ignored"]


def test_a_table_that_we_have_left_takes_little_more_but_always_a_done():
    game = with_latecomer()
    tables, end = watching(game), game.runs[-1].before
    tables.follow(game.position.table_id)

    def fate(member, body):
        return tables.receive(game.secrets[member].sign_aside(end.table_id, body).blob)

    with patch.object(intake, "MAX_LATE_BYTES", 200):
        assert [fate(0, Naming(number, 1)) for number in range(3)] == ["kept", "kept", "ignored"]
        assert (fate(0, Done(end.hash)), fate(1, Naming(0, 0))) == ("kept", "kept")


def test_a_change_of_roster_gives_no_member_fresh_room_off_the_main_line():
    """Ola signs two consents, so his later messages are charged. At the successor he can add no closing."""
    game = with_latecomer()
    tables, consents = Chain(game.charter, frozenset(), bytes(32)), game.runs[0]
    for entry in (*consents.entries, game.secrets[1].sign_step(consents.before, Seal())):
        tables.receive(entry.blob)
    hear(tables, game)
    key = game.step(3, game.owed(3))
    tables.receive(key.blob)
    with patch.object(intake, "MAX_SIDELINE_BYTES", 1024):
        fates = [tables.receive(game.aside(member, Closing((key.id,))).blob) for member in (0, 1)]
    assert fates == ["kept", "ignored"]


def sound_chain():
    charter, *tables = three_tables()
    return [charter, *(part for table in tables for part in table)]


def test_a_chained_record_is_the_one_that_a_watcher_writes_from_its_messages():
    data = signed_game.record(sound_chain(), 2)
    tree, final = check_record(data)
    tables = Chain(final.history()[0].position.charter, frozenset(), bytes(32))
    assert {tables.receive(blob) for blob in records.messages(tree, final)} <= {"kept", "known"}
    log = tables.log_of(tables.entries[-1])
    assert write_record(log.tree, log.tree.node(final.hash)) == data
    assert story(log.tree.node(final.hash)) == story(final)


def test_no_part_of_a_chained_record_can_be_dropped_doubled_or_swapped_with_the_next():
    parts = sound_chain()
    for at, part in enumerate(parts):
        before, after = parts[:at], parts[at + 1 :]
        for changed in (
            before,
            before + after,
            [*before, part, part, *after],
            [*before, *after[:1], part, *after[1:]],
        ):
            if changed != parts:
                with pytest.raises(Problem):
                    check_record(signed_game.record(changed, 2))


def test_a_record_of_too_many_tables_is_refused():
    data = signed_game.record(sound_chain(), 2)
    with patch.object(record, "MAX_TABLES", 3):
        check_record(data)
    with patch.object(record, "MAX_TABLES", 2), pytest.raises(Problem) as caught:
        check_record(data)
    assert caught.value.facts["detail"] == "more than 2 tables"


@pytest.mark.parametrize(
    ("asks", "going", "disputed"),
    [(False, "retire", ("Ola",)), (True, "retire", ("Ola",)), (True, "stay", ())],
)
def test_one_whom_a_minority_stood_in_for_is_disputed_until_they_come_back(asks, going, disputed):
    """A request alone is not enough, since it can be replayed. They must have signed at the new table."""
    game = SignedGame(3, owners={2: 0}, version=2).play("muster")
    game.put_out(*game.voted(1), disputed=(1,)).muster(Muster(stand_ins=(1,))).move_on()
    game.put_out(game.left(2)).muster(Muster(going, requests=(game.request(1),) * asks)).move_on().play()
    assert records.Record.ending_at(check_record(signed_game.record(game.parts, 2))[1]).disputed == disputed

"""An unforeseen error in judging an entry costs that entry. The errors are planted."""

import logging
from copy import copy

import pytest

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game import engine
from p2p_selbu.protocol import ballots, intake, recovery, referee, steps
from p2p_selbu.protocol.chain import Chain
from p2p_selbu.protocol.intake import MAX_FAILURES, Intake
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.wire.messages import Ballot, Seal, Step, Vote, sign
from scripts.vectors.signed_game import SEEDS
from tests.logged_errors import plant
from tests.protocol.stage import Stage
from tests.protocol.test_chain import with_latecomer
from tests.sim.shortcuts import shortcuts


@pytest.fixture(scope="module", autouse=True)
def _small_deck():
    with shortcuts(6):
        yield


@pytest.fixture(scope="module")
def played():
    """Member 3 is voted out, member 1 cheats and is put out, and the other two play to the end."""
    stage = Stage(4, max_cards=1).play_to("shuffle")
    stage.put_out(*stage.voted(3))
    stage.put_out(stage.cheated(stage.say(1, Seal())))
    return stage.play_to("over")


def state(log):
    """All that a log and its tree hold, but for verdicts, which stay true, and what is empty."""

    def copied(value):
        if isinstance(value, dict):
            return {key: inner for key, each in value.items() if (inner := copied(each)) not in ({}, set())}
        return copy(value) if isinstance(value, set | list) else value

    fields = vars(log) | vars(log.tree) | {"waiting": list(log.waiting), "_verdicts": None}
    return copied(fields | {"next": {hash_: node.next for hash_, node in log.tree.nodes.items()}})


def ballots_of(stage):
    return [entry for entry in stage.log.entries if isinstance(entry.aside, Ballot)]


def fed(stage, last, local=()):
    """Has heard all that came before this entry."""
    taker = Intake(Log(stage.charter, frozenset(local)))
    for entry in stage.log.entries[: stage.log.entries.index(last)]:
        taker.receive(entry.blob)
    return taker


def test_an_error_at_any_entry_of_a_game_leaves_the_log_as_it_was(played, monkeypatch, errors):
    log = Log(played.charter)
    for entry in played.log.entries:
        before = state(log)

        def apply_and_fail(self, each, may_close, real=Log._apply):
            real(self, each, may_close)
            raise ZeroDivisionError

        with monkeypatch.context() as patch:
            patch.setattr(Log, "_apply", apply_and_fail)
            assert Intake(log).receive(entry.blob) == "ignored"
        assert state(log) == before
        assert Intake(log).receive(entry.blob) == "kept"
    assert len(errors) == len(played.log.entries) and log.tree.has_end


@pytest.mark.parametrize(
    ("owner", "name", "pick"),
    [
        (referee, "judge", lambda stage: stage.log.entries[0]),
        (steps, "close", lambda stage: stage.log.entries[3]),
        (
            ballots,
            "electorate",
            lambda stage: next(e for e in stage.log.entries if isinstance(e.aside, Vote)),
        ),
        (steps, "new_epoch", lambda stage: ballots_of(stage)[2]),
        (recovery, "viewpoint_of", lambda stage: ballots_of(stage)[2]),
        (recovery, "ballot_due", lambda stage: ballots_of(stage)[0]),
        (engine, "finish", lambda stage: stage.log.entries[-1]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_entry_is_not_kept_nor_judged_again_and_convicts_nobody(
    played, monkeypatch, errors, owner, name, pick
):
    taker = fed(played, entry := pick(played))
    before = state(taker.log)
    plant(monkeypatch, owner, name)
    assert [taker.receive(entry.blob), taker.receive(entry.blob), taker.add(entry)] == [
        "ignored",
        "known",
        "ignored",
    ]
    assert state(taker.log) == before
    assert [(each.levelno, each.exc_info[0]) for each in errors] == [(logging.ERROR, ZeroDivisionError)]


def test_a_pending_entry_that_fails_does_not_cost_the_one_that_made_it_ready(played, monkeypatch, errors):
    sound, faulty = played.log.entries[3:5]
    taker = fed(played, sound)
    assert taker.receive(faulty.blob) == "pending"
    plant(monkeypatch, referee, "judge", lambda position, step: step == faulty.message)
    assert taker.receive(sound.blob) == "kept"
    assert (taker.log.entries[-1], len(errors)) == (sound, 1)


def test_our_own_entry_stays_ours_when_its_ballot_cannot_be_closed_also_after_a_restart(
    played, monkeypatch, errors
):
    own = ballots_of(played)[2]
    live, again = fed(played, own, [own.member]), Intake(Log(played.charter, frozenset([own.member])))
    plant(monkeypatch, steps, "new_epoch")
    assert live.add(own) == "kept"
    for entry in live.log.entries:
        again.restore(entry.blob)
    for each in live, again:
        assert each.log.entries == live.log.entries and each.log.slots[own.slot] == own
        assert not each.log.epochs and not each.lacks_own_entries


def test_a_sound_ballot_that_cites_a_refused_one_is_kept_also_after_a_restart(monkeypatch, errors):
    """Its author may have heard them in another order, and met no error."""
    stage = Stage(4, max_cards=1).play_to("shuffle")
    stage.put_out(*stage.voted(3))
    *_, refused = ballots_of(stage)
    base, grounds = refused.aside.base, (stage.left(2), *refused.aside.grounds)
    citing = stage.aside(0, Ballot(base, (2, 3), grounds, (refused.id,)))
    live, again = fed(stage, refused), Intake(Log(stage.charter))
    plant(monkeypatch, steps, "new_epoch")
    assert [live.receive(each.blob) for each in stage.log.entries[-3:]] == ["ignored", "kept", "kept"]
    for entry in live.log.entries:
        again.restore(entry.blob)
    assert live.log.is_in_effect(citing.id) and again.log.is_in_effect(citing.id)
    assert live.log.kept.keys() == again.log.kept.keys() and not live.log.epochs and not again.log.epochs


def test_one_member_can_cause_only_so_many_errors_and_is_still_heard(monkeypatch, errors):
    stage = Stage(3, max_cards=1).play_to("shuffle")
    plant(monkeypatch, intake, "check_vote")
    for number in range(2 * MAX_FAILURES):
        stage.aside(1, Vote(stage.tip.hash, number.to_bytes(32), (), (2,)))
    assert len(errors) == MAX_FAILURES
    stage.play_to("commit")


def blobs(game):
    return [blob for kind, blob in game.parts if kind in b"XM"]


def test_an_end_whose_successor_cannot_be_founded_is_not_reached(monkeypatch, errors):
    game = with_latecomer()
    chain = Chain(game.charter, frozenset(), bytes(32))
    key = game.step(3, game.owed(3))
    plant(monkeypatch, steps, "successor")
    assert [chain.receive(blob) for blob in (*blobs(game), key.blob)][-3:] == ["kept", "ignored", "ignored"]
    assert not chain.followed[0].log.tree.ends and len(errors) == 1


def test_a_journal_opens_without_such_an_entry_and_what_others_built_on_it(monkeypatch, errors):
    game = with_latecomer()
    journal = [*blobs(game), game.step(3, game.owed(3)).blob]
    plant(monkeypatch, steps, "successor")
    chain, latecomers = (
        Chain(game.charter, frozenset(), key) for key in (bytes(32), Signer(SEEDS[3]).public)
    )
    for blob in journal:
        chain.restore(blob)
    assert [entry.blob for entry in chain.entries] == journal[:-2]
    with pytest.raises(RuntimeError, match="we have played"):
        for blob in journal:
            latecomers.restore(blob)


def test_the_log_says_what_a_wrong_hash_waits_for_and_where_we_are(caplog):
    stage = Stage(2).play_to("lot")
    caplog.set_level(logging.INFO, "p2p_selbu")
    stage.send(sign(stage.seats[1].signer, Step(stage.log.table_id, 1, b"\xab" * 32, 1, b"")))
    [line] = caplog.messages
    assert f"waits for position {'ab' * 32}" in line and "at step 1 (lot, owed by members [0, 1])" in line
    assert line.endswith(f"our prev for step 1 is {stage.tip.hash.hex()}")


def test_the_log_says_what_is_wrong_with_a_body_and_who_has_cheated(caplog):
    stage = Stage(2).play_to("lot")
    caplog.set_level(logging.INFO, "p2p_selbu")
    body = b"\x93\xa3lot\x01\x02"  # two numbers where bytes belong
    stage.send(sign(stage.seats[1].signer, Step(stage.log.table_id, 1, stage.tip.hash, 1, body)))
    assert "malformed (Expected `bytes`, got `int` - at `$[1]`)" in caplog.messages[0]
    assert caplog.messages[1].startswith("member 1 has cheated: malformed")

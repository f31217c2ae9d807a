import gzip
import random
import subprocess
import sys
from itertools import accumulate
from pathlib import Path

import pytest

from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Out, Score
from p2p_selbu.protocol.record import check_record, claimed_table, story
from p2p_selbu.protocol.wire.messages import Ballot, Leave, Seal
from p2p_selbu.store.journal.format import Owner, first_bytes
from p2p_selbu.ui.texts import Texts
from tests.protocol.stage import Stage
from tests.sim.shortcuts import shortcuts

HEAD = b"SELBU-RECORD\n\x00\x03"


def parts_of(data):
    parts, at = [], len(HEAD)
    while at < len(data):
        parts.append(data[at : at + 5 + int.from_bytes(data[at + 1 : at + 5])])
        at += len(parts[-1])
    return parts


def part(kind, contents):
    return kind + len(contents).to_bytes(4) + contents


def joined(parts):
    return HEAD + b"".join(parts)


def refusal(data):
    with pytest.raises(Problem) as caught:
        check_record(data)
    return caught.value


def where(problem):
    return {"record.not-a-record": 0, "record.version": 13}.get(problem.key, problem.facts.get("offset"))


@pytest.fixture(scope="module", autouse=True)
def _each_shuffle_is_checked_once():
    with shortcuts():
        yield


@pytest.fixture(scope="module")
def stage():
    """Every kind of part: a vote, then a round with opp/ned, then a cheat."""
    stage = Stage(3, max_cards=1, opp_ned=True).play_to("shuffle")
    stage.put_out(*stage.voted(2))
    stage.choose = lambda view: view.ask.legal[-1 if view.seat == view.game.seats[0] else 0]
    stage.play_to("shuffle", sealed=1)
    return stage.put_out(stage.cheated(stage.say(1, Seal())))


@pytest.fixture(scope="module")
def record(stage):
    return stage.record()


@pytest.fixture(scope="module")
def tiny():
    stage = Stage(2).play_to("shuffle")
    return stage.put_out(stage.left(1)).record()


def test_a_record_tells_the_game_with_who_went_out_and_why(stage, record):
    _, final = check_record(record)
    seat = stage.position.seat
    assert stage.at("adjust")
    assert (final.hash, story(final)) == (stage.tip.hash, story(stage.tip))
    outs = [event for event in story(final) if isinstance(event, Out)]
    assert outs == [Out(seat(2), "voted"), Out(seat(1), "cheated", "out-of-turn")]
    assert sum(isinstance(event, Score) for event in story(final)) == 1
    assert not story(final)[-1].complete


def test_progress_rises_to_the_whole(record):
    told = []
    check_record(record, lambda done, whole: told.append((done, whole)))
    assert len(told) > 10
    assert told == sorted(set(told))
    assert told[-1] == (len(record), len(record))


def test_a_flipped_bit_in_any_part_is_found_in_that_part(record):
    rng, parts = random.Random(0), parts_of(record)
    assert {each[:1] for each in parts} == {b"C", b"X", b"M", b".", b"H"}
    for start, each in zip(accumulate(map(len, parts), initial=len(HEAD)), parts, strict=False):
        # The kind, the length, the class, the signature, the payload and its last byte.
        places = {0, rng.randrange(1, 5), 5, rng.randrange(6, 70), rng.randrange(len(each)), len(each) - 1}
        for place in (place for place in places if place < len(each)):
            damaged = bytearray(record)
            damaged[start + place] ^= 1 << rng.randrange(8)
            # A changed charter may be a sound one, but then the next part is not signed for it.
            allowed = (start, start + len(each)) if each.startswith(b"C") else (start,)
            assert where(refusal(bytes(damaged))) in allowed


def test_no_byte_of_a_record_can_change(tiny):
    for at in range(len(tiny)):
        damaged = bytearray(tiny)
        damaged[at] ^= 1 << at % 8
        assert where(refusal(bytes(damaged))) is not None


def test_a_record_cut_anywhere_is_cut_short_at_the_part_that_is_not_whole(tiny):
    starts = list(accumulate(map(len, parts_of(tiny)), initial=len(HEAD)))
    for size in range(1, len(tiny)):
        problem = refusal(tiny[:size])
        offset = max((start for start in starts if start <= size), default=size)
        assert (problem.key, problem.facts) == ("record.cut-short", {"offset": offset, "size": size})


def test_nothing_may_follow_the_hash(tiny):
    for tail in (b"\n", bytes(512), part(b".", b""), parts_of(tiny)[-1], tiny):
        problem = refusal(tiny + tail)
        assert (problem.key, where(problem)) == ("record.surplus", len(tiny))


@pytest.mark.parametrize("change", ["dropped", "doubled", "swapped"])
def test_no_part_can_be_dropped_doubled_or_moved(record, change):
    parts = parts_of(record)
    for at in range(len(parts) - (change == "swapped")):
        middle = {"dropped": [], "doubled": [parts[at]] * 2, "swapped": parts[at : at + 2][::-1]}[change]
        changed = joined([*parts[:at], *middle, *parts[at + 1 + (change == "swapped") :]])
        assert where(refusal(changed)) >= len(joined(parts[:at]))


def test_a_signed_message_that_the_game_does_not_need_is_surplus(stage, record):
    charter, *rest = parts_of(record)
    leave = stage.seats[0].sign_aside(stage.log.table_id, Leave())
    assert refusal(joined([charter, part(b"X", leave.blob), *rest])).key == "record.surplus"


def test_the_end_of_a_run_can_hide_nothing(tiny):
    assert refusal(tiny.replace(part(b".", b""), part(b".", b"psst"), 1)).key == "record.garbled"


def test_a_game_stopped_at_a_good_score_is_unfinished_even_with_its_true_hash(stage, record):
    *parts, _ballot, _end, _hash = parts_of(record)
    sealed = stage.tip.parent
    assert sealed.position.sealed == 1
    assert refusal(joined([*parts, part(b"H", sealed.hash)])).key == "record.unfinished"


def test_an_honest_message_is_no_evidence():
    stage = Stage(2).play_to("muster")
    framed = stage.log.slots[1, stage.at("lot").hash]
    ballot = Ballot(stage.tip.hash, (1,), (stage.cheated(framed),), ())
    accusation = stage.seats[0].sign_aside(stage.log.table_id, ballot)
    charter, _leave, *runs, end, hash_ = parts_of(stage.put_out(stage.left(1)).record())
    steps = runs[:6]  # the charter's and the lot's
    problem = refusal(
        joined([charter, part(b"X", framed.blob), *steps, part(b"M", accusation.blob), end, hash_])
    )
    assert (problem.key, problem.facts["detail"]) == ("record.unsound", "the evidence shows no offence")


def test_a_signed_cheat_cannot_pass_as_a_step_of_the_game(tiny):
    stage = Stage(2).play_to("lot")
    honest, cheat = stage.signed(1), stage.signed(1, value=bytes(32))
    problem = refusal(tiny.replace(honest.blob, cheat.blob))
    assert (problem.key, problem.facts["detail"]) == ("record.unsound", "member 1 breaks a rule: changed-lot")


def test_other_files_are_not_records(tiny):
    journal = first_bytes(Owner(bytes(32), "Kari", None, 0))
    mangled = tiny.replace(b"\n", b"\r\n")
    for data in (b"", b"\n", b'{"event": "end"}', bytes(1000), journal, gzip.compress(tiny), mangled):
        assert refusal(data).key == "record.not-a-record"
        assert claimed_table(data) == b""


def test_a_later_version_is_named(tiny):
    problem = refusal(HEAD[:-1] + b"\x04" + tiny[len(HEAD) :])
    assert (problem.key, problem.facts) == ("record.version", {"found": 4, "known": 3})


@pytest.mark.parametrize("language", ["en", "nb"])
def test_the_words_for_every_fault_give_the_byte(tiny, language):
    parts = parts_of(tiny)
    faulty = [
        b"text",
        tiny[:14] + b"\x09",
        tiny[:100],
        tiny + b"\n",
        tiny[:-1] + bytes([tiny[-1] ^ 1]),
        joined(parts[1:]),
        joined([parts[0], *parts[2:]]),
        joined([*parts[:2], *parts[3:]]),
        joined([parts[0], parts[-1]]),
    ]
    problems = list(map(refusal, faulty))
    assert len({problem.key for problem in problems}) == len(faulty)
    for problem in problems:
        assert f"byte {where(problem)}" in Texts(language).problem(problem)


def test_the_script_that_damages_every_byte_finds_each_copy_of_a_chain_refused():
    script = [sys.executable, "scripts/flip_record.py", "protocol/vectors/v2-retired.selbu"]
    run = subprocess.run(script, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
    assert "record.garbled" in run.stdout

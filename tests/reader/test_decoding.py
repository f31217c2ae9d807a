"""The program agrees with the vectors of frames, step bodies and journals."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from p2p_selbu.errors import StorageError
from p2p_selbu.net.listener import _first_frame
from p2p_selbu.peer.chat import ChatChannel
from p2p_selbu.protocol import referee
from p2p_selbu.protocol.position import Position
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire import fetch, frames
from p2p_selbu.protocol.wire.charter import read_charter
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.messages import ASIDE, STEP, Step, read_entry
from p2p_selbu.protocol.wire.request import read_request
from p2p_selbu.store.journal.format import parse
from scripts.vectors.signed_game import SEEDS
from tests.reader.vectors import DECODING, JOURNALS, bytes_of

CHARTERS = [read_charter(bytes.fromhex(each)) for each in DECODING["charters"]]


def judge_body(body, charter):
    """Nobody owes a message at `over`, so a body that decodes is out of turn there."""
    over = replace(Position.first(charter), phase="over", owing=())
    with pytest.raises(referee.Cheat) as caught:
        referee.judge(over, Step(charter.id, 0, charter.id, 1, body))
    return {"out-of-turn": {}, "malformed": None}[caught.value.offence]


async def read_control(frame, charter):
    async def receive():
        return frame

    key = bytes.fromhex(DECODING["sender"])
    link = SimpleNamespace(version=charter.version, key=key, receive=receive, limit_frames=lambda size: None)
    control = await _first_frame(link)
    if isinstance(control, frames.Have | frames.Want):
        frames.split_ids(control.ids)
    return {"fingerprint": control.charter.fingerprint} if isinstance(control, frames.Draft) else {}


async def read_frame(frame, charter):
    if frame.startswith((STEP, ASIDE)):
        read_entry(frame, charter, charter.id)
    elif frame.startswith(frames.CHAT):
        assert ChatChannel(Replica(charter, SEEDS[0], 0), "Kari", 1).hear(frame, 0)
    elif frame.startswith(frames.KNOCK):
        return {} if read_request(frame).fits(charter.abilities) else None
    elif frame.startswith(fetch.FETCH):
        fetch.decode(frame)
    else:
        return await read_control(frame, charter)
    return {}


async def test_the_program_tells_each_sound_frame_and_body_from_garbage():
    found = {}
    for row in DECODING["cases"]:
        data, charter = bytes_of(row), CHARTERS[row["version"] - 1]
        try:
            found[row["name"]] = (
                judge_body(data, charter) if row["kind"] == "body" else await read_frame(data, charter)
            )
        except Garbled:
            found[row["name"]] = None
    assert found == {row["name"]: row["outcome"] for row in DECODING["cases"]}


def read_journal(data):
    try:
        contents = parse(data)
    except StorageError as error:
        return (
            {"verdict": "damaged", "offset": error.facts["offset"]}
            if error.key == "journal.damaged"
            else None
        )
    roster = contents.roster
    return {
        "verdict": "sound" if contents.sound_bytes == len(data) else "torn",
        "offset": contents.sound_bytes,
        "table": contents.charter and contents.charter.id.hex(),
        "entries": [blob.hex() for blob in contents.blobs],
        "runs": len(contents.runs),
        "reached": {key.hex(): address for key, address in contents.reached.items()},
        "roster": roster and [list(roster.players), roster.ours, roster.is_seated],
        "take_over": contents.take_over,
        "paused": contents.has_paused,
    }


def test_the_program_finds_each_small_journal_sound_torn_or_damaged():
    found = {row["name"]: read_journal(bytes_of(row)) for row in JOURNALS}
    assert found == {row["name"]: row["outcome"] for row in JOURNALS}

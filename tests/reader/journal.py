"""Reads a journal: its blocks, its notes, and whether it is sound, torn or damaged."""

import hmac
from itertools import pairwise

from tests.crypto.reference import hash_of
from tests.reader.wire import (
    BIN,
    COUNT,
    HASH,
    Refused,
    any_of,
    array,
    is_boolean,
    maybe,
    need,
    read_charter,
    tagged,
    unpack,
)

MAGIC, MARK = b"SELBU-JOURNAL\n", b"SJB\xff"
TEXT = any_of(str)
TEXTS = array(TEXT, 0, 32)
NOTES = {
    "owner": (HASH, TEXT, maybe(TEXT), COUNT),
    "seated": (BIN,),
    "opened": (maybe(TEXT), COUNT),
    "reached": (HASH, TEXT),
    "old-release": (TEXTS,),
    "roster": (TEXTS, maybe(TEXT), is_boolean),
    "clock": (COUNT,),
    "take-over": (maybe(TEXT),),
}
APPENDED_TO_NOTES = {"owner": (maybe(HASH), maybe(HASH))}


def _block(data, at, key):
    """The items of the sound block that starts here, still joined, or None."""
    end = at + 8 + int.from_bytes(data[at + 4 : at + 8])
    check = hmac.digest(key, data[at + 4 : end], "sha256")[:16]
    return data[at + 8 : end] if data[at : at + 4] == MARK and data[end : end + 16] == check else None


def _take(joined, notes, entries):
    at = 0
    while at < len(joined):
        item = joined[at + 4 : (at := at + 4 + int.from_bytes(joined[at : at + 4]))]
        need(at <= len(joined), "item-cut-short")
        if item[:1] != b"\0":
            entries.append(item.hex())
            continue
        tag, *body = unpack(item[1:], tagged(NOTES, APPENDED_TO_NOTES))
        need(notes["owner"] or tag == "owner", "no-owner")
        need(tag != "owner" or not notes[tag], "two-owners")
        need(tag != "seated" or not notes[tag], "two-charters")
        if tag == "seated":
            read_charter(body[0])
        notes[tag].append(body)


def read_journal(data):
    """Give a journal's outcome, as protocol/vectors/README.md describes it. Refuses any other file."""
    need(data.startswith(MAGIC), "journal-magic")
    need(int.from_bytes(data[14:16]) in (1, 2, 3), "journal-version")
    notes, entries, at, key = {tag: [] for tag in NOTES}, [], 16, b""
    while (joined := _block(data, at, key)) is not None:
        try:
            _take(joined, notes, entries)
        except Refused:
            return {"verdict": "damaged", "offset": at}
        at, key = at + 24 + len(joined), notes["owner"][0][0] if notes["owner"] else b""
    if at == 16 or any(_block(data, later, key) is not None for later in range(at + 1, len(data))):
        return {"verdict": "damaged", "offset": at}
    times = [time for (time,) in notes["clock"]]
    return {
        "verdict": "sound" if at == len(data) else "torn",
        "offset": at,
        "table": next((hash_of("table", charter).hex() for (charter,) in notes["seated"]), None),
        "entries": entries,
        "runs": len(notes["opened"]),
        "reached": {key.hex(): address for key, address in notes["reached"]},
        "roster": [None, *notes["roster"]][-1],
        "take_over": [[None], *notes["take-over"]][-1][0],
        "paused": any(later - time >= 8 * 3600 for time, later in pairwise(times)),
    }

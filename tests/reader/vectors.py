"""Every published vector that a checker can be tried on, each with the test that the reader must pass."""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parents[2] / "protocol" / "vectors"


class Vector(NamedTuple):
    """`check` takes the reader's modules by name, and raises if they disagree with the vector."""

    name: str
    size: int
    check: Callable
    is_refusal: bool = False


class Record(NamedTuple):
    """A record, and what must be found in it. That is None if it must be refused."""

    name: str
    data: bytes
    outcome: dict | None


def _loaded(path):
    return json.loads(path.read_bytes())


def _parts(data):
    at = 0
    while at < len(data):
        yield data[at : (at := at + 5 + int.from_bytes(data[at + 1 : at + 5]))]


@cache
def small_records():
    found = []
    for path in sorted(FOLDER.rglob("*.parts")):
        parts = list(_parts(path.read_bytes()))
        for row in _loaded(path.with_suffix(".json"))["records"]:
            body = b"".join(parts[number] for number in row["parts"])
            found.append(
                Record(
                    row["name"],
                    bytes.fromhex(row["head"]) + body + bytes.fromhex(row["tail"]),
                    row["outcome"],
                )
            )
    return found


def _whole_records():
    for path in sorted(FOLDER.glob("*refused/*.selbu")):
        yield Record(path.stem, path.read_bytes(), None)
    for path in sorted(FOLDER.glob("*.selbu")):
        told = _loaded(path.with_suffix(".json"))
        start, *_, result = events = told["events"]
        prints = [step["fingerprint"] for step in (told, *told["steps"]) if "fingerprint" in step]
        outcome = {"hash": told["steps"][-1]["hash"], "players": start["players"], "fingerprints": prints}
        outcome["trumps"] = [
            [card[0] for card in event["trump"]] for event in events if event["event"] == "deal"
        ]
        outcome["disputed"] = [[0, member] for member in told.get("disputed", ())]
        outcome |= {"hand_sizes": start["hand_sizes"]} if start.get("hand_sizes") else {}
        yield Record(
            path.stem, path.read_bytes(), outcome | {k: v for k, v in result.items() if k != "event"}
        )


def _check_record(record, reader):
    try:
        found = reader["record"].read_record(record.data)
    except reader["wire"].Refused as refusal:
        assert record.outcome is None, f"refused: {refusal}"
    else:
        assert record.outcome is not None, "not refused"
        assert {key: found[key] for key in record.outcome} == record.outcome


def _check_game(row, reader):
    reader["events"].check_events(row["events"][0]["rules"], row["events"], row["lots"])


def _check_musters(row, reader):
    def players(roster):
        return [[bytes.fromhex(key), *rest] for key, *rest in roster]

    table = reader["roster"].Table(players(row["roster"]), range(len(row["roster"])))
    for step in row["history"]:
        if "knocked_out" in step:
            table.score(step["knocked_out"])
        elif "out" in step:
            table.epoch(step["out"], {step["member"]: step["why"]})
        else:
            table.muster(
                {
                    member: [going, friend and bytes.fromhex(friend), players(requests), stand_ins]
                    for member, going, friend, requests, stand_ins in step["musters"]
                }
            )
            assert table.roster == players(step["roster"])
            assert (sorted(table.still_in), sorted(table.gone)) == (step["in"], step["gone"])


def _check_bill(row, reader):
    assert reader["bill"].bill(row["last"], row["records"]) == row["bill"]


@cache
def vectors():
    """All of them, the smallest first."""
    records = (*small_records(), *_whole_records())
    found = [
        Vector(each.name, len(each.data), partial(_check_record, each), not each.outcome) for each in records
    ]
    for name, check in ("games", _check_game), ("musters", _check_musters), ("bills", _check_bill):
        for path in sorted(FOLDER.glob(f"checks/*{name}.json")):
            found += [Vector(row["name"], 0, partial(check, row)) for row in _loaded(path)["games"]]
    return sorted(found, key=lambda vector: vector.size)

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


DECODING = _loaded(FOLDER / "checks" / "v3-decoding.json")
JOURNALS = _loaded(FOLDER / "checks" / "v3-journals.json")["journals"]
LINKS = {2: _loaded(FOLDER / "checks" / "link.json"), 3: _loaded(FOLDER / "checks" / "v3-link.json")}


def _parts(data):
    at = 0
    while at < len(data):
        yield data[at : (at := at + 5 + int.from_bytes(data[at + 1 : at + 5]))]


@cache
def small_records():
    found = []
    for path in sorted(FOLDER.rglob("*.parts")):
        told = _loaded(path.with_suffix(".json"))
        shared = (FOLDER / told["parts_of"]).read_bytes()[15:] if "parts_of" in told else b""
        parts = list(_parts(shared + path.read_bytes()))
        for row in told["records"]:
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


def _expect(outcome, reader, read, *arguments):
    """Hold one of the reader's functions to an outcome, which is None if it must refuse."""
    try:
        found = read(*arguments)
    except reader["wire"].Refused as refusal:
        assert outcome is None, f"refused: {refusal}"
    else:
        assert outcome is not None, "not refused"
        assert {key: found[key] for key in outcome} == outcome


def _check_record(record, reader):
    _expect(record.outcome, reader, reader["record"].read_record, record.data)


def bytes_of(row):
    return bytes.fromhex(row["bytes"]) + bytes(row.get("zeros", 0))


def _check_decoding(row, reader):
    if row["kind"] == "body":
        _expect(row["outcome"], reader, reader["steps"].read_body, bytes_of(row), row["version"])
    else:
        link = map(bytes.fromhex, (DECODING["charters"][row["version"] - 1], DECODING["sender"]))
        _expect(row["outcome"], reader, reader["frames"].read_frame, bytes_of(row), *link)


def _check_journal(row, reader):
    _expect(row["outcome"], reader, reader["journal"].read_journal, bytes_of(row))


def _check_greeting(row, reader):
    def answer():
        return {"answer": reader["link"].answer_version(bytes_of(row), row["oldest"])}

    _expect(row["outcome"], reader, answer)


def _confirmations(link, side, theirs, reader):
    """Give the element of the dialer (side 0) or the answerer, and the confirmations that it works out."""
    scalar, keys = int(link["peers"][side]["scalar"], 16), [bytes.fromhex(p["key"]) for p in link["peers"]]
    exchange = reader["link"].Exchange((b"A", b"B")[side], scalar, link["password"])
    return exchange.element, *exchange.confirmations(theirs, *keys)


def _check_password(link, reader):
    *elements, answerers, dialers = (bytes_of(row)[4:] for row in link["session"][:4])
    for side in 0, 1:
        assert _confirmations(link, side, elements[1 - side], reader) == (elements[side], dialers, answerers)


def _check_element(row, reader):
    _expect(None, reader, _confirmations, LINKS[3], 1, bytes_of(row), reader)


def _check_game(row, reader):
    reader["events"].check_events(row["events"][0]["rules"], row["events"], row["lots"])


def _check_musters(row, reader):
    def players(roster):
        return [[bytes.fromhex(key), *rest] for key, *rest in roster]

    table = reader["roster"].Table(players(row["roster"]), row["seating"])
    for step in row["history"]:
        if "knocked_out" in step:
            table.score(step["knocked_out"])
        elif "out" in step:
            assert table.epoch(step["out"], dict.fromkeys(step["members"], step["why"])) == step["charged"]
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
    for rows, check in (
        (DECODING["cases"], _check_decoding),
        (JOURNALS, _check_journal),
        (LINKS[3]["greetings"], _check_greeting),
        (LINKS[3]["elements"], _check_element),
    ):
        found += [
            Vector(row["name"], len(row["bytes"]), partial(check, row), row.get("outcome") is None)
            for row in rows
        ]
    found += [Vector(f"link-{version}", 0, partial(_check_password, link)) for version, link in LINKS.items()]
    return sorted(found, key=lambda vector: vector.size)

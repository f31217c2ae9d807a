"""Checks a whole record. This folder follows protocol/ alone, and shares no code with the program."""

from tests.crypto.reference import hash_of
from tests.reader.ballots import Known, epoch
from tests.reader.position import Position
from tests.reader.roster import free_name
from tests.reader.steps import judge
from tests.reader.wire import Refused, fingerprint, need, read_charter, read_entry

MAGIC = b"SELBU-RECORD\n"


def parts_of(data):
    """Cut bytes into parts, each a kind and its contents."""
    at, parts = 0, []
    while at < len(data):
        end = at + 5 + int.from_bytes(data[at + 1 : at + 5])
        need(end <= len(data), "part-cut-short")
        parts.append((data[at : at + 1], data[at + 5 : end]))
        at = end
    return parts


def close(run, positions, exhibits):
    if run and all(entry.kind == "ballot" for entry in run):
        return epoch(run, positions, exhibits)
    at = positions[run[0].prev if run else None]
    need(all(entry.prev == at.hash for entry in run), "run-of-two-positions")
    need([entry.member for entry in run] == at.owing, "run-lacks-message")
    return at.after_step(run, {entry.member: judge(at, entry) for entry in run})


def read_table(first, parts):
    """Take one table's parts from an iterator, and give its end."""
    at, positions, exhibits, run = first, Known({first.hash: first}), Known(), []
    for kind, contents in parts:
        if kind == b"H":
            need(at.phase == "over", "unfinished")
            need(contents == at.hash, "wrong-hash")
            return at, contents
        if kind == b".":
            at, run = close(run, positions, exhibits), []
            at = positions.setdefault(at.hash, at)
        elif kind == b"M":
            run.append(read_entry(contents, at.version, at.table, at.seats.roster))
        elif kind == b"X":
            entry = read_entry(contents, at.version, at.table, at.seats.roster)
            exhibits[entry.id] = entry
    raise Refused("no-hash")


def written(end):
    """A table's exhibits and runs, in the one order that they may have."""
    visited = {}

    def visit(position):
        for needed in position.needs:
            if needed not in visited:
                visit(needed)
        visited[position] = [*((b"M", entry.frame) for entry in position.run), (b".", b"")]

    visit(end)
    exhibits = {entry.id: (b"X", entry.frame) for position in visited for entry in position.exhibits}
    return [*exhibits.values(), *(part for position, run in visited.items() if position.run for part in run)]


def disputed(ends):
    """The members who are disputed in the game, each as its table's number and its own."""
    found = {}
    for number, end in enumerate(ends):
        roster = end.seats.roster
        back = [roster[m][0] for m in end.members if roster[m][2] is None and end.run]
        found = {where: key for where, key in found.items() if key not in back}
        found |= {(number, member): roster[end.seats.person(member)][0] for member in end.disputed}
    return sorted(map(list, found))


def read_record(data):
    """Give a sound record's outcome, as protocol/vectors/README.md describes it, or raise `Refused`."""
    need(data.startswith(MAGIC), "magic")
    parts = parts_of(data[len(MAGIC) + 2 :])
    kind, charter = next(rest := iter(parts), (b"", b""))
    need(kind == b"C", "charter-kind")
    version, rules, roster, evening = read_charter(charter)
    need(data[len(MAGIC) : len(MAGIC) + 2] == version.to_bytes(2), "record-version")
    first, ends, anew = Position(version, rules, roster, hash_of("table", charter)), [], parts[:1]
    while first:
        end, stated = read_table(first, rest)
        ends.append(end)
        anew += [*written(end), (b"H", stated)]
        first = end.change and end.successor()
    need(anew == parts, "spare-exhibit")
    names = []
    for _, name, *_ in end.seats.roster:
        names.append(free_name(name, names))
    lasting = [end.seats.lasting.get(member) for member in end.seats.seating]
    return {
        "hash": end.hash.hex(),
        "fingerprints": [fingerprint(rules, each.seats.roster, evening) for each in ends],
        "players": [names[member] for member in end.seats.seating],
        "hand_sizes": end.game.sizes,
        "trumps": [[card[0] for card in cards] for cards in end.game.trumps],
        "lots": end.game.lots,
        "disputed": disputed(ends),
        "code": end.code,
        "early": end.game.is_early,
        "paused": max(end.pauses, default=None),
        "lasting": [key and key.hex() for key in lasting],
        **end.game.result(),
    }

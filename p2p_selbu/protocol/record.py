"""The record of a finished game: the public log and nothing else, in a form with no slack.

    "SELBU-RECORD\\n", the table's version (2 bytes), then parts: kind (1 byte), length (4 bytes), contents

    C  the charter          X  an exhibit: a vote, a leave, evidence, or a ballot that was joined
    M  a step message or ballot; a run of these, ended by the empty part ".", closes one position
    H  the table's final hash

Where a table's end changes the roster, its successor's parts follow the H. It has no C, since its
charter follows from that end.

A reader checks every part, then writes the record anew from what it found and compares the bytes.
"""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.game import engine
from p2p_selbu.game.events import GameEvent, Seated, Start
from p2p_selbu.game.story import retold
from p2p_selbu.protocol.node import Missing, Node, Unfounded
from p2p_selbu.protocol.tree import Founding, Tree
from p2p_selbu.protocol.versions import VERSIONS, newest
from p2p_selbu.protocol.wire.charter import Charter, read_charter
from p2p_selbu.protocol.wire.codec import Garbled, pack, unpack
from p2p_selbu.protocol.wire.messages import Entry, Muster, Step, read_entry

MAGIC = b"SELBU-RECORD\n"
MAX_TABLES = 1000  # a table can take as little as 1 KiB, and each position holds every change before it

_HEAD_BYTES = len(MAGIC) + 2
_PART = struct.Struct(">cI")


@dataclass(frozen=True, slots=True)
class _Part:
    """One part of a record, and the byte at which it starts."""

    offset: int
    kind: bytes
    contents: bytes


def story(final: Node) -> tuple[GameEvent, ...]:
    """Every event of a finished game, from `Start` to `Result`."""
    game = final.position.seated_game
    return (*(retold(event, game) for node in final.history() for event in node.events), *engine.finish(game))


def lasting_keys(final: Node) -> tuple[tuple[bytes | None, ...], ...]:
    """By seat, the lasting key of each of its holders, oldest first. A stand-in bot has its person's."""
    keys: list[list[bytes | None]] = [[] for _ in final.position.seating]
    for node in final.history():
        roster, seating = node.position.charter.roster, node.position.seating
        for event in node.events:
            if isinstance(event, Start | Seated):
                for seat in range(len(seating)) if isinstance(event, Start) else [event.seat]:
                    keys[seat].append(roster[seating[seat]].player)
    return tuple(map(tuple, keys))


def paused(final: Node) -> bool | None:
    """Whether half the people at one muster say that the game has stood paused. None if nobody says so."""
    verdicts = []
    for node in final.history() if final.position.charter.abilities.shares_evening else ():
        if node.parent and node.parent.position.phase == "muster" and not node.is_epoch:
            people = node.parent.position.charter.people
            steps = (entry.message for entry in node.closing if isinstance(entry.message, Step))
            musters: dict[int, Muster] = {step.member: unpack(step.body, Muster) for step in steps}
            if saying := people(member for member, muster in musters.items() if muster.paused):
                verdicts.append(2 * len(saying) >= len(people(musters)))
    return max(verdicts, default=None)


def disputed(final: Node) -> list[tuple[Charter, int]]:
    """The members whom a minority went on without, and who never came back, each with its table's charter."""
    found: list[tuple[Charter, int]] = []
    for end in (node for node in final.history() if node.position.phase == "over"):
        charter = end.position.charter
        # Nobody signs at a table that is over when it is founded, and a request for a seat can be replayed.
        back = frozenset[int]() if end.founded_by else end.members
        found = [
            (then, m) for then, m in found if charter.person_with(then.roster[then.person(m)].key) not in back
        ]
        found += [(charter, member) for member in sorted(end.disputed)]
    return found


def tables(tree: Tree, final: Node) -> list[tuple[Tree, Node]]:
    """Each table of a game with its end, oldest first."""
    return [*(each.before for each in reversed(list(tree.after_the_first())) if each.before), (tree, final)]


def write_record(tree: Tree, final: Node) -> bytes:
    chain = tables(tree, final)
    charter = chain[0][1].position.charter
    parts = [(b"C", pack(charter)), *(part for each in chain for part in _table_parts(*each))]
    head = MAGIC + charter.version.to_bytes(2)
    return head + b"".join(_PART.pack(kind, len(contents)) + contents for kind, contents in parts)


def _table_parts(tree: Tree, final: Node) -> list[tuple[bytes, bytes]]:
    nodes: dict[Node, None] = {tree.root: None}
    exhibits: dict[bytes, Entry] = {}

    # Depth first, each position after all that checking it needs. Cheats can make that deep.
    stack = [final]
    while stack:
        node = stack[-1]
        ballots = [tree.ballot(entry) for entry in node.closing] if node.is_epoch else []
        needs = (node.parent, *(needed for ballot in ballots for needed in ballot.nodes))
        if first := next((each for each in needs if each and each not in nodes), None):
            stack.append(first)
        else:
            exhibits.update((entry.id, entry) for ballot in ballots for entry in ballot.exhibits)
            nodes[stack.pop()] = None
    parts = [(b"X", entry.blob) for entry in exhibits.values()]
    for node in list(nodes)[1:]:
        parts += [*((b"M", entry.blob) for entry in node.closing), (b".", b"")]
    return [*parts, (b"H", final.hash)]


def check_record(data: bytes, progress: Callable[[int, int], None] | None = None) -> tuple[Tree, Node]:
    """Verify a record, and give its last tree and its end.

    Raises a `Problem` that says what is wrong, and at which byte.
    """
    parts = _parts(data)
    part = next(parts)
    try:
        exhibits: dict[bytes, Entry] = {}
        tree, run = Tree(_charter(part), exhibits.get), list[Entry]()
        node, count = tree.root, 1
        while (part := next(parts)).kind != b"H" or (node.position.successor and part.contents == node.hash):
            charter, table_id = node.position.charter, node.position.table_id
            if part.kind == b"H":
                if (count := count + 1) > MAX_TABLES:
                    raise Garbled(f"more than {MAX_TABLES} tables")
                exhibits = {}
                tree, run = Tree(Founding(tree, node), exhibits.get), []
                node = tree.root
            elif part.kind == b"." and not part.contents:
                node, run = tree.close(run), []
                if progress:
                    progress(part.offset, len(data))
            elif part.kind == b"M":
                run.append(read_entry(part.contents, charter, table_id))
            elif part.kind == b"X":
                entry = read_entry(part.contents, charter, table_id)
                exhibits[entry.id] = entry
            else:
                raise Garbled("a part of unknown kind")
    except Missing:
        raise StorageError("record.gap", offset=part.offset) from None
    except Garbled as error:
        raise StorageError("record.garbled", offset=part.offset, detail=str(error)) from None
    except Unfounded as error:
        raise StorageError("record.unsound", offset=part.offset, detail=str(error)) from None
    if node.position.phase != "over":
        raise StorageError("record.unfinished", offset=part.offset)
    if part.contents != node.hash:
        raise StorageError("record.hash", offset=part.offset)
    if (expected := write_record(tree, node)) != data:
        differs = next(
            (at for at, (a, b) in enumerate(zip(data, expected, strict=False)) if a != b), len(expected)
        )
        raise StorageError("record.surplus", offset=differs)
    if progress:
        progress(len(data), len(data))
    return tree, node


def claimed_table(start: bytes) -> bytes:
    """The table that a record's first bytes say it is of. Nothing is verified."""
    try:
        return _charter(next(_parts(start))).id
    except (Garbled, Problem):
        return b""


def _charter(part: _Part) -> Charter:
    if part.kind != b"C":
        raise Garbled("the charter does not come first")
    return read_charter(part.contents)


def _parts(data: bytes) -> Iterator[_Part]:
    """Yield a record's parts, and raise when the data runs out, since the reader should stop at the hash."""
    if not data or not MAGIC.startswith(data[: len(MAGIC)]):
        raise StorageError("record.not-a-record")
    offset = _HEAD_BYTES
    if len(data) >= offset and (version := int.from_bytes(data[len(MAGIC) : offset])) not in VERSIONS:
        raise StorageError("record.version", found=version, known=newest())
    while offset + _PART.size <= len(data):
        kind, length = _PART.unpack_from(data, offset)
        end = offset + _PART.size + length
        if end > len(data):
            break
        yield _Part(offset, kind, data[offset + _PART.size : end])
        offset = end
    raise StorageError("record.cut-short", offset=min(offset, len(data)), size=len(data))

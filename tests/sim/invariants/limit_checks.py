"""Work and memory stay within the limits, whatever the cheats send."""

import gc
import logging
import signal
from collections import Counter, defaultdict
from contextlib import contextmanager
from functools import lru_cache
from types import FunctionType, MethodType, ModuleType

from p2p_selbu.peer.roster.knocks import MAX_KNOCKS, NEW_KNOCK_SECONDS
from p2p_selbu.protocol import chain, intake, pending
from p2p_selbu.protocol.log import MAX_ASIDES
from p2p_selbu.protocol.position import Position
from p2p_selbu.protocol.wire.messages import Ballot, Closing, Entry, Step
from p2p_selbu.protocol.wire.request import read_request

MAX_OPERATIONS = 30_000
BACKSTOP_SECONDS = 60  # of processor time, for a whole game
LEAST_CHARGE = 1024


class Overrun(AssertionError):
    pass


class Work:
    """Counts the operations in one turn of a peer: look-ups of entries, positions and verdicts."""

    def __init__(self):
        self.operations = 0

    def watch(self, replica):
        def watched(intake):
            for name in ("entry", "node", "verdict") if intake else ():
                setattr(intake.log.tree, name, self._counted(getattr(intake.log.tree, name)))
            return intake

        watched(replica.intake)
        replica.chain._open = lambda id_, real=replica.chain._open: watched(real(id_))

    def begin(self):
        self.operations = 0

    def count(self):
        self.operations += 1
        if self.operations > MAX_OPERATIONS:
            raise Overrun(f"a call did not return within {MAX_OPERATIONS} operations")

    def _counted(self, method):
        def counted(*arguments, **options):
            self.count()
            return method(*arguments, **options)

        return counted


@contextmanager
def backstop():
    """A loop that does none of the counted operations must fail too. No peer may catch either failure."""

    def raise_again(record):
        if record.exc_info and isinstance(record.exc_info[1], Overrun | TimeoutError):
            raise record.exc_info[1]
        return True

    def ring(*_):
        raise TimeoutError(f"a game did not end within {BACKSTOP_SECONDS} s of processor time")

    earlier = signal.signal(signal.SIGVTALRM, ring)
    signal.setitimer(signal.ITIMER_VIRTUAL, BACKSTOP_SECONDS)
    logging.getLogger("p2p_selbu").addFilter(raise_again)
    try:
        yield
    finally:
        logging.getLogger("p2p_selbu").removeFilter(raise_again)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


class KnockLimits:
    """In one run of one machine, strangers knock a few at a time and only so often."""

    def __init__(self, now):
        self._since = now
        self._open, self._opened = set(), 0
        self._passed_on = defaultdict(set)  # by key and table

    def after_turn(self, machine):
        if not (knocks := machine.peer.roster.knocks.open) and not self._open:
            return
        known = {player.key for each in machine.replica.chain.followed for player in each.log.charter.roster}
        strangers = knocks.keys() - known - {machine.key}
        self._open, self._opened = strangers, self._opened + len(strangers - self._open)
        assert len(strangers) <= MAX_KNOCKS, f"{len(strangers)} strangers knock at once"
        allowed = MAX_KNOCKS + (machine.world.now - self._since) / NEW_KNOCK_SECONDS
        assert self._opened <= allowed, f"{self._opened} strangers have knocked, past {allowed:.0f}"

    def on_send(self, machine, frame):
        request = _read_request(frame)
        (frames := self._passed_on[request.key, request.table_id]).add(frame)
        assert len(frames) <= 2 + 2 * (machine.world.now - self._since), "a flood of knocks was passed on"


_read_request = lru_cache(256)(read_request)


def check_limits(machine, known, is_honest):
    """`known` is every entry that was ever sent."""
    tables, remembered = machine.replica.chain._tables, _ids_within(machine.replica)
    unused = len(tables) - len(machine.replica.chain.followed)
    assert unused <= chain.MAX_TABLES_AHEAD, f"{unused} tables that were never followed are kept"
    assert not [each for each in known if each.message.table_id not in tables and each.id in remembered]
    for table, each in tables.items():
        charter = each.log.charter
        cheats = {member for member in range(len(charter.roster)) if not is_honest(member, charter)}
        here = {entry.id: entry for entry in known if entry.message.table_id == table}
        _check_table(machine, each.log, each.find, here, cheats, remembered)


def _check_table(machine, log, find, known, cheats, remembered):
    spare = [entry for id_, entry in known.items() if id_ not in log.kept]
    _check_pending([entry for entry in spare if find(entry.id)])
    _check_kept(log, log.local, cheats)
    # One cheat may pay for another's entries. An honest ballot or closing that is pending may add a few.
    budget = len(cheats) * (intake.MAX_FRUITLESS_CHECKS + len(log.charter.roster) + 1)
    theirs = [entry for entry in spare if entry.member in cheats]
    checked = sum(machine.judged[entry.message] for entry in theirs)
    assert checked <= budget, f"the cheats bought {checked} proof checks of what was not kept, past {budget}"
    traces = sum(entry.id in remembered and not find(entry.id) for entry in theirs)
    assert traces <= budget, f"the cheats left {traces} dropped entries in memory, past {budget}"


def _check_pending(entries):
    for member in {entry.member for entry in entries}:
        sizes = [len(entry.blob) for entry in entries if entry.member == member]
        assert len(sizes) <= pending.MAX_PENDING and sum(sizes) <= pending.MAX_PENDING_BYTES, (
            f"{len(sizes)} entries of member {member} are pending, with {sum(sizes)} bytes"
        )


def _check_kept(log, local, cheats):
    """What no kept entry cites must be within its author's own quota."""
    cited = {id_ for entry in log.entries for id_ in _citations(entry.aside)}
    own = [entry for entry in log.entries if entry.id not in cited and entry.member in cheats]
    for (member, kind), count in Counter((e.member, type(e.aside)) for e in own if e.aside).items():
        assert count <= MAX_ASIDES[kind], f"{count} of member {member}'s {kind.__name__}s are kept"
    main_line = set()
    for node in log.tree.root, *(e for e in log.epochs.values() if e.members & local or not e.disputed):
        while node:
            main_line.add(node.hash)
            node = node.next
    steps = [entry for entry in own if isinstance(entry.message, Step)]
    for member, count in Counter(e.member for e in steps if e.message.prev not in main_line).items():
        assert count <= intake.MAX_SIDELINE_BYTES // LEAST_CHARGE + 1, (
            f"{count} of member {member}'s steps off the main line are kept"
        )
    for (member, _), count in Counter(entry.slot for entry in steps).items():
        assert count <= 2, f"{count} of member {member}'s steps for one slot are kept"


def _citations(body):
    if isinstance(body, Ballot):
        return (*body.backing, *(id_ for ground in body.grounds for id_ in ground.exhibits))
    return body.entries if isinstance(body, Closing) else ()


def _ids_within(table):
    """The ids of all entries that the table can still reach, or has as a key, in whatever field."""
    ids, visited, stack = set(), set(), [table]
    while stack:
        thing = stack.pop()
        if isinstance(thing, Entry):
            ids.add(thing.id)
        elif gc.is_tracked(thing) or isinstance(thing, dict):
            if id(thing) in visited or isinstance(
                thing, type | ModuleType | FunctionType | MethodType | Position
            ):
                continue
            visited.add(id(thing))
            if isinstance(thing, dict | set):
                ids.update(key for key in thing if isinstance(key, bytes))
            stack += gc.get_referents(thing)
    return ids

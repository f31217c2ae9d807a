"""What must hold whatever goes wrong. These watch the wire, the disks and the screens, and cause nothing."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from p2p_selbu.crypto.group import secret_times
from p2p_selbu.game.events import Out
from p2p_selbu.protocol.record import check_record, story
from p2p_selbu.protocol.tree import Founding
from p2p_selbu.protocol.wire.codec import Garbled, unpack
from p2p_selbu.protocol.wire.frames import KNOCK
from p2p_selbu.protocol.wire.messages import (
    ASIDE,
    STEP,
    Entry,
    Muster,
    Step,
    StepBody,
    read_entry,
    table_named,
)
from p2p_selbu.protocol.wire.request import read_request
from tests.sim.invariants.finish_checks import FinishChecks
from tests.sim.invariants.limit_checks import KnockLimits, Work, check_limits
from tests.sim.invariants.recovery_checks import RecoveryChecks
from tests.sim.invariants.restart_checks import check_replay, check_restored
from tests.sim.invariants.roster_checks import RosterChecks


@dataclass(frozen=True)
class Message:
    entry: Entry | None
    member: int | None
    kind: str
    body: object = None
    author: object = None  # the machine that runs the member


class Checks:
    """The checks of one game, through all its tables."""

    def __init__(self, world, charter):
        self.world, self.charter = world, charter
        self.machines = []
        self.origins = {charter.id: charter}  # by table: the first charter, or a `Founding`
        self.cheat_keys = ()  # besides those of the machines that cheat
        self.signed = []  # every message, when it was first sent
        self.requests = []  # and every sound knock
        self.may_disagree = False
        self.work = Work()
        self.roster = RosterChecks(self)
        self.finish = FinishChecks(self)
        self._read = {}
        self._sent = set()
        self._slots = {}
        self._spoke = defaultdict(set)  # (table, kind, step) -> members
        self._lots = {}
        self._knocks = {}  # by machine, for its present run
        self._recovery = RecoveryChecks(self.is_honest)

    def read(self, blob):
        if blob not in self._read:
            with suppress(Garbled):
                if not (charter := self.charter_of(table := table_named(blob))):
                    return Message(None, None, "garbage")
                entry = read_entry(blob, charter, table)
                author = self.machine_of(entry.member, charter)
                self._read[blob] = Message(entry, entry.member, "malformed", author=author)
                body = entry.aside or unpack(entry.message.body, StepBody)
                self._read[blob] = Message(entry, entry.member, body.__struct_config__.tag, body, author)
        return self._read.setdefault(blob, Message(None, None, "garbage"))

    def charter_of(self, table):
        """None for a table that nobody has come to."""
        if table not in self.origins:
            for intake in (each for m in self.machines if m.replica for each in m.replica.chain.followed[1:]):
                self.origins.setdefault(intake.log.table_id, intake.log.tree.before)
        origin = self.origins.get(table)
        return origin.end.position.change.charter if isinstance(origin, Founding) else origin

    def is_honest(self, member, charter):
        machine, key = self.machine_of(member, charter), charter.roster[charter.person(member)].key
        return key not in self.cheat_keys and (machine is None or machine.cheat is None)

    def machine_of(self, member, charter=None):
        """None for a guest who has not heard that the game has started."""
        charter = charter or self.charter
        return next((m for m in self.machines if m.key == charter.roster[charter.person(member)].key), None)

    def is_of_a_change(self, message):
        """Whether this is a reply, a muster that asks for something, or the seal, `done` or key after one."""
        replica = message.author and message.author.replica
        if message.kind in ("seal", "done") and replica:
            node = replica.log.tree.nodes.get(
                message.body.final if message.entry.aside else message.entry.slot[1]
            )
            return bool(
                node and node.position.game and (node.position.change or node.position.game.ends_early)
            )
        return message.kind in ("reply", "key") or (message.kind == "muster" and message.body != Muster())

    @property
    def honest(self):
        return [machine for machine in self.machines if machine.cheat is None]

    def on_send(self, machine, frame):
        if frame.startswith(KNOCK):
            self._on_knock(machine, frame)
        if not frame.startswith((STEP, ASIDE)) or frame in self._sent:
            return
        message = self.read(frame)
        if message.entry is None:
            return
        self._sent.add(frame)
        self.signed.append(message)
        signed = message.entry.message
        if isinstance(signed, Step):
            self._spoke[signed.table_id, message.kind, signed.step].add(message.member)
        if self.is_honest(message.member, self.charter_of(signed.table_id)):
            self._check_honest(machine, message)
        if message.kind == "ballot":
            self.world.note_trouble()
        for listener in list(self.world.on_signed):
            listener(message)

    def on_notice(self, machine, notice):
        if machine.cheat:
            return
        self.roster.on_notice(machine, notice)
        if isinstance(notice, Out) and notice.why == "cheated":
            line = (machine.replica.final or machine.replica.viewpoint.tip).history()
            for position in (node.position for node in line if notice in node.events):
                member = position.seating[notice.seat]
                assert not self.is_honest(member, position.charter), (
                    f"honest member {member} is named a cheat"
                )

    def on_boot(self, machine):
        self.world.note_trouble()
        self.roster.on_boot(machine)
        self.finish.on_boot(machine)
        self._knocks[machine] = KnockLimits(self.world.now)

    def on_exit(self, machine):
        if machine.cheat is None and machine.replica:
            self.roster.on_exit(machine)

    def after_turn(self, machine):
        for log in (each.log for each in machine.replica.chain.followed):
            for member in (member for member, finding in log.proven.items() if finding.offence):
                assert not self.is_honest(member, log.charter), f"honest member {member} is blamed"
        if machine.cheat is None:
            self._recovery.after_turn(machine)
            self.roster.after_turn(machine)
            self._knocks[machine].after_turn(machine)

    def after_restart(self, machine):
        if machine.cheat or not machine.synced:
            return
        if len(machine.disk) < machine.synced.size:  # a scenario has rolled the journal back
            self._recovery.dealt_from[machine].clear()
            self.roster.forget_deals(machine)
        else:
            check_restored(machine)

    def on_run_end(self, machine):
        """The machine is about to lose its memory, or the game is over."""
        if self.honest != self.machines and machine.cheat is None and machine.replica:
            check_limits(machine, [each.entry for each in self.signed], self.is_honest)

    def at_end(self):
        for machine in self.honest:
            self.on_run_end(machine)
            if machine.is_between_turns and (machine.peer or machine.is_gone):
                check_replay(machine)
        finished = [machine for machine in self.honest if machine.final]
        verified = {record: check_record(record)[1] for record in {machine.record for machine in finished}}
        for machine in finished:
            final = verified[machine.record]
            assert final.hash == machine.final.hash, "the record is of another game"
            told, recorded = machine.last_screen, final.position.game
            assert all(
                getattr(told, name) == getattr(recorded, name)
                for name in ("sheet", "out", "seated", "players", "totals")
            ), "the screen was told another game"
            assert told.result == story(final)[-1]
            self.finish.at_end(machine.final)
            if machine.is_in(final):
                self._recovery.check_rounds(machine, [final])
        for one, other in combinations(finished, 2):
            if one.is_in(other.final) and other.is_in(one.final) and not self.may_disagree:
                assert one.final.hash == other.final.hash, f"{one} and {other} stayed together and disagree"

    def _on_knock(self, machine, frame):
        if frame not in self._sent:
            try:
                read_request(frame)
            except Garbled:
                assert machine.cheat, "a forged request was passed on"
                return
            self._sent.add(frame)
            self.requests.append(frame)
        if machine.cheat is None:
            self._knocks[machine].on_send(machine, frame)

    def _check_honest(self, machine, message):
        entry = message.entry
        assert entry.blob in machine.disk, f"a {message.kind} was sent before it was on disk"
        if entry.slot:
            assert self._slots.setdefault((entry.message.table_id, entry.slot), entry.id) == entry.id, (
                "an honest seat signed two things"
            )
        if message.kind == "reply":
            self.roster.on_reply(machine, message.body)
        if not isinstance(entry.message, Step):
            return
        table, step = entry.message.table_id, entry.message.step
        log = next(each.log for each in machine.replica.chain.followed if each.log.table_id == table)
        node = log.tree.nodes[entry.message.prev]
        if message.kind == "muster" and entry.id not in log.kept:
            self.roster.on_muster(machine, message.body, node.position)
            self.finish.on_muster(machine, message.body, node.position)
        if message.kind == "reveal":
            assert node.members - log.local <= self._spoke[table, "commit", step - 1], (
                "a bid was opened before all were locked"
            )
        if message.kind == "show" and log is machine.replica.log:
            kept, _ = node.position.to_show(entry.member)
            share = secret_times(machine.replica.seats[entry.member].deck_key.secret, kept.a)
            assert share.encoded not in entry.blob, "a forehead card was opened at the deal"
        if message.kind == "open":
            dealt = next(each for each in node.lineage() if each.position.phase == "show").position.step
            bids = (self._spoke[table, kind, at] for kind in ("bid", "reveal") for at in range(dealt, step))
            assert node.members - log.local <= set().union(*bids), (
                "a forehead card was opened before all had bid"
            )
        if message.kind in ("shares", "show"):
            shufflers = set().union(
                *(self._spoke[table, "shuffle", step - n - 1] for n in range(len(node.members)))
            )
            assert node.members - log.local <= shufflers, "cards were opened before everyone had shuffled"
            assert self._lots.setdefault(message.body.lot_value, entry.id) == entry.id, "a lot was used twice"
            base = next(each for each in node.lineage() if each.is_base and not each.is_epoch)
            self._recovery.dealt_from[machine].add((base.hash, node.members))
            self.roster.on_shares(machine, node)

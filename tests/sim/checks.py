"""What must hold whatever goes wrong. These watch the wire, the disks and the screens, and cause nothing."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from p2p_selbu.crypto.group import secret_times
from p2p_selbu.game.events import Deal, Out
from p2p_selbu.protocol.codec import Garbled, unpack
from p2p_selbu.protocol.messages import ASIDE, STEP, Entry, Step, StepBody, read_entry
from p2p_selbu.protocol.record import check_record, story
from tests.sim.limit_checks import Work, check_limits
from tests.sim.recovery_checks import RecoveryChecks
from tests.sim.restart_checks import check_replay, check_restored


@dataclass(frozen=True)
class Message:
    entry: Entry | None
    member: int | None
    kind: str
    body: object = None


class Checks:
    """The checks of one table."""

    def __init__(self, world, charter):
        self.world, self.charter = world, charter
        self.machines = []
        self.signed = []  # every message, when it was first sent
        self.may_disagree = False
        self.work = Work()
        self._table = charter.id
        self._read = {}
        self._sent = set()
        self._slots = {}
        self._spoke = defaultdict(set)  # (kind, step) -> members
        self._lots = {}
        self._recovery = RecoveryChecks(self.is_honest)

    def read(self, blob):
        if blob not in self._read:
            self._read[blob] = Message(None, None, "garbage")
            try:
                entry = read_entry(blob, self.charter, self._table)
                self._read[blob] = Message(entry, entry.member, "malformed")
                body = entry.aside or unpack(entry.message.body, StepBody)
                self._read[blob] = Message(entry, entry.member, body.__struct_config__.tag, body)
            except Garbled:
                pass
        return self._read[blob]

    def is_honest(self, member):
        machine = self.machine_of(member)
        return machine is None or machine.cheat is None

    def machine_of(self, member):
        """None for a guest who has not heard that the game has started."""
        return next((each for each in self.machines if each.member == self.charter.person(member)), None)

    @property
    def honest(self):
        return [machine for machine in self.machines if machine.cheat is None]

    def on_send(self, machine, frame):
        if not frame.startswith((STEP, ASIDE)) or frame in self._sent:
            return
        self._sent.add(frame)
        message = self.read(frame)
        if message.entry is None:
            return
        self.signed.append(message)
        if isinstance(message.entry.message, Step):
            self._spoke[message.kind, message.entry.message.step].add(message.member)
        if self.is_honest(message.member):
            self._check_honest(machine, message)
        for listener in list(self.world.on_signed):
            listener(message)

    def on_event(self, machine, event):
        if isinstance(event, Out) and event.why == "cheated" and machine.cheat is None:
            member = machine.table.stance.base.position.seating[event.seat]
            assert not self.is_honest(member), f"honest member {member} is named a cheat"
        if isinstance(event, Deal) and self.charter.rules.is_forehead(event.cards):
            seen = [seat for seat, card in enumerate(event.foreheads) if card]
            others = [seat for seat in event.seats if seat != machine.seat and machine.seat in event.seats]
            assert not event.hand and seen == sorted(others), (
                "a screen is not told just the others' foreheads"
            )

    def after_turn(self, machine):
        for member, finding in machine.table.log.proven.items():
            assert not (finding.offence and self.is_honest(member)), f"honest member {member} is blamed"
        if machine.cheat is None:
            self._recovery.after_turn(machine)

    def after_restart(self, machine):
        if machine.cheat or not machine.synced:
            return
        if len(machine.disk) < machine.synced.size:  # a scenario has rolled the journal back
            self._recovery.dealt_from[machine].clear()
        else:
            check_restored(machine)

    def on_run_end(self, machine):
        """The machine is about to lose its memory, or the game is over."""
        cheats = {member for member in range(len(self.charter.roster)) if not self.is_honest(member)}
        if cheats and machine.cheat is None and machine.table:
            check_limits(machine, {each.entry.id: each.entry for each in self.signed}, cheats)

    def at_end(self):
        for machine in self.honest:
            self.on_run_end(machine)
            if machine.is_between_turns and (machine.peer or machine.is_gone):
                check_replay(machine)
        finished = [machine for machine in self.honest if machine.final]
        for machine in finished:
            _, final = check_record(machine.record)
            assert final.hash == machine.final.hash, "the record is of another game"
            told, recorded = machine.last_screen, final.position.game
            assert (told.sheet, told.out) == (recorded.sheet, recorded.out), (
                "the screen was told another game"
            )
            assert told.result == story(final)[-1]
            if machine.member in final.members:
                self._recovery.check_rounds(machine, [final])
        for one, other in combinations(finished, 2):
            if (
                one.member in other.final.members
                and other.member in one.final.members
                and not self.may_disagree
            ):
                assert one.final.hash == other.final.hash, f"{one} and {other} stayed together and disagree"

    def _check_honest(self, machine, message):
        entry = message.entry
        assert entry.blob in machine.disk, f"a {message.kind} was sent before it was on disk"
        if entry.slot:
            assert self._slots.setdefault(entry.slot, entry.id) == entry.id, (
                "an honest seat signed two things"
            )
        if not isinstance(entry.message, Step):
            return
        node, step = machine.table.log.tree.nodes[entry.message.prev], entry.message.step
        if message.kind == "reveal":
            assert node.members - machine.table.local <= self._spoke["commit", step - 1], (
                "a bid was opened before all were locked"
            )
        if message.kind == "show":
            kept, _ = node.position.to_show(entry.member)
            share = secret_times(machine.table.seats[entry.member].deck_key.secret, kept.a)
            assert share.encoded not in entry.blob, "a forehead card was opened at the deal"
        if message.kind == "open":
            dealt = next(each for each in node.lineage() if each.position.phase == "show").position.step
            bids = (self._spoke[kind, at] for kind in ("bid", "reveal") for at in range(dealt, step))
            assert node.members - machine.table.local <= set().union(*bids), (
                "a forehead card was opened before all had bid"
            )
        if message.kind in ("shares", "show"):
            shufflers = set().union(*(self._spoke["shuffle", step - n - 1] for n in range(len(node.members))))
            assert node.members - machine.table.local <= shufflers, (
                "cards were opened before everyone had shuffled"
            )
            assert self._lots.setdefault(message.body.lot_value, entry.id) == entry.id, "a lot was used twice"
            base = next(each for each in node.lineage() if each.is_base and not each.is_epoch)
            self._recovery.dealt_from[machine].add((base.hash, node.members))

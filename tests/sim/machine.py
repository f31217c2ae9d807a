"""One laptop in the simulator: the real peer, journal and mesh, on a disk that can lose power."""

from collections import Counter
from typing import NamedTuple

from p2p_selbu.client.commands import Answer, Drop, TakeSeat
from p2p_selbu.client.notices import Answered, AutoChanged, Waiting
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import GameAborted
from p2p_selbu.game.events import Deal, GameEvent, Out, Start
from p2p_selbu.game.view import Ask, View
from p2p_selbu.peer.dial_plan import PLACES, DialPlan
from p2p_selbu.peer.journal_events import Event, report_end, report_stop
from p2p_selbu.peer.peer import Peer
from p2p_selbu.peer.runner import PeerRunner
from p2p_selbu.peer.turns import Autoplay
from p2p_selbu.protocol.record import write_record
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.session.journal_lease import JournalLease
from p2p_selbu.store.journal.format import Journal, Opened, Owner, TakeOverNote, first_bytes, parse
from p2p_selbu.store.verdicts.format import Verdicts
from tests.protocol.playing import lasting_of
from tests.sim.invariants.limit_checks import Overrun


class Crash(BaseException):
    """A power cut, which no `except Exception` survives."""


class Synced(NamedTuple):
    """How far the chain and the disk had got at the last whole write."""

    chain: object
    entries: int
    size: int


class Machine:
    """One key, its journal, and the peer that runs from it. A `Person` has one for each table."""

    def __init__(self, world, seed, patience, laptop=None, *, name="sim"):
        self.world, self.seed, self.patience, self.laptop = world, seed, patience, laptop or self
        is_old = not laptop and not world.charter.abilities.shares_evening
        lasting = None if is_old else lasting_of(laptop.name.encode() if laptop else seed)
        self.key, self.owner = Signer(seed).public, Owner(seed, name, None, 0, lasting)
        self.disk = bytearray(first_bytes(self.owner))
        self.lease, self.is_deleted = JournalLease(self, Event.CREATED), False
        self.is_late = False  # whether the table may have gone on without it
        self.asks = False  # for a seat, as a latecomer
        self.take_over, self.may_offer = None, False  # as `--take-over`, and a terminal
        self.reached = None  # the machine whose address a latecomer was given
        self.watchers = ()
        self.verdicts = bytearray()  # never synced, so a power cut may do anything to them
        self.port = 1000
        self.peer = self.runner = self.replica = self.view = self.autoplay = None
        self.first_member = self.charter = self.checks = None  # at the game's first table
        self.cheat = None
        self.is_auto = True  # else a person answers each `Ask`
        self.thinks = 0.05
        self.waits_in = None  # a round in which the person gives no answer, until this is changed
        self.notices = []
        self.final = self.record = self.last_screen = self.called_off = self.problem = None
        self.is_gone = False  # for good: it has exited, or will never be switched on again
        self.is_between_turns = False  # and not cut off in the middle of one
        self.synced = None
        self.judged = Counter()  # how often this run has checked each step message
        self._journal = self._fuse = self._down_for = None
        self._is_restored = False
        self._wake = self._request = None
        self._is_ending = False

    def __repr__(self):
        words = [f"member {self.member}", self.cheat or "honest"]
        words += [
            "gone" if self.is_gone else "up" if self.peer else "down",
            "finished" if self.final else "playing",
        ]
        if self.replica:
            viewpoint, position = self.replica.viewpoint, self.replica.viewpoint.tip.position
            words += [f"table {len(self.replica.chain.followed)} {position.table_id.hex()[:4]}"]
            words += [f"round {position.sealed + 1} {position.phase} {position.hash.hex()[:6]}"]
            sets = {
                "gone": position.gone,
                "out": viewpoint.out,
                "active": viewpoint.active,
                "wish": self.replica.intent.without,
            }
            words += [f"{name} {sorted(members)}" for name, members in sets.items()]
        return f"<{', '.join(map(str, words))}>"

    @property
    def is_through(self):
        return self.is_gone or self.final is not None

    @property
    def is_playing(self):
        return self.peer is not None and bool(self.replica.viewpoint.active) and not self.runner.is_through

    @property
    def member(self):
        """At the table that it has come to."""
        return self.replica.me if self.replica else self.first_member

    @property
    def watches(self):
        return self.first_member is None and not self.asks

    @property
    def seat(self):
        return self.view.seat

    @property
    def waiting(self):
        return next((each.seats for each in reversed(self.notices) if isinstance(each, Waiting)), ())

    @property
    def outs(self):
        """As its screen has them: why each member is out."""
        seating = self.replica.viewpoint.tip.position.seating
        return {seating[out.seat]: out.offence or out.why for out in self.view.game.out}

    def member_at(self, node):
        return node.position.charter.person_with(self.key)

    def is_in(self, node):
        return self.member_at(node) in node.members

    def last(self, kind):
        return next((each for each in reversed(self.notices) if isinstance(each, kind)), None)

    def would_dial(self, other):
        """Whether the plan names the other, who takes links only with a seat. A LAN search finds any seat."""
        if other.member is None:
            return False
        plan = DialPlan(self.peer)
        if any(each.key == other.key for place in PLACES for each in plan.people(place)):
            return True
        is_announced = not other.replica.final and plan.needs_search(self.world.now)
        is_known = is_announced or other is self.reached
        return is_known and plan.wants_stranger(other.key, is_announced=is_announced)

    def sit_at(self, checks):
        self.checks, self.charter = checks, checks.charter
        self.first_member = checks.charter.member_with(self.key)
        self.lease.report(Event.SEATED)
        checks.machines.append(self)

    def boot(self):
        if self.peer or self.is_gone:
            return
        checks = self.checks
        checks.on_run_end(self)
        checks.on_boot(self)
        contents = parse(bytes(self.disk))
        del self.disk[contents.sound_bytes :]
        journal, now = Journal(self, contents), self.world.now
        has_run = bool(contents.runs)  # then this is `resume`, and not `join`
        self.replica = (self.cheat.replica if self.cheat else Replica)(
            self.charter, self.seed, self.first_member
        )
        self._journal, self._is_restored, self.judged = journal, False, Counter()
        checks.work.watch(self.replica)
        patience = self.patience or 120
        self.autoplay = Autoplay(is_auto=self.is_auto)
        self.peer = Peer(
            self.replica,
            journal,
            self.autoplay,
            self._see,
            patience=patience,
            votes_alone=bool(self.patience),
            now=now,
            verdicts=Verdicts(self.seed, bytes(self.verdicts), self.verdicts.extend),
        )
        self._request, self._is_ending = None, False
        if self.cheat:
            self.cheat.fit(self)

        def start(peer):
            if self.take_over and not has_run:
                journal.note(TakeOverNote(self.take_over))
            journal.note(Opened(None, 0))
            journal.sync()
            for _ in peer.restore():
                checks.work.begin()
            self._is_restored = True
            checks.after_restart(self)
            if self.is_late or has_run:
                peer.come_back(
                    now, asks=self.asks and not has_run, watches=self.watches, may_offer=self.may_offer
                )
            self.runner = PeerRunner(peer, self._see, self.watchers, now)
            self.port += self.world.rng.random() < 0.5
            peer.claim.set_addresses([f"127.0.0.1:{self.port}"])

        self.act(start)

    def stop(self, *, down_for=None, silently=False):
        """With no `down_for`, it stays off until a scenario boots it."""
        self.peer = self._fuse = self._wake = None
        self.world.cut(self, silently=silently)
        if down_for is not None:
            self.world.later(down_for, self.boot)

    def exit(self):
        self.stop()
        self.is_gone = True
        self.lease.release()
        self.checks.on_exit(self)

    def resume(self):
        """After it has handed its seat to a bot."""
        if self.peer:
            self.world.later(1, self.resume)
        elif not self.is_deleted:
            self.is_gone, self.lease = False, JournalLease(self, Event.OPENED)
            self.boot()

    def close(self):
        """The lease keeps the journal."""

    def delete(self):
        self.is_deleted = True

    def vanish(self):
        self.stop(silently=True)
        self.is_gone = True

    def crash_after(self, operations, *, down_for):
        """Lose power in the middle of a write or a send."""
        self._fuse, self._down_for = operations, down_for

    def may_crash(self):
        if self._fuse is not None:
            self._fuse -= 1
            if self._fuse < 0:
                raise Crash

    def append(self, data):
        try:
            self.may_crash()
        except Crash:
            rng = self.world.rng
            cut = rng.choice([0, len(data), rng.randrange(len(data))])
            self.disk += data[:cut] + rng.choice(
                [b"", bytes(len(data) - cut), rng.randbytes(len(data) - cut)]
            )
            raise
        else:
            self.disk += data
        finally:
            if self.peer and self._is_restored and self.disk.endswith(data):
                self.synced = Synced(self.replica.chain, len(self.replica.chain.entries), len(self.disk))

    def _spoil_verdicts(self):
        rng, tags = self.world.rng, self.verdicts
        if tags and rng.random() < 0.5:
            at = rng.randrange(len(tags))
            tags[at : at + 64] = rng.randbytes(len(tags[at : at + 64]))
            del tags[16 * rng.randrange(len(tags) // 8) :]

    def copy(self):
        """The same journal on another laptop, not yet started."""
        twin = Machine(self.world, self.seed, self.patience)
        twin.disk, twin.verdicts, twin.port = bytearray(self.disk), bytearray(self.verdicts), self.port + 1000
        twin.is_auto, twin.thinks, twin.is_late = self.is_auto, self.thinks, True
        self.world.seat(twin, self.charter)
        return twin

    def disk_after_sync(self):
        self._fuse = None
        self._journal.sync()
        return bytes(self.disk)

    def command(self, command):
        refusals = []
        if self.peer:
            self.checks.roster.before_command(self, command)
            self.checks.finish.before_command(self, command)
        if command == TakeSeat():
            self.world.note_trouble()
        self.act(lambda peer: refusals.append(self.runner.obey(command, self.world.now)))
        return refusals[0] if refusals else None

    def drop(self, *machines, stand_in=False):
        seats = [self.replica.viewpoint.tip.position.seat(machine.member) for machine in machines]
        self.world.run(until=lambda: set(seats) <= set(self.waiting))
        for seat in seats:
            assert self.command(Drop(seat, stand_in)) is None

    def act(self, action):
        """An event, and then the runner's loop until it rests."""
        peer, now = self.peer, self.world.now
        if peer is None:
            return None
        work = self.checks.work
        work.begin()
        self.world.running, self.is_between_turns = self, False
        try:
            action(peer)
            while (wake := self.runner.step(now)) is None:
                work.count()
        except Crash:
            self._spoil_verdicts()
            return self.stop(down_for=self._down_for, silently=self.world.rng.random() < 0.5)
        except GameAborted as problem:
            self.problem = problem
            report_stop(peer, self.lease.report)
            return self.exit()
        except (Overrun, RuntimeError, StopIteration):
            if not (self.cheat and self.cheat.may_break):
                raise
            return self.vanish()
        finally:
            self.world.running = None
        self.is_between_turns = True
        self.checks.after_turn(self)
        self._think(peer)
        if self.runner.is_through and not self._is_ending:
            return self._wind_up(peer)
        if self.runner.may_exit:
            report_end(peer, peer.final, self.lease.report)
            return self.exit()
        if self.peer and (self._wake is None or wake < self._wake):
            self._wake = wake
            self.world.later(max(wake - now, 1e-4), lambda: self._wake_up(peer, wake))
        return None

    def _wake_up(self, peer, wake):
        if self.peer is peer and self._wake == wake:
            self._wake = None
            self.act(lambda peer: None)

    def _think(self, peer):
        request, rng = peer.turns.request, self.world.rng
        if request and request != self._request:
            self._request, move = request, rng.choice(request.view.ask.legal)

            def decide(peer):
                self._request = None
                peer.turns.decide(request, move)

            self.world.later(rng.uniform(0, self.thinks), lambda: self.act(decide))

    def _wind_up(self, peer):
        self._is_ending, self.called_off = True, peer.called_off
        if peer.final:
            had_a_seat = self.final is not None and self.is_in(self.final)
            assert not had_a_seat or self.final.hash == peer.final.hash, "it finished in two ways"
            self.final, self.record = peer.final, write_record(self.replica.log.tree, peer.final)
            peer.event_feed.finish(peer.final)
            self.last_screen = self.view.game
        if self.world.exits or not peer.final:
            self.runner.begin_exit(self.world.now)
        self.act(lambda peer: None)

    def _see(self, notice):
        self.notices.append(notice)
        self.checks.on_notice(self, notice)
        for listener in self.world.on_notice:
            listener(self, notice)
        if isinstance(notice, GameEvent):
            self.view = View.begin(notice) if isinstance(notice, Start) else self.view.after(notice)
        if isinstance(notice, Ask):
            assert notice == self.view.ask, "the screen is asked what its own view does not allow"
            since, move = len(self.notices), self.world.rng.choice(notice.legal)
            self.world.later(self.world.rng.uniform(0, self.thinks), lambda: self._answer(since, move))

    def _answer(self, since, move):
        if self.waits_in == len(self.view.game.sheet) + 1:
            self.world.later(0.5, lambda: self._answer(since, move))
        elif (
            not any(
                isinstance(each, Answered | AutoChanged | Ask | Deal | Out | Start)
                for each in self.notices[since:]
            )
            and not self.final
        ):
            refusal = self.command(Answer(move))
            assert refusal is None or self.peer.is_leaving, (
                f"an answer to an open question was refused: {refusal}"
            )

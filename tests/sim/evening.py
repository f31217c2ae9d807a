"""People who host, join and ask for rematches in the simulator, with the real lobbies, plan and lease.

`Person` does the I/O that `session` does with trio, and `peer` decides for both. Each new key is a new
`Machine`, which takes over once the lobby has given it a charter.
"""

import math

from p2p_selbu.client.commands import LeaveTable
from p2p_selbu.client.notices import Lobby, RematchAnswers, Status
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.errors import GameStarted, JoinRefused, PortClosed, Problem, Unreachable
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.peer.lobby.guest import LEAVING_SECONDS, GuestLobby, OpenLobby
from p2p_selbu.peer.lobby.host import HostLobby
from p2p_selbu.peer.lobby.rematch import POLL_SECONDS
from p2p_selbu.peer.next_table import Host, Stop, ending_of, next_table
from p2p_selbu.protocol.versions import newest
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.frames import Draft, Hello, OldRelease, Refusal, Started
from p2p_selbu.store.journal.format import CharterNote, Journal, Reached, parse
from tests.protocol.playing import NAMES
from tests.sim.machine import Crash, Machine
from tests.sim.world import End, World


class Evening(World):
    """A world that begins with people, and no table."""

    def __init__(self, people, *, seed=0, patience=None):
        super().__init__(0, seed=seed)
        self.exits = True
        self.people = [Person(self, name, patience) for name in NAMES[:people]]

    def __repr__(self):
        return "\n".join(map(repr, self.people))

    @property
    def laptops(self):
        return self.people

    def gather(self, host, *guests, **options):
        """Open a lobby, and let these guests sit down in this order."""
        host.host(**options)
        for guest in guests:
            guest.join(host)
            self.run(until=lambda guest=guest: guest.name in host.shown.players)

    def play_out(self, *people):
        """Run until these, or all, have nothing running, and check every table."""
        self.run(until=lambda: all(person.is_idle for person in people or self.people))
        for checks in self.tables.values():
            checks.at_end()


class LobbyEnd(End):
    """One end of a link between a lobby's host and a guest."""

    def __init__(self, person):
        super().__init__(person.world, person.machine)
        self.person = person
        self.on_frame = self.on_lost = lambda *_: None

    def send(self, frame):
        if self.is_open:
            self.machine.may_crash()
            if isinstance(control := frames.decode(frame), Started):
                assert pack(control.charter) in self.machine.disk, "a start was told before it was on disk"
            if (version := self.far.person.version) < 3:
                shapes = (
                    [control, control.charter, *control.charter.roster]
                    if isinstance(control, Draft | Started)
                    else [control]
                )
                assert not any(each.is_extended for each in shapes), (
                    "an older release is sent a field that it lacks"
                )
                assert not isinstance(control, Draft | Started) or control.charter.version <= version
            if self.far.person.version == 1:
                assert not isinstance(control, OldRelease), "release 1.0 is sent a frame that it lacks"
            self.world.carry(self, frame)

    def end(self, last):
        self.send(last)
        self.close()

    def close(self):
        if self.is_open:
            super().close()
            self.person.soon(0, self.on_lost)

    def receive(self, frame):
        self.person.act(lambda: self.on_frame(frame))

    def lose(self):
        if self.is_open:
            self.is_open = False
            self.person.act(self.on_lost)


class PersonsMachine(Machine):
    """A machine that hands back to its person when the start fails."""

    ending = None

    def _wind_up(self, peer):
        self.ending = ending_of(peer, self.owner.name, watches=self.watches)
        super()._wind_up(peer)

    def exit(self):
        if self.called_off:  # who was absent can come out while it lingers
            self.ending = ending_of(self.peer, self.owner.name, watches=self.watches)
        super().exit()
        if self.ending and self.ending.failure:
            self.laptop.go_on(self.ending)


class Person:
    """Somebody with a laptop, and the program that they have running outside a game."""

    def __init__(self, world, name, patience):
        self.world, self.name, self.patience = world, name, patience
        self.version = newest()  # that it greets with. With less it stands in for a release as a guest.
        self.machine = None  # with the newest key
        self.has_firewall = False  # that lets no link in
        self.machines = []
        self.lobby = None
        self._rematch = None  # the ending of the game that we think of playing again
        self.notices = []
        self.problem = None  # that ended the last run
        self.is_busy = False  # on the way to a game
        self._host_key = self._settings = None
        self._run = object()  # what was planned in an earlier run does not happen

    def __repr__(self):
        doing = type(self.lobby).__name__ if self.lobby else "looking" if self.is_busy else self.machine
        return f"<{self.name}: {doing}, {self.problem!r}>"

    @property
    def is_idle(self):
        return not self.is_busy and not (self.machine and self.machine.charter and not self.machine.is_gone)

    @property
    def plan(self):
        return self._rematch and self._rematch.plan

    @property
    def shown(self):
        """The lobby as it was last on the screen."""
        return next((each for each in reversed(self.notices) if isinstance(each, Lobby)), None)

    @property
    def answers(self):
        return next((each for each in reversed(self.notices) if isinstance(each, RematchAnswers)), None)

    def was_told(self, key):
        return any(isinstance(each, Status) and each.key == key for each in self.notices)

    def host(self, *, players=None, bots=0, **rules):
        self._rematch = None
        rules = HouseRules(**{"max_cards": 1, **rules})
        self._host(TableSettings(rules=rules, players=players, bots=bots), self.name)

    def join(self, host, *, watch=False):
        self._rematch = None
        self._begin()
        self.act(lambda: self._enter(host, self._look(host), watch))

    def think(self):
        """Stay on the end screen. Until `rematch`, which says yes, or `stop`, which says no."""
        self._rematch = self.machine.ending
        self._begin()
        self._poll_soon()

    def rematch(self):
        if not self.is_busy:
            self.think()
        self.plan.say_yes()
        self.act(self._follow_plan)

    def go_on(self, ending):
        """Host or join the table that follows a game, or a start that failed."""
        choice = next_table(ending, self.plan, self._settings, has_input=True)
        if isinstance(choice, Stop):
            raise choice.problem
        if choice.news:
            self.notices.append(choice.news)
        if isinstance(choice, Host):
            return self._host(choice.settings, choice.name)
        self._begin()
        self._new_key(choice.name)
        return self._be_guest(self._person_at(ending.plan, choice.person), choice.host, not ending.wants_seat)

    def command(self, command):
        """Gives the reason for a refusal."""
        if self.lobby is None:
            return self.machine.command(command)
        if isinstance(command, LeaveTable) and isinstance(self.lobby, HostLobby):
            return self.interrupt()
        if isinstance(command, LeaveTable):
            self.soon(LEAVING_SECONDS, self._leave)
        refusals = []
        self.act(lambda: refusals.append(self.lobby.obey(command, self.world.now)))
        return refusals[0] if refusals else None

    def interrupt(self):
        """Ctrl-C outside a game."""
        if isinstance(self.lobby, HostLobby):
            self.act(self.lobby.close)
        if self.lobby:
            self.machine.lease.release()
        self.stop()

    def stop(self, *, silently=False):
        """The program dies outside a game."""
        self.lobby, self.is_busy, self._run = None, False, object()
        if self.machine and not self.machine.is_gone:
            self.machine.stop(silently=silently)
            self.machine.is_late = True

    def resume(self):
        """Back to the game that the journal names. False if it names none."""
        charter = self.machine and not self.machine.is_gone and parse(bytes(self.machine.disk)).charter
        if charter:
            self._rematch = self._settings = None
            self.world.seat(self.machine, charter)
            self.machine.boot()
        return bool(charter)

    def soon(self, delay, action):
        run = self._run
        self.world.later(delay, lambda: self._run is run and self.act(action))

    def act(self, action):
        """One event, and the start of the game if that has decided it."""
        if not self.is_busy:
            return
        try:
            action()
            if self.lobby and self.lobby.charter:
                self._sit_down(self.lobby.charter)
            elif isinstance(self.lobby, GuestLobby) and self.lobby.has_left:
                self._leave()
        except Crash:
            self.stop(silently=True)
        except Problem as problem:
            self.problem = problem
            self.interrupt()

    def answer(self, key, hello, version):
        """What our port says to a new link. None lets it into our lobby."""
        if self.plan:
            self.plan.hear_hello(hello)
        if isinstance(self.lobby, HostLobby):
            return self.lobby.turn_away(key, hello, version, self.world.now)
        if self.machine and self.machine.peer:
            return self.machine.runner.answer(hello, key)
        if self.lobby:
            return Refusal("not-yet")
        if self.is_busy and self.plan:
            return Started(self.plan.charter)
        raise PortClosed("connect.refused")

    def _begin(self):
        assert self.is_idle, f"{self} has a program running"
        self.is_busy, self.problem, self._run = True, None, object()

    def _new_key(self, name):
        self.machine = PersonsMachine(
            self.world, self.world.rng.randbytes(32), self.patience, self, name=name
        )
        self.machines.append(self.machine)
        self._host_key = None

    def _note(self, note):
        contents = parse(bytes(self.machine.disk))
        del self.machine.disk[contents.sound_bytes :]
        journal = Journal(self.machine, contents)
        journal.note(note)
        journal.sync()

    def _host(self, settings, name):
        self._begin()
        self._new_key(name)
        self.lobby = HostLobby(
            self.machine.owner, settings, self.name, self.notices.append, lambda: self.world.now, self.plan
        )
        self.act(self.lobby.refresh)
        self._poll_soon()

    def _ask(self, host, hello):
        if self.world.is_blocked(self, host) or host.has_firewall:
            raise Unreachable("door.no-answer")
        return host.answer(self.machine.key if hello.purpose != "look" else bytes(32), hello, self.version)

    def _look(self, host):
        """The table's charter, or None for a lobby."""
        if not isinstance(answer := self._ask(host, Hello("look")), Draft | Started):
            raise Unreachable("door.not-yet")
        return answer.charter if isinstance(answer, Started) else None

    def _leave(self):
        self.lobby.give_up()
        self.interrupt()

    def _follow_plan(self):
        self.interrupt()
        self.go_on(self._rematch)

    def _person_at(self, plan, person):
        key = plan.charter.roster[person].key
        return next(each for each in self.world.people if any(m.key == key for m in each.machines))

    def _poll_soon(self):
        if self.plan:
            self.soon(POLL_SECONDS, self._poll)

    def _poll(self):
        plan, host = self.plan, self.plan.host
        for person in plan.others:
            try:
                reply = self._ask(self._person_at(plan, person), plan.poll)
            except Problem as problem:
                reply = problem
            plan.hear(person, reply, POLL_SECONDS)
        self.notices.append(plan.answers)
        if plan.host != host:
            return self._follow_plan()
        if isinstance(self.lobby, HostLobby):
            self.lobby.refresh()
        return self._poll_soon()

    def _enter(self, host, charter, watch):
        has_key = self._host_key == host.machine.key and not self.machine.is_deleted
        if charter and not watch and not (has_key and charter.seats_as_guest(self.machine.key)):
            raise GameStarted("door.started")
        if watch or not has_key:
            self._new_key(self.name)
            self._host_key = host.machine.key
            self._note(Reached(self._host_key, host.name))
        if charter:
            self.machine.is_late = True
            return self._sit_down(charter)
        return self._be_guest(host, OpenLobby(host.name, self._host_key), watch)

    def _be_guest(self, host, wanted, watch):
        self.lobby = GuestLobby(
            self.machine.owner,
            wanted,
            self.notices.append,
            self.machine.lease.report,
            watch=watch,
            patience=math.inf,
            now=self.world.now,
        )
        self.soon(2 * self.world.latency, lambda: self._dial(host))
        self._poll_soon()

    def _dial(self, host):
        lobby, world = self.lobby, self.world

        def dial_again(at):
            self.soon(at - world.now + 2 * world.latency, lambda: self._dial(host))

        try:
            if lobby.is_lost:
                seen = self._ask(host, lobby.look)
                if not lobby.found(host.machine.key, seen, world.now):
                    raise Unreachable("door.other-table")
                self._host_key = lobby.host_key
            hello = lobby.offer_key() if self.version >= 3 else lobby.offer_key().shortened()
            answer = self._ask(host, hello)
            if host.machine.key != lobby.host_key:
                raise JoinRefused("door.other-table")
        except Problem as problem:
            return dial_again(lobby.dial_failed(problem, world.now))
        near, far = world.join_ends(LobbyEnd(self), LobbyEnd(host))

        def take_answer(frame):
            near.on_frame = lambda frame: lobby.receive(frame, world.now)
            near.on_lost = lambda: dial_again(lobby.detach(world.now))
            lobby.attach(near, frames.decode(frame), self.version, world.now)

        near.on_frame = take_answer
        near.on_lost = lambda: dial_again(lobby.dial_failed(Unreachable("link.lost"), world.now))
        if answer:
            far.is_open = False
            world.carry(far, frames.encode(answer))
            return world.carry(far, None)
        return host.act(lambda: host.let_in(far, self.machine.key, hello, self.version))

    def let_in(self, end, key, hello, version):
        lobby = self.lobby
        place = lobby.attach(end, key, hello, version)
        end.on_frame = lambda frame: lobby.receive(place, frame, self.world.now)
        end.on_lost = lambda: lobby.detach(place)

    def _sit_down(self, charter):
        lobby, machine = self.lobby, self.machine
        if isinstance(lobby, GuestLobby) and lobby.draft and charter.member_with(machine.key) is not None:
            assert self.shown.fingerprint == charter.fingerprint, (
                "a guest signs for a table that it never saw"
            )
        if not parse(bytes(machine.disk)).charter:
            self._note(CharterNote(pack(charter)))
        if isinstance(lobby, HostLobby):
            lobby.announce_start()
            machine.watchers, self._settings = lobby.watchers, lobby.settings
        self.lobby, self.is_busy, self._run = None, False, object()
        self.world.seat(machine, charter)
        machine.boot()
        if isinstance(lobby, GuestLobby) and lobby.is_leaving:
            machine.command(LeaveTable())

"""People who come and go in a random game. They see only their screens, and act only by commands."""

from p2p_selbu.client.commands import Admit, Drop, Finish, HandOver, Retire, TakeOver, TakeSeat
from p2p_selbu.client.notices import Finishing, Goodbye, Knocks, SeatHeld, SeatOffer, SeatRefused, Waiting
from p2p_selbu.game.events import Out
from p2p_selbu.peer.mesh import UNREACHABLE_SECONDS

ARRIVALS = ("late", "refused", "vanishing", "friend")  # each brings one who asks for a seat
LOSSES = ("flat_battery", "lost_link", "halves")  # each is meant to cost a vote
CHANGES = (
    *ARRIVALS,
    *LOSSES,
    "late",
    "friend",
    "retire",
    "bot",
    "bot",
    "second_thoughts",
    "owner",
    "watcher",
)
AGREEMENTS = ("finish", "finish", "finish_in_doubt", "take_over", "take_over")  # from version 3


class Changes:
    """Each of `CHANGES` and `AGREEMENTS` is a method, which does what it can at the table as it then is."""

    def __init__(self, world, rng, patience, tally, *, is_hasty):
        """People who are `is_hasty` also vote for a stand-in when a fault has someone go missing."""
        self.world, self.rng, self.patience, self.tally = world, rng, patience, tally
        self.on_arrival = lambda machine: None
        self._is_hasty = is_hasty
        self._refusers = {}  # by the name of each who is expected
        self._givers = {}  # by the friend's name
        self._asked = set()
        self._lost = set()
        self._resuming = set()
        self._doubt = 0  # the chance that one who is asked to finish says no
        world.on_notice.append(self._on_notice)

    def late(self, refuser=None):
        name = f"Gjest {len(self._refusers) + 1}"
        self._refusers[name] = refuser
        machine = self.world.arrive(name, patience=self.patience)
        machine.is_auto, machine.thinks = self.rng.random() < 0.3, self.world.machines[0].thinks
        self.on_arrival(machine)
        return machine

    def refused(self):
        self.late(refuser=self._player())

    def vanishing(self):
        """Once it is admitted, or as it signs its first words."""
        machine, is_early = self.late(), self.rng.random() < 0.5

        def on_signed(message):
            is_carried = message.kind == "muster" and any(
                machine.key in each for each in message.body.requests
            )
            if is_carried if is_early else message.author is machine:
                self.world.on_signed.remove(on_signed)
                self.tally["newcomers who vanished"] += 1
                self._lost.add(machine)
                self.world.later(0, machine.vanish)

        self.world.on_signed.append(on_signed)

    def friend(self):
        giver, refuser = self._player(), self._player() if self.rng.random() < 0.15 else None
        self._givers[self.late(None if refuser is giver else refuser).owner.name] = giver

    def watcher(self):
        self.world.arrive("Tilskuer", asks=False)
        self.tally["watchers who came late"] += 1

    def retire(self):
        if machine := self._player():
            machine.command(Retire())

    def bot(self):
        if (machine := self._player()) and not machine.command(HandOver()) and self.rng.random() < 0.8:
            self._resuming.add(machine)

    def second_thoughts(self):
        if machine := self._player():
            machine.command(self.rng.choice([Retire(), HandOver()]))
            self._soon(machine, TakeSeat(), 3)

    def owner(self):
        """Whoever runs bots goes once their own seat is knocked out."""

        def on_notice(machine, notice):
            is_ours = isinstance(notice, Out) and (notice.why, notice.seat) == ("knockout", machine.seat)
            if is_ours and machine.replica.viewpoint.active:
                self._soon(machine, self.rng.choice([Retire(), HandOver()]), 2)

        self.world.on_notice.append(on_notice)

    def flat_battery(self):
        if machine := self._player():
            machine.stop(silently=True)
            self._lose([machine], machine.boot if self.rng.random() < 0.9 else machine.vanish)

    def lost_link(self, count=1):
        if group := self.rng.sample(players := self._players(), min(count, len(players))):
            self.world.isolate(*group)
            self._lose(group, self.world.heal)

    def halves(self):
        self.lost_link(len(self._players()) // 2)

    def finish(self):
        if machine := self._player():
            self.tally["proposals to finish"] += machine.command(Finish(True)) is None

    def finish_in_doubt(self):
        """Somebody says no, or takes a yes back, and it is proposed again."""
        self._doubt = 0.3
        self.finish()
        self._soon(self._player() or self.world.machines[0], Finish(False), 4)
        self.world.later(self.rng.uniform(1, 8), self.finish)

    def take_over(self):
        """A person goes and comes on another laptop, perhaps too early. The old one may come back."""
        if not (old := self._player()) or old.member is None:
            return
        name, is_offered = old.replica.charter.names[old.member], self.rng.random() < 0.3
        if self._is_hasty and self.rng.random() < 0.4:
            old.stop(silently=True)
            self._lose(
                [old], old.vanish if self.rng.random() < 0.5 else lambda: self.world.later(10, old.boot)
            )
        elif not old.command(HandOver()) and self.rng.random() < 0.5:
            self.world.later(
                self.rng.uniform(3, 20), lambda: old.is_gone and old.last(Goodbye) and old.resume()
            )

        def arrive():
            self._refusers[name] = self._player() if self.rng.random() < 0.1 else None
            machine = self.world.arrive(name, patience=self.patience)
            machine.is_auto, machine.thinks = self.rng.random() < 0.3, old.thinks
            machine.take_over, machine.may_offer = None if is_offered else name, is_offered
            self.on_arrival(machine)

        self.world.later(self.rng.uniform(0, 4), arrive)

    def _players(self):
        return [each for each in self.world.machines if each.is_playing]

    def _player(self):
        return self.rng.choice(self._players() or [None])

    def _lose(self, group, come_back):
        def end():
            self._lost.difference_update(group)
            come_back()

        self._lost.update(group)
        self.world.later(UNREACHABLE_SECONDS + self.rng.choice([0.5, 1, 2, 4, 8]), end)

    def _soon(self, machine, command, longest):
        self.world.later(self.rng.uniform(0, longest), lambda: machine.command(command))

    def _on_notice(self, machine, notice):
        match notice:
            case Knocks():
                for knock in notice.open:
                    if knock.answer is None and not knock.is_ours and machine.replica.viewpoint.active:
                        self._answer(machine, knock.name)
            case Waiting() if machine not in self._lost:
                self._vote(machine, notice.seats)
            case SeatHeld(seat=int(), is_asked_for=False) if self.rng.random() < 0.85:
                self._soon(machine, TakeSeat(), 2)
            case Goodbye(how="bot") if machine in self._resuming:
                self._resuming.remove(machine)
                self.world.later(self.rng.uniform(0.2, 8), machine.resume)
            case SeatRefused():
                self.tally[
                    "old keys turned away" if notice.key == "take-over.lost" else "latecomers refused"
                ] += 1
            case SeatOffer(name=str()):
                self._soon(machine, TakeOver(True), 1)
            case Finishing() if machine.member is not None:
                is_asked = machine.replica.charter.names[machine.member] in notice.waiting_for
                if is_asked and (not machine.is_auto or self.rng.random() < 0.7):
                    self._soon(machine, Finish(self.rng.random() >= self._doubt), 2)

    def _answer(self, machine, name):
        """Strangers get a no, or no answer. So do some others from a seat that a bot plays."""
        if (asked := (machine, machine.peer, name)) in self._asked:
            return
        self._asked.add(asked)
        if self._givers.get(name) is machine:
            self._soon(machine, HandOver(name), 0.5)
        elif self._refusers.get(name) is machine or name not in self._refusers:
            if name in self._refusers or self.rng.random() < 0.5:
                self._soon(machine, Admit(name, False), 2)
        elif not machine.is_auto or self.rng.random() < 0.7:
            self._soon(machine, Admit(name, True), 2)

    def _vote(self, machine, seats):
        position = machine.replica.viewpoint.base.position
        for seat in seats:
            missing = self.world.checks.machine_of(position.seating[seat], position.charter)
            if missing in self._lost or (self._is_hasty and self.rng.random() < 0.5):
                self._soon(machine, Drop(seat, stand_in=self.rng.random() < 0.93), 0.4)

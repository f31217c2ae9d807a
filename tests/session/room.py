"""Real sessions on loopback in one process, under a clock that can be hurried.

They speak in the dictionaries of `--ui json`. Cancelling one is Ctrl-C: it keeps the seat.
"""

import json
import math

import trio
import trio.testing

from p2p_selbu.client.settings import SessionSettings, TableSettings
from p2p_selbu.errors import Problem
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.session import start
from p2p_selbu.ui.jsonl import reader, writer
from p2p_selbu.ui.texts import Texts
from tests.processes.party import first_legal, fits
from tests.processes.story import named

_PATIENCE = 60
_TEXTS = Texts("en")


class Person:
    def __init__(self, session):
        self.session = session
        self.events = []
        self.notices = []
        self.problem = None
        self.is_gone = False
        self.on_event = lambda event: None
        self._scope = trio.CancelScope()
        self._commands, self._received = trio.open_memory_channel(math.inf)
        self._read_to = 0
        self._open_ask, self._round, self._last_round = None, 0, 0

    async def run(self):
        try:
            with self._scope:
                await self.session.run(self._show, self._received)
        except Problem as problem:
            self.problem = problem
            _TEXTS.problem(problem)
        self.is_gone = True

    def send(self, **command):
        self.tell(reader.read(json.dumps(command), HouseRules(max_cards=1)))

    def tell(self, command):
        self._commands.send_nowait(command)

    def end_input(self):
        self._commands.close()

    def interrupt(self):
        self._scope.cancel()

    def has(self, name, /, **fields):
        return any(fits(event, name, fields) for event in self.events)

    async def saw(self, name, /, **fields):
        """The first such event, whenever it came or comes."""
        return self.events[await self._find(0, name, fields)]

    async def next(self, name, /, **fields):
        """The first such event after the one that this gave last."""
        self._read_to = await self._find(self._read_to, name, fields) + 1
        return self.events[self._read_to - 1]

    async def address(self):
        return (await self.saw("listening"))["address"]

    async def seat(self):
        return (await self.saw("start"))["seat"]

    async def answer(self, what):
        self.send(**first_legal(await self.next("ask", what=what)))

    def play_through(self, round_):
        """Answer each ask, as a person, until that round is over."""
        self._last_round = round_
        if self._open_ask and self._round <= round_:
            self.send(**first_legal(self._open_ask))
            self._open_ask = None

    def knock(self, name):
        """That request for a seat, if it is open."""
        knocks = [knock for event in named(self.events, "knocks")[-1:] for knock in event["open"]]
        return next((knock for knock in knocks if knock["name"] == name), None)

    async def hears_knock(self, name):
        await until(lambda: self.knock(name), self)

    def is_asked_in(self, round_):
        return self._open_ask is not None and self._round == round_

    async def error(self, **command):
        """Why this line is refused."""
        before = len(self.events)
        self.send(**command)
        return self.events[await self._find(before, "error", {})]["message"]

    async def stop(self):
        self.interrupt()
        await self.finish()

    async def finish(self):
        await until(lambda: self.is_gone, self)
        assert self.problem is None
        return self.events

    async def refusal(self):
        await until(lambda: self.is_gone, self)
        assert self.problem and not named(self.events, "end"), self
        return self.problem.key

    def __repr__(self):
        return f"{self.problem!r} after {self.events[-6:]}"

    async def _find(self, start, name, fields):
        def places():
            return [at for at in range(start, len(self.events)) if fits(self.events[at], name, fields)]

        await until(lambda: places() or self.is_gone, self)
        assert places(), f"no {name} {fields}: {self}"
        return places()[0]

    def _show(self, notice):
        self.notices.append(notice)
        if not self.has("end") and (event := writer.of_notice(notice, _TEXTS)):
            self.events.append(json.loads(writer.line(event)))
            if event["event"] == "deal":
                self._round = event["round"]
            elif event["event"] == "ask":
                self._open_ask = event
                self.play_through(self._last_round)
            self.on_event(self.events[-1])


async def until(is_so, about=None):
    with trio.move_on_after(_PATIENCE):
        while not is_so():  # noqa: ASYNC110
            await trio.sleep(0.01)
    assert is_so(), about


class Room:
    """Each person has a home of their own, unless `shared`."""

    def __init__(self, folder, nursery):
        self.shared = False
        self.nursery = nursery
        self._folder = folder

    def home(self, name):
        return self._folder / ("home" if self.shared else name or "nameless")

    def journals(self, name):
        return sorted(self.home(name).glob("journals*/*.journal"))

    def host(self, name, players=None, bots=0, rules=None, **options):
        rules = HouseRules(**{"max_cards": 1} | (rules or {}))
        table_settings = TableSettings(rules=rules, players=players, bots=bots, bot_level="easy")
        return self.seat(start.host(self.options(name, **options), table_settings))

    def join(self, name, address, *, watch=False, late=False, take_over=None, **options):
        settings = self.options(name, **options)
        return self.seat(start.join(settings, address, watch=watch, late=late, take_over=take_over))

    def resume(self, name, **options):
        return self.seat(start.resume(self.options(name, **options)))

    async def table(self, *names, bots=0, rules=None, **options):
        """People who sit in this order, each with the first ask open unless a bot plays."""
        people = [self.host(names[0], len(names) + bots, bots, rules, **options)]
        for name in names[1:]:
            people.append(self.join(name, await people[0].address(), **options))
            await people[-1].saw("lobby")
        for person in people:
            await person.saw("deal" if options.get("bot") else "ask")
        return people

    def options(self, name, **options):
        return SessionSettings(**{"home": self.home(name), "name": name, "listen": "127.0.0.1:0"} | options)

    def seat(self, session):
        person = Person(session)
        self.nursery.start_soon(person.run)
        return person


async def hurry(clock, seconds, *, or_until=lambda: False):
    """Let time pass in small jumps, with all the traffic of each."""
    for _ in range(math.ceil(seconds * 2)):
        await trio.testing.wait_all_tasks_blocked(0.004)
        if or_until():
            return
        clock.jump(0.5)
    await trio.testing.wait_all_tasks_blocked(0.004)


async def admit(name, *people):
    """They all say yes to a knock, and know that they all have."""
    for person in people:
        await person.hears_knock(name)
        person.send(admit=name)
    for person in people:
        await until(lambda person=person: not person.knock(name)["waiting_for"], person)


async def reach(round_, *people):
    """They play on until all are asked for their bids in that round."""
    for person in people:
        person.play_through(round_ - 1)
    for person in people:
        await until(lambda person=person: person.is_asked_in(round_) or person.is_gone, person)
        assert not person.is_gone, person


async def play_out(*people):
    """Bots take over, and everyone's events are given once all have ended well."""
    for person in people:
        person.send(auto=True)
    return [await person.finish() for person in people]

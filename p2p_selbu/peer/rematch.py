"""Decides a rematch: who opens its lobby, who joins it, and whose places are kept. No I/O.

After a game, each person asks the others' ports once a second what is there, and tells the plan:

    the old game                    undecided: still on the end screen
    a lobby or game in their name   hosting
    any other answer                yes: waiting for the host, or in the lobby
    a closed port, for 3 s          no
    nothing, for 3 s                silent: passed over as the host, but the place is kept for 20 s

Release 1.0 closes its port while its person thinks, so a port that was never seen open is only silent.

A firewall can hide a port. So each poll says whose it is: one who polls us and does not answer is hidden,
and keeps a place but does not host. One whom nobody polls lets any other host first.
"""

from collections import Counter
from typing import Literal

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client.notices import RematchAnswers
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.errors import PortClosed, Problem
from p2p_selbu.protocol.charter import Charter
from p2p_selbu.protocol.frames import Control, Draft, Hello, Started
from p2p_selbu.text import same_name

POLL_SECONDS = 1
GONE_SECONDS = 3
SILENT_SECONDS = 20
UNDECIDED_HOST_SECONDS = 30
_POLLS_IN_DOUBT = 3

_Answer = Literal["undecided", "yes", "hosting", "hidden", "silent", "no"]


def same_table(charter: Charter, players: int | None) -> TableSettings:
    """Settings for a new lobby with the rules and the bots of this table."""
    levels = tuple(player.level for player in charter.roster if player.level and player.level in LEVELS)
    return TableSettings(rules=charter.rules, players=players, kept_bots=levels)


class RematchPlan:
    """What one person knows of the others' answers to a rematch, and what follows from them."""

    def __init__(
        self, charter: Charter, me: int | None, people: tuple[int, ...], first: Charter | None = None
    ) -> None:
        """`people` stayed to the end, and are in roster order. `me` is None for a spectator.

        `first` is the charter that the game began with, if its roster has changed since.
        """
        self.charter = charter
        self.first = first or charter
        self.me = me
        self.others = tuple(person for person in people if person != me)
        self.host: int | None = None  # once we have said yes, and while anyone is left
        self._people = people
        self._answers: dict[int, _Answer] = dict.fromkeys(self.others, "undecided")
        self._has_asked = False
        self._replies: Counter[int] = Counter()
        self._missed = dict.fromkeys(self.others, 0.0)  # seconds since the last reply
        self._waited = dict.fromkeys(self.others, 0.0)  # seconds since we said yes
        self._polled_us: dict[int, int] = {}  # how many polls of ours ago
        self._given_up: set[int] = set()  # for their silence

    @property
    def is_possible(self) -> bool:
        return bool(self._people) and self.me in (None, *self._people)

    @property
    def answers(self) -> RematchAnswers:
        return RematchAnswers(
            self._names("yes", "hosting"), self._names("undecided", "hidden", "silent"), self._names("no")
        )

    @property
    def kept_places(self) -> tuple[str, ...]:
        return self._names("yes", "hosting", "undecided", "hidden", "silent")

    @property
    def may_have_old_release(self) -> tuple[str, ...]:
        """Those whose places are kept, and whom rules of version 2 might shut out."""
        return self._names("silent") if self.charter.version == 1 else ()

    def is_still_deciding(self, name: str) -> bool:
        """Whether the old player with this name is known to be on the end screen still."""
        return any(
            same_name(name, self.charter.names[person]) and self._keeps_port_open(person)
            for person, answer in self._answers.items()
            if answer == "undecided"
        )

    @property
    def poll(self) -> Hello:
        return (
            Hello("look") if self.me is None else Hello("look", self.charter.names[self.me], self.charter.id)
        )

    def has_played(self, name: str) -> bool:
        return any(same_name(name, self.charter.names[person]) for person in self.others)

    def say_yes(self) -> None:
        self._has_asked = True
        self._missed = {person: min(missed, GONE_SECONDS) for person, missed in self._missed.items()}
        self._choose_host()

    def hear(self, person: int, reply: Control | Problem, seconds: float) -> None:
        """The outcome of one poll of that person's port, which came `seconds` after the last."""
        if person in self._polled_us:
            self._polled_us[person] += 1
        self._waited[person] += seconds if self._has_asked else 0
        match reply:
            case Started(charter=charter) if charter == self.first:
                self._note(person, "undecided")
            case Draft() | Started() if same_name(reply.charter.names[0], self.charter.names[person]):
                self._note(person, "hosting")
            case PortClosed() | Draft():  # a stranger's lobby may have taken the port
                self._miss(person, seconds, is_sure=self._keeps_port_open(person))
            case Problem():
                self._miss(person, seconds, is_sure=False)
            case _:
                self._note(person, "yes")
        if self._has_asked:
            self._choose_host()

    def hear_hello(self, hello: Hello) -> None:
        """Of any link to our port."""
        for person in self.others:
            if hello == Hello("look", self.charter.names[person], self.charter.id):
                self._polled_us[person] = 0

    def _note(self, person: int, answer: _Answer) -> None:
        if person in self._given_up:  # it may be our own network that is back, so the rest get time again
            for each in self._given_up:
                self._answers[each], self._missed[each] = "silent", GONE_SECONDS
            self._given_up.clear()
        self._answers[person], self._missed[person] = answer, 0
        self._replies[person] += 1

    def _miss(self, person: int, seconds: float, *, is_sure: bool) -> None:
        self._missed[person] += seconds
        if self._missed[person] < GONE_SECONDS:
            return
        if self._polled_us.get(person, _POLLS_IN_DOUBT) < _POLLS_IN_DOUBT:
            self._answers[person], self._missed[person] = "hidden", GONE_SECONDS
            self._given_up.discard(person)
            return
        if self._answers[person] == "no":
            return
        if not is_sure and self._has_asked and self._missed[person] >= SILENT_SECONDS:
            self._given_up.add(person)
        self._answers[person] = "no" if is_sure or person in self._given_up else "silent"

    def _keeps_port_open(self, person: int) -> bool:
        """Release 1.0 does not, though it may give one reply before it closes."""
        return self.charter.version > 1 or self._replies[person] > 1

    def _choose_host(self) -> None:
        """A lobby that is open wins, and of two the earlier person's. Else it is the first who may come."""
        hosts = [p for p in self._people if self._answers.get(p) == "hosting" or p == self.me == self.host]
        likely = [
            person for person in self._people if person == self.me or self._is_worth_waiting_for(person)
        ]
        left = [person for person in self.others if self._answers[person] != "no"]
        # At a version 1 table, the others may be of a release that does not say whose polls they are.
        is_hidden = not self._polled_us and max(self._replies.values(), default=0) > _POLLS_IN_DOUBT
        if is_hidden and self.charter.version > 1:
            hosts = [person for person in hosts if person != self.me] or hosts
            likely.sort(key=lambda person: person == self.me)
        self.host = next(iter(hosts or likely or left), None)

    def _is_worth_waiting_for(self, person: int) -> bool:
        # One who has said yes may be waiting out somebody earlier.
        limit = {"undecided": UNDECIDED_HOST_SECONDS, "yes": 2 * UNDECIDED_HOST_SECONDS}.get(
            self._answers[person], 0
        )
        return self._waited[person] < limit

    def _names(self, *answers: _Answer) -> tuple[str, ...]:
        return tuple(self.charter.names[person] for person in self.others if self._answers[person] in answers)

"""Decides a rematch: who opens its lobby, who joins it, and who has a reservation. No I/O.

After a game, each person asks the others' ports once a second what is there, and tells the plan:

    the old game                    undecided: still on the end screen
    a lobby or game in their name   hosting
    any other answer                yes: waiting for the host, or in the lobby
    a closed port, for 3 s          no
    nothing, for 3 s                silent: passed over as the host, but keeps a reservation for 20 s

Release 1.0 closes its port while its person thinks, so a port that was never seen open is only silent.

A firewall can hide a port. So each poll says whose it is: one who polls us and does not answer is hidden,
and keeps a reservation but does not host. One whom nobody polls lets any other host first.

Everyone is known by their name at the old table, as release 2.0 needs. One who was given a number there, such
as "Ola 2", tells the host apart from that which name they first wanted. A host answers polls in its old name.
If it takes a new one for the game, that game is known by the key that its lobby showed.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client.notices import RematchAnswers
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.errors import PortClosed, Problem
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.peer.mesh import Neighbour
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.charter import Charter, Members, free_name
from p2p_selbu.protocol.wire.frames import Control, Draft, Hello, Started
from p2p_selbu.text import same_name

POLL_SECONDS = 1
GONE_SECONDS = 3
SILENT_SECONDS = 20
UNDECIDED_HOST_SECONDS = 30
RESERVATION_SECONDS = 600  # whatever the person answers, from when we said yes
_POLLS_IN_DOUBT = 3

_Stance = Literal["undecided", "yes", "hosting", "hidden", "silent", "no"]


def same_table(charter: Charter, players: int | None) -> TableSettings:
    """Make the settings for a new lobby with the rules and the bots of this table."""
    levels = tuple(player.level for player in charter.roster if player.level and player.level in LEVELS)
    return TableSettings(rules=charter.rules, players=players, kept_bots=levels, club=charter.club)


def plan_after(
    replica: Replica, neighbours: Iterable[Neighbour], wanted: str, absent: Members
) -> "RematchPlan":
    """Make the plan for the next table, with our names there. `wanted` is the name that we came with.

    Two namesakes who have sat together are two people, and `settle` knows them only by name. So we never wish
    for the name of one whom we have sat with, unless they were `absent` from a start that failed.
    """
    charter, final, stem = replica.charter, replica.final, free_name(wanted, ())
    people = tuple(sorted(charter.everyone.difference(final.gone if final else ())))
    me = replica.me if replica.me in people else None
    staying = [charter.names[person] for person in people if person != me and person not in absent]
    name, met = stem, list(staying)
    for log in (each.log for each in replica.chain.followed):
        if (own := log.charter.person_with(replica.signer.public)) is not None:
            name, seated = log.charter.names[own], log.charter.people(log.tree.root.members)
            met += [log.charter.names[each] for each in seated - absent - {own}] if own in seated else []
    wish = stem if _is_numbered(name, stem) and not any(same_name(stem, other) for other in met) else None
    if me is None:
        # One without a seat has no reservation, and to ask in a player's name would take that player's.
        name, wish = free_name(wish or name, staying), None
    has_guests = any(each.person not in people for each in neighbours) or bool(final and final.position.held)
    return RematchPlan(charter, me, people, replica.chain.first, name, wish, may_have_guests=has_guests)


def _is_numbered(name: str, stem: str) -> bool:
    """Whether a table could have made this name for one who asked for the stem."""
    names = [stem]
    for _ in range(2 * MAX_SEATS):  # a lobby counts its reservations too
        names.append(free_name(stem, names))
    return name in names[1:]


class RematchPlan:
    """What one person knows of the others' answers to a rematch, and what follows from them."""

    def __init__(
        self,
        charter: Charter,
        me: int | None,
        people: tuple[int, ...],
        first: Charter | None = None,
        name: str = "",
        wish: str | None = None,
        *,
        may_have_guests: bool = False,
    ) -> None:
        """Start a plan in which all the others are undecided.

        `people` stayed to the end, and are in roster order. `me` is None for a spectator.

        `first` is the charter that the game began with, if its roster has changed since.
        """
        self.charter = charter
        self.first = first or charter
        self.me = me
        self.name = name if me is None else charter.names[me]  # that we host or sit down under
        self.wish = wish  # the name that we would rather have as a guest
        self.may_have_guests = may_have_guests  # who watched or asked at the end, or whose seat a bot held
        self.others = tuple(person for person in people if person != me)
        self.host: int | None = None  # once we have said yes, and while anyone is left
        self._people = people
        self._answers: dict[int, _Stance] = dict.fromkeys(self.others, "undecided")
        self._has_asked = False
        self._replies: Counter[int] = Counter()
        self._missed = dict.fromkeys(self.others, 0.0)  # seconds since the last reply
        self._waited = dict.fromkeys(self.others, 0.0)  # seconds since we said yes
        self._polled_us: dict[int, int] = {}  # how many polls of ours ago
        self._given_up: set[int] = set()  # for their silence
        self.host_keys: dict[int, bytes] = {}  # of the lobbies that we have seen
        self._wishes: dict[str, str] = {}  # the others', by their old names

    @property
    def is_possible(self) -> bool:
        return bool(self._people) and self.me in (None, *self._people)

    @property
    def answers(self) -> RematchAnswers:
        return RematchAnswers(
            self._names("yes", "hosting"), self._names("undecided", "hidden", "silent"), self._names("no")
        )

    @property
    def reservations(self) -> tuple[str, ...]:
        coming = (person for person in self.others if self._answers[person] != "no")
        return tuple(
            self.charter.names[person] for person in coming if self._waited[person] < RESERVATION_SECONDS
        )

    @property
    def silent(self) -> tuple[str, ...]:
        """The old players who have not answered. They may speak no later version than the last game's."""
        return self._names("silent")

    def awaited(self, here: list[str], guest: Hello | None = None) -> list[str]:
        """List the reservations that nobody `here` in our lobby has, less this guest's own.

        Release 1.0 shows no more than a name, so that is enough unless its bearer is still on the end screen.
        """
        if guest and guest.name and (guest.table_id == self.charter.id or not self._is_deciding(guest.name)):
            here = [*here, guest.name]
        return [name for name in self.reservations if not any(same_name(name, other) for other in here)]

    def starts_at(self, here: list[str]) -> int | None:
        """Count the seats that our lobby starts with. None if no old player is `here` or may still come."""
        awaited = self.awaited(here)
        # Someone who was given up on may come back to a table that has filled since.
        return min(len(here + awaited), MAX_SEATS) if awaited or any(map(self.has_played, here)) else None

    def granted_name(self, name: str, here: list[str]) -> str:
        """Give the name that one of those `here` has wished for, unless it is taken or was wished earlier."""
        wish, earlier = self._wish_of(name), [self._wish_of(each) or "" for each in here[: here.index(name)]]
        return wish if wish and not any(same_name(wish, other) for other in here + earlier) else name

    @property
    def poll(self) -> Hello:
        return (
            Hello("look") if self.me is None else Hello("look", self.charter.names[self.me], self.charter.id)
        )

    @property
    def wish_hello(self) -> Hello | None:
        """The `look` hello that tells the host which name we would rather have. Our old key says who asks."""
        if self.me is None or self.wish is None:
            return None
        return Hello("look", self.wish, self.charter.roster[self.me].key)

    def has_played(self, name: str) -> bool:
        return any(same_name(name, self.charter.names[person]) for person in self.others)

    def say_yes(self) -> None:
        self._has_asked = True
        self._missed = {person: min(missed, GONE_SECONDS) for person, missed in self._missed.items()}
        self._choose_host()

    def hear(self, person: int, reply: Control | Problem, seconds: float) -> None:
        """Take the outcome of one poll of that person's port, which came `seconds` after the last."""
        if person in self._polled_us:
            self._polled_us[person] += 1
        self._waited[person] += seconds if self._has_asked else 0
        match reply:
            case Started(charter=charter) if charter == self.first:
                self._note(person, "undecided")
            case Draft() | Started() if same_name(reply.charter.names[0], self.charter.names[person]):
                self.host_keys[person] = reply.charter.roster[0].key
                self._note(person, "hosting")
            case Started() if reply.charter.roster[0].key == self.host_keys.get(person):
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
        """Note who has polled us, or wished for a name, from the hello of any link to our port."""
        for person in self.others:
            name, key = self.charter.names[person], self.charter.roster[person].key
            if hello == Hello("look", name, self.charter.id):
                self._polled_us[person] = 0
            elif (
                hello.table_id == key and hello.name and _is_numbered(name, wish := free_name(hello.name, ()))
            ):
                self._wishes[name] = wish

    def _wish_of(self, name: str) -> str | None:
        """The name that this old player would rather have, unless it is another old player's."""
        wish = self._wishes.get(name)
        return None if wish is None or self.has_played(wish) else wish

    def _is_deciding(self, name: str) -> bool:
        """Whether the old player with this name is known to be on the end screen still."""
        return any(
            same_name(name, self.charter.names[person]) and self._keeps_port_open(person)
            for person, answer in self._answers.items()
            if answer == "undecided"
        )

    def _note(self, person: int, answer: _Stance) -> None:
        if person in self._given_up:  # it may be our own network that is back, so the rest get time again
            for each in self._given_up:
                self._answers[each], self._missed[each] = "silent", GONE_SECONDS
            self._given_up.clear()
        self._answers[person], self._missed[person] = answer, 0
        self._replies[person] += 1

    def _miss(self, person: int, seconds: float, *, is_sure: bool) -> None:
        # One closed port proves little, however slow the poll was: it closes for a moment at each yes.
        self._missed[person] += seconds if self._missed[person] or not is_sure else min(seconds, POLL_SECONDS)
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
        """Whether that person's port stays open on the end screen. Release 1.0 gives at most one reply."""
        return self.charter.abilities.has_rematch_polls or self._replies[person] > 1

    def _choose_host(self) -> None:
        """Choose as host the first person whose lobby is open, or else the first who may come."""
        hosts = [p for p in self._people if self._answers.get(p) == "hosting" or p == self.me == self.host]
        likely = [
            person for person in self._people if person == self.me or self._is_worth_waiting_for(person)
        ]
        left = [person for person in self.others if self._answers[person] != "no"]
        # At a version 1 table, the others may be of a release that does not say whose polls they are.
        is_hidden = not self._polled_us and max(self._replies.values(), default=0) > _POLLS_IN_DOUBT
        if is_hidden and self.charter.abilities.has_rematch_polls:
            hosts = [person for person in hosts if person != self.me] or hosts
            likely.sort(key=lambda person: person == self.me)
        self.host = next(iter(hosts or likely or left), None)

    def _is_worth_waiting_for(self, person: int) -> bool:
        # One who has said yes may be waiting out somebody earlier.
        limit = {"undecided": UNDECIDED_HOST_SECONDS, "yes": 2 * UNDECIDED_HOST_SECONDS}.get(
            self._answers[person], 0
        )
        return self._waited[person] < limit

    def _names(self, *answers: _Stance) -> tuple[str, ...]:
        return tuple(self.charter.names[person] for person in self.others if self._answers[person] in answers)

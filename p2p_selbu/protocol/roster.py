"""What a closed muster does to the roster: who goes, who comes, and whose program runs each bot.

Leaving needs only the leaver's muster, and a return only one muster that carries its request. A
newcomer and a stand-in need every muster, since each is a vote or a favour, and so does one who takes
over a held seat. A seat that a bot holds is not lost with the program that ran it: it comes back by itself.
"""

from collections.abc import Mapping
from dataclasses import replace

from msgspec import structs

from p2p_selbu.game.events import How, Out, Seated
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.protocol.position import Change, Position
from p2p_selbu.protocol.referee import Said
from p2p_selbu.protocol.wire.charter import Members, Player, free_name
from p2p_selbu.protocol.wire.messages import Muster
from p2p_selbu.protocol.wire.request import Request
from p2p_selbu.text import clean, same_name

STAND_IN_LEVEL = "normal"  # the level of a bot that holds a person's seat
_NO_KEY = bytes(32)  # nobody can sign for it


def may_ask(position: Position, key: bytes) -> bool:
    """Whether this key can be given a seat as a newcomer: its program runs nothing that is still in."""
    charter = position.charter
    playing = charter.run_by(charter.people(position.members))
    return held_for(position, key) is None and all(charter.roster[member].key != key for member in playing)


def may_grant(position: Position, request: Request) -> bool:
    """Whether everyone's yes would meet this request, if there is room: for a new seat, or for a held one."""
    return may_ask(position, request.key) and (request.seat is None or is_held(position, request.seat))


def is_held(position: Position, member: int) -> bool:
    """Whether a bot holds this member's seat for a person, or will hold it again from the next muster."""
    return member in position.held and (member in position.members or _comes_back(position, member))


def held_for(position: Position, key: bytes) -> int | None:
    """The member whose seat a bot holds for this key, or will hold again from the next muster."""
    member = position.held_member(key)
    return member if member is not None and is_held(position, member) else None


def _comes_back(position: Position, member: int) -> bool:
    """Whether this held seat was put out since the last score, which only its runner can have caused."""
    game, seat = position.seated_game, position.seat(member)
    is_new = any(each.seat == seat and each.round > position.sealed for each in game.seated)
    has_played = bool(game.sheet) and game.sheet[-1].bids[seat] is not None
    # Two runners who play on could otherwise pass it back and forth, and never let the round be played.
    is_passed_on = is_new and position.charter.person(member) in position.charter.people(position.members)
    out = game.why_out(seat)
    return out is not None and out.why != "knockout" and (is_new or has_played) and not is_passed_on


def change(position: Position, said: Mapping[int, Said]) -> Change | None:
    """Work out the roster that these musters lead to. Gives None if it stays as it is."""
    charter, draft = position.charter, _NextRoster(position)
    musters = {member: each.muster or Muster() for member, each in said.items()}
    carried = [{request.subject: request for request in each.requests} for each in said.values()]
    agreed = set(carried[0]).intersection(*carried)
    for person in sorted(frozenset.intersection(*(frozenset(each.stand_ins) for each in musters.values()))):
        draft.stand_in(person)
    for key in sorted({request.key for each in carried for request in each.values()}):
        draft.take_back(key)
    newcomers: dict[bytes, Request] = {}
    for request in (carried[0][subject] for subject in sorted(agreed)):
        if (
            may_ask(position, request.key)
            and not draft.has_seat(request.key)
            and request.key not in newcomers
        ):
            if request.seat is None:
                newcomers[request.key] = request
            else:
                draft.take_over(request.seat, request)
    for person in sorted(charter.people(musters)):
        # A person who is out speaks through the first of their bots.
        muster = musters.get(person) or musters[min(charter.run_by([person]).intersection(musters))]
        if muster.going == "friend":
            if person in musters and muster.friend in newcomers:
                draft.hand_to(person, newcomers.pop(muster.friend))
        elif muster.going != "stay":
            draft.leave(person, to_bot=muster.going == "bot")
    for request in newcomers.values():
        draft.add(request)
    return draft.finish()


class _NextRoster:
    """The next roster, while it is being changed."""

    def __init__(self, position: Position) -> None:
        charter = position.charter
        self._position = position
        # With the names as they are shown, so that no newcomer can push a number onto another's.
        self._roster = [
            structs.replace(each, name=name) for each, name in zip(charter.roster, charter.names, strict=True)
        ]
        self._seating = list(position.seating)
        self._lost = {m for m in position.held.keys() - position.members if _comes_back(position, m)}
        self._members = set(position.members) | self._lost
        self._held = dict(position.held)
        self._left: set[int] = set()  # people whose programs run nothing from now on
        self._how: dict[int, How] = {}

    def stand_in(self, person: int) -> None:
        """Have a bot hold the seat of one who was just voted out, and bring their own bots back."""
        position = self._position
        if person not in position.charter.everyone or person in position.members:
            return
        if back := position.voted_out & position.charter.run_by([person]):
            self._members |= back
            self._left.add(person)
            if person in back:
                self._how[person] = "stand-in"

    def has_seat(self, key: bytes) -> bool:
        people = (self._roster[m].key for m in self._members if self._roster[m].owner is None)
        return key in people or any(self._held.get(m) == key for m in self._members)

    def take_back(self, key: bytes) -> None:
        for member in [m for m, held in self._held.items() if held == key and m in self._members]:
            self._seat(member, structs.replace(self._roster[member], key=key, owner=None, level=None), "back")

    def take_over(self, member: int, request: Request) -> None:
        """Give a held seat to another key, unless its own has taken it back. A namesake keeps the name."""
        if member in self._held and member in self._members:
            del self._held[member]
            player, name = self._newcomer(request), self._roster[member].name
            is_namesake = same_name(request.name, name)
            self._seat(member, structs.replace(player, name=name) if is_namesake else player, "take-over")

    def hand_to(self, person: int, request: Request) -> None:
        self._left.add(person)
        self._seat(person, self._newcomer(request), "friend")

    def leave(self, person: int, *, to_bot: bool) -> None:
        """Let this person's program go. One who was out has no seat to give up, though a bot may stand in."""
        self._left.add(person)
        if person not in self._position.members:
            return
        if to_bot:
            self._how[person] = "bot"
        else:
            self._members.discard(person)

    def add(self, request: Request) -> None:
        if (member := len(self._roster)) < MAX_SEATS:
            player = self._newcomer(request)
            self._roster.append(player)
            self._seating.append(member)
            self._members.add(member)
            self._seat(member, player, "late")

    def finish(self) -> Change | None:
        position, old = self._position, self._position.charter
        self._move_bots()
        retired = position.members - self._members
        if not retired and not self._how:
            return None
        outs = [Out(seat, "left", is_retired=True) for seat in sorted(map(position.seat, retired))]
        return Change(
            old.with_roster(self._roster),
            tuple(self._seating),
            (*outs, *map(self._event, sorted(self._how, key=self._seating.index))),
            (position.gone | retired | self._left) - self._members,
            {m: key for m, key in self._held.items() if m in self._members},
            {m: key for m, key in position.deck_keys.items() if m in self._members and m not in self._how},
        )

    def _seat(self, member: int, player: Player, how: How) -> None:
        # One who is out may come again as a newcomer. A key names one person.
        self._roster = [
            structs.replace(each, key=_NO_KEY) if each.key == player.key else each for each in self._roster
        ]
        self._held = {m: held for m, held in self._held.items() if held != player.key}
        self._roster[member], self._how[member] = player, how

    def _newcomer(self, request: Request) -> Player:
        """Make the member that a request asks to be. A laptop that is not at the table is left out."""
        name = free_name(request.name, (player.name for player in self._roster))
        via = request.via if request.via in range(len(self._position.charter.roster)) else None
        return Player(request.key, name, player=request.player, proof=request.proof, via=via)

    def _move_bots(self) -> None:
        """Give each bot whose program goes to the program that runs the fewest."""
        old = self._position.charter
        held = {member for member, how in self._how.items() if how in ("bot", "stand-in")}
        lost = self._lost - self._how.keys()
        bots = lost | {m for m, player in enumerate(self._roster) if player.owner in self._left}
        staying = old.people(self._position.members) - self._left - self._position.gone
        arriving = frozenset(self._how.keys() - held)
        if not staying and not arriving:
            self._members -= held | bots
            self._how.clear()
            return
        for member in sorted(held | bots):
            player = self._roster[member]
            last_runner = {player.owner} if member in lost else set()
            if not (runners := staying - last_runner or arriving):
                self._members.discard(member)
                continue
            owner = self._least_busy(runners)
            if member in held:
                self._held[member] = player.key
            elif member in self._members:
                self._how[member] = "moved"
            # It signs with its owner's key. Its deck key is its own, and is given at the next table.
            self._roster[member] = structs.replace(
                player, key=self._roster[owner].key, owner=owner, level=player.level or STAND_IN_LEVEL
            )

    def _least_busy(self, people: Members) -> int:
        owners = [self._roster[member].owner for member in self._members]
        return min(people, key=lambda person: (person not in self._members, owners.count(person), person))

    def _event(self, member: int) -> Seated:
        position, player, how = self._position, self._roster[member], self._how[member]
        totals, seat = position.seated_game.totals, self._seating.index(member)
        others = (totals[position.seat(m)] for m in self._members if m < len(position.seating))
        event = Seated(
            seat,
            player.name,
            player.level and (clean(player.level) or STAND_IN_LEVEL),
            min(others, default=0) if how == "late" else totals[seat],
            position.sealed + 1,
            how,
            None if player.owner is None else self._seating.index(player.owner),
            via=None if player.via is None or player.level else position.charter.names[player.via],
        )
        return (
            replace(event, before=position.charter.names[member]) if how in ("friend", "take-over") else event
        )

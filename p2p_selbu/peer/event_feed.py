"""Tell one screen the game's events, once each, and all over again if the past or the roster changes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from p2p_selbu import unforeseen
from p2p_selbu.client.interface import Emit, Latest
from p2p_selbu.client.notices import BotPlaying, CatchingUp, Fingerprint, Shuffling, Status, TableCode
from p2p_selbu.game import engine, talk
from p2p_selbu.game.events import Call, Committed, Deal, GameEvent, Out, Score, Start
from p2p_selbu.game.story import retold
from p2p_selbu.peer.seat_claim import BOT
from p2p_selbu.peer.table_code import table_code
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import Ballot


class EventFeed:
    """Follows the log's tip, and emits the game's events as our seat may see them."""

    def __init__(self, replica: Replica, emit: Emit) -> None:
        self.interruptions = 0  # each one withdraws any open question
        self._replica = replica
        self._emit = emit
        self._told = replica.log.tree.root
        self._today = self._told.position  # whose roster the events are told for
        self._committed: set[int] = set()
        self._sjobaeps: set[int] = set()
        self._bot_playing = Latest(emit, BotPlaying(()))
        self._catching_up = Latest(emit, CatchingUp(False))

    def set_catching_up(self, active: bool) -> None:
        self._catching_up.tell(CatchingUp(active))

    def tell(self, tip: Node) -> None:
        """Emit the events up to `tip` that the screen has not been told.

        An unforeseen error loses only what was being told, and the game goes on.
        """
        with unforeseen.contained("telling the screen of a position"):
            self._tell(tip)
        self._told = tip

    def finish(self, final: Node) -> None:
        self.tell(final)
        self.set_catching_up(False)
        self._tell_events(final, engine.finish(final.position.seated_game))

    def _tell(self, tip: Node) -> None:
        if tip is not self._told:
            self._move_to(tip)
            if tip.position.phase == "shuffle":
                position = tip.position
                self._emit(Shuffling(position.sealed + 1, len(position.lots), len(tip.members)))
        log = self._replica.log
        if tip.position.phase == "commit":
            spoken = (log.slots.get((member, tip.hash)) for member in tip.position.owing)
            sound = [entry for entry in spoken if entry and not isinstance(log.tree.verdict(entry), str)]
            self._tell_events(tip, [Committed(tip.position.seat(entry.member)) for entry in sound])
        if log.namings and tip.position.game and tip.position.table_id == log.table_id:
            self._tell_sjobaeps(tip)
        if tip.position.game and tip.position.phase != "over":
            self._tell_bots(tip)

    def _move_to(self, tip: Node) -> None:
        path = list(takewhile(lambda node: node.hash != self._told.hash, tip.lineage()))[::-1]
        is_new_table, self._today = tip.position.table_id != self._told.position.table_id, tip.position
        if is_new_table:
            self._retell(tip.history()[: -len(path)])
        elif path and path[0].parent is None and not (path := self._past_abandoned_round(path)):
            self._retell(tip.history())
        for node in path:
            self._tell_events(node, node.events)
        if is_new_table:
            self._emit(Fingerprint(tip.position.charter.fingerprint))

    def _retell(self, line: list[Node]) -> None:
        was_catching_up = self._catching_up.notice.active
        self.set_catching_up(True)
        for node in line:
            self._tell_events(node, node.events)
        self.set_catching_up(was_catching_up)

    def _past_abandoned_round(self, line: list[Node]) -> list[Node]:
        """Give the positions of `line` that are not yet told, if only an abandoned round is left behind.

        Otherwise give none, and the game must be told again.
        """
        told = {node.hash: node for node in self._told.lineage()}
        new = [node for node in line if told.pop(node.hash, None) is None]
        counted = any(
            isinstance(event, Start | Score | Out) for node in told.values() for event in node.events
        )
        # Only an `Out` tells a screen that the round is abandoned, and a knocked-out seat has had its own.
        is_told = new and new[0].is_epoch and any(isinstance(event, Out) for event in new[0].events)
        return new if is_told and not counted else []

    def _tell_events(self, node: Node, events: Iterable[GameEvent]) -> None:
        for event in events:
            with unforeseen.contained("telling the screen of an event"):
                self._tell_event(node, event)

    def _tell_event(self, node: Node, event: GameEvent) -> None:
        replica, position, today = self._replica, node.position, self._today
        match event:
            case Start():
                self._sjobaeps.clear()
                self.interruptions += 1
                me = replica.me_at(today)
                event = replace(event, seat=None if me is None else today.seat(me))
            case Deal():
                self._committed.clear()
                if view := replica.view_at(position):
                    event = replace(event, hand=view.hand, foreheads=view.foreheads)
            case Committed():
                if event.seat in self._committed:
                    return
                self._committed.add(event.seat)
            case Out():
                self.interruptions += 1
        self._emit(retold(event, today.seated_game))
        if isinstance(event, Start) and not today.charter.is_solo:
            was_in_lot = replica.chain.first.person_with(replica.signer.public) is not None
            self._emit(TableCode(table_code(position.table_id, node.closing), was_in_lot))
        if isinstance(event, Out) and position.table_id == replica.log.table_id:
            self._explain(node, position.seating[event.seat])

    def _explain(self, node: Node, member: int) -> None:
        replica = self._replica
        if member == replica.me and node.members & replica.local:
            self._emit(Status("table.bots-need-you"))
        # Read from the ballots themselves: the node may be a record's, which our own tree does not know.
        ballots = (entry.aside for entry in node.closing if isinstance(entry.aside, Ballot))
        kinds = {each.kind for ballot in ballots for each in ballot.grounds if each.member == member}
        if kinds == {"walked"}:
            self._emit(Status("table.walked", name=replica.charter.names[member]))

    def _tell_bots(self, tip: Node) -> None:
        replica = self._replica
        people = {person for person, told in replica.whereabouts.items() if BOT in told.addresses}
        seats = tuple(sorted(map(tip.position.seat, people & tip.members - replica.local))) if people else ()
        self._bot_playing.tell(BotPlaying(seats))

    def _tell_sjobaeps(self, tip: Node) -> None:
        position, log = tip.position, self._replica.log
        seats = position.seated_game.seats
        for seat in seats:
            people = [
                person for person, naming in log.namings.items() if naming.named == position.seating[seat]
            ]
            named_by = map(position.seat, log.charter.run_by(people))
            if seat not in self._sjobaeps and talk.is_sjobaep(seat, named_by, seats):
                self._sjobaeps.add(seat)
                self._emit(Call("sjobaep", seat))

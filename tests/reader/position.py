"""Everything public between two steps, and what a closed step makes of it."""

from copy import copy

from tests.crypto.reference import Stream, cut, hash_of
from tests.reader.game import Game
from tests.reader.proofs import CARDS, opened, stripped
from tests.reader.roster import Table
from tests.reader.wire import read_request


def _copied(value):
    """Copy an object and the lists, sets and maps in its fields."""
    new = copy(value)
    for name, field in vars(value).items():
        if isinstance(field, list | set | dict):
            setattr(new, name, copy(field))
    return new


class Position:
    """One node of a table's tree. Its maps are by member, and it does not change once it has a hash."""

    def __init__(self, version, rules, roster, table):
        self.version, self.rules, self.seats, self.game = (
            version,
            rules,
            Table(roster, range(len(roster))),
            None,
        )
        self.keys, self.pauses = {}, []
        self._found(table)
        self._owe("charter")
        self.is_base = self.follows_score = False

    def _found(self, table):
        self.table = self.hash = table
        self.step, self.seals, self.disputed, self.change = 0, 0, set(), None
        self.needs, self.run, self.exhibits = [], [], []  # what a record must hold for it
        self._clear_round()

    def _clear_round(self):
        self.is_base, self.deck, self.lots, self.bids, self.hands = True, b"", {}, {}, {}
        self.played, self.voids = set(), set()

    def _child(self, run):
        new = _copied(self)
        new.seats, new.game = _copied(self.seats), self.game and _copied(self.game)
        new.step, new.is_base, new.needs, new.run, new.exhibits = self.step + 1, False, [self], run, []
        new.follows_score = False
        return new

    @property
    def members(self):
        return sorted(self.seats.still_in)

    @property
    def has_musters(self):
        return self.version >= 2

    @property
    def is_forehead(self):
        return self.rules.get("forehead") and self.game.size == 1

    def seat(self, member):
        return self.seats.seating.index(member)

    def people(self, members):
        owners = {member: player[2] for member, player in enumerate(self.seats.roster)}
        return {member if owners.get(member) is None else owners[member] for member in members}

    def ctx(self, member):
        return self.table, self.step, self.hash, member

    def dealt(self, member):
        first = self.members.index(member) * self.game.size
        return cut(self.deck, 130)[first : first + self.game.size]

    def kept_by(self, member):
        """The member whose cards this one keeps the last share of."""
        left = self.seats.seating[self.game.clockwise(self.seat(member) + 1)[0]]
        return left if self.is_forehead else member

    def to_share(self, member):
        return [card for owner in self.members if owner != self.kept_by(member) for card in self.dealt(owner)]

    def _owe(self, phase, seat=None):
        self.phase, self.owing = phase, self.members if seat is None else [self.seats.seating[seat]]
        if phase in ("key", "over"):
            self.owing = [member for member in self.members if phase == "key" and member not in self.keys]

    def _begin_round(self):
        self._clear_round()
        if self.game.is_complete:
            self._owe("over")
        elif self.has_musters:
            self._owe("muster")
        else:
            self._go_on_dealing()

    def _go_on_dealing(self):
        if len(self.members) < 2:
            self._owe("over")
        elif self.seats.still_in - self.keys.keys():
            self._owe("key")
        elif len(self.lots) < len(self.members):
            self._owe("shuffle", self.game.clockwise(self.game.dealer)[len(self.lots)])
        else:
            self._owe("show" if self.is_forehead else "shares")

    def _go_on_playing(self):
        game = self.game
        if game.bidder is not None and game.rules["bidding"] == "together":
            self._owe("commit")
        elif game.bidder is not None:
            self._owe("bid", game.bidder)
        elif game.mover is not None:
            self._owe("adjust", game.mover)
        elif game.turn is None:
            self._owe("seal")
        elif self.is_forehead:
            self._owe("open")
        else:
            self._owe("play", game.turn)

    def after_step(self, run, bodies):
        """The position that these sound messages lead to. `bodies` has their fields, by member."""
        new = self._child(run)
        new.hash = hash_of("step", self.hash, *(entry.id for entry in run))
        getattr(new, f"_close_{self.phase}")(self, bodies)
        return new

    def _close_charter(self, before, bodies):
        self.keys = {member: key for member, (key, _, _) in bodies.items()}
        self.lots = {member: (before.ctx(member), body[2]) for member, body in bodies.items()}
        self._owe("lot")

    def _close_lot(self, before, bodies):
        lot = Stream("lot", self.table, *(value for value, _ in bodies.values()))
        order = Stream("table-code", self.table, *(body[0] for body in bodies.values())).permutation(52)
        self.code = [CARDS[number] for number in order[:5]]
        self.seats.seating = lot.permutation(len(bodies))
        self.game = Game(self.rules, len(bodies), lot.below(len(bodies)))
        self._begin_round()

    def _close_muster(self, before, bodies):
        if pausing := self.people(member for member, body in bodies.items() if body[5:] == [True]):
            self.pauses.append(2 * len(pausing) >= len(self.people(bodies)))
        if before.follows_score and all(body[4:5] == [True] for body in bodies.values()):
            self.game.is_early = True
            self._owe("seal")
            return
        musters = {
            member: [going, friend, [read_request(r, self.table, self.version) for r in requests], stand_ins]
            for member, (going, friend, requests, stand_ins, *_) in bodies.items()
        }
        retired, how = (seats := _copied(self.seats)).muster(musters)
        self.change = (seats, retired, how) if retired or how else None
        if self.change or len(self.members) == 1:
            self._owe("seal")
        else:
            self._go_on_dealing()

    def _close_key(self, before, bodies):
        self.keys |= {member: key for member, (key, _) in bodies.items()}
        self._go_on_dealing()

    def _close_shuffle(self, before, bodies):
        ((member, (self.deck, _, commitment)),) = bodies.items()
        self.lots[member] = before.ctx(member), commitment
        self._go_on_dealing()

    def _close_shares(self, before, bodies):
        given = [dict(zip(self.to_share(m), cut(body[0], 65), strict=True)) for m, body in bodies.items()]
        for member in self.members:
            self.hands[member] = [
                stripped(card, b"".join(each.get(card, b"") for each in given)) for card in self.dealt(member)
            ]
        lot, shown = Stream("lot", self.table, *(body[2] for body in bodies.values())), {}
        while len(shown) < {"one": 1, "pictures-none": 1, "setesdal": 2}.get(self.rules["trump"], 0):
            card = CARDS[lot.below(52)]
            shown.setdefault(card[0], card)
        self.game.deal(list(shown.values()), lot.permutation(len(self.seats.roster)))
        self._go_on_playing()

    _close_show = _close_shares

    def _close_commit(self, before, bodies):
        self.bids = {member: (before.ctx(member), body[0]) for member, body in bodies.items()}
        self._owe("reveal")

    def _close_reveal(self, before, bodies):
        self.game.bids |= {self.seat(member): body[0] for member, body in bodies.items()}
        self._go_on_playing()

    _close_bid = _close_adjust = _close_reveal

    def _close_play(self, before, bodies):
        ((member, (place, share, _, _)),) = bodies.items()
        card, trick = opened(self.hands[member][place], share), self.game.trick
        self.played.add((member, place))
        if trick and trick[0][0] != card[0]:
            self.voids.add((member, trick[0][0]))
        self.game.play(card)
        self._go_on_playing()

    def _close_open(self, before, bodies):
        shares = {self.kept_by(keeper): share for keeper, (share, _) in bodies.items()}
        for member in [self.seats.seating[seat] for seat in self.game.players]:
            self.game.play(opened(self.hands[member][0], shares[member]))
        self._go_on_playing()

    def _close_seal(self, before, bodies):
        self.hash, self.seals = hash_of("sealed", before.hash), self.seals + 1
        if self.hands:
            self.seats.score(self.seats.seating[seat] for seat in self.game.score()[1])
            self.follows_score = True
            self._begin_round()
        else:
            self._clear_round()
            self._owe("over")

    def after_ballots(self, run, out, reasons, disputed, needs, exhibits):
        """The epoch on this base. `reasons` has the `why` and the offence of each who goes out."""
        new = self._child(run)
        new.needs, new.exhibits = [self, *needs], exhibits
        new.seals, new.disputed = 0, self.disputed | disputed
        told = sorted((self.seat(m), why.encode(), offence.encode()) for m, (why, offence) in reasons.items())
        sets = [out, new.disputed] if self.version >= 2 else [out]
        parts = [*(bytes(sorted(each)) for each in sets), *(part for each in told for part in each)]
        new.hash = hash_of("epoch", self.hash, *parts)
        charges = new.seats.epoch(out, {member: why for member, (why, _) in reasons.items()})
        new.game.still_in -= {self.seat(member) for member in reasons}
        if self.version >= 2:
            new.game.charged |= {self.seat(owner) for owner, _ in charges}
        new._begin_round()
        return new

    def successor(self):
        """The first position of the table that follows this end."""
        new, (seats, retired, how) = self._child([]), self.change
        new.seats, new.keys = seats, {member: self.keys[member] for member in seats.keyed}
        new.game.still_in -= set(map(self.seat, retired))
        for seat in sorted(map(new.seat, how)):
            new.game.seat(seat)
        new._found(hash_of("successor", self.hash))
        new._go_on_dealing()
        return new

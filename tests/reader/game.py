"""The card game: hand sizes, turns, tricks, points and knockouts. It knows seats, and no members."""

VERSION_1 = {"bidding": "together", "mover": "highest", "middle": "twice", "lead": "first", "dealer": "left"}


def hand_sizes(rules, seats):
    fits = min(rules["max_cards"], 52 // seats)
    up = list(range(1, (max(fits, min(rules["max_cards"], 10)) if rules["knockout"] else fits) + 1))
    down, times = up[:fits][::-1], {"twice": 2, "once": 1, "each": seats}[rules["middle"]]
    return {
        "up": up,
        "down": down,
        "up-down": up[:-1] + up[-1:] * times + up[:-1][::-1],
        "down-up": down[:-1] + [1] * times + up[1:],
    }[rules["rounds"]]


def trump_cards(rule, number, shown):
    if rule in ("one", "setesdal", "pictures-none"):
        return [card for card in shown if rule != "pictures-none" or card[1] not in "JQK"]
    suit = (rule.split(",") * number)[number - 1]
    return [] if suit == "none" else [suit[0].upper() + "A"]


def winning_card(cards, trump):
    suits = [card[0] for card in trump]
    trumps = [card for card in cards if card[0] in suits]
    rivals = trumps or [card for card in cards if card[0] == cards[0][0]]
    return max(rivals, key=lambda card: ("23456789TJQKA".index(card[1]), [card[0]] == suits[1:]))


def item(values, index):
    last = len(values) - 1
    if index <= last:
        return values[index]
    return values[last] + (index - last) * (values[last] - values[max(last - 1, 0)])


def for_tricks(rules, tricks):
    return tricks if rules["scoring"] == "tricks" and not rules["missed"] else 0


def points(rules, bid, tricks):
    if bid != tricks:
        return item(rules["missed"], abs(bid - tricks) - 1) if rules["missed"] else for_tricks(rules, tricks)
    if rules["made"]:
        return item(rules["made"], bid)
    if rules["scoring"] == "squares":
        return 10 + bid**2
    return 5 if (bid, rules["scoring"]) == (0, "zero-five") else 10 + bid


def on_the_vri(bids, winners):
    for done in range(1, len(winners)):
        lacks = {seat: bid - winners[:done].count(seat) for seat, bid in bids.items()}
        if bust := [seat for seat in bids if lacks[seat] < 0 or lacks[seat] > len(winners) - done]:
            return bust[0] if len(bust) == 1 else None
    return None


class Game:
    """A game between two moves. A card is its suit and rank, such as `HT`."""

    def __init__(self, rules, seats, dealer):
        self.rules = VERSION_1 | rules
        self.sizes, self.sealed, self.next_dealer = hand_sizes(self.rules, seats), 0, dealer
        self.still_in, self.knocked_out, self.charged = set(range(seats)), [], set()
        self.totals, self.made, self.trumps, self.lots = [0] * seats, [0] * seats, [], []
        self.is_early = False

    def clockwise(self, seat):
        return sorted(self.still_in, key=lambda each: (each < seat, each))

    @property
    def is_complete(self):
        return self.is_early or self.sealed == len(self.sizes)

    @property
    def size(self):
        return self.sizes[self.sealed]

    @property
    def dealer(self):
        return self.clockwise(self.next_dealer)[0]

    @property
    def order(self):
        return self.clockwise(self.dealer + 1)

    def deal(self, shown, lot):
        """Begin a round, with the cards and the permutation of the seats that its lot gave."""
        self.trumps.append(trump_cards(self.rules["trump"], self.sealed + 1, shown))
        self.lots.append(lot)
        self.bids, self.trick, self.winners = {}, [], []

    @property
    def bidder(self):
        return next((seat for seat in self.order if seat not in self.bids), None)

    def is_hooked(self, bid):
        is_last = len(self.bids) == len(self.still_in) - 1
        return self.rules["bidding"] == "hook" and is_last and sum(self.bids.values()) + bid == self.size

    @property
    def highest_bidder(self):
        return max(self.order, key=self.bids.get)

    @property
    def mover(self):
        if self.rules["opp_ned"] and sum(self.bids.values()) == self.size:
            return self.highest_bidder if self.rules["mover"] == "highest" else self.order[0]
        return None

    @property
    def players(self):
        """The seats in the order in which they play to the open trick."""
        leader = self.highest_bidder if self.rules["lead"] == "highest-bid" else self.order[0]
        return self.clockwise(self.winners[-1] if self.winners else leader)

    @property
    def turn(self):
        return self.players[len(self.trick)] if len(self.winners) < self.size else None

    def play(self, card):
        self.trick.append(card)
        if len(self.trick) == len(self.still_in):
            self.winners.append(self.players[self.trick.index(winning_card(self.trick, self.trumps[-1]))])
            self.trick = []

    def score(self):
        """Seal the round. Gives the points by seat, and the seats that are knocked out."""
        rules, bids, tricks = self.rules, self.bids, self.winners.count
        scored = {seat: points(rules, bid, tricks(seat)) for seat, bid in bids.items()}
        makers = [seat for seat, bid in bids.items() if bid == tricks(seat)]
        has_vri = rules["vri_points"] is not None
        if not makers and (vri := on_the_vri(bids, self.winners)) is not None and has_vri:
            scored[vri] = rules["vri_points"] + for_tricks(rules, tricks(vri))
        for seat in bids:
            if seat in self.charged:
                scored[seat] = points(rules, bids[seat] + (seat in makers), tricks(seat))
            self.totals[seat] += scored[seat]
            self.made[seat] += seat in makers and seat not in self.charged
        self.charged = set()
        worst = max(self.order, key=lambda seat: abs(bids[seat] - tricks(seat)))
        self.next_dealer = worst if rules["dealer"] == "worst-miss" else self.dealer + 1
        self.sealed += 1
        ranked = sorted(self.still_in, key=lambda s: (self.totals[s], self.made[s], self.lots[-1].index(s)))
        outs = [] if self.is_complete else ranked[: max(len(ranked) - 52 // self.size, 0)]
        self.still_in -= set(outs)
        self.knocked_out += outs
        return scored, outs

    def seat(self, seat):
        """Give a seat a new holder. A latecomer's comes after all the other changes of its muster."""
        if seat == len(self.totals):
            self.totals.append(min((self.totals[each] for each in self.still_in), default=0))
            self.made.append(0)
            fits = 52 // (len(self.still_in) + 1)
            self.sizes[self.sealed :] = [min(size, fits) for size in self.sizes[self.sealed :]]
        self.still_in.add(seat)

    def result(self):
        counted = (*self.still_in, *self.knocked_out) if self.is_complete else ()
        best = max((self.totals[seat] for seat in self.still_in), default=0)
        behind = {seat: max(best - self.totals[seat], 0) for seat in counted}
        return {
            "totals": self.totals,
            "winners": [seat for seat in sorted(self.still_in & behind.keys()) if self.totals[seat] == best],
            "differences": [behind.get(seat) for seat in range(len(self.totals))],
            "margin": sum(behind.values()),
            "complete": self.is_complete,
        }

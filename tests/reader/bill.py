"""The evening's bill. A game is a row of `checks/v3-bills.json`, and a place is one person's seat in one."""

import re
from collections import Counter
from fractions import Fraction
from itertools import combinations, count
from math import floor

from tests.reader.roster import cleaned


def folded(name):
    return cleaned(name).casefold()


def without_number(name, others):
    if found := re.fullmatch(r"(.+) ([2-9]|1\d)", name):
        stem, room = found[1], 23 - len(found[2])
        for other in others:
            if other != name and folded(other[:room]) == folded(stem):
                return other if len(other) > room else stem
    return name


class Told:
    """What one game's events say of its people."""

    def __init__(self, row):
        start, *events, result = row["events"]
        self.row, self.names, self.stake = row, start["players"], start["rules"].get("stake")
        self.people = [seat for seat, owner in enumerate(start["owners"]) if owner is None]
        self.totals, self.is_complete = result["totals"], result["complete"]
        self.counts = self.is_complete and len(self.people) > 1
        self.scores, self.out, self.earlier_names = [], {}, []
        self.played, self.last_round = {seat: set() for seat in self.people}, {}
        self.with_bot, self.newcomers = set(), set()
        for event in events:
            getattr(self, f"_{event['event']}")(event, event.get("seat"))

    def _score(self, event, _):
        self.scores.append(event)
        for seat in self.people:
            if event["bids"][seat] is not None:
                self.last_round[seat] = event
                self.played[seat] |= set() if seat in self.with_bot else {event["round"]}

    def _out(self, event, seat):
        self.out[seat] = event["why"]

    def _seated(self, event, seat):
        self.out.pop(seat, None)
        self.with_bot = self.with_bot - {seat} if event["owner"] is None else self.with_bot | {seat}
        self.newcomers |= {seat} if event["how"] in ("late", "friend", "take-over") else set()
        if event["how"] == "late" and self.scores:
            self.last_round[seat] = self.scores[-1]
        if event["before"] not in (None, event["name"]):
            self.played[seat] = set()
            self.earlier_names.append(event["before"])

    def rank(self):
        from_the_start = set(self.people) - self.out.keys() - self.with_bot - self.newcomers
        final = self.row["hash"] if self.row["version"] >= 3 else ""
        return not self.row["disputed"], self.is_complete, len(from_the_start), len(self.scores), final

    def asked(self, seat):
        others = self.names + self.earlier_names if self.row["version"] >= 3 else []
        return without_number(self.names[seat], others)

    def _best_when_gone(self, seat):
        score = self.last_round.get(seat)
        rivals = [each for each in self.people if score and score["bids"][each] is not None]
        return max((score["totals"][each] for each in rivals), default=self.totals[seat])

    def won(self):
        stayed = [seat for seat in self.people if self.out.get(seat) in (None, "knockout")]
        contenders = [seat for seat in stayed if seat not in self.out] or stayed
        if not contenders:
            return dict.fromkeys(self.people, 0)
        best = max(self.totals[seat] for seat in contenders)
        ahead = {seat: best if seat in stayed else self._best_when_gone(seat) for seat in self.people}
        owed = {seat: max(ahead[seat] - self.totals[seat], 0) for seat in self.people}
        winners = [seat for seat in contenders if self.totals[seat] == best]
        share = Fraction(sum(owed.values()), len(winners))
        return {seat: share if seat in winners else -owed[seat] for seat in self.people}


def grouped(places, key):
    groups = {}
    for place in places:
        groups.setdefault(key(place), []).append(place)
    return list(groups.values())


def labels(games):
    """By place, the label of its person."""
    shown = {(n, seat): game.names[seat] for n, game in enumerate(games) for seat in game.people}
    names = {(n, seat): games[n].asked(seat) for n, seat in shown}
    keys = {(n, seat): games[n].row["lasting"][seat] for n, seat in shown}

    def have_met(group):
        return any(
            n == m and games[n].played[a] & games[n].played[b] for (n, a), (m, b) in combinations(group, 2)
        )

    def split(group, by):
        return grouped(group, lambda place: folded(by[place])) if have_met(group) else [group]

    groups = grouped(shown, lambda place: keys[place] or (folded(names[place]),))
    groups = [part for group in groups for part in split(group, names)]
    groups = [part for group in groups for part in split(group, shown)]
    for group in groups:
        names |= {place: without_number(names[place], [names[each] for each in group]) for place in group}

    group_of = {place: frozenset(group) for group in groups for place in group}
    linked = dict(group_of)
    for bearers in grouped(shown, lambda place: folded(names[place])):
        if not have_met(frozenset().union(*map(group_of.get, bearers))):
            joined = frozenset().union(*map(linked.get, bearers))
            linked |= dict.fromkeys(joined, joined)
    persons = grouped(shown, lambda place: group_of[place] if have_met(linked[place]) else linked[place])

    found, namesakes = {}, grouped(persons, lambda person: folded(names[person[-1]]))
    taken = {folded(names[each[0][-1]]) for each in namesakes if len(each) == 1}
    for each in namesakes:
        for person in each:
            label = name = names[person[-1]]
            if len(each) > 1:
                label = next(shown[place] for place in person if folded(names[place]) == folded(name))
                numbered = (f"{name} {number}" for number in count(2))
                while folded(label) in taken:
                    label = next(numbered)
                taken.add(folded(label))
            settled = [place for place in person if games[place[0]].counts]
            if settled and not any(map(keys.get, person)) and folded(label) == folded(names[person[0]]):
                label = names[settled[-1]]
            found |= dict.fromkeys(person, label)
    return found


def rounded(exact):
    whole = {label: floor(ore) for label, ore in exact.items()}
    nearest = sorted(whole, key=lambda label: (whole[label] - exact[label], label))
    return whole | {label: whole[label] + 1 for label in nearest[: -sum(whole.values())]}


def payments(balances):
    left = dict(balances)
    while any(left.values()):
        payer = min(left, key=lambda label: (left[label], label))
        payee = min(left, key=lambda label: (-left[label], label))
        ore = min(-left[payer], left[payee])
        left[payer], left[payee] = left[payer] + ore, left[payee] - ore
        yield [payer, payee, ore]


def bill(last, records):
    """The bill of the game `last`, on a laptop that also has these records."""
    here = {(row["table"], row["hash"]): row for row in records}
    named = [] if last["paused"] else [tuple(name) for name in last["tonight"] if name[0] != last["table"]]
    if missing := [name[1] for name in named if name not in here]:
        return {"missing": missing, "balances": {}, "payments": []}
    endings = grouped((Told(here[name]) for name in named), lambda game: game.row["table"])
    games = [*(max(each, key=Told.rank) for each in endings), Told(last)]
    label_of, exact = labels(games), Counter()
    has_stake = any(game.stake for game in games if game.counts)
    for number, game in enumerate(games):
        for seat, points in game.won().items() if game.counts else ():
            exact[label_of[number, seat]] += points * ((game.stake or 0) if has_stake else 100)
    balances = rounded(exact)
    return {"missing": [], "balances": balances, "payments": list(payments(balances))}

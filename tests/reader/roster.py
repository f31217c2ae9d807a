"""Coming and going. A roster and a muster are lists, as they are packed."""

import unicodedata

import msgpack

from tests.crypto.reference import hash_of

KEY, NAME, OWNER, LEVEL = range(4)


def cleaned(text):
    kept = (c for c in text if c.isspace() or c == "\u200d" or unicodedata.category(c) not in ("Cc", "Cf"))
    return unicodedata.normalize("NFC", " ".join("".join(kept).split()).strip("\u200d "))


def free_name(wanted, taken):
    stem, taken = cleaned(cleaned(wanted)[:24]) or "?", [cleaned(name).casefold() for name in taken]
    numbered = (f"{stem[: 23 - len(str(number))].rstrip()} {number}" for number in range(2, 99))
    return next(name for name in (stem, *numbered) if cleaned(name).casefold() not in taken)


def subject(key, name, *more):
    lasting, _, via, seat = more or [None] * 4
    return hash_of("request", key, name.encode(), *([msgpack.packb([lasting, via, seat])] if more else []))


class Table:
    """Who holds each seat, through all the tables of a game."""

    def __init__(self, roster, seating):
        self.roster, self.seating = [list(player) for player in roster], list(seating)
        self.still_in, self.gone, self.keyed = set(seating), set(), set(seating)
        self.held = {}
        self.lasting = {m: player[4] for m, player in enumerate(roster) if player[4:]}  # of each one's person
        self.put_out = {}  # at this table since the last score, with the reason
        self.fresh = set()  # given a holder or a runner since the last score

    def person(self, member):
        owner = self.roster[member][OWNER]
        return member if owner is None else owner

    def run_by(self, people):
        return {member for member in range(len(self.roster)) if self.person(member) in people}

    def epoch(self, out, whys):
        """Put members out. Gives the charges, each as an owner and a bot."""
        new = [member for member in self.seating if member in set(out) - self.gone]
        new.sort(key=lambda member: member not in self.still_in)
        self.put_out |= {member: why for member, why in whys.items() if member in self.still_in}
        self.gone = set(out)
        self.still_in -= self.gone
        return [[self.person(bot), bot] for bot in new if self.person(bot) in self.still_in]

    def score(self, knocked_out):
        self.still_in -= set(knocked_out)
        self.put_out, self.fresh, self.keyed = {}, set(), set(self.still_in)

    def muster(self, musters):
        """By member, `[going, friend, [request, …], stand_ins]`. Gives who retires, and each `how`."""
        roster, held, now, how, going = [], dict(self.held), set(self.still_in), {}, set()
        for key, name, *rest in self.roster:
            roster.append([key, free_name(name, [each[NAME] for each in roster]), *rest])
        programs = {self.person(member) for member in now}

        def give(member, key, name, more, way):
            for player in roster:
                player[KEY] = bytes(32) if player[KEY] == key else player[KEY]
            for other in [other for other in held if held[other] == key]:
                del held[other]
            if name != roster[member][NAME] or way == "late":
                self.lasting[member] = more[0] if more else None
            roster[member], how[member] = [key, name, None, None, *more], way
            now.add(member)

        def named(name):
            return free_name(name, [player[NAME] for player in roster])

        lost = {m for m in held if m in self.put_out and not (m in self.fresh and self.person(m) in programs)}
        now |= lost

        for person in set.intersection(*(set(muster[3]) for muster in musters.values())) - self.still_in:
            if back := {m for m in self.run_by({person}) if self.put_out.get(m) == "voted"}:
                now |= back
                going.add(person)
                how |= {person: "stand-in"} if person in back else {}

        carried = [{subject(*request): request for request in musters[m][2]} for m in sorted(musters)]
        asking = [{request[KEY] for request in each.values()} for each in carried]
        for member, key in list(held.items()):
            if member in now and any(key in each for each in asking):
                give(member, key, roster[member][NAME], roster[member][4:], "back")

        taken = {self.roster[member][KEY] for member in self.run_by(programs)}
        taken |= {roster[m][KEY] for m in now if roster[m][OWNER] is None} | {held.get(m) for m in now}
        newcomers = {}
        for agreed in sorted(set.intersection(*map(set, carried))):
            key, name, *more = carried[0][agreed]
            lasting, proof, via, seat = more or [None] * 4
            more = [lasting, proof, via if via in range(len(self.roster)) else None]
            more = [] if more == [None] * 3 else more
            if key in taken or key in newcomers:
                continue
            if seat is None:
                newcomers[key] = name, more
            elif seat in now and seat in held:
                del held[seat]
                taken.add(key)
                is_namesake = cleaned(name).casefold() == cleaned(roster[seat][NAME]).casefold()
                give(seat, key, roster[seat][NAME] if is_namesake else named(name), more, "take-over")

        for person in sorted(programs):
            is_in = person in self.still_in
            wish, friend, *_ = musters[person if is_in else min(self.run_by({person}) & self.still_in)]
            if wish == "friend" and is_in and friend in newcomers:
                going.add(person)
                name, more = newcomers.pop(friend)
                give(person, friend, named(name), more, "friend")
            elif wish == "bot" and is_in:
                going.add(person)
                how[person] = "bot"
            elif wish in ("retire", "bot"):
                going.add(person)
                now -= {person} & self.still_in

        for key, (name, more) in list(newcomers.items())[: 10 - len(roster)]:
            name = named(name)
            roster.append([None, name, None, None])
            give(len(roster) - 1, key, name, more, "late")

        staying = programs - going - self.gone
        arriving = {member for member in how if how[member] in ("back", "take-over", "friend", "late")}
        for member in range(len(roster)):
            key, name, owner, level, *more = roster[member]
            is_lost, is_held = member in lost - arriving, how.get(member) in ("bot", "stand-in")
            if not (is_lost or is_held or owner in going):
                continue
            if not (runners := staying - ({owner} if is_lost else set()) or arriving):
                now.discard(member)
                how.pop(member, None)
                continue
            runner = min(runners, key=lambda p: (p not in now, sum(roster[m][OWNER] == p for m in now), p))
            roster[member] = [roster[runner][KEY], name, runner, level or "normal", *more]
            if is_held:
                held[member] = key
            elif member in now:
                how[member] = "moved"

        retired = self.still_in - now
        if retired or how:
            self.seating += range(len(self.roster), len(roster))
            self.roster, self.held = roster, {member: held[member] for member in held.keys() & now}
            self.gone, self.still_in = (self.gone | retired | going) - now, now
            self.keyed = (self.keyed & now) - how.keys()
            self.put_out, self.fresh = {}, self.fresh | how.keys()
        return retired, how

    def check_change(self, retired, how, events):
        """The events of a change, but for the totals and the round, which are the game's."""
        seat = self.seating.index
        outs = [
            {"event": "out", "seat": seat(m), "why": "left", "is_retired": True}
            for m in sorted(retired, key=seat)
        ]
        seated = [
            {"event": "seated", "seat": seat(m), "how": how[m], "name": name, "bot": level}
            | {"owner": None if owner is None else seat(owner)}
            for m in sorted(how, key=seat)
            for _, name, owner, level, *_ in [self.roster[m]]
        ]
        assert [event | expected for event, expected in zip(events, outs + seated, strict=True)] == events

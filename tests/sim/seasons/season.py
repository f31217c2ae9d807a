"""A season from a seed: who comes each week, on which laptop, with what clock, and at which table."""

import random
import tempfile
from collections import Counter
from pathlib import Path

from tests.sim.seasons import checks, expected, games
from tests.sim.seasons.laptop import Laptop, Player, laptops_from
from tests.sim.seasons.table import CLUB, STAKES, WEEK, Table

HOUR = 3600
WRONG_CLOCKS = (52 * WEEK, -52 * WEEK, -WEEK, 9 * HOUR, -9 * HOUR, -HOUR)
NAMES = ("Kari", "Ola", "Bjørn", "Åse", "Per", "Liv")
SIGNED_EVERY = 50


def simulate(seed, *, is_signed=None):
    """Play and check one season, and count what happened in it."""
    is_signed = seed % SIGNED_EVERY == 0 if is_signed is None else is_signed
    rng = random.Random(f"season {seed}")
    with tempfile.TemporaryDirectory() as folder, games.cheaply(), laptops_from(rng):
        return Season(rng, Path(folder), is_signed).run()


class Season:
    """Two evenings and a last meeting of the club. People are numbers, since they may share a name."""

    def __init__(self, rng, folder, is_signed):
        self.rng, self.now = rng, 1_800_000_000
        self.tally = Counter({"seasons": 1, "seasons with real proofs": int(is_signed)})
        self.play = games.play_signed if is_signed else games.play_unsigned
        self.games, self.files, self.in_club = {}, {}, set()  # facts by name; names by file; names
        self.latest, self.club = (), None  # the last game's evening; the club, once it is founded
        self.bills = {}  # by laptop, the games and the missing games of its last end screen
        self.names = list(NAMES[: rng.randint(4, 6)])
        if self.happens(0.4, "seasons with namesakes"):
            self.names[-1] = self.names[1]
        self.has_club = self.happens(0.7, "seasons with a club")
        self._has_cheat = self.happens(0.5, "seasons with a cheat")
        self.stake, self._folder = rng.choice(STAKES), folder
        self.laptops = [self.new_laptop() for _ in self.names]

    def happens(self, chance, what):
        is_so = self.rng.random() < chance
        self.tally[what] += is_so
        return is_so

    def new_laptop(self):
        self.tally["laptops"] += 1
        laptop = Laptop(self._folder / str(self.tally["laptops"]), self)
        if self.happens(0.25, "laptops with a wrong clock"):
            laptop.ahead = self.rng.choice(WRONG_CLOCKS)
        return laptop

    def player(self, person):
        return Player(self.names[person], self.laptops[person], self.rng)

    def note(self, played, people, stake, *, is_in_club, leaver=None, latecomer=None):
        """Write down a game's facts. `people` has each member's name and lasting key. Gives its name."""
        game, name, seats = played.record.game, played.record.name, []
        for seat, member in enumerate(played.last.seating):
            rounds = [1] if member == leaver else [2] if member == latecomer else [1, 2]
            typed, key = people.get(member, (game.players[seat], None))
            totals = {number: game.sheet[number - 1].totals[seat] for number in rounds}
            seats.append(expected.Seat(typed, game.players[seat], key, totals))
        self.games[name], self.files[played.file] = expected.Game(name, tuple(seats), stake), name
        if is_in_club:
            self.in_club.add(name)
        return name

    def run(self):
        for _ in range(2):
            self._evening()
            self.now += self.rng.choice([WEEK, WEEK, WEEK, 9 * HOUR, 7 * HOUR])
        if any(laptop.members is not None for laptop in self.laptops):
            self._last_meeting()
        return self.tally

    def _evening(self):
        rng, everyone = self.rng, range(len(self.names))
        here = rng.sample(everyone, rng.randint(2, len(everyone) - 1))
        for _ in range(rng.randint(2, 3)):
            away = [person for person in everyone if person not in here]
            if away and self.happens(0.4, "arrivals between games"):
                here.append(away.pop(rng.randrange(len(away))))
            if len(here) > 2 and self.happens(0.2, "departures between games"):
                away.append(here.pop(rng.randrange(len(here))))
            if self.happens(0.25, "changes of laptop"):
                self._change_laptop(rng.choice(here), away)
            if self.happens(0.1, "clocks set between games"):
                self.laptops[rng.choice(here)].ahead = rng.choice([0, *WRONG_CLOCKS])
            while len(here) < 2:
                here.append(away.pop())
            rng.shuffle(here)
            has_cheat, start = self._has_cheat and rng.random() < 0.7, self.now
            if len(here) >= 4 and self.happens(0.4, "splits into two tables"):
                cut = rng.randint(2, len(here) - 2)
                Table(self, here[:cut], has_cheat=has_cheat).play()
                self.now = start
                Table(self, here[cut:]).play()
            else:
                Table(self, here, has_cheat=has_cheat).play(away)
        for laptop, (named, missing) in self.bills.items():
            checks.check_settle(laptop.settle(), named, missing)
        self.bills.clear()

    def _change_laptop(self, person, away):
        """Give the person a new laptop, or swap theirs with that of one who is away."""
        if away and self.rng.random() < 0.5:
            other = self.rng.choice(away)
            self.laptops[person], self.laptops[other] = self.laptops[other], self.laptops[person]
        else:
            self.laptops[person] = self.new_laptop()

    def _last_meeting(self):
        """All sit down at the club's table, and must then have one league."""
        table = Table(self, self.rng.sample(range(len(self.names)), len(self.names)))
        table.play()
        held = set().union(*(laptop.held() for laptop in table.accepting))
        due = [self.games[name] for name in sorted(held & self.in_club)]
        checks.check_league([laptop.history(CLUB) for laptop in table.accepting], due)
        self.tally["leagues compared"] += len(table.accepting)

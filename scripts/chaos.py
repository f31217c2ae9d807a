"""Kill real players at random moments, bring them back, and check that the game never notices.

    python scripts/chaos.py --games 20 [--seed 0]

The seed picks the table, the victims and the events at which they fall. The cards and the
timing differ from run to run, so a failure keeps its homes and says where they are.
"""

import argparse
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.processes.party import PATIENCE, Party, Player
from tests.processes.story import check_same_game, check_same_seat, named

NAMES = ("Kari", "Ola", "Per", "Åse")
MAX_FALLS = 12
BOT = ("--bot", "easy")
RULES = ((), ("--opp-ned",), ("--trump", "setesdal"), ("--trump", "none", "--rounds", "down-up"))
MOMENTS = ("deal", "committed", "committed", "bids", "play", "play", "trick", "score")


class Game:
    def __init__(self, party: Party, rng: random.Random) -> None:
        self.falls = 0
        self._party, self._rng = party, rng
        party.shared = rng.random() < 0.5
        names, bots = NAMES[: rng.randint(2, 4)], rng.randint(0, 1)
        table = "--players", len(names) + bots, "--bots", bots, "--bot-level", "easy", "--max-cards", 4
        host = party.seat(names[0], "host", *table, *rng.choice(RULES), *BOT)
        self._join = "join", host.address
        self._players = {names[0]: host} | {name: party.seat(name, *self._join, *BOT) for name in names[1:]}
        self._ended: dict[str, list[dict[str, object]]] = {}
        self._earlier: list[tuple[str, Player]] = []

    def play(self) -> None:
        while self.falls < MAX_FALLS and not self._ended and self._await_moment():
            everyone = list(self._players)
            self._fell(self._rng.sample(everyone, self._rng.choice([1, 1, 2, len(everyone)])))
        outputs = self._ended | {name: player.finish() for name, player in self._players.items()}
        end = check_same_game(*outputs.values())
        assert end["complete"] and not named(outputs[NAMES[0]], "out")
        assert self._party.report("verify", end["record"])["hash"] == end["hash"]
        for name, player in self._earlier:
            check_same_seat(player.events, outputs[name])

    def _await_moment(self) -> bool:
        """False if the game ends first."""
        witness = self._rng.choice(list(self._players.values()))
        wanted, left = self._rng.choice(MOMENTS), self._rng.randint(1, 3)
        come = threading.Event()
        for player in self._players.values():
            player.saw("start")

        def count(event: dict[str, object]) -> None:
            nonlocal left
            left -= event["event"] == wanted
            if left == 0:
                come.set()

        witness.on_event = count
        deadline = time.monotonic() + PATIENCE
        while not come.wait(0.05):
            if any(player.process.poll() is not None for player in self._players.values()):
                return False
            assert time.monotonic() < deadline, "\n".join(map(str, self._players.values()))
        time.sleep(self._rng.choice([0, 0, 0.002, 0.01, 0.04]))
        return True

    def _fell(self, victims: list[str]) -> None:
        how = {name: self._rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]) for name in victims}
        for name in victims:
            self._players[name].process.send_signal(how[name])
        for name in victims:
            player = self._players[name]
            status, complaint = player.exit()
            assert status in (0, 130, -how[name]) and not complaint, (status, complaint)
            self.falls += 1
            self._earlier.append((name, player))
        for name in victims:
            if named(self._players[name].events, "end"):
                self._ended[name] = self._players.pop(name).events
            else:
                words = ("resume",) if name == NAMES[0] or self._rng.random() < 0.5 else self._join
                self._players[name] = self._party.seat(name, *words, *BOT)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    failures = falls = 0
    for seed in range(arguments.seed, arguments.seed + arguments.games):
        folder = Path(tempfile.mkdtemp(prefix=f"selbu-chaos-{seed}-"))
        try:
            with Party(folder) as party:
                game = Game(party, random.Random(seed))
                game.play()
        except AssertionError as failure:
            failures += 1
            print(f"seed {seed} failed, and its homes are in {folder}: {failure!r}", flush=True)
        else:
            falls += game.falls
            print(f"seed {seed}: {game.falls} falls, one hash", flush=True)
            shutil.rmtree(folder)
    print(f"{arguments.games} games, {falls} falls, {failures} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

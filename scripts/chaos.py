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
ROUNDS = 4
BOT = ("--bot", "easy")
RULES = ((), ("--opp-ned",), ("--trump", "setesdal"), ("--trump", "none", "--scoring", "squares"))
MOMENTS = ("deal", "committed", "committed", "bids", "play", "play", "trick", "score")


class Game:
    def __init__(self, party: Party, rng: random.Random) -> None:
        self.falls = 0
        self._party, self._rng = party, rng
        party.shared = rng.random() < 0.5
        names, bots = NAMES[: rng.randint(2, 4)], rng.randint(0, 1)
        table = (
            "--players",
            len(names) + bots,
            "--bots",
            bots,
            "--bot-level",
            "easy",
            "--max-cards",
            ROUNDS // 2,
        )
        host = party.seat(names[0], "host", *table, *rng.choice(RULES), *BOT)
        self._join = "join", host.address
        self._players = {names[0]: host} | {name: party.seat(name, *self._join, *BOT) for name in names[1:]}
        self._ended: dict[str, list[dict[str, object]]] = {}
        self._earlier: list[tuple[str, Player]] = []

    def play(self) -> None:
        """Play the game, and kill players as the lobby closes, on the way, and near the last seal."""
        rng, names = self._rng, list(self._players)
        self._players[NAMES[0]].saw("fingerprint")
        self._fell([rng.choice(names)])
        moments = sorted((rng.randint(1, ROUNDS), rng.choice(MOMENTS)) for _ in range(rng.randint(2, 5)))
        for round_, moment in [*moments, (ROUNDS, rng.choice(["trick", "score"]))]:
            if self._ended or not self._await(round_, moment):
                break
            self._fell(rng.sample(names, rng.choice([1, 1, 2, len(names)])))
        outputs = self._ended | {name: player.finish() for name, player in self._players.items()}
        end = check_same_game(*outputs.values())
        assert end["complete"] and not named(outputs[NAMES[0]], "out")
        assert self._party.report("verify", end["record"])["hash"] == end["hash"]
        for name, player in self._earlier:
            check_same_seat(player.events, outputs[name])

    def _await(self, round_: int, moment: str) -> bool:
        """Wait until a player is told of this event, in that round or later. False if the game ends first."""
        for player in self._players.values():
            player.saw("start")
        witness, come = self._rng.choice(list(self._players.values())), threading.Event()

        def look(event: dict[str, object]) -> None:
            if event["event"] == moment and len(named(witness.events, "deal")) >= round_:
                come.set()

        witness.on_event = look
        deadline = time.monotonic() + PATIENCE
        while not come.wait(0.05):
            if any(named(player.events, "end") for player in self._players.values()):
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

"""Learn the strong bot's two networks from nothing, by self-play on one core."""

import argparse
import time
from pathlib import Path

import numpy as np

from p2p_selbu.bots.strong.network import VERSION
from scripts.train_bot.learner import Learner
from scripts.train_bot.self_play import beginners, practise

TABLES_A_STEP = 2
ROUNDS_A_TABLE = 224
RATE = 0.007
REPORT_STEPS = 500


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.train_bot", description=__doc__)
    parser.add_argument("out", type=Path, help="the bot reads p2p_selbu/bots/strong/weights.npz")
    parser.add_argument("--steps", type=int, default=11_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    bidder, player = beginners(rng)
    made = []
    for step in range(1, options.steps + 1):
        to_go = 1 - (step - 1) / options.steps
        curiosity = 0.004 + 0.03 * to_go**2
        made += [practise(bidder, player, ROUNDS_A_TABLE, curiosity, rng) for _ in range(TABLES_A_STEP)]
        for learner in bidder, player:
            learner.step(RATE * min(to_go, step / 20))
        if step % REPORT_STEPS == 0 or step == options.steps:
            print(f"step {step}: {np.mean(made):.1%} of bids made, {time.process_time():.0f} s", flush=True)
            made.clear()
            save(options.out, bidder=bidder, player=player)


def save(path: Path, **learners: Learner) -> None:
    arrays = {
        f"{name}/{key}": value.astype(np.float16)
        for name, learner in learners.items()
        for key, value in learner.weights.items()
    }
    with path.open("wb") as file:
        np.savez(file, version=VERSION, **arrays)


if __name__ == "__main__":
    main()

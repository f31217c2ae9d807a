"""The command line that `simulate.py` and `seasons.py` share: runs a simulation for each seed in a range."""

import argparse
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

Simulation = Callable[[int], Counter[str]]  # gives how often each thing happened, or raises


def attempt(simulate: Simulation, unit: str, seed: int) -> Counter[str]:
    try:
        return simulate(seed)
    except Exception as error:
        print(f"seed {seed}: {type(error).__name__}: {error}", flush=True)
        return Counter({unit: 1, "failed": 1})


def main(simulate: Simulation, unit: str, default: int, description: str | None) -> int:
    """Run the seeds, and print the tally. `unit` names the option that counts them, and their row in it."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument(f"--{unit}", type=int, default=default)
    parser.add_argument("--processes", type=int, default=None)
    options = parser.parse_args()
    seeds = range(options.first, options.first + getattr(options, unit))
    run = partial(attempt, simulate, unit)
    with ProcessPoolExecutor(options.processes) as pool:
        tally = simulate(seeds[0]) if len(seeds) == 1 else sum(pool.map(run, seeds), Counter[str]())
    for what, number in sorted(tally.items()):
        print(f"{number:8} {what}")
    print(f"{tally[unit] - tally['failed']} passed, {tally['failed']} failed")
    return 1 if tally["failed"] else 0

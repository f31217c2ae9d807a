"""Check the bills and leagues of simulated seasons: python scripts/seasons.py [--first N] [--seasons N]

A failure prints its seed, and `--first SEED --seasons 1` replays it with a traceback.
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.sim.seasons.season import simulate


def attempt(seed: int) -> Counter[str]:
    try:
        return simulate(seed)
    except Exception as error:
        print(f"seed {seed}: {type(error).__name__}: {error}", flush=True)
        return Counter(seasons=1, failed=1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seasons", type=int, default=1000)
    parser.add_argument("--processes", type=int, default=None)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.seasons)
    with ProcessPoolExecutor(options.processes) as pool:
        tally = simulate(seeds[0]) if len(seeds) == 1 else sum(pool.map(attempt, seeds), Counter[str]())
    for what, number in sorted(tally.items()):
        print(f"{number:8} {what}")
    print(f"{tally['seasons'] - tally['failed']} passed, {tally['failed']} failed")
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())

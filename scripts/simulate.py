"""Run many simulated games with faults and cheats: python scripts/simulate.py [--first N] [--games N]

A failure prints its seed, and `--first SEED --games 1` replays it with a traceback.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from scripts.seeded_runs import main
from tests.sim.random_game import simulate

if __name__ == "__main__":
    sys.exit(main(simulate, "games", 5000, __doc__))

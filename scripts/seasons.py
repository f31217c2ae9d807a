"""Check the bills and leagues of simulated seasons: python scripts/seasons.py [--first N] [--seasons N]

A failure prints its seed, and `--first SEED --seasons 1` replays it with a traceback.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from scripts.seeded_runs import main
from tests.sim.seasons.season import simulate

if __name__ == "__main__":
    sys.exit(main(simulate, "seasons", 1000, __doc__))

"""Every speed and memory figure in docs/contributing/performance.md: python scripts/benchmark.py [PART ...]

Times are in units of one constant-time libsecp256k1 multiplication, sampled all through each part,
so that they hold on a noisy machine. The `waits` parts give ratios to the last release, which they
install from the git history. Needs Linux. Those that use discovery or delay need root, for namespaces.
"""

import argparse
import compileall
import math
import os
import platform
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from scripts.bench import changes, deals, fetching, games, history, phones, proofs, screen, waits
from scripts.bench.figure import Figure

_PROOF_TARGETS = {"shuffle and prove, 52 cards": 450, "check a shuffle, 52 cards": 350}


def _proofs() -> Iterator[Figure]:
    for what, units in proofs.measure().items():
        yield Figure(f"{what}, processor time", units, "units", _PROOF_TARGETS.get(what))


def _history() -> Iterator[Figure]:
    for what, seconds in history.measure().items():
        yield Figure(f"history: {what}", seconds, "s", None if "--csv" in what else 1)


PARTS = {
    "proofs": _proofs,
    "five": games.five_processes,
    "void": games.void_proofs,
    "play": games.against_bots,
    "ten": games.ten_against_five,
    "versions": deals.compared,
    "newcomer": changes.newcomer,
    "handover": changes.handovers,
    "muster": changes.muster,
    "fetch": fetching.newcomer,
    "club": fetching.known_club,
    "delay": games.with_delay,
    "start": screen.start,
    "idle": screen.idle,
    "games": screen.ten_games,
    "spectators": screen.spectators,
    "history": _history,
    "networked": screen.networked_game,
    "phones": phones.waits,
    "phones-memory": phones.memory,
    "waits-table": waits.at_the_table,
    "waits-history": waits.new_records,
    "waits-start": waits.start_up,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
    names = parser.parse_args().parts or list(PARTS)
    if unknown := [name for name in names if name not in PARTS]:
        parser.error(f"no such part: {', '.join(unknown)}")
    # Without cached bytecode, every process would compile the program anew, as no installed one does.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(Path(__file__).resolve().parent.parent / "p2p_selbu", quiet=1)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for name in names:
        with proofs.unit_samples() as samples:
            figures = list(PARTS[name]())
        unit = median(samples or [math.nan])
        print(f"\n{name} (one unit: {unit * 1e6:.1f} µs)")
        for figure in figures:
            print(figure.in_units(unit), flush=True)


if __name__ == "__main__":
    main()

"""Search recovery exhaustively at small tables: python scripts/search_recovery.py [SEARCH ...]

protocol/search.md says what each search covers. A fault prints the shortest trace that leads to it.
"""

import argparse
import gc
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.search.bounds import COMPARED, SEARCHES, at_the_last_seal
from tests.search.explore import Result, search
from tests.search.rules import RULES, without


def counts(result: Result) -> str:
    return f"{result.states} states, {result.endings.total()} endings, {result.splits.total()} known splits"


def report(title: str, name: str, *, show_splits: bool, stop_at_fault: bool = False) -> bool:
    """Run one search, and say whether it found no fault."""
    start = time.process_time()
    result = search(SEARCHES[name], until=lambda result: stop_at_fault and result.faults)
    print(f"{title}: {counts(result)}, {len(result.faults)} faults, {time.process_time() - start:.0f} s")
    for found, trace in (result.traces if show_splits else result.faults).items():
        print(f"  {found}", *trace, sep="\n    ")
    is_wider = False
    if name in COMPARED and not stop_at_fault:
        twin = search(at_the_last_seal(SEARCHES[name]))
        is_wider = not result.splits <= twin.splits
        print(f"  at the last seal: {counts(twin)}" + (". The muster splits more often." if is_wider else ""))
    sys.stdout.flush()
    return not (result.faults or is_wider)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("searches", nargs="*", metavar="SEARCH", help=f"of {', '.join(SEARCHES)}")
    parser.add_argument("--splits", action="store_true", help="print a trace for each known split too")
    parser.add_argument(
        "--without", nargs="*", choices=RULES, metavar="RULE", help=f"switch off in turn: {', '.join(RULES)}"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.searches if name not in SEARCHES]:
        parser.error(f"there is no search {unknown[0]}; choose from {', '.join(SEARCHES)}")
    gc.set_threshold(200_000, 50, 100)  # nearly all that a search makes lives until its end
    if options.without is None:
        passed = [report(name, name, show_splits=options.splits) for name in options.searches or SEARCHES]
        return 0 if all(passed) else 1
    for rule in options.without or RULES:
        for name in options.searches or [RULES[rule][2]]:
            with without(rule):
                report(f"{name} without {rule}", name, show_splits=options.splits, stop_at_fault=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())

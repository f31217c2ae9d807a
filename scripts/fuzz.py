"""Fuzz the decoders and a whole peer with atheris: python scripts/fuzz.py [TARGET ...] [--seconds N]

Needs `pip install atheris`. The targets are in tests/fuzz. An input that fails is saved in build/fuzz,
and `--replay FILE` runs it again.
"""

import argparse
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

NAMES = ("frame", "fetch", "chat", "knock", "muster", "message", "body", "journal", "record", "siege")


def fuzz(name: str, seconds: int, replay: Path | None) -> None:
    """Fuzz one target, or replay one input. It never returns: libFuzzer ends the process."""
    try:
        import atheris
    except ImportError:
        sys.exit("This needs atheris: pip install atheris")

    with atheris.instrument_imports(include=["p2p_selbu"]):
        from tests.fuzz import decoders, hostile_table
        from tests.sim.shortcuts import shortcuts

    target, samples = (decoders.TARGETS | {"siege": (hostile_table.play, hostile_table.samples)})[name]
    corpus = ROOT / "build" / "fuzz" / name
    corpus.mkdir(parents=True, exist_ok=True)
    flags = [f"-max_total_time={seconds}", f"-artifact_prefix={corpus}-", "-timeout=60", "-verbosity=0"]
    with shortcuts(hostile_table.CARDS if name == "siege" else None):
        for number, sample in enumerate(samples()):
            (corpus / f"sample-{number}").write_bytes(sample)
        atheris.Setup([sys.argv[0], *flags, "-print_final_stats=1", str(replay or corpus)], target)
        atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"{', '.join(NAMES)}; default: all")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--replay", type=Path, metavar="FILE")
    options = parser.parse_args()
    if unknown := set(options.targets).difference(NAMES):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    if len(options.targets) == 1:
        fuzz(options.targets[0], options.seconds, options.replay)
    if options.replay:
        parser.error("--replay needs one target")
    failed = []
    for name in options.targets or NAMES:
        print(f"== {name}", flush=True)
        if subprocess.run([sys.executable, __file__, name, f"--seconds={options.seconds}"]).returncode:
            failed.append(name)
    print(f"failed: {', '.join(failed)}" if failed else "no failures")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

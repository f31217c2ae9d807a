"""The command line: reads the arguments, joins a session to a screen, and turns failures into one line.

May import anything, but late: `--help` loads no cryptography, network or screen code.
"""

import gc
import signal
import sys
from typing import NoReturn

INTERRUPTED = 130


def main() -> NoReturn:
    # Imports and proofs make many small objects and few cycles, so the usual 700 collects far too often.
    gc.set_threshold(20_000)
    try:
        # Imported here, so that Ctrl-C during the imports is as quiet as at any other time.
        from p2p_selbu.cli.program import run

        status = run(sys.argv[1:])
        # The work is done, and an interpreter that is interrupted on its way out prints a traceback.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        status = INTERRUPTED
    sys.exit(status)

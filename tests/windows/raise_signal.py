"""The program, with a thread that raises a signal as soon as it is told to. Wine has no keyboard to press.

Usage: raise_signal.py FILE SIGNAL ARGUMENTS. The thread waits for FILE.
"""

import signal
import sys
import threading
import time
from pathlib import Path

from p2p_selbu.cli import main


def raise_when_told(file, name):
    while not file.exists():
        time.sleep(0.05)
    signal.raise_signal(getattr(signal, name))


threading.Thread(target=raise_when_told, args=(Path(sys.argv.pop(1)), sys.argv.pop(1)), daemon=True).start()
main()

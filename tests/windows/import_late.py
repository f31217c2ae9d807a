"""The program, with a thread that imports all that it could ever import as soon as it is told to.

Usage: import_late.py FOLDER ARGUMENTS. The thread waits for FOLDER/go, and lists in FOLDER/done the
native libraries that it loaded.
"""

import importlib
import pkgutil
import sys
import threading
import time
from pathlib import Path

import p2p_selbu
from p2p_selbu.cli import main

# The package imports these only inside functions.
LIBRARIES = ("numpy.random", "prompt_toolkit", "spake2", "zeroconf", "multiprocessing.connection")


def native_modules():
    modules = sys.modules.copy()
    return {name for name in modules if str(vars(modules[name]).get("__file__")).endswith(".pyd")}


def import_everything(folder):
    while not (folder / "go").exists():
        time.sleep(0.05)
    before = native_modules()
    ours = [module.name for module in pkgutil.walk_packages(p2p_selbu.__path__, "p2p_selbu.")]
    for name in (*ours, *LIBRARIES):
        if not name.endswith(("__main__", "unix_driver")):
            importlib.import_module(name)
    (folder / "list").write_text("\n".join(native_modules() - before))
    (folder / "list").rename(folder / "done")


threading.Thread(target=import_everything, args=[Path(sys.argv.pop(1))], daemon=True).start()
main()

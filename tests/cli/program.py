"""The real program, as a process."""

import os
import subprocess
import sys

PROGRAM = [sys.executable, "-m", "p2p_selbu"]


def environment(home, **more):
    return os.environ | {"SELBU_HOME": str(home), "SELBU_PASSWORD": "", "LC_ALL": "C"} | more


def run(home, *arguments, typed=b"", stdout=subprocess.PIPE, **variables):
    return subprocess.run(
        [*PROGRAM, *map(str, arguments)],
        input=typed,
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=environment(home, **variables),
        timeout=120,
    )


def start(home, *arguments, **streams):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*PROGRAM, *arguments], env=environment(home), **pipes | streams)

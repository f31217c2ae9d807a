"""Run the tests from a checkout, with no set-up: python3 scripts/test.py [PYTEST ARGUMENTS]

Paths count from the top of the checkout. `-n 0` runs the tests in one process.
"""

import os
import sys

from environment import ROOT, plain_errors, prepare

if __name__ == "__main__":
    with plain_errors():
        environment = prepare("test", extra="test", optional="openspiel")
        os.chdir(ROOT)
        # Three workers on two cores, since many tests wait in real time.
        environment.become(["-m", "pytest", "-n", "3", "--dist", "worksteal", *sys.argv[1:]])

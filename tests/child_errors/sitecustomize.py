"""Runs at the start of each Python that a test starts, and saves the errors that the program logs there."""

import logging
import os

if path := os.environ.get("SELBU_TEST_ERRORS"):
    handler = logging.FileHandler(path, encoding="utf-8", delay=True)
    handler.setLevel(logging.ERROR)
    logging.getLogger("p2p_selbu").addHandler(handler)

"""Measures the bots against each other and against OpenSpiel. Run `python -m scripts.arena --help`."""

import p2p_selbu.bots.strong  # noqa: F401  It limits numpy to one thread, and so comes first.

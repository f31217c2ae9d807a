"""Learns the strong bot's networks by self-play. Run `python -m scripts.train_bot --help`."""

import p2p_selbu.bots.strong  # noqa: F401  It limits numpy to one thread, and so comes first.

"""Decides which earlier games to fetch from the others at a table, and which to serve them.

No I/O: `session/fetching.py` has the clock, the disk and the workers that verify.
"""

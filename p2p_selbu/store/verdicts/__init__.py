"""Remembers which messages of a journal its seat has checked, so that `resume` need not check them again.

May import `crypto`, and nothing else of `store`.
"""

"""The journal of an unfinished game: its bytes, its locked file, and finding the right one.

May import what `store` may, and `store.home` and `store.verdicts`.
"""

"""Finished games: scanning the records, the index that remembers them, the league and the bill.

May import what `store` may, and `store.home` and `store.records`, but `protocol` only inside functions.
"""

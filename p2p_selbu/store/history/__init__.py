"""Finished games: scanning the records, the index that remembers them, and their statistics."""

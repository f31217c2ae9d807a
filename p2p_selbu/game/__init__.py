"""The rules of Selbu-whist, pure and deterministic: cards, house rules, tricks, rounds, standings.

Knows nothing of keys or peers, and imports no other package of ours.
"""

"""The rules of Selbu-whist, pure and deterministic: cards, house rules, tricks, rounds, standings.

May import only `errors`. It knows nothing of keys or peers.
"""

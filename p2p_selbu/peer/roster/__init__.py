"""Decides one peer's part when people come and go during a game.

May import what `peer` may, and its mesh, presence, turns and seat claim. It does no I/O.
"""

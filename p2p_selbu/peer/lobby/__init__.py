"""Decides what happens before a game: the host's lobby, a guest's, and who opens a rematch.

May import what `peer` may, and its chat, journal events and mesh. It does no I/O.
"""

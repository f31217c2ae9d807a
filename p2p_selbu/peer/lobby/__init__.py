"""Decides what happens before a game: the host's lobby, a guest's, and who opens a rematch. No I/O."""

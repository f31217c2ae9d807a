"""Teaches the game with set deals on the real rules, with no network and no files."""

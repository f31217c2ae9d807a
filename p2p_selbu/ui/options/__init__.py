"""Reads options and house rules as people type them, on the command line, in a lobby or in a preset.

May import `game`, `bots`, `store`, `ui.texts` and `ui.terminal`, and no screen.
"""

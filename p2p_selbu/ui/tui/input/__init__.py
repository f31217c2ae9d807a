"""Turns the terminal's bytes into keys, and keys and clicks into choices.

May import what `ui.tui` may. Only `key_filter` knows `screens` and `overlays`.
"""

"""`--ui plain`: the game told in whole sentences, a line at a time, for any console and for screen readers.

`narrator` turns notices into lines and `interpreter` reads those typed, both without I/O; `screen` joins
them. May import what `ui` may, but no other screen.
"""

"""The screens that fill the window, one at a time: the menu, connecting, the lobby, the table and a replay.

May import what `ui.tui` may, but not `live`, which chooses among them.
"""

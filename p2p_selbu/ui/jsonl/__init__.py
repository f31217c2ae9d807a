"""The screen for programs: one JSON object on each line, in and out.

May import what `ui` may, but neither `ui.plain` nor `ui.tui`.
"""

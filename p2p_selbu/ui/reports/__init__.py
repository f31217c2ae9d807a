"""The reports that are printed outside a game: the history, a replay, the rules and score sheets.

May import what `ui` may, but of the screens only `ui.jsonl.writer`.
"""

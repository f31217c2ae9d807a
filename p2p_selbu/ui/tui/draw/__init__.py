"""Paints the table's parts on a `Canvas`, afresh for every frame.

Nothing here keeps state or sends a command: a click only calls what the painter was handed. May import what
`ui.tui` may, but neither `screens` nor `overlays`.
"""

"""What lies over or around a screen: menus, dialogs, the chat and passing notes.

May import what `ui.tui` may, but not `screens`.
"""

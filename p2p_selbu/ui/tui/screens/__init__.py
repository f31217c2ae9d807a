"""The pages that fill the window, one at a time: the menu, connecting, the lobby, the table and a replay."""

"""Handles standard input and output: streams, line editing, character sets, text width and progress bars.

May import `ui.texts` and the shared basics, and no screen.
"""

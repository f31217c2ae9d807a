"""The three screens (plain lines, JSON lines, the full-screen table) and every text in two languages.

May import anything but `cli`.
"""

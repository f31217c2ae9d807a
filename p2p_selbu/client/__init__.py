"""What a screen is told, what it can ask for, what it knows, and at what pace it shows that. No trio.

May import `game`, and `protocol/versions.py`.
"""

"""What a screen is told, what it can ask for, and what it knows. No trio.

May import `game`, and `protocol/versions.py`.
"""

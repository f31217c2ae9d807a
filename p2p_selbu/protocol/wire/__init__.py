"""The shapes of all that peers send and sign, and their exact bytes. It knows no game in progress.

May import `game`, `crypto` and `protocol.versions`.
"""

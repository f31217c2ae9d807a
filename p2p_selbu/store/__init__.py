"""What is kept on disk: journals of unfinished games, records of finished ones, and their history.

May import `protocol`, `client`, `game` and `crypto`.
"""

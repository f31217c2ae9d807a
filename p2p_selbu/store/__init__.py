"""What is kept on disk: journals, records, and the history that is drawn from the records.

May import `table` and `game`, and nothing of the network or the screens.
"""

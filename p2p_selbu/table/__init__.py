"""The protocol as a state machine without I/O: messages, referee, log, a seat's secrets, recovery.

May import `game` and `crypto`. `protocol/` at the top of the project specifies what is built here.
"""

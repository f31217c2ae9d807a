"""The signed log as a state machine without I/O: codec, messages, referee, log, signing and recovery.

May import `game` and `crypto`. `protocol/` at the top of the project specifies what is built here.
"""

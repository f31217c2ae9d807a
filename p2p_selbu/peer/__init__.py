"""One player's part in a lobby and at a table: frames and the time in, frames and notices out.

May import `store`, `protocol`, `bots`, `client`, `game` and `crypto`. It has no trio, sockets or clock.
"""

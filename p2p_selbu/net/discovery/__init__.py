"""Announces a table on the LAN, and finds the tables of others, by mDNS.

May import what `net` may, and its addresses, interfaces and sockets.
"""

"""Announcing a table on the LAN, and finding the tables of others, by mDNS."""

"""Selbu-whist for LAN parties, with no server and nobody to trust.

Every Python name in this package is private. The public interface is the command line, the JSON
lines and the file formats that the manual names.
"""

__version__ = "3.0.0"

"""The journal of an unfinished game: its bytes, its locked file, and finding the right one."""

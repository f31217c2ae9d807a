"""Decides one peer's part when people come and go during a game. No I/O."""

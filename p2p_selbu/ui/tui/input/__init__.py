"""Turns the terminal's bytes into keys, and keys and clicks into choices."""

"""The contents of protocol/vectors, which scripts/make_game_vectors.py writes."""

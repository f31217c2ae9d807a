"""The contents of protocol/vectors, which make_game_vectors.py and make_check_vectors.py write."""

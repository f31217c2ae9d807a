"""What is printed without sitting down: the history, a replay, the rules and score sheets."""

"""Which messages of a journal its seat has already checked, so that `resume` need not check them again."""

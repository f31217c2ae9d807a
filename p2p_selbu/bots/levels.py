"""The names of the bots, apart from the bots so that `--help` need not load them."""

LEVELS = ("easy", "normal", "strong", "sjobaep")

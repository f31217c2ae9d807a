import p2p_selbu.bots.strong  # noqa: F401  It limits numpy to one thread, and so must be loaded before it.

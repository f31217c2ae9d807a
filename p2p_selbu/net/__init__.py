"""Transport: addresses, sockets, the handshake, encrypted links and discovery.

May import `protocol` for its frames, and `client`. It knows nothing of lobbies or games.
"""

"""Everything on trio: links, the mesh, the lobby, discovery, and the peer that drives a table.

May import `store`, `table`, `bots` and `game`. Screens need only `notices`, `commands` and `sitting`.
"""

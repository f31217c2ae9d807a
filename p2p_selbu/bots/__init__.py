"""The bots and the coach. They decide from one seat's view.

May import only `game`.
"""

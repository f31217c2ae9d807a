"""The bots and the coach. They decide from one seat's view, and import `game` alone."""

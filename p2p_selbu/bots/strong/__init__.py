"""The strong bot, which also advises the coach.

May import `game` and the other bots' helpers. It is the only part of the product that loads numpy.

Two small networks, learned by self-play in `scripts/train_bot`, judge a bid and suggest a card
(`features`, `network`). `beliefs` guesses hidden hands that fit the bids and the play so far, and
`search` plays hundreds of those guesses out at once (`worlds`) to test the suggestions.
"""

import os

# The matrices are small, so more threads would only cost memory and take cores from the deal.
# This must be said before numpy is loaded.
for _library in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
    os.environ.setdefault(_library, "1")

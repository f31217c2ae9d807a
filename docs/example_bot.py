"""A bot on the JSON lines. Its arguments go to selbu-p2p:

python docs/example_bot.py play --max-cards 3
python docs/example_bot.py join 192.168.1.20 --name Robot
"""

import json
import subprocess
import sys

RANKS = "23456789TJQKA"


class Bot:
    """Bids its aces and high trumps. Plays high while it needs tricks, and low once it has them."""

    def __init__(self):
        self.seat = None
        self.hand = []
        self.trumps = []
        self.needed = 0

    def hear(self, event):
        """Take in one event, and give the line to answer with, if any."""
        match event:
            case {"event": "start", "seat": seat}:
                self.seat = seat
            case {"event": "deal", "hand": hand, "trump": shown}:
                self.hand = hand
                self.trumps = [suit for suit, rank in shown]
            case {"event": "bids", "bids": bids} if self.hand:
                self.needed = bids[self.seat]
            case {"event": "adjusted", "seat": self.seat, "bid": bid}:
                self.needed = bid
            case {"event": "trick", "winner": self.seat}:
                self.needed -= 1
            case {"event": "knock", "name": name}:  # nobody is seated until every person has answered
                return {"admit": name}
            case {"event": "ask", "what": "card", "legal": legal}:
                choose = max if self.needed > 0 else min
                return {"card": choose(legal, key=self.strength)}
            case {"event": "ask", "legal": legal}:  # a bid, or a new one under opp/ned
                winners = sum(map(self.is_winner, self.hand))
                return {"bid": min(legal, key=lambda bid: abs(bid - winners))}
        return None

    def strength(self, card):
        suit, rank = card
        return suit in self.trumps, RANKS.index(rank)

    def is_winner(self, card):
        suit, rank = card
        return rank == "A" or (suit in self.trumps and rank in "TJQK")


def main():
    command = [sys.executable, "-m", "p2p_selbu", *sys.argv[1:], "--ui", "json"]
    bot = Bot()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as table:
        for line in table.stdout:
            event = json.loads(line)
            if answer := bot.hear(event):
                print(json.dumps(answer), file=table.stdin, flush=True)
            elif event["event"] == "error":
                print("Refused:", event["message"], file=sys.stderr)
            elif event["event"] == "end":
                print(f"Seat {bot.seat} of the totals {event['totals']}")
    return table.returncode


if __name__ == "__main__":
    sys.exit(main())

"""Choosing a bid or a card with keys and clicks. Nothing here plays it."""

from p2p_selbu.errors import AmbiguousCard, CommandRefused, Problem
from p2p_selbu.game.cards import DECK, TEN, Card, Suit
from p2p_selbu.game.view import Ask, Move, View
from p2p_selbu.ui.texts import Language
from p2p_selbu.ui.texts.words import FALLBACK, meanings, words


class Selection:
    """The move that Enter would make, for one question."""

    def __init__(self, ask: Ask, view: View, language: Language) -> None:
        self._ask, self._view = ask, view
        ranks, suits = (
            meanings(keys, language) or meanings(keys, FALLBACK) for keys in ("rank-key", "suit-key")
        )
        self._ranks = {key: int(rank) for key, rank in ranks.items()}
        self._suits = {key: Suit[suit.upper()] for key, suit in suits.items()}
        self.clear()

    def clear(self) -> None:
        """Select nothing, or else the player's only legal card if there is just one."""
        self.select(self._ask.legal[0] if self._ask.what == "card" and len(self._ask.legal) == 1 else None)

    def select(self, move: Move | None, *, by_click: bool = False) -> None:
        self.move = move
        self.was_clicked = by_click
        self.may_be_a_word = False  # such as `ha`, which is also the ace of hearts
        self.refusal: Problem | None = None  # why what was typed selects nothing
        self._typed = ""

    def take_as_move(self) -> None:
        """Accept what was typed as a move, though it could also have been a word."""
        self.may_be_a_word = False

    def step(self, step: int) -> None:
        legal = self._ask.legal
        onward = legal.index(self.move) + step if self.move in legal else min(step, 0)
        self.select(legal[onward % len(legal)])

    def is_named(self, word: str) -> bool:
        """Whether the word names a move of the kind that is wanted, allowed or not."""
        if self._ask.what == "card":
            return bool(self._cards(word))
        return word.isdecimal() and len(word) <= 2

    def type(self, word: str) -> None:
        """Select the one legal move that the word fits. Otherwise select nothing, and keep the reason."""
        before, typed = self.move, self._typed
        self.select(None)
        self._typed = word
        try:
            move = self._card(word, typed, before) if self._ask.what == "card" else self._bid(word, typed)
            self._view.check(move)
        except Problem as problem:
            self.refusal = problem
        else:
            self.move, self.may_be_a_word = move, word in words("keys.also-words")

    def _bid(self, word: str, typed: str) -> int:
        return TEN if (typed, word) == ("1", "0") and TEN in self._ask.legal else int(word)

    def _card(self, word: str, typed: str, before: Move | None) -> Card:
        is_repeated = set(typed) == set(word) == {word[0]}
        # "Which nine?" waits for its suit however long that takes.
        if before is None and not is_repeated and len(word) == 1 and self._held(typed + word):
            word = typed + word
        held = self._held(word)
        legal = [card for card in held if card in self._ask.legal]
        if not held:
            raise CommandRefused("tui.select.not-held", text=word.upper())
        if len(legal) > 1 and not is_repeated:
            raise AmbiguousCard("tui.select.which", cards=tuple(legal))
        if isinstance(before, Card) and before in legal:
            return legal[(legal.index(before) + 1) % len(legal)]
        return (legal or held)[0]

    def _held(self, word: str) -> list[Card]:
        return [card for card in self._view.hand if card in self._cards(word)]

    def _cards(self, word: str) -> list[Card]:
        """List the cards that a word names: all of a rank, all of a suit, or one by rank and suit."""
        ranks, suits = self._ranks, self._suits
        word = word[0] if len(set(word)) == 1 else word  # the same key again goes to the next such card
        # In bokmål `k` is konge to one who holds a king, and otherwise kløver.
        if word in ranks and (word not in suits or any(card.rank == ranks[word] for card in self._view.hand)):
            return [card for card in DECK if card.rank == ranks[word]]
        if word in suits:
            return [card for card in DECK if card.suit == suits[word]]
        pairs = (word[:1], word[1:]), (word[-1:], word[:-1])
        return [Card(suits[suit], ranks[rank]) for suit, rank in pairs if suit in suits and rank in ranks]

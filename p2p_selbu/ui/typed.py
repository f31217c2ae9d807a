"""Reads bids, cards, yes and no as people type them, in any language, whichever the screen shows."""

import re
from collections.abc import Collection

from p2p_selbu.errors import AmbiguousCard, InvalidInput
from p2p_selbu.game.cards import BY_CODE, DECK, RANKS, Card, Suit
from p2p_selbu.game.view import Move, View
from p2p_selbu.text import fold
from p2p_selbu.ui.texts.words import meanings, words

REACTION_SECONDS = 0.5  # input this soon after a change on the screen was meant for what stood there before
_SUITS = {word: Suit[suit.upper()] for word, suit in meanings("suit").items()}
_NUMBERS = {word: int(number) for word, number in meanings("number").items()}
_RANKS = {
    word: int(rank) for word, rank in (meanings("number") | meanings("rank")).items() if int(rank) in RANKS
}
# Opp/ned, without the spaces: `goup`, `downone`.
_STEPS = {"+": 1, "+1": 1, "-": -1, "-1": -1} | {
    phrase.replace("*", word).replace(" ", ""): 1 if way == "up" else -1
    for word, way in meanings("step").items()
    for phrase in words("move.steps")
}
_DECORATION = str.maketrans({"−": "-", "–": "-"} | dict.fromkeys("\"'«»“”‘’\ufe0e\ufe0f", ""))
_LONGEST = 60  # characters; nothing longer is a move


def read_move(text: str, view: View, among: Collection[Card] = ()) -> Move:
    """Read the move that is meant, legal or not. `View.check` says what is wrong with an illegal one.

    Raises a `Problem` for text that is unreadable, or that could be several cards. The answer to
    "which one?" is read with those cards as `among`.
    """
    parts, ask = _parts(text), view.ask
    number, cards = _number(parts), _cards(parts)
    if ask is None or ask.what == "card":
        if cards:
            return _one_of(cards, text, among, view)
        if number is None:
            raise InvalidInput("typed.unreadable-card", text=excerpt(text))
        return number
    if ask.what == "adjust" and (step := _STEPS.get("".join(parts))):
        assert view.game.round and view.seat is not None
        return view.game.round.bid(view.seat) + step
    if number is not None:
        return number
    if len(cards) == 1:
        return cards[0]
    raise InvalidInput("typed.unreadable-bid", text=excerpt(text))


def could_be_move(text: str) -> bool:
    parts = _parts(text)
    return _number(parts) is not None or bool(_cards(parts)) or "".join(parts) in _STEPS


def could_be_a_word(text: str) -> bool:
    """Whether text that names a card may have been meant otherwise: `h` for help, or `ha`, `se` or `tok`.

    That is one letter, or one word with a vowel that spells a card by the help of a single letter.
    """
    match _parts(text):
        case [word] if word.isalpha() and _cards([word]) and text.strip() not in BY_CODE:
            if word in _RANKS or word in _SUITS:
                return len(word) == 1
            cuts = (word[0], word[1:]), (word[-1], word[:-1])
            is_short = any((a in _SUITS and b in _RANKS) or (a in _RANKS and b in _SUITS) for a, b in cuts)
            return is_short and re.search("[aeiouy]", word) is not None
    return False


def yes_or_no(text: str) -> bool | None:
    """Read an answer: True for a yes, False for a no, and None for anything else."""
    word, *rest = re.findall(r"\w+", fold(text)) or [""]
    answer = meanings("answer").get(word)
    return answer == "yes" if answer and (not rest or " ".join(rest) in words("around.thanks")) else None


def excerpt(text: str) -> str:
    """Shorten a typed line to enough to recognise it in a refusal."""
    text = text.strip()
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def _parts(text: str) -> list[str]:
    """Split a typed move into words, and drop the fillers around it, as in `I'll take two tricks`."""
    folded = fold(text).translate(_DECORATION).rstrip(".,;! ")
    parts = folded.replace(", ", " ").split() if len(folded) <= _LONGEST else []
    return [word for word in parts if word not in words("move.fillers")]


def _number(parts: list[str]) -> int | None:
    match parts:
        case [word]:
            return int(word) if re.fullmatch(r"[-+]?\d+", word) else _NUMBERS.get(word)
    return None


def _cards(parts: list[str]) -> tuple[Card, ...]:
    """List every card that the words could name: one, all of a rank or a suit, or one in each language."""
    spaced = " ".join(parts)
    # `1 0` and `1.2` are not tens and queens, and `-2` is no two.
    if re.search(r"\d\D+\d|^-", spaced):
        return ()
    text = re.sub(r"[-_.,: ]", "", spaced)
    # The JSON code always means its own card, so `DK` is never dame kløver.
    if (coded := BY_CODE.get(text.upper())) is not None:
        return (coded,)
    found = {card for card in DECK if card.rank == _RANKS.get(text) or card.suit == _SUITS.get(text)}
    for cut in range(1, len(text)):
        for suit, rank in (text[:cut], text[cut:]), (text[cut:], text[:cut]):
            if suit in _SUITS and rank in _RANKS:
                found.add(Card(_SUITS[suit], _RANKS[rank]))
    return tuple(sorted(found))


def _one_of(cards: tuple[Card, ...], text: str, among: Collection[Card], view: View) -> Card:
    for choices in among, view.ask.legal if view.ask else ():
        fitting = tuple(card for card in cards if card in choices)
        if len(fitting) > 1:
            raise AmbiguousCard("typed.ambiguous", cards=fitting)
        if fitting:
            return fitting[0]
    held = [card for card in cards if card in view.hand]
    if held or len(cards) == 1:
        return (held or cards)[0]
    raise InvalidInput("typed.none-held", text=excerpt(text))

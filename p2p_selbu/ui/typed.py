"""Bids, cards, yes and no as people type them. Both languages are understood, whichever the screen speaks."""

import re
from collections.abc import Collection

from p2p_selbu.errors import AmbiguousCard, InvalidInput
from p2p_selbu.game.cards import ACE, BY_CODE, DECK, JACK, KING, QUEEN, RANKS, TEN, Card, Suit
from p2p_selbu.game.view import Move, View
from p2p_selbu.text import fold

# All words are as `fold` leaves them: `kløver` is `klover`, and `åtte` is `atte`.
_SUITS = {
    word: suit
    for suit, words in {
        Suit.CLUBS: "♣ ♧ c cl club clubs k kl klo klover kloever kloyver klaver",
        Suit.DIAMONDS: "♦ ♢ d di diamond diamonds r ru rute ruter",
        Suit.HEARTS: "♥ ♡ ❤ h heart hearts hj hjerte hjerter hjarte hjarter hjaerter",
        Suit.SPADES: "♠ ♤ s sp spade spades spar spader",
    }.items()
    for word in words.split()
}
_NUMBER_WORDS = (
    "zero nil none nothing pass null nul ingen ingenting", "one en et ett ein eit eitt", "two to",
    "three tre", "four fire", "five fem", "six seks", "seven sju syv", "eight atte aatte", "nine ni",
    "ten ti", "eleven elleve", "twelve tolv", "thirteen tretten",
)  # fmt: skip
_NUMBERS = {word: number for number, words in enumerate(_NUMBER_WORDS) for word in words.split()}
_RANK_WORDS = {
    2: "deuce toer", 3: "treer", 4: "firer", 5: "femmer", 6: "sekser", 7: "sjuer syver", 8: "atter aatter",
    9: "nier", TEN: "t tier", JACK: "j jack knave kn knekt knegt", QUEEN: "q queen d dam dame dama dronning",
    KING: "k king konge kung", ACE: "a ace e ess",
}  # fmt: skip
_RANKS = (
    {str(rank): rank for rank in RANKS}
    | {f"{rank}{ending}": rank for rank in RANKS if rank <= TEN for ending in ("er", "ar", "eren")}
    | {word: number for word, number in _NUMBERS.items() if number in RANKS}
    | {word: rank for rank, words in _RANK_WORDS.items() for word in words.split()}
    | {
        f"{word}en": rank
        for rank, words in _RANK_WORDS.items()
        for word in words.split()
        if word[-2:] == "er"
    }
    | {"knekten": JACK, "damen": QUEEN, "kongen": KING, "esset": ACE, "dronninga": QUEEN}
)
_STEPS = {"+": 1, "+1": 1, "-": -1, "-1": -1} | {
    form.format(word): step
    for step, words in ((1, "up opp"), (-1, "down ned"))
    for word in words.split()
    for form in ("{}", "go{}", "gar{}", "ga{}", "{}one", "one{}", "{}1", "1{}", "en{}", "{}en")
}
# The words around a move: `I'll take two tricks`, `jeg legger ruter 7`.
_FILLERS = frozenset({
    "i", "ill", "will", "the", "of", "my", "play", "lead", "put", "discard", "bid", "take", "trick", "tricks",
    "please", "jeg", "eg", "ae", "je", "vil", "skal", "spill", "spille", "spiller", "spel", "spelar", "legg",
    "legge", "legger", "hiv", "hiver", "kast", "kaster", "ut", "meld", "melde", "melder", "by", "byr", "ta",
    "tar", "tek", "stikk", "stk", "stikker", "trumfer", "med", "takk",
})  # fmt: skip
_YES = ("yes", "y", "yeah", "yep", "ja", "j", "jo", "japp", "jepp", "jada", "gjerne")
_NO = ("no", "n", "nope", "nei", "neida", "niks")
_DECORATION = str.maketrans({"−": "-", "–": "-"} | dict.fromkeys("\"'«»“”‘’\ufe0e\ufe0f", ""))
_LONGEST = 60  # characters; nothing longer is a move


def read_move(text: str, view: View, among: Collection[Card] = ()) -> Move:
    """The move that is meant, legal or not: `View.check` says why an illegal one is.

    Raises a `Problem` for text that is unreadable, or that could be several cards. The answer to
    "which one?" is read with those cards as `among`.
    """
    words, ask = _words(text), view.ask
    number, cards = _number(words), _cards(words)
    if ask is None or ask.what == "card":
        if cards:
            return _one_of(cards, text, among, ask.legal if ask else (), view.hand)
        if number is None:
            raise InvalidInput("typed.unreadable-card", text=excerpt(text))
        return number
    if ask.what == "adjust" and (step := _STEPS.get("".join(words))):
        assert view.game.round and view.seat is not None
        return view.game.round.bid(view.seat) + step
    if number is not None:
        return number
    if len(cards) == 1:
        return cards[0]
    raise InvalidInput("typed.unreadable-bid", text=excerpt(text))


def could_be_move(text: str) -> bool:
    words = _words(text)
    return _number(words) is not None or bool(_cards(words)) or "".join(words) in _STEPS


def could_be_a_word(text: str) -> bool:
    """Whether text that names a card may have been meant otherwise: `h` for help, or `ha`, `se` or `tok`.

    That is one letter, or one word with a vowel that spells a card by the help of a single letter.
    """
    match _words(text):
        case [word] if word.isalpha() and _cards([word]) and text.strip() not in BY_CODE:
            if word in _RANKS or word in _SUITS:
                return len(word) == 1
            parts = (word[0], word[1:]), (word[-1], word[:-1])
            is_short = any((a in _SUITS and b in _RANKS) or (a in _RANKS and b in _SUITS) for a, b in parts)
            return is_short and re.search("[aeiouy]", word) is not None
    return False


def yes_or_no(text: str) -> bool | None:
    """None for anything else."""
    words = re.findall(r"\w+", fold(text))
    word = words[0] if words and words[1:] in ([], ["please"], ["thanks"], ["takk"]) else ""
    return True if word in _YES else False if word in _NO else None


def excerpt(text: str) -> str:
    """Enough of a typed line to recognise it in a refusal."""
    text = text.strip()
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def _words(text: str) -> list[str]:
    folded = fold(text).translate(_DECORATION).rstrip(".,;! ")
    return (
        [word for word in folded.replace(", ", " ").split() if word not in _FILLERS]
        if len(folded) <= _LONGEST
        else []
    )


def _number(words: list[str]) -> int | None:
    match words:
        case [word]:
            return int(word) if re.fullmatch(r"[-+]?\d+", word) else _NUMBERS.get(word)
    return None


def _cards(words: list[str]) -> tuple[Card, ...]:
    """Every card that the words could name: one, or all of a rank or a suit, or one in each language."""
    spaced = " ".join(words)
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


def _one_of(
    cards: tuple[Card, ...],
    text: str,
    among: Collection[Card],
    legal: Collection[Move],
    hand: Collection[Card],
) -> Card:
    for choices in among, legal:
        fitting = tuple(card for card in cards if card in choices)
        if len(fitting) > 1:
            raise AmbiguousCard("typed.ambiguous", cards=fitting)
        if fitting:
            return fitting[0]
    held = [card for card in cards if card in hand]
    if held or len(cards) == 1:
        return (held or cards)[0]
    raise InvalidInput("typed.none-held", text=excerpt(text))

"""The rule book: a round step by step, how to play, house rules, coming and going, and the glossary."""

import difflib
import textwrap

from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.text import bare_letters
from p2p_selbu.ui import rules_text
from p2p_selbu.ui.options.house_rules import Rule, in_order
from p2p_selbu.ui.terminal.columns import SCREEN_WIDTH
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.texts.words import LANGUAGES


def _topics(names: str) -> tuple[str, ...]:
    """Turn topic names into the prefixes of their texts' keys."""
    return tuple(f"rulebook.{name}" for name in names.split())


def _articles(rule: Rule) -> list[str]:
    return [f"{rule.key}.{kind}" for kind in rule.articles] or [rule.key]


_STEPS = _topics("aim rounds trump bids play score end")
_RULES = in_order("rounds", "middle", "max_cards", "forehead", "trump", "bidding", "opp_ned", "mover")
_RULE_TOPICS = ("rulebook.preset", *(topic for rule in _RULES for topic in _articles(rule)))
_WORDS = _topics(
    "staa ryk balance metthet likevekt vri flat-out perfect-vri perfect anti-perfect pos anti-pos "
    "doske sjobaep trumps knockout difference margin ath atl table-code"
)
_COMING_AND_GOING = _topics("roster latecomer retire hand-over stand-in come-back redeal settle")
_PARTS = {"play": _STEPS, "house-rules": _RULE_TOPICS, "coming": _COMING_AND_GOING, "glossary": _WORDS}
_ROUND = ("deal", "bid", "trick", "example", "score", "game")
_INDENT = " " * 4


def how_to_play(texts: Texts) -> list[str]:
    """Explain how to play, in paragraphs that are not wrapped. Together they fit one screen of 80×24."""
    return [f"{name}: {text}" for name, text in _entries(_STEPS, texts)]


def glossary(texts: Texts) -> list[tuple[str, str]]:
    return _entries(_WORDS, texts)


def page(texts: Texts) -> str:
    """Explain a round step by step, on one screen of 80×24 with a line to spare for the shell's prompt."""
    lines = [texts("rulebook.heading.round"), ""]
    for number, step in enumerate(_ROUND, 1):
        lines.append(_wrapped(texts(f"rulebook.round.{step}"), f"{number}. "))
    return "\n".join([*lines, "", texts("rulebook.more")])


def explain(word: str, texts: Texts) -> str:
    """Look up a word: give a whole part of the book, or every article by that name in any language."""
    wanted = bare_letters(word)
    parts = [(name, part) for part in (*_PARTS, "all") for name in _names(texts, f"rulebook.part.{part}")]
    if part := next((part for name, part in parts if bare_letters(name) == wanted), None):
        shown = _PARTS if part == "all" else [part]
        return "\n\n".join([*(_part(each, texts) for each in shown), _wrapped(texts("rulebook.footer"), "")])
    everything = *_WORDS, *_STEPS, *_RULE_TOPICS, *_COMING_AND_GOING
    names = [(name, each) for each in everything for name in _names(texts, f"{each}.also", f"{each}.name")]
    topics = tuple(dict.fromkeys(topic for name, topic in names if bare_letters(name) == wanted))
    presets = [name for name in PRESETS if bare_letters(name) == wanted and PRESETS[name] != HouseRules()]
    if topics or presets:
        entries = [*(_preset(name, texts) for name in presets), *_entries(topics, texts)]
        return "\n".join(_article(*entry) for entry in entries)
    if near := _near(wanted, names + parts):
        raise InvalidInput("rulebook.unknown.near", word=word, near=near)
    raise InvalidInput("rulebook.unknown", word=word)


def _preset(name: str, texts: Texts) -> tuple[str, str]:
    _, *rules = rules_text.house_rules(PRESETS[name], texts)
    return f"--preset {name}", texts("rulebook.preset.is", rules="; ".join(rules))


def _part(part: str, texts: Texts) -> str:
    articles = (_article(*entry) for entry in _entries(_PARTS[part], texts))
    return "\n".join([texts(f"rulebook.heading.{part}"), "", *articles])


def _entries(topics: tuple[str, ...], texts: Texts) -> list[tuple[str, str]]:
    return [(texts(f"{topic}.name"), texts(f"{topic}.text")) for topic in topics]


def _names(texts: Texts, *keys: str) -> list[str]:
    """List the names in these texts, those in the reader's own language first."""
    lists = (language(key) for language in (texts, *map(Texts, LANGUAGES)) for key in keys)
    return [name for listed in lists for name in listed.split(", ")]


def _near(wanted: str, names: list[tuple[str, str]]) -> tuple[str, ...]:
    """Suggest up to three topics, by name, that the word may be a slip for or the start of."""
    known = {bare_letters(name): (name, topic) for name, topic in reversed(names)}
    close = difflib.get_close_matches(wanted, known, n=6, cutoff=0.7)
    begun = sorted((key for key in known if len(wanted) > 1 and key.startswith(wanted)), key=len)
    by_topic: dict[str, str] = {}
    for name, topic in (known[key] for key in (*close, *begun)):
        by_topic.setdefault(topic, name)
    return tuple(by_topic.values())[:3]


def _article(name: str, text: str) -> str:
    return f"{name}\n{_wrapped(text, _INDENT)}"


def _wrapped(text: str, lead: str) -> str:
    return textwrap.fill(
        text, SCREEN_WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )

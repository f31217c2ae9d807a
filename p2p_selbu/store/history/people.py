"""Works out which seats of several games are one person's, and gives each person a label. It does no I/O.

1. Two who have played a round together are two people, whatever their keys and names.
2. Otherwise one lasting key is one person. A seat that has no key is known by its name.
3. Those who share a name are then joined, unless that would join two people of rule 1.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, count
from typing import NamedTuple

from p2p_selbu import text
from p2p_selbu.game.events import Seat
from p2p_selbu.game.state import Game
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.text import MAX_NAME

Spellings = Mapping[str, str]  # by `name_key`, the name that a spelling counts under
_Identity = tuple[bytes | str, ...]  # a lasting key, and names where there is no key or two have it
_NUMBERED = re.compile(r"(.+) ([2-9]|1\d)")  # as a table names a second Ola
name_key = cache(text.name_key)  # a history has few names, and each very often


class Place(NamedTuple):
    """One seat in one game. Games count from 0, in the order given."""

    game: int
    seat: Seat


@dataclass(frozen=True, slots=True)
class People:
    """Who sat where. Labels that differ in more than upper and lower case are different people."""

    labels: dict[Place, str]
    by_name_alone: tuple[Place, ...]  # with another key than their person's newest, and joined by the name
    without_key: tuple[Place, ...]
    together: tuple[tuple[Place, Place], ...]  # each two that have played a round together


def who_is_who(games: Sequence[PastGame], same: Spellings | None = None, *, bots: bool = False) -> People:
    """Tell apart the people of these games, which come oldest first. With `bots`, each bot is one of them."""
    keys: dict[Place, bytes | None] = {}
    together: list[tuple[Place, Place]] = []
    for number, past in enumerate(games):
        seats = past.game.seats_so_far if bots else past.game.people
        rounds = {Place(number, seat): _rounds_played(past.game, seat) for seat in seats}
        keys |= {place: _key(past, place.seat) for place in rounds}
        together += ((one, other) for one, other in combinations(rounds, 2) if rounds[one] & rounds[other])
    shown = {place: games[place.game].game.players[place.seat] for place in keys}
    asked = {p: _asked(games[p.game].game, n) if games[p.game].has_evening else n for p, n in shown.items()}
    names = _merged(shown, asked, same, together) if same else dict(asked)

    identities: dict[Place, _Identity] = {p: (key or name_key(names[p]),) for p, key in keys.items()}
    for finer in asked, shown:  # two have one key if a data folder was copied
        shared = {identities[one] for one, other in together if identities[one] == identities[other]}
        identities |= {p: (*known, name_key(finer[p])) for p, known in identities.items() if known in shared}
    for places in _grouped(identities):  # a rematch asks for "Ola 2", also when the first Ola has gone
        if len(own := dict.fromkeys(names[place] for place in places)) > 1:
            names |= {place: _without_number(names[place], own) for place in places}

    persons = _grouped(_joined_by_name(identities, names, together))
    labels, by_name = dict[Place, str](), list[Place]()
    for places, label in _labelled(persons, names, shown):
        keyed = [place for place in places if keys[place]]
        by_name += (place for place in keyed if keys[place] != keys[keyed[-1]])
        # As in releases 1.0 and 2.0, a name without a key keeps each game's upper and lower case.
        is_plain = not keyed and name_key(label) == name_key(names[places[0]])
        labels |= {place: names[place] if is_plain else label for place in places}
    return People(labels, tuple(sorted(by_name)), tuple(p for p in keys if not keys[p]), tuple(together))


def _key(past: PastGame, seat: Seat) -> bytes | None:
    """The lasting key with which the seat's last person sat down. A borrowed laptop does not change it."""
    if not past.keys:
        return None
    changes = [each.changes_person for each in past.game.seated if each.seat == seat]
    newest_first = zip(reversed(changes), reversed(past.keys[seat]), strict=False)
    return next((key for is_other, key in newest_first if is_other), past.keys[seat][0])


def _rounds_played(game: Game, seat: Seat) -> set[int]:
    """The rounds that the seat's last holder has finished, without those that a bot played for them."""
    finished = {score.round for score in game.sheet if score.bids[seat] is not None}
    played = finished
    for each in game.seated if seat in game.people else ():
        if each.seat == seat:
            before = set() if each.changes_person else {number for number in played if number < each.round}
            played = before | {number for number in finished if number >= each.round and each.owner is None}
    return played


def _asked(game: Game, name: str) -> str:
    """The name that a seat's person asked for, before the table put a number on it."""
    return _without_number(name, [*game.players, *filter(None, (each.before for each in game.seated))])


def _without_number(name: str, others: Iterable[str]) -> str:
    """Take the number off a name, if the rest is one of the other names."""
    if numbered := _NUMBERED.fullmatch(name):
        stem, room = numbered[1], MAX_NAME - 1 - len(numbered[2])
        for other in others:
            if other != name and name_key(other[:room]) == name_key(stem):
                return other if len(other) > room else stem
    return name


def _merged(
    shown: Mapping[Place, str],
    asked: Mapping[Place, str],
    same: Spellings,
    together: Iterable[tuple[Place, Place]],
) -> dict[Place, str]:
    """Give each place the name that it is merged under, except in a game where two of them play together."""
    merged = {p: same.get(name_key(shown[p])) or same.get(name_key(name), name) for p, name in asked.items()}
    apart = [pair for pair in together if name_key(merged[pair[0]]) == name_key(merged[pair[1]])]
    return merged | {place: asked[place] for pair in apart for place in pair}


def _grouped(identities: Mapping[Place, _Identity]) -> list[list[Place]]:
    groups = defaultdict(list)
    for place, identity in identities.items():
        groups[identity].append(place)
    return list(groups.values())


def _joined_by_name(
    identities: Mapping[Place, _Identity], names: Mapping[Place, str], together: Iterable[tuple[Place, Place]]
) -> dict[Place, _Identity]:
    """Give one identity to those that share a name. A name that fits two people joins nobody."""
    met = defaultdict(set)
    for one, other in together:
        met[identities[one]].add(identities[other])
    bearers = defaultdict(set)
    for place, identity in identities.items():
        bearers[name_key(names[place])].add(identity)

    def is_one_person(group: set[_Identity]) -> bool:
        return all(met[each].isdisjoint(group) for each in group)

    groups = {identity: {identity} for identity in identities.values()}
    for sharing in filter(is_one_person, bearers.values()):
        joined = set().union(*{id(groups[each]): groups[each] for each in sharing}.values())
        groups |= dict.fromkeys(joined, joined)
    # One who has changed their name links two names, and so may link two people.
    first: dict[_Identity, _Identity] = {}
    for identity, group in groups.items():
        if identity not in first:
            first |= (
                dict.fromkeys(group, identity) if is_one_person(group) else {each: each for each in group}
            )
    return {place: first[identity] for place, identity in identities.items()}


def _labelled(
    persons: Iterable[list[Place]], names: Mapping[Place, str], shown: Mapping[Place, str]
) -> Iterator[tuple[list[Place], str]]:
    """Label each person with their newest name. Namesakes keep the number that they were first given."""
    namesakes = defaultdict(list)
    for places in persons:
        namesakes[name_key(names[places[-1]])].append(places)
    taken = {key for key, group in namesakes.items() if len(group) == 1}
    for key, group in namesakes.items():
        for places in group:
            label = name = names[places[-1]]
            if len(group) > 1:
                first = next(shown[place] for place in places if name_key(names[place]) == key)
                numbered = (f"{name} {number}" for number in count(2))
                label = (
                    first
                    if name_key(first) not in taken
                    else next(n for n in numbered if name_key(n) not in taken)
                )
                taken.add(name_key(label))
            yield places, label

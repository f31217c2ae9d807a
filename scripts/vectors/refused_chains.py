"""Records of version 2 that must be refused, in the manner of `refused`. No round is dealt in them."""

from collections.abc import Callable

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.referee import Said
from p2p_selbu.protocol.wire.messages import Muster
from p2p_selbu.protocol.wire.request import read_request
from scripts.vectors.refused import Faulty
from scripts.vectors.signed_game import SEEDS, Part, SignedGame


def _mustering(members: int = 2, rules: HouseRules | None = None) -> SignedGame:
    return SignedGame(members, rules, version=2).play("muster")


def _ended(game: SignedGame) -> list[Part]:
    """End the game by letting all but one leave, and give the record's parts."""
    return game.put_out(*map(game.left, sorted(game.position.members)[1:])).play().parts


def three_tables(rules: HouseRules | None = None) -> tuple[Part, list[Part], list[Part], list[Part]]:
    """Make a sound record's charter and three tables' parts. Åse comes late, Bjørn leaves, Ola retires."""
    game = _mustering(3, rules)
    game.muster(Muster(requests=(game.request(3),))).move_on()
    game.put_out(game.left(2)).muster(by={1: Muster("retire")}).move_on()
    parts = _ended(game)
    first, second, _ = (at + 1 for at, (kind, _) in enumerate(parts) if kind == b"H")
    return parts[0], parts[1:first], parts[first:second], parts[second:]


def _fault_in_muster(game: SignedGame, knocks: list[bytes], as_if: bytes) -> Faulty:
    """Close a muster in which each member carries its one of `knocks`, as if all had carried `as_if`."""
    entries = [game.step(member, Muster(requests=(knock,))) for member, knock in enumerate(knocks)]
    game.close(entries, {each.member: Said(requests=(read_request(as_if),)) for each in entries})
    at = len(game.parts) - 2
    return _ended(game.move_on()), at


def forged_request() -> Faulty:
    """A muster carries a request whose signature does not hold."""
    game = _mustering()
    knock = game.request(2)
    return _fault_in_muster(game, [knock, knock[:1] + bytes([knock[1] ^ 1]) + knock[2:]], knock)


def foreign_request() -> Faulty:
    """A muster carries a request that was signed for another table."""
    game = _mustering()
    knock = game.request(2)
    return _fault_in_muster(game, [knock, _mustering(3).request(2)], knock)


def unwanted_newcomer() -> Faulty:
    """A muster is sealed as if it had let a newcomer in, though one member carries another's request."""
    game = _mustering()
    knock = game.request(2)
    parts, at = _fault_in_muster(game, [knock, game.request(3)], knock)
    return parts, at + 3


def old_holder() -> Faulty:
    """A leave is signed with the key of the one who gave that seat to a friend."""
    game = _mustering()
    ola, knocks = game.secrets[1], (game.request(2),)
    game.muster(Muster(requests=knocks), {1: Muster("friend", Signer(SEEDS[2]).public, knocks)}).move_on()
    game.secrets[1], at = ola, len(game.parts) - 1
    return _ended(game), at


def missing_table() -> Faulty:
    """The second of three tables is left out."""
    charter, first, _, third = three_tables()
    return [charter, *first, *third], 1 + len(first)


def swapped_tables() -> Faulty:
    """The third table comes before the second."""
    charter, first, second, third = three_tables()
    return [charter, *first, *third, *second], 1 + len(first)


def repeated_table() -> Faulty:
    """The second table comes twice."""
    charter, first, second, third = three_tables()
    return [charter, *first, *second, *second, *third], 1 + len(first) + len(second)


def foreign_table() -> Faulty:
    """The last table is that of another game with the same keys."""
    charter, first, second, _ = three_tables()
    foreign = three_tables(HouseRules(rounds="up-down", max_cards=2))[3]
    return [charter, *first, *second, *foreign], 1 + len(first) + len(second)


def missing_link() -> Faulty:
    """The first table has no final hash."""
    charter, first, second, third = three_tables()
    return [charter, *first[:-1], *second, *third], len(first)


def wrong_link() -> Faulty:
    """The first table's final hash is not that of its last position."""
    charter, first, second, third = three_tables()
    return [charter, *first[:-1], (b"H", bytes(32)), *second, *third], len(first)


def unsealed_muster() -> Faulty:
    """The muster that ends the first table has no seal. No hash covers the seals."""
    charter, first, second, third = three_tables()
    return [charter, *first[:-5], first[-1], *second, *third], len(first) - 4


def no_successor() -> Faulty:
    """The record ends with a table that has a successor."""
    charter, first, second, _ = three_tables()
    return [charter, *first, *second], 1 + len(first) + len(second)


def repeated_link() -> Faulty:
    """The first table's final hash comes twice."""
    charter, first, second, third = three_tables()
    return [charter, *first, first[-1], *second, *third], 1 + len(first)


def early_exhibit() -> Faulty:
    """An exhibit of the second table stands among the parts of the first."""
    charter, first, (exhibit, *second), third = three_tables()
    return [charter, exhibit, *first, *second, *third], 1


def spare_late_exhibit() -> Faulty:
    """No ballot cites the last table's second exhibit."""
    charter, first, second, (exhibit, ballot, *third) = three_tables()
    before = [charter, *first, *second, exhibit]
    return [*before, (b"X", ballot[1]), ballot, *third], len(before)


# By the step of "Checking" in protocol/files.md that refuses them.
REFUSED_CHAINS: dict[int, list[Callable[[], Faulty]]] = {
    2: [
        old_holder,
        missing_table,
        swapped_tables,
        repeated_table,
        foreign_table,
        missing_link,
        early_exhibit,
    ],
    3: [forged_request, foreign_request, unwanted_newcomer],
    4: [wrong_link, unsealed_muster, no_successor, repeated_link],
    5: [spare_late_exhibit],
}

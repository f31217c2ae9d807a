"""Records that must be refused. Each has one fault, and goes on as if that were none.

So its later hashes are right, and only one check can catch it. Each function gives the
record's parts and the number of the part at which the fault shows. Its docstring is the published reason.
"""

from collections.abc import Callable

from p2p_selbu.protocol.referee import Said
from p2p_selbu.protocol.wire.messages import ASIDE, Entry, Ground, Leave, Lot, Seal, entry_id
from scripts.vectors.signed_game import SEEDS, Part, Reason, SignedGame

Faulty = tuple[list[Part], int]


def _seated(members: int) -> SignedGame:
    return SignedGame(members).play("shuffle")


def _sound_parts() -> list[Part]:
    """Make a sound record's parts: the charter, Ola's leave, three runs, and the hash."""
    game = _seated(2)
    return game.put_out(game.left(1)).parts


def _fault_in_last_run(game: SignedGame) -> Faulty:
    """End the game by letting all but one leave, and mark the last message before that as the fault."""
    last = game.runs[-1].entries[-1]
    if leaving := sorted(game.position.members)[1:]:
        game.put_out(*map(game.left, leaving))
    return game.parts, game.parts.index((b"M", last.blob)) + 1


def one_key_twice() -> Faulty:
    """Two members of the charter have the same key."""
    game = SignedGame(2, seeds=[SEEDS[0]] * 2).play("shuffle")
    return game.put_out(game.left(1)).parts, 0


def bad_signature() -> Faulty:
    """One bit of a signature is flipped. No id or hash covers it."""
    parts = _sound_parts()
    kind, blob = parts[2]
    parts[2] = kind, blob[:1] + bytes([blob[1] ^ 1]) + blob[2:]
    return parts, 2


def long_encoding() -> Faulty:
    """A leave is duly signed, but gives its member in two bytes where one would do."""
    game = _seated(2)
    payload = b"\x93\xc4\x20" + game.charter.id + b"\xcc\x01\x91\xa5leave"
    blob = ASIDE + game.secrets[1].signer.sign("aside", payload) + payload
    padded = game.keep(Entry(entry_id(blob), blob, game.aside(1, Leave()).message))
    return game.put_out(Reason(Ground(1, "left", (padded.id,)), "left")).parts, 1


def unsound_step() -> Faulty:
    """A run holds a lot that does not open its commitment."""
    game = SignedGame(2).play("lot")
    honest = game.owed(0)
    assert isinstance(honest, Lot)
    lots = [honest, Lot(bytes(32), bytes(32))]
    said = {member: Said(lot=lot.value) for member, lot in enumerate(lots)}
    game.close([game.step(member, lot) for member, lot in enumerate(lots)], said)
    return _fault_in_last_run(game)


def missing_exhibit() -> Faulty:
    """A ballot cites a leave that is not in the record."""
    parts = [part for part in _sound_parts() if part[0] != b"X"]
    return parts, len(parts) - 2


def missing_ballot() -> Faulty:
    """An epoch lacks the ballot of one who remains."""
    game = _seated(3)
    left = game.left(2)
    return _fault_in_last_run(game.put_out(left, ballots=[game.ballot(0, [left])]))


def missing_vote() -> Faulty:
    """A member is voted out by two of an electorate of three."""
    game = _seated(4)
    return _fault_in_last_run(game.put_out(*game.voted(3, by=(0, 1))))


def circular_votes() -> Faulty:
    """Two members are voted out, each by a vote that counts the other as gone."""
    game = _seated(4)
    return _fault_in_last_run(game.put_out(*game.voted(2, gone=[3]), *game.voted(3, gone=[2])))


def sound_evidence() -> Faulty:
    """A member is put out as a cheat for a message that breaks no rule."""
    game = _seated(2)
    return _fault_in_last_run(game.put_out(game.cheated("changed-lot", game.runs[1].entries[1])))


def one_message_twice() -> Faulty:
    """The evidence of two messages is one message, cited twice."""
    game = _seated(2)
    return _fault_in_last_run(game.put_out(game.cheated("two-messages", *[game.runs[1].entries[1]] * 2)))


def bot_without_owner() -> Faulty:
    """A bot is put out on the ground `bot`, and its owner stays."""
    game = SignedGame(2, owners={1: 0}).play("shuffle")
    return _fault_in_last_run(game.put_out(Reason(Ground(1, "bot", ()), "left")))


def majority_walked() -> Faulty:
    """A member is put out as `walked` for a ballot on the votes of a majority."""
    game = _seated(3)
    return _fault_in_last_run(game.put_out(game.walked(1, game.voted(2))))


def disputed_evidence() -> Faulty:
    """A ballot rests on a message in a minority's own game, and keeps the disputed members in."""
    game = _seated(4)
    base = game.base
    evidence = game.put_out(*game.voted(2, 3)).step(0, Seal())
    game.base = base
    return _fault_in_last_run(game.put_out(game.cheated("out-of-turn", evidence)))


def unfinished() -> Faulty:
    """The last run leads to the phase `shuffle`."""
    parts = _seated(2).parts
    return parts, len(parts) - 1


def wrong_hash() -> Faulty:
    """The final hash is not that of the last position."""
    parts = _sound_parts()[:-1]
    return [*parts, (b"H", bytes(32))], len(parts)


def no_hash() -> Faulty:
    """The record ends before its final hash."""
    parts = _sound_parts()[:-1]
    return parts, len(parts)


def spare_exhibit() -> Faulty:
    """No ballot cites the second exhibit."""
    parts = _sound_parts()
    return [*parts[:2], (b"X", parts[2][1]), *parts[2:]], 2


def appended_part() -> Faulty:
    """A part follows the final hash."""
    parts = _sound_parts()
    return [*parts, parts[-1]], len(parts)


# By the step of "Checking" in protocol/files.md that refuses them.
REFUSED: dict[int, list[Callable[[], Faulty]]] = {
    1: [one_key_twice],
    2: [bad_signature, long_encoding],
    3: [
        unsound_step,
        missing_exhibit,
        missing_ballot,
        missing_vote,
        circular_votes,
        sound_evidence,
        one_message_twice,
        bot_without_owner,
        majority_walked,
        disputed_evidence,
    ],
    4: [unfinished, wrong_hash, no_hash],
    5: [spare_exhibit, appended_part],
}

"""A guest who brings games that do not exist, invents games in others' names, and serves what it likes."""

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.evening import GameName, join_games
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.peer.lobby.tonight import Remembered
from p2p_selbu.protocol.versions import newest
from p2p_selbu.protocol.wire.charter import Charter, Player
from p2p_selbu.protocol.wire.fetch import MAX_FILE_BYTES, PIECE_BYTES, Piece
from p2p_selbu.protocol.wire.messages import Muster
from p2p_selbu.store.journal.format import Owner

NAME, _KEY = "Svein", bytes(32)
SERVING = ("well", "junk", "spoilt", "another game", "slowly", "without end", "one person")


class Cheat:
    """The cheat at one game. It keeps no folder, and can serve any game of the season."""

    is_honest, name, lasting, laptop = False, NAME, _KEY, None

    def __init__(self, season):
        self._season, self._rng = season, season.rng
        self.owner = Owner(self._rng.randbytes(32), NAME, None, 0, _KEY)
        self.key = Signer(self.owner.seed).public
        self.serves, self._favourite = self._rng.choice(SERVING), None
        self.brings = list(season.latest if self._rng.random() < 0.6 else ())
        self.lies = []
        if self._rng.random() < 0.4:
            self.lies.append(self._no_such_game())
            season.tally["games named that do not exist"] += 1
        if self._rng.random() < 0.4:
            self.lies.append(self._invent())
        self.brings += self.lies

    def _no_such_game(self):
        """Name a table that never was, or an ending that a real one never had."""
        tables = [self._rng.randbytes(32), *(game.table for game in self._season.latest[-1:])]
        return GameName(self._rng.choice(tables), self._rng.randbytes(32))

    def _invent(self):
        """Make a sound game of the club at a high stake, with keys of our own under two others' names."""
        season, rng = self._season, self._rng
        lasting = {name: rng.randbytes(32) for name in rng.sample(sorted(set(season.names)), 2)}
        owners = [
            Owner(rng.randbytes(32), name, None, 0, key) for name, key in {NAME: _KEY, **lasting}.items()
        ]
        roster = tuple(
            Player(Signer(each.seed).public, each.name, None, None, *each.vouched) for each in owners
        )
        rules, started = (
            HouseRules(max_cards=1, stake=10_000).for_seats(3),
            rng.choice([0, 1, 2]) * season.now,
        )
        charter = Charter.of(newest(), rules, roster, started, (), season.club)
        played = season.play(charter, dict(enumerate(owners)), dict.fromkeys(range(3), Muster()), None, rng)
        people = {member: (each.name, each.lasting) for member, each in enumerate(owners)}
        season.tally["invented games"] += 1
        return season.note(played, people, rules.stake, is_in_club=bool(season.club))

    def recall(self):
        return Remembered(tuple(self.brings))

    def must_bring(self):
        return self.brings

    def says_paused(self):
        return self._rng.random() < 0.15

    def answer(self, key, get):
        rng, files = self._rng, {name: file for file, name in self._season.files.items()}
        self._favourite = self._favourite or key
        if get.kind == "list":
            file = join_games([self._no_such_game(), *(n for n in files if n in self._season.in_club)])
            return Piece(get, len(file), file), 0
        file = next((file for name, file in files.items() if join_games([name]).startswith(get.subject)), b"")
        match self.serves:
            case "junk":
                file = rng.randbytes(rng.randrange(1, 200))
            case "spoilt" if file:
                file = file[:-1] + bytes([file[-1] ^ 1])
            case "another game" if files:
                file = rng.choice(list(files.values()))
            case "without end":
                return Piece(get, MAX_FILE_BYTES, bytes(PIECE_BYTES)), 20
            case "one person" if key != self._favourite:
                file = b""
        piece = Piece(get, len(file), file[get.offset : get.offset + PIECE_BYTES])
        return piece, rng.choice([5, 50, 500]) if self.serves == "slowly" else 0

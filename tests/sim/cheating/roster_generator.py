"""What cheats with no script can make of coming and going: musters, requests, replies and stray entries."""

import random

from msgspec.structs import replace

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.protocol.seat_signer import SeatSigner, bot_seed
from p2p_selbu.protocol.wire.charter import vouch
from p2p_selbu.protocol.wire.messages import MAX_REQUESTS, Aside, Leave, Muster, Reply, sign
from p2p_selbu.protocol.wire.request import Request, read_request, sign_request

SPARE_KEYS = 2  # that they try to get seats for
FRAME_KINDS = ("knock", "stray")
_NAMES = ("Kari", "Gjest 1", "Snik", " ", "\x1b[2J")


class Keys:
    """The seeds of the cheats' programs, and of keys that have no program."""

    def __init__(self, noise, requests, first_table=bytes(32)):
        """`requests` are the frames that anyone has knocked with."""
        self.noise, self.requests, self.first_table = noise, requests, first_table
        self.spare = [noise.randbytes(32) for _ in range(SPARE_KEYS)]
        self.seeds = {Signer(seed).public: seed for seed in self.spare}

    def seats(self, charter):
        """The secrets of each member that they run."""
        seats = {}
        for member, player in enumerate(charter.roster):
            owner = charter.roster[charter.person(member)]
            if seed := self.seeds.get(owner.key):
                own_seed = seed if player.owner is None else bot_seed(seed, member)
                seats[member] = SeatSigner(
                    own_seed, member, Signer(seed) if player.key == owner.key else None
                )
        return seats

    def muster(self, rng, position):
        seen = [frame for frame in self.requests if read_request(frame).table_id == position.table_id]
        requests = [frame for frame in seen[-4:] if rng.random() < 0.7]
        requests += [
            self._own_request(rng, position, position.table_id) for _ in range(rng.choice([0, 0, 1, 3]))
        ]
        if rng.random() < 0.05:
            requests.append(self.knock(rng, position))
        keys = [*(each.key for each in position.charter.roster), *self.seeds]
        keys += [read_request(frame).key for frame in seen[-4:]] * 4
        everyone = range(len(position.charter.roster) + 1)
        muster = Muster(
            rng.choice(["stay", "stay", "stay", "retire", "bot", "bot", "friend", "friend"]),
            rng.choice(keys),
            tuple(requests[:MAX_REQUESTS]),
            tuple(member for member in everyone[:10] if rng.random() < 0.7),
        )
        if position.charter.abilities.can_finish_early:
            return replace(muster, finish=rng.random() < 0.5, paused=rng.random() < 0.3)
        return muster

    def reply(self, rng, position):
        subjects = [read_request(frame).subject for frame in self.requests[-4:]]
        subjects += [
            read_request(self._own_request(rng, position, position.table_id)).subject,
            self.noise.randbytes(32),
        ]
        subject, answers = rng.choice(subjects), ["admit", "admit", "refuse"]
        if rng.random() < 0.4:
            subject, answers = rng.choice(position.charter.roster).key, ["stand-in", "stand-in", "drop"]
        if position.charter.abilities.can_finish_early and rng.random() < 0.3:
            number = rng.choice([0, 0, 1, 2, 3, self.noise.randrange(1000), 2**61 - 1, 2**62 - 1])
            subject = rng.choice([subject, *[self.first_table] * 4])
            return Reply(number, subject, rng.choice(["finish", "finish", "finish", "play-on", *answers[:1]]))
        return Reply(self.noise.randrange(1000), subject, rng.choice(answers))

    def knock(self, rng, position):
        """Their own, a fresh key's, an old one again, or one that its key never signed."""
        table = position.table_id if rng.random() < 0.9 else self.noise.randbytes(32)
        signer, number = Signer(self.noise.randbytes(32)), self.noise.randrange(2**40)
        match rng.choice(["own", "own", "fresh", "fresh", "replayed", "forged"]):
            case "own":
                return self._own_request(rng, position, table)
            case "replayed" if self.requests:
                return self.noise.choice(self.requests)
            case "forged" if position.charter.abilities.shares_evening and rng.random() < 0.5:
                other = rng.choice([each for each in position.charter.roster if each.player])
                proof = rng.choice([other.proof, self.noise.randbytes(64), None])
                return sign_request(
                    signer, Request(table, signer.public, other.name, number, other.player, proof)
                )
            case "forged":
                keys = [*(each.key for each in position.charter.roster), *position.held.values(), bytes(32)]
                return sign_request(signer, Request(table, rng.choice(keys), "Kari", number))
        request = Request(table, signer.public, rng.choice(_NAMES), number)
        return sign_request(signer, self._extended(rng, position, request))

    def stray(self, rng, position, entries):
        """An entry for a table that does not exist, or for a seat that its signer does not hold there."""
        signer = Signer(rng.choice(list(self.seeds.values())))
        member = rng.randrange(len(position.charter.roster))
        if entries and rng.random() < 0.7:
            message = self.noise.choice(entries).message
        else:
            message = Aside(position.table_id, member, Leave())
        if rng.random() < 0.5:
            invented = [
                self.noise.randbytes(32),
                digest("successor", self.noise.randbytes(32)),
                position.hash,
            ]
            table = rng.choice([each for each in invented if each != position.table_id])
            return sign(signer, replace(message, table_id=table)).blob
        others = [m for m, each in enumerate(position.charter.roster) if each.key != signer.public]
        return sign(
            signer, replace(message, table_id=position.table_id, member=rng.choice(others or [9]))
        ).blob

    def _own_request(self, rng, position, table):
        signer = Signer(rng.choice(list(self.seeds.values())))
        name = _NAMES[signer.public[0] % len(_NAMES)] if rng.random() < 0.8 else rng.choice(_NAMES)
        request = Request(table, signer.public, name, self.noise.randrange(2**40))
        return sign_request(signer, self._extended(rng, position, request))

    def _extended(self, rng, position, request):
        """One lasting key for several seats, or none, with any laptop and any seat to take over.

        A key mostly asks for the same, or the answers to it would never add up.
        """
        if not position.charter.abilities.shares_evening:
            return request
        rng = random.Random(request.key) if rng.random() < 0.8 else rng
        player, proof = rng.choice([(None, None), *(vouch(seed, request.key) for seed in self.spare)])
        via, seat = (rng.choice([None, None, None, rng.randrange(4), rng.randrange(10)]) for _ in range(2))
        seat = rng.choice([seat, min(position.held, default=seat)])
        return replace(request, player=player, proof=proof, via=via, seat=seat)

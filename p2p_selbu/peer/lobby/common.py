"""Makes what a lobby's host and guests both need: the hello that asks for a seat, and the lobby's notice."""

from collections.abc import Iterable, Sequence

from p2p_selbu.client.notices import Lobby
from p2p_selbu.game.evening import Club
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.peer.lobby.tonight import NOTHING_REMEMBERED, Remembered, lobby_games
from p2p_selbu.protocol.versions import VERSIONS
from p2p_selbu.protocol.wire.frames import Brought, Draft, Hello, OldRelease
from p2p_selbu.store.journal.format import Owner
from p2p_selbu.text import clean

NOBODY_OLDER = OldRelease(())


def sit_hello(
    owner: Owner,
    name: str | None = None,
    rematch_of: bytes | None = None,
    remembered: Remembered = NOTHING_REMEMBERED,
) -> Hello:
    """Make the hello with which this person asks for a seat. A host gives itself one too.

    A phone brings no games, so that its laptop has one vote.
    """
    player, proof = owner.vouched
    games, summaries = (NOTHING_REMEMBERED if owner.via else remembered).to_bring()
    return Hello("sit", name, rematch_of, player, proof, owner.via, games, summaries)


def older_releases(speakers: Sequence[tuple[str, int]]) -> OldRelease:
    """List who has release 1.0 and who has 2.0, from each one's name and newest protocol version."""
    older = [(name, VERSIONS[version]) for name, version in speakers if not VERSIONS[version].shares_evening]
    return OldRelease(
        tuple(name for name, abilities in older if abilities.is_release_1)[:MAX_SEATS],
        tuple(name for name, abilities in older if not abilities.is_release_1)[:MAX_SEATS],
    )


def lobby_notice(
    draft: Draft,
    key: bytes,
    remembered: Remembered,
    *,
    password: bool,
    older: OldRelease,
    brought: Iterable[Brought],
    club: Club | None,
) -> Lobby:
    """Make the notice that shows this draft to the person with this key."""
    charter = draft.charter
    labels = {each.club.id: each.label for each in remembered.clubs}
    return Lobby(
        players=charter.names,
        bots=tuple(player.level and clean(player.level) for player in charter.roster),
        rules=charter.rules,
        fingerprint=charter.fingerprint,
        address=clean(draft.address),
        you=charter.member_with(key),
        starts_at=draft.starts_at,
        password=password,
        protocol=charter.version,
        old_release=older.names,
        release_2=older.release_2,
        via=charter.via_names,
        games=lobby_games(charter, brought, remembered.summaries),
        club=club.name if club else None,
        club_label=labels.get(club.id) if club else None,
        known_clubs=tuple(labels.values()),
    )

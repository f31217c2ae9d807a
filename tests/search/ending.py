"""An ending: the cheats fall silent, the honest peers relay all that they have, and play must end."""

from tests.search import properties
from tests.search.peers import deliver, intend, sign_all_due

_MAX_VOTES = 8  # one after another; more means that play goes round in a circle


def play_out(bounds, replicas, signed_before):
    """A fault, a known split or None."""
    signed = [set(each) for each in signed_before]
    sent = [0] * len(replicas)
    faults = []

    def take(replica, own, news):
        before, was_at = replica.viewpoint, replica.log.table_id
        deliver(replica, news)
        own.update(new := sign_all_due(replica))
        if (replica.viewpoint.out, replica.viewpoint.active, replica.log.table_id) != (
            before.out,
            before.active,
            was_at,
        ):
            faults.extend(properties.of_a_seat(replica, before, own, bounds))
        return bool(news or new) or replica.log.table_id != was_at

    def settle(*, cheats_are_here):
        is_busy = True
        while is_busy:
            is_busy = False
            for index, replica in enumerate(replicas):
                news, sent[index] = replica.chain.entries[sent[index] :], len(replica.chain.entries)
                for other, own in zip(replicas, signed, strict=True):
                    if not cheats_are_here:
                        everyone = frozenset(range(len(other.charter.roster)))
                        other.set_present(everyone - bounds.cheats_at(other.charter))
                    is_busy |= take(other, own, news if other is not replica else ())

    settle(cheats_are_here=True)
    for _ in range(_MAX_VOTES):
        settle(cheats_are_here=False)
        if not any(map(_is_playing, replicas)):
            break
        for replica in filter(_is_playing, replicas):
            answering = (other.local for other in replicas if _plays_with(other, replica))
            intend(replica, without=_awaited(replica).difference(*answering))
    for replica, own in zip(replicas, signed, strict=True):
        faults.extend(properties.of_a_seat(replica, replica.viewpoint, own, bounds))
    if any(map(_is_playing, replicas)):
        faults.append(properties.STALL)
    return faults[0] if faults else properties.at_the_end(replicas, signed_before, bounds)


def _is_playing(replica):
    return not replica.final and replica.viewpoint.active


def _plays_with(replica, other):
    return (
        _is_playing(replica)
        and replica.log.table_id == other.log.table_id
        and other.local & replica.viewpoint.remaining
    )


def _awaited(replica):
    """Those still in, and any knocked-out member whose ballot is owed."""
    viewpoint = replica.viewpoint
    return viewpoint.remaining | (
        replica.log.owing_ballot(viewpoint.out) if viewpoint.is_balloting else frozenset()
    )

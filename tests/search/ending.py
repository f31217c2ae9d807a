"""An ending: the cheats fall silent, the honest peers relay all that they have, and play must end."""

from tests.search import properties
from tests.search.peers import deliver, sign_all_due

_MAX_VOTES = 8  # one after another; more means that play goes round in a circle


def play_out(bounds, tables, signed_before):
    """A fault, a known split or None."""
    signed = [set(each) for each in signed_before]
    sent = [0] * len(tables)
    faults = []

    def take(table, own, news):
        before, was_at = table.stance, table.log.table
        deliver(table, news)
        own.update(new := sign_all_due(table))
        if (table.stance.out, table.stance.active, table.log.table) != (before.out, before.active, was_at):
            faults.extend(properties.of_a_seat(table, before, own, bounds))
        return bool(news or new) or table.log.table != was_at

    def settle(*, cheats_are_here):
        is_busy = True
        while is_busy:
            is_busy = False
            for index, table in enumerate(tables):
                news, sent[index] = table.chain.entries[sent[index] :], len(table.chain.entries)
                for other, own in zip(tables, signed, strict=True):
                    if not cheats_are_here:
                        everyone = frozenset(range(len(other.charter.roster)))
                        other.set_present(everyone - bounds.cheats_at(other.charter))
                    is_busy |= take(other, own, news if other is not table else ())

    settle(cheats_are_here=True)
    for _ in range(_MAX_VOTES):
        settle(cheats_are_here=False)
        if not any(map(_is_playing, tables)):
            break
        for table in filter(_is_playing, tables):
            answering = (other.local for other in tables if _plays_with(other, table))
            table.wish = _awaited(table).difference(*answering)
    for table, own in zip(tables, signed, strict=True):
        faults.extend(properties.of_a_seat(table, table.stance, own, bounds))
    if any(map(_is_playing, tables)):
        faults.append(properties.STALL)
    return faults[0] if faults else properties.at_the_end(tables, signed_before, bounds)


def _is_playing(table):
    return not table.final and table.stance.active


def _plays_with(table, other):
    return _is_playing(table) and table.log.table == other.log.table and other.local & table.stance.remaining


def _awaited(table):
    """Those still in, and any knocked-out member whose ballot is owed."""
    stance = table.stance
    return stance.remaining | (table.log.owing_ballot(stance.out) if stance.is_balloting else frozenset())

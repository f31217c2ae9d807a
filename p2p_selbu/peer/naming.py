"""Our person names another player a sjøbæp."""

from p2p_selbu.errors import CommandRefused
from p2p_selbu.protocol.messages import Entry, Naming
from p2p_selbu.protocol.replica import Replica


def name_sjobaep(table: Replica, member: int) -> Entry | None:
    """None if that member is the one whom we have named already."""
    log = table.log
    if table.me is None or not table.stance.active:
        raise CommandRefused("vote.no-say")
    if not table.may_sign:
        raise CommandRefused("table.own-missing")
    if member == table.me:
        raise CommandRefused("vote.yourself")
    if member not in table.stance.remaining:
        raise CommandRefused("table.already-out", name=table.charter.names[member])
    earlier = log.namings.get(table.me)
    if earlier and earlier.named == member:
        return None
    if not log.has_room(table.me, Naming):
        raise CommandRefused("vote.too-many-namings")
    return table.aside(table.me, Naming(earlier.number + 1 if earlier else 0, member))

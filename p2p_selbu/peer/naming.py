"""Signs our person's naming of another player as a sjøbæp."""

from p2p_selbu.errors import CommandRefused
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import Entry, Naming


def name_sjobaep(replica: Replica, member: int) -> Entry | None:
    """Sign that we name this member a sjøbæp. Gives None if they are the one whom we have named already."""
    log = replica.log
    if replica.me is None or not replica.viewpoint.active:
        raise CommandRefused("vote.no-say")
    if not replica.may_sign:
        raise CommandRefused("table.own-missing")
    if member == replica.me:
        raise CommandRefused("vote.yourself")
    if member not in replica.viewpoint.remaining:
        raise CommandRefused("table.already-out", name=replica.charter.names[member])
    earlier = log.namings.get(replica.me)
    if earlier and earlier.named == member:
        return None
    if not log.has_room(replica.me, Naming):
        raise CommandRefused("vote.too-many-namings")
    return replica.aside(replica.me, Naming(earlier.number + 1 if earlier else 0, member))

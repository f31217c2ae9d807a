"""Words for writing scenarios."""

from p2p_selbu.protocol.record import check_record
from p2p_selbu.protocol.wire.messages import Step


def said(world, kind, machine=None):
    return [
        m for m in world.checks.signed if m.kind == kind and (machine is None or m.member == machine.member)
    ]


def reach(world, round_, phase, *machines):
    """Run until these machines, or all, stand at this phase."""

    def is_there(machine):
        position = machine.replica and machine.replica.viewpoint.tip.position
        return position and (position.sealed + 1, position.phase) == (round_, phase)

    world.run(until=lambda: all(map(is_there, machines or world.machines)))


def pause_at(world, round_, kind, machine):
    """Hold back that message of the machine's from everyone, and let the table run up to it."""

    def is_it(message, _to):
        step = message.entry and message.entry.message
        if not isinstance(step, Step) or (message.kind, message.member) != (kind, machine.member):
            return False
        if step.table_id != machine.replica.log.table_id:
            return False
        position = machine.replica.log.tree.nodes[step.prev].position
        return position.sealed + 1 == round_ and position.gone == machine.replica.log.tree.root.gone

    world.hold(is_it)
    world.run(until=lambda: any(is_it(message, None) for message in said(world, kind, machine)))
    world.run(1)


def outs_in_record(machine):
    """What a stranger with the record is told: why each member is out."""
    position = check_record(machine.record)[1].position
    return {position.seating[out.seat]: out.offence or out.why for out in position.game.out}


def assert_one_game(machines, outs, *, complete=True):
    assert len({machine.final.hash for machine in machines}) == 1
    for machine in machines:
        assert machine.outs == outs
        assert machine.view.game.result.complete == complete
    assert outs_in_record(machines[0]) == outs

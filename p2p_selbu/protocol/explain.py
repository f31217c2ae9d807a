"""Describes entries and their waits for `--log`, naming only what is public."""

from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.node import Need
from p2p_selbu.protocol.wire.messages import Entry, Step


def entry(each: Entry) -> str:
    """Describe an entry by its id, kind, author and table."""
    message = each.message
    kind = f"step {message.step}" if isinstance(message, Step) else message.body.__struct_config__.tag
    return f"entry {each.id.hex()[:16]} ({kind}, member {each.member}, table {message.table_id.hex()[:8]})"


def wait(each: Entry, need: Need, log: Log) -> str:
    """Describe what a pending entry waits for.

    For a position, also say how far we have come, and give our hash for its step.
    """
    if need.kind == "entry":
        return f"it cites entry {need.hash.hex()}, which we lack"
    tip = next(node for node in reversed(log.tree.nodes.values()) if node in log.main_line)
    at = tip.position
    words = (
        f"it waits for position {need.hash.hex()}, which we have not reached; we are at step {at.step} "
        f"({at.phase}, owed by members {sorted(log.owing(tip))}), hash {at.hash.hex()}"
    )
    if isinstance(step := each.message, Step) and step.step <= at.step:
        for node in (node for node in tip.lineage() if node.position.step == step.step):
            return f"{words}; our prev for step {step.step} is {node.hash.hex()}"
    return words

"""No object assigns to another's fields, so that each field's changes can be read in its own class."""

import ast
from itertools import pairwise
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "p2p_selbu"

# Plain data records, which only the module that defines them fills in.
OWN_RECORDS = {
    "peer/fetch/asking.py": {"download", "sender"},
    "peer/mesh.py": {"neighbour", "unasked"},
    "protocol/ballots.py": {"sound"},
    "protocol/intake.py": {"self._spent"},
    "store/history/stats.py": {"player"},
    "store/journal/format.py": {"contents"},
}
# Objects of Python and of libraries, which are set up by assignment and in no other way.
LIBRARY_OBJECTS = {
    "cli/console.py": {"sys", "threading"},
    "cli/usage.py": {"collect"},
    "cli/windows.py": {"kernel.OpenProcess"},
    "net/discovery/mdns.py": {"logging.getLogger"},
    "net/queued_link.py": {"self._scope"},
    "net/tls.py": {"context"},
    "session/lobby_links.py": {"self._leaving"},
    "ui/terminal/streams.py": {"sys"},
    "ui/tui/shell.py": {"self._input", "self._input.styles"},
}
# `Undo.set` assigns for its caller, who names itself as the owner.
ON_BEHALF = {"protocol/undo.py": {"owner"}}


def others_assigned_to(source):
    """Whose fields a module assigns to, apart from `self` and its own classes."""
    nodes = list(ast.walk(ast.parse(source)))
    owners = [n.value for n in nodes if isinstance(n, ast.Attribute) and not isinstance(n.ctx, ast.Load)]
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        parts = [call.func, *call.args]
        owners += [after for part, after in pairwise(parts) if _is_setattr(part)]
    own = {"self", *(node.name for node in nodes if isinstance(node, ast.ClassDef))}
    return {ast.unparse(each.func if isinstance(each, ast.Call) else each) for each in owners} - own


def _is_setattr(node):
    return getattr(node, "id", None) == "setattr" or getattr(node, "attr", None) == "__setattr__"


def test_no_module_assigns_to_another_objects_field():
    found = {
        (path.relative_to(PACKAGE).as_posix(), owner)
        for path in PACKAGE.rglob("*.py")
        for owner in others_assigned_to(path.read_text(encoding="utf-8"))
    }
    lists = OWN_RECORDS, LIBRARY_OBJECTS, ON_BEHALF
    allowed = {(path, owner) for each in lists for path in each for owner in each[path]}
    assert not found - allowed, "give the owner a method instead"
    assert not allowed - found, "these need no longer be allowed"


@pytest.mark.parametrize(
    "line",
    [
        "other.x = 1",
        "other.x |= 1",
        "self.x, other.x = 1, 2",
        "del other.x",
        "other(1).x = 1",
        "setattr(other, 'x', 1)",
        "partial(setattr, other, 'x', 1)",
    ],
)
def test_every_way_of_assigning_is_seen(line):
    assert others_assigned_to(line) == {"other"}

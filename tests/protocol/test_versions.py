"""Only the table of versions knows what a version number means."""

import ast
import re
from pathlib import Path

import pytest

import p2p_selbu

PACKAGE = Path(p2p_selbu.__file__).parent
# What these files compare is the version of something else.
OTHER_VERSIONS = {
    "protocol/versions.py",
    "net/interfaces.py",  # of IP
    "store/home.py",  # the name of a folder
    "bots/strong/network.py",  # each of these has a file format of its own
    "cli/remembered.py",
    "ui/options/presets.py",
}


def bare_comparisons(source):
    """The comparisons, and `match` statements, that hold a version against a fixed number."""

    def is_version(node):
        return bool(re.search(r"(version|protocol)$", ast.unparse(node)))

    def is_fixed(node):
        return bool(re.fullmatch(r"[\d, ()\[\]{}]+|(\w+\.)?(\w*VERSION|newest\(\))", ast.unparse(node)))

    found = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare):
            sides = [node.left, *node.comparators]
            if any(map(is_version, sides)) and any(map(is_fixed, sides)):
                found.append(ast.unparse(node))
        elif isinstance(node, ast.Match) and is_version(node.subject):
            found.append(f"match {ast.unparse(node.subject)}")
    return found


@pytest.mark.parametrize(
    "source",
    [
        "charter.version == 1",
        "1 < self._protocol",
        "place.version < newest()",
        "version != codec.VERSION",
        "link.version in (1, 2)",
        "match charter.version:\n case 1: pass",
    ],
)
def test_the_check_sees_a_bare_comparison(source):
    assert bare_comparisons(source)


def test_no_module_compares_a_protocol_version_with_a_number():
    sources = {
        path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")
    }
    assert sources.keys() >= OTHER_VERSIONS
    found = {
        name: bare_comparisons(source)
        for name, source in sources.items()
        if name not in OTHER_VERSIONS and re.search(r"version|protocol\b(?!\.)", source)
    }
    assert {name: lines for name, lines in found.items() if lines} == {}

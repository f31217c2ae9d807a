"""Plant each error in the tests' reader in turn, and fail if the vectors let one pass.

Three kinds are found in the reader's source: a call of `need` or `check` is skipped, two checks
with different offences change places, and a house rule may have any value. The rest are listed in
`scripts/vectors/wrong_rules.py`. No file is changed.

The vector with the error's name is tried first, then the smallest.
"""

import argparse
import ast
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from scripts.vectors.wrong_rules import IMPLIED, WRONG_RULES  # noqa: E402
from tests.reader.vectors import Vector, vectors  # noqa: E402

# The files of tests/reader, each after all that it imports.
FILES = ("wire", "proofs", "game", "events", "roster", "position", "steps", "ballots", "record", "bill")


class Error(NamedTuple):
    """One of the reader's files with an error in it."""

    name: str
    file: str
    source: str


@cache
def source_of(file: str) -> str:
    return (ROOT / "tests" / "reader" / f"{file}.py").read_text(encoding="utf-8")


def _check_in(statement: ast.AST) -> list[Any]:
    """If this statement is a check, its name and any offence."""
    match statement:
        case ast.Expr(ast.Call(ast.Name("need" | "check"), [_, *names])):
            return list(map(ast.literal_eval, names))
    return []


def _found_in(file: str) -> Iterator[Error]:
    lines = source_of(file).splitlines(keepends=True)

    def text(node: Any) -> str:
        return "".join(lines[node.lineno - 1 : node.end_lineno])

    def error(name: str, first: Any, last: Any, new: str) -> Error:
        return Error(name, file, "".join([*lines[: first.lineno - 1], new, *lines[last.end_lineno :]]))

    for node in ast.walk(ast.parse(source_of(file))):
        if names := _check_in(node):
            yield error(names[0], node, node, " " * node.col_offset + "pass\n")
        for first, second in pairwise(node.body if isinstance(node, ast.FunctionDef) else ()):
            one, other = _check_in(first), _check_in(second)
            if len(one) == len(other) == 2 and one[1] != other[1]:
                yield error(f"{one[0]}-before-{other[0]}", first, second, text(second) + text(first))
        match node:
            case ast.Assign([ast.Subscript(ast.Name("RULES"), ast.Constant(version))], value):
                rules = next(each for each in ast.walk(value) if isinstance(each, ast.Dict))
                for key in rules.keys:
                    name = ast.literal_eval(key)
                    yield error(f"rules-{version}-{name}", key, key, f"    {name!r}: lambda value: True,\n")


def errors() -> list[Error]:
    """List every error. Raises `LookupError` if one no longer applies to the reader."""
    found = [error for file in FILES for error in _found_in(file)]
    for file, changes in WRONG_RULES.items():
        for name, old, new in changes:
            if (count := source_of(file).count(old)) != 1:
                raise LookupError(f"{name}: tests/reader/{file}.py has {old!r} {count} times, and not once")
            found.append(Error(name, file, source_of(file).replace(old, new)))
    if stale := IMPLIED.keys() - {error.name for error in found}:
        raise LookupError(f"the reader has no such check: {', '.join(sorted(stale))}")
    return [error for error in found if error.name not in IMPLIED]


@cache
def _compiled(source: str, file: str) -> CodeType:
    return compile(source, f"<reader/{file}>", "exec")


def reader(error: Error | None = None) -> dict[str, ModuleType]:
    """Load the reader with this error. Only the changed file and those after it are loaded anew."""
    modules = {file: import_module(f"tests.reader.{file}") for file in FILES}
    with patch.dict(sys.modules):
        for file in FILES[FILES.index(error.file) :] if error else ():
            modules[file] = sys.modules[f"tests.reader.{file}"] = ModuleType(file)
            exec(
                _compiled(error.source if file == error.file else source_of(file), file), vars(modules[file])
            )
    return modules


def catches(vector: Vector, modules: dict[str, ModuleType]) -> bool:
    """Whether this reader fails the vector. A crash counts as a refusal, as a checker may take it for one."""
    try:
        vector.check(modules)
    except Exception as error:
        return not vector.is_refusal or str(error) == "not refused"
    return False


def first_to_catch(error: Error) -> Vector | None:
    modules, likely = reader(error), error.name.partition(":")[0]
    return next(
        (each for each in sorted(vectors(), key=lambda v: v.name != likely) if catches(each, modules)), None
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words", nargs="*", help="plant only the errors with one of these in their name or file"
    )
    parser.add_argument("--verbose", action="store_true", help="name the vector that catches each error")
    options = parser.parse_args()
    chosen = [e for e in errors() if any(word in f"{e.file} {e.name}" for word in options.words or [""])]
    if not chosen:
        parser.error("no error has such a name")
    missed = 0
    for error in chosen:
        vector = first_to_catch(error)
        if vector is None:
            missed += 1
            print(f"{error.file}: {error.name}: PASSES EVERY VECTOR", flush=True)
        elif catches(vector, reader()):
            sys.exit(f"the reader fails {vector.name} with no error planted")
        elif options.verbose:
            print(f"{error.file}: {error.name}: caught by {vector.name}", flush=True)
    print(f"{len(chosen) - missed} of {len(chosen)} errors are caught, with {len(vectors())} vectors.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())

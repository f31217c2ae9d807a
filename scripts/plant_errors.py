"""Plant each error in the tests' reader in turn, and fail if the vectors let one pass.

Most are found in the reader's source. A call of `need` or `check` is skipped, or two checks with
different offences change places. A house rule or a field may have any value, a limit is off by one,
or an allowed value is refused. The rest are listed in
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
FILES = (
    "wire",
    "proofs",
    "game",
    "events",
    "roster",
    "position",
    "steps",
    "ballots",
    "record",
    "bill",
    "frames",
    "journal",
    "link",
)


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


def _replaced(file: str, node: ast.expr, new: str) -> str:
    """Give the file's source with other text for an expression that stands on one line."""
    lines = source_of(file).encode().splitlines(keepends=True)
    line = lines[node.lineno - 1]
    lines[node.lineno - 1] = line[: node.col_offset] + new.encode() + line[node.end_col_offset :]
    return b"".join(lines).decode()


def _in_shapes(node: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    """Give each wrong text for a part of one shape: a limit is off by one, or a value is not allowed."""
    match node:
        case ast.Call(ast.Name("maybe"), [shape]):
            yield node, ast.unparse(shape)
        case ast.Call(ast.Name("one_of"), values):
            yield from ((value, "...") for value in values if isinstance(value, ast.Constant))
        case ast.Call(ast.Name("sized" | "array" | "number" as kind), [*_, least, most]):
            for limit, outwards in (least, -1), (most, 1):
                if isinstance(limit, ast.Constant):
                    yield limit, str(limit.value - outwards)
                    if limit.value or kind == "number":
                        yield limit, str(limit.value + outwards)


def _in_tables(file: str) -> Iterator[Error]:
    """Find the errors in the shapes at the file's top level. A table maps each tag to a tuple of fields."""
    for statement in ast.parse(source_of(file)).body:
        for node in ast.walk(statement) if isinstance(statement, ast.Assign) else ():
            for part, wrong in _in_shapes(node):
                name = f"{ast.unparse(node)} with {wrong} for {ast.unparse(part)}"
                yield Error(name, file, _replaced(file, part, wrong))
            for key, row in zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else ():
                for number, field in enumerate(row.elts if isinstance(row, ast.Tuple) else (), 1):
                    if isinstance(key, ast.Constant) and not isinstance(field, ast.Starred):
                        name = f"{key.value}-field-{number}: {ast.unparse(field)} takes anything"
                        yield Error(name, file, _replaced(file, field, "lambda value: True"))


def errors() -> list[Error]:
    """List every error. Raises `LookupError` if one no longer applies to the reader."""
    found = [error for file in FILES for error in (*_found_in(file), *_in_tables(file))]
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

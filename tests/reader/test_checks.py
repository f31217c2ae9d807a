"""The reader and the program agree with every vector, and the vectors let no error in the reader pass."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from p2p_selbu.crypto.deck import unpack_deck
from p2p_selbu.crypto.forehead import check_show
from p2p_selbu.crypto.group import Point
from p2p_selbu.crypto.hashing import Context
from p2p_selbu.errors import Problem
from p2p_selbu.protocol.record import check_record
from scripts import plant_errors
from scripts.make_check_vectors import render
from scripts.vectors.cases import outcome
from tests.crypto import reference
from tests.reader.vectors import FOLDER, small_records, vectors
from tests.sim.shortcuts import shortcuts


@pytest.fixture(scope="module", autouse=True)
def _each_shuffle_is_checked_once():
    with shortcuts():
        yield


def _marked(each, size):
    """A record that has a knockout takes some seconds."""
    return pytest.param(each, id=each.name, marks=[pytest.mark.slow] * (size > 700_000))


@pytest.mark.parametrize("vector", [_marked(vector, vector.size) for vector in vectors()])
def test_the_reader_agrees_with_each_vector(vector):
    vector.check(plant_errors.reader())


@pytest.mark.parametrize("record", [_marked(record, len(record.data)) for record in small_records()])
def test_the_program_agrees_with_each_small_record(record):
    if record.outcome:
        assert outcome(record.data) == record.outcome
    else:
        with pytest.raises(Problem):
            check_record(record.data)


@pytest.mark.slow
def test_the_program_still_makes_every_vector_in_checks():
    made = render()
    assert [name for name, data in made.items() if data != (FOLDER / name).read_bytes()] == []
    assert {f"checks/{path.name}" for path in (FOLDER / "checks").iterdir()} == set(made)


@pytest.mark.parametrize("row", json.loads((FOLDER / "checks" / "show.json").read_bytes())["shows"])
def test_the_proof_of_a_show_is_as_specified(row):
    ctx = [bytes.fromhex(part) if isinstance(part, str) else part for part in row["context"]]
    names = "seed", "public", "card", "for_viewers", "proof"
    seed, public, card, shown, proof = (bytes.fromhex(row[name]) for name in names)
    keys = list(map(bytes.fromhex, row["viewers"]))
    assert reference.make_show(ctx, seed, card, b"".join(keys)) == (shown, proof)
    assert reference.show_holds(ctx, public, card, b"".join(keys), shown, proof)
    assert not reference.show_holds(ctx, public, card, b"".join(keys), shown, proof[:-32] + bytes(32))
    check_show(
        Context(*ctx),
        Point.decode(public),
        *unpack_deck(card, 1),
        list(map(Point.decode, keys)),
        shown,
        proof,
    )


def test_no_two_vectors_have_one_name():
    assert [name for name, times in Counter(vector.name for vector in vectors()).items() if times > 1] == []


def test_each_planted_error_still_applies_to_the_readers_source():
    errors = plant_errors.errors()
    assert {error.file for error in errors} == set(plant_errors.FILES) - {"events"}
    assert [error.name for error in errors if error.source == plant_errors.source_of(error.file)] == []


def test_an_error_that_changes_nothing_passes_the_vectors_that_catch_a_real_one():
    (skipped,) = (error for error in plant_errors.errors() if error.name == "key-proof")
    vector = plant_errors.first_to_catch(skipped)
    assert vector.name == "key-proof"
    assert not plant_errors.catches(
        vector, plant_errors.reader(skipped._replace(source=plant_errors.source_of("steps")))
    )


@pytest.mark.slow
def test_the_vectors_catch_every_planted_error():
    script = [sys.executable, plant_errors.__file__]
    done = subprocess.run(script, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_reader_imports_nothing_from_the_program():
    sources = [*map(plant_errors.source_of, plant_errors.FILES), Path(reference.__file__).read_text("utf-8")]
    assert [source for source in sources if re.search(r"p2p_selbu|import scripts|from scripts", source)] == []


def test_the_readme_names_every_file():
    readme = (FOLDER / "README.md").read_text(encoding="utf-8")
    paths = [*FOLDER.glob("*.*"), *FOLDER.glob("checks/*")]
    assert [p.name for p in paths if p.stem != "README" and not re.search(rf"`{p.stem}[`.]", readme)] == []

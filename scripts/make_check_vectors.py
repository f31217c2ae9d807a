"""Write protocol/vectors/checks: a vector for each check and each rule, the link, and the proof of a show.

scripts/plant_errors.py shows that they leave no check and no rule of the tests' reader untried.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from p2p_selbu.crypto.deck import fresh_deck, pack_cards, unpack_deck
from p2p_selbu.crypto.forehead import show
from p2p_selbu.crypto.hashing import Context
from p2p_selbu.crypto.keys import DeckKey, joint_key
from p2p_selbu.crypto.shuffle import shuffle
from scripts.make_game_vectors import as_json
from scripts.vectors import (
    ballot_cases,
    bills,
    form_cases,
    knockout_cases,
    roster_cases,
    rule_cases,
    sheets,
    step_cases,
    version_3_cases,
)
from scripts.vectors.cases import pooled
from scripts.vectors.frame_cases import decoding
from scripts.vectors.frozen import FOLDER, write
from scripts.vectors.journal_cases import journals
from scripts.vectors.link import link, link_of_version_3
from scripts.vectors.signed_game import SEEDS
from tests.reader.record import parts_of
from tests.sim.shortcuts import shortcuts

TOPICS = {
    "form": form_cases,
    "steps": step_cases,
    "ballots": ballot_cases,
    "roster": roster_cases,
    "rules": rule_cases,
    "v3-records": version_3_cases,
}


def _shows() -> Iterator[dict[str, Any]]:
    """Show one card to no viewer, to one and to two."""
    keeper, *others = keys = [DeckKey(seed) for seed in SEEDS[:3]]
    joint, context = joint_key([key.public for key in keys]), Context(b"\xaa" * 32, 6, b"\6" * 32, 0)
    card, _ = unpack_deck(shuffle(context, keeper, joint, fresh_deck(joint)[:2])[0], 2)
    for count in range(3):
        for_viewers, proof = show(context, keeper, card, viewers := [key.public for key in others[:count]])
        yield {
            "context": context.parts,
            "seed": SEEDS[0],
            "public": keeper.public.encoded,
            "card": pack_cards([card]),
            "viewer_seeds": SEEDS[1 : 1 + count],
            "viewers": [viewer.encoded for viewer in viewers],
            "for_viewers": for_viewers,
            "proof": proof,
        }


def render() -> dict[str, bytes]:
    files = {
        "link.json": as_json(link()),
        "show.json": as_json({"version": 2, "shows": list(_shows())}),
        "games.json": as_json({"version": 2, "games": sheets.games()}),
        "musters.json": as_json({"version": 2, "games": list(sheets.musters())}),
        "v3-games.json": as_json({"version": 3, "games": sheets.games_of_version_3()}),
        "v3-bills.json": as_json({"version": 3, "games": bills.evenings()}),
        "v3-decoding.json": as_json(decoding()),
        "v3-journals.json": as_json({"version": 3, "journals": list(journals())}),
        "v3-link.json": as_json(link_of_version_3()),
    }
    with shortcuts():
        for topic, module in TOPICS.items():
            rows, files[f"{topic}.parts"] = pooled(module.cases())
            files[f"{topic}.json"] = as_json(
                {"version": 3 if module is version_3_cases else 2, "records": rows}
            )
        shared = parts_of((FOLDER / "knockout.selbu").read_bytes()[15:])
        rows, files["knocked-out.parts"] = pooled(knockout_cases.cases(), shared)
        files["knocked-out.json"] = as_json({"parts_of": "knockout.selbu", "records": rows})
    return {f"checks/{name}": data for name, data in files.items()}


if __name__ == "__main__":
    write(render())

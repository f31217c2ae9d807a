"""The rules of recovery, each with a way to switch it off and the search that is run without it."""

import inspect
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from p2p_selbu.protocol import recovery, replica, steps

# name: (the rule's source, what replaces it, the search)
RULES = {
    "follow-only-timely": ("and timely(log)(other)", "", "3-stale"),
    "timely-votes": ("finding.voted_in is None or", "True or", "3-stale"),
    "timely-base": ("_last_sealed(each) not in line", "False", "3-stale"),
    "refuse-disputed": (" if each.disputed <= out", "", "3-ballot"),
    "keep-own-seal": ("and (_last_sealed(base) or base).gone <= other.gone", "", "3-each-other"),
    "keep-own-deal": ("(settled is None or settled in other.bases())", "True", "3-each-other"),
    "own-epoch-only": ("log.tree.bases if each.gone <= out)", "log.tree.bases)", "3-vote-and-ballot"),
    "short-of-the-end": ('each.gone == out or each.position.phase != "over"', "True", "4-leave"),
    "done-cancels": ("and not dealt_again", "and False", "3-leave"),
    "unless-dealt-again": ("and not dealt_again", "", "4-leave"),
    "done-of-one-kept": ("and members - viewpoint.out and", "and", "3-leave"),
    "done-within-out": ("if node.gone <= viewpoint.out and", "if", "3-vote-and-ballot"),
    "fresh-votes": ("and is_fresh(member, base)", "", "3-cheat-voted-out"),
    "own-vote": ("or viewpoint.active.isdisjoint(cast)", "", "3-ballot"),
    "join-named": ("or log.named_by[member])", ")", "3-honest"),
    "wish-stands": ("(member in wish or log.named_by[member])", "True", "3-cheat-voted-out"),
    "walked": ("any(map(is_new, finding.outvoted))", "False", "3-ballot"),
    "walked-unless-shared": ("any(map(is_new, finding.outvoted))", "finding.outvoted", "4-cheats-voted-out"),
    "walked-undisputed": (
        "not all(node.disputed <= viewpoint.out for node in ballot.nodes)",
        "False",
        "3-ballot",
    ),
    "fresh-evidence": ("and is_fresh(member, _last_base_with(member, viewpoint.base))", "", "4-knockout"),
    "bots-follow": ("filter(is_new, log.charter.run_by(grounds))", "()", "3-bot"),
    "knocked-out": ("return _ballot_when_knocked_out(log, viewpoint, local)", "return None", "3-knockout"),
    "knocked-out-shared": (
        "all(_is_shared(log, ground, member) for ground in grounds.values())",
        "True",
        "3-knockout",
    ),
    "close-cited": ("if not unsure or node.parent is None", "if True", "3-evidence"),
    "close-epochs": ("if node.is_epoch or any(", "if any(", "3-evidence"),
    "close-contested": ("or any(entry.slot in contested for entry in node.closing)", "", "3-evidence"),
    "seal-after-muster": (
        ("and not events:", "key=lambda base: base.rank, default"),
        ("and not events or changed.change:", "key=lambda b: (b.rank[:3], bool(b.position.change)), default"),
        "muster-retire",
    ),
    "choose-at-the-muster": (
        "log.charter.abilities.can_change_roster and viewpoint.active",
        "False",
        "muster-4-redeal",
    ),
    "also-at-the-last-seal": (
        "log.charter.abilities.can_change_roster and",
        "node.position.successor and",
        "last-seal-stand-in",
    ),
    "watchers-go-by-seats": (
        "abilities.can_change_roster and viewpoint.active",
        "abilities.can_change_roster",
        "muster-3-watcher",
    ),
    "watchers-wait": ("not viewpoint.active and _may_go_on", "False and _may_go_on", "muster-3-watcher"),
    "watchers-count-the-rest": (
        "(log, node, viewpoint.remaining,",
        "(log, node, node.members,",
        "muster-4-vote",
    ),
    "later-signers": ("later and not self.viewpoint.active and", "False and", "muster-3-watcher"),
    "later-signers-all": (
        "all(log.charter.roster[person].key in later for person in unsure)",
        "True",
        "muster-3-watcher",
    ),
    "own-key-later": ("if self.signer.public in later:", "if False:", "muster-3-watcher-restart"),
    "own-done-stands": (
        ("if own_end(log, log.local):", "and not own_end(log, log.local)"),
        ("if False:", ""),
        "half-after-leave",
    ),
    "half-after-a-ballot": ("not viewpoint.out <= end.gone", "viewpoint.out", "half-after-leave"),
    "done-before-moving-on": ("(self._unsaid(end) and not self.has_left)", "False", "muster-newcomer"),
    "half-after-restart": (
        "self.end_with_our_seat_held if self.intent.accepts_stand_in else None",
        "self.end_with_our_seat_held",
        "half-cheat",
    ),
    "half-is-followed": (
        "self.end_with_our_seat_held if self.intent.accepts_stand_in else None",
        "None",
        "half-honest",
    ),
    "half-at-least": ("and is_half\n", "\n", "half-minority"),
    "half-keeps-rounds": ("and _leaves_out(log, viewpoint.base, viewpoint.active, end)", "", "half-cheat"),
}


@contextmanager
def without(*names):
    sources = {module: inspect.getsource(module) for module in (recovery, replica, steps)}
    changed = {}
    for name in names:
        olds, news, _ = RULES[name]
        for old, new in [(olds, news)] if isinstance(olds, str) else zip(olds, news, strict=True):
            assert "".join(sources.values()).count(old) == 1, (
                f"the rule {name} is no longer written as `{old}`"
            )
            module = next(module for module, source in sources.items() if old in source)
            changed[module] = changed.get(module, sources[module]).replace(old, new)
    with ExitStack() as stack:
        for module, source in changed.items():
            stack.enter_context(patch.dict(vars(module)))
            exec(compile(source, module.__file__, "exec"), vars(module))
        yield

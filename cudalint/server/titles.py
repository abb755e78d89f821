"""The cost model's figures in a few words, for an action's title or a lens."""

import re
from collections.abc import Iterator

from cudalint.api.editing.values import Bounds, Gain, Offer

_NOTICEABLE = 1.1
_LONGEST_FORMULA = 30
_TRIP_COUNT = re.compile(r"\btrips_\w+")
_NOUNS = {
    "sectors": ("sector", "sectors"),
    "bank_conflicts": ("bank conflict", "bank conflicts"),
    "divergent_branches": ("divergent branch", "divergent branches"),
}


def title_of(offer: Offer, gain: Gain | None) -> str:
    """What follows the semicolon is the effect, which a rewrite may have begun to state."""
    action, _, own = offer.title.partition("; ")
    figures = list(_figures(gain, with_count=not own)) if gain else []
    effect = ", ".join(filter(None, [own, *figures])) or offer.effect
    return f"{action}; {effect}" if effect else action


def per_warp(bounds: Bounds) -> Iterator[str]:
    for metric, (one, many) in _NOUNS.items():
        formula, is_exact = bounds.per_warp[metric]
        # A trip count is named for its line, which moves while the figures still hold.
        loops, formula = set(_TRIP_COUNT.findall(formula)), _TRIP_COUNT.sub("trips", formula)
        if formula != "0" and len(formula) <= _LONGEST_FORMULA and len(loops) <= 1:
            sign = "" if is_exact else "\N{LESS-THAN OR EQUAL TO} "
            yield f"{sign}{formula} {one if formula == '1' else many} a warp"


def _figures(gain: Gain, *, with_count: bool) -> Iterator[str]:
    """At most one count, and one that helps to explain the speed."""
    is_faster, is_slower = gain.speedup >= _NOTICEABLE, gain.speedup <= 1 / _NOTICEABLE
    counts = {"sectors": gain.sectors, "bank conflicts": gain.bank_conflicts}
    changes = _rise if is_slower else _fall
    count = next(filter(None, (changes(noun, *each) for noun, each in counts.items())), "")
    if count and with_count:
        yield count
    if is_faster:
        yield f"predicted {_times(gain.speedup)} faster"
    elif is_slower:
        yield f"predicted {_times(1 / max(gain.speedup, 0.001))} slower"
    elif count:
        yield "predicted no faster"


def _fall(noun: str, before: int, after: int) -> str:
    if before <= after * _NOTICEABLE:
        return ""
    return f"{_times(before / after)} fewer {noun}" if after else f"no {noun}"


def _rise(noun: str, before: int, after: int) -> str:
    if after <= before * _NOTICEABLE:
        return ""
    return f"{_times(after / before)} more {noun}" if before else f"new {noun}"


def _times(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 10 else 1}f}".removesuffix(".0") + "x"

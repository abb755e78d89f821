"""The search for the best chain of rewrites: stage by stage, keeping two lines of attack open."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, Self, TypeVar

from cudalint.analysis.cost.events import Profile
from cudalint.search.model import Prediction

WORTHWHILE = 1.1
"""A kernel is left alone for any less, which the model could not tell from its own errors."""
_PRICE_OF_A_STEP = 1.04
"""Each rewrite makes the code harder to read, and has to pay for that."""
_WORTH_KEEPING = 1.5
"""A chain this much slower than the best may yet overtake it, as staging does once coarsened."""
_FACTORS = (2, 4, 8)
_MOST_ARRAYS = 3
_LOCAL_REWRITES = (
    *("use-float", "simplify-math", "distribute-branch", "pad-shared"),
    *("unroll", "unroll-unmerge", "add-restrict", "widen-index"),
)


class Variant(Protocol):
    @property
    def specs(self) -> tuple[str, ...]: ...
    @property
    def prediction(self) -> Prediction: ...
    @property
    def profile(self) -> Profile: ...
    def offered(self) -> Sequence[str]:
        """The specs that findings propose for it."""

    def then(self, spec: str) -> Self | None:
        """None if that is refused, or time has run out."""


_Variant = TypeVar("_Variant", bound=Variant)


def score(variant: Variant) -> float:
    return variant.prediction.cycles * _PRICE_OF_A_STEP ** len(variant.specs)


def explore(original: _Variant) -> list[_Variant]:
    """All that were tried, best first.

    The order suits what each rewrite needs: a loop is staged once it no longer stores, and
    coarsening comes last, since little else applies to what it leaves.
    """
    stages: list[Callable[[_Variant], Iterable[_Variant]]] = [
        _swapped,
        lambda each: _while_it_pays(each, "promote-register"),
        _locally_mended,
        _staged,
        _coarsened,
        _coarsened_across,
    ]
    found, beam = [original], [original]
    for stage in stages:
        fresh = [variant for each in beam for variant in stage(each)]
        found += fresh
        leaders = sorted((min(each, key=score) for each in (beam, fresh) if each), key=score)
        if fresh:
            beam = [each for each in leaders if score(each) <= score(leaders[0]) * _WORTH_KEEPING]
    return sorted(found, key=score)


def _tried(variant: _Variant, specs: Iterable[str]) -> Iterator[_Variant]:
    return (each for each in map(variant.then, specs) if each is not None)


def _swapped(variant: _Variant) -> Iterator[_Variant]:
    block, grid, _ = variant.profile.launching
    if block[1] > 1 or (grid and grid[1] > 1):
        yield from _tried(variant, ["swap-axes"])


def _while_it_pays(variant: _Variant, spec: str) -> Iterator[_Variant]:
    while (following := variant.then(spec)) is not None:
        yield following
        if following.prediction.cycles >= variant.prediction.cycles:
            return
        variant = following


def _locally_mended(variant: _Variant) -> Iterator[_Variant]:
    """Lines move as the text changes, so each rewrite picks its own place."""
    proposed = {each.partition(":")[0]: each for each in variant.offered()}
    for name in (each for each in _LOCAL_REWRITES if each in proposed):
        tried = list(_while_it_pays(variant, name))
        yield from tried
        variant = min([variant, *tried], key=score)


def _staged(variant: _Variant) -> Iterator[_Variant]:
    whole = variant.then("stage-shared")
    if whole is None:
        return
    yield whole
    loaded = (x.array for x in variant.profile.accesses if not x.is_shared and not x.is_write)
    arrays = [name for name in dict.fromkeys(loaded) if name.isidentifier()]
    if 1 < len(arrays) <= _MOST_ARRAYS and score(whole) >= score(variant):
        yield from _tried(variant, (f"stage-shared:array={name}" for name in arrays))


def _coarsened(variant: _Variant, skipped: str = "") -> Iterator[_Variant]:
    block, grid, _ = variant.profile.launching
    for axis, threads, blocks in zip("xyz", block, grid or (1, 1, 1), strict=True):
        for level, extent in (("", threads), (",level=block", blocks)):
            best = variant
            for factor in (each for each in _FACTORS if each <= extent and axis not in skipped):
                following = variant.then(f"coarsen:axis={axis},factor={factor}{level}")
                if following is None:
                    break
                yield following
                if following.prediction.cycles * _PRICE_OF_A_STEP > best.prediction.cycles:
                    break
                best = following


def _coarsened_across(variant: _Variant) -> Iterator[_Variant]:
    """Along a second axis, which gives each thread a tile."""
    last = variant.specs[-1] if variant.specs else ""
    if last.startswith("coarsen:axis="):
        yield from _coarsened(variant, last.removeprefix("coarsen:axis=")[0])

"""The variants that are worth costing, in the order in which they are."""

from collections.abc import Container, Iterator
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

from cudalint.analysis.architectures import MOST_THREADS_PER_BLOCK
from cudalint.analysis.domain.lanes import WARP_SIZE
from cudalint.search import chains
from cudalint.search.chains import Variant

FACTORS = (2, 4, 8, 16)
_THREAD_STRIDES = (None, 1, WARP_SIZE)
_BLOCK_STRIDES = (None, 2, 8)
_UNROLLINGS = ("unroll:factor=2", "unroll:factor=4", "unroll:factor=8", "unroll-unmerge:factor=2")
_RESIZINGS = (2, 4)

_Variant = TypeVar("_Variant", bound=Variant)


class Coarsening(NamedTuple):
    """A point in a heat map. Those that differ only in factor and stride share one."""

    base: str
    """The chain before it."""
    level: str
    axis: str
    factor: int
    stride: int | None
    """None is the rewrite's own choice."""

    @property
    def spec(self) -> str:
        level = ",level=block" * (self.level == "block")
        stride = f",stride={self.stride}" * (self.stride is not None)
        return f"coarsen:axis={self.axis},factor={self.factor}{level}{stride}"

    @property
    def family(self) -> tuple[str, str, str]:
        return self.base, self.level, self.axis


def coarsening_in(spec: str) -> Coarsening | None:
    """The last step of a chain, if that coarsens."""
    base, _, last = spec.rpartition("+")
    name, _, listed = last.partition(":")
    if name != "coarsen":
        return None
    given = dict(each.split("=") for each in listed.split(","))
    stride = int(given["stride"]) if "stride" in given else None
    return Coarsening(
        base, given.get("level", "thread"), given["axis"], int(given["factor"]), stride
    )


def variants_of(original: _Variant, known: Container[str] = ()) -> list[_Variant]:
    """What `optimize` would try, and then what only a card can rank and is not `known`."""
    found = chains.explore(original)
    plain = [each for each in found if not any(map(coarsening_in, each.specs))]
    staged = [each for each in plain if "stage-shared" in "".join(each.specs)]
    unstaged = [each for each in plain if each not in staged]
    bases = sorted([*staged[:1], *unstaged[:1]], key=chains.score)
    wanted = [(unstaged[0], each) for each in _resizings(unstaged[0])]
    wanted += [(base, each) for base in bases for each in _UNROLLINGS]
    leading = [x.family for each in found if (x := coarsening_in("+".join(each.specs)))]
    points = [(base, each) for base in bases for each in _coarsenings(base)]
    points.sort(key=lambda pair: [*leading, pair[1].family].index(pair[1].family))
    wanted += [(base, each.spec) for base, each in points]
    tried = (base.then(spec) for base, spec in wanted if "+".join((*base.specs, spec)) not in known)
    return [x for x in dict.fromkeys([*found, *tried]) if x is not None and x is not original]


def _resizings(base: Variant) -> Iterator[str]:
    """None leaves the launch as it is, or less than a warp along x where there was one."""
    block, grid, _ = base.profile.launching
    axes = zip("xy", block, grid or (0, 0), strict=False)
    for (axis, extent, blocks), factor in product(axes, _RESIZINGS):
        least = min(extent, WARP_SIZE) if axis == "x" else 1
        if extent % factor == 0 and extent // factor >= least:
            yield f"resize-block:axis={axis},factor={factor}"
        if extent > 1 and blocks % factor == 0 and prod(block) * factor <= MOST_THREADS_PER_BLOCK:
            yield f"resize-block:axis={axis},factor={factor},style=larger"


def _coarsenings(base: Variant) -> Iterator[Coarsening]:
    (block, grid, _), chain = base.profile.launching, "+".join(base.specs)
    for axis, threads, blocks in zip("xyz", block, grid or (1, 1, 1), strict=True):
        for stride, factor in product(_THREAD_STRIDES, FACTORS):
            period = factor * (stride or 1)
            # With no more threads than that, the stride is the rewrite's own.
            if threads % period == 0 and (stride is None or threads > period):
                yield Coarsening(chain, "thread", axis, factor, stride)
        for stride, factor in product(_BLOCK_STRIDES, FACTORS):
            if blocks >= factor * (stride or 1):
                yield Coarsening(chain, "block", axis, factor, stride)

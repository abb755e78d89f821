"""One module or package for each rewrite, whose docstring is its page in the manual.

Rewrites are imported on demand, since most runs of `check` need none.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from cudalint.errors import unknown_name

if TYPE_CHECKING:
    from cudalint.rewrites.rewrite import Rewrite

REWRITE_NAMES = (
    "coarsen",
    "unroll",
    "unroll-unmerge",
    "stage-shared",
    "swap-axes",
    "pad-shared",
    "distribute-branch",
    "promote-register",
    "add-restrict",
    "use-float",
    "simplify-math",
    "widen-index",
    "resize-block",
)


def rewrite_named(name: str) -> "Rewrite":
    if name not in REWRITE_NAMES:
        raise unknown_name("rewrite", name, REWRITE_NAMES)
    rewrite: Rewrite = import_module(f"{__name__}.{name.replace('-', '_')}").REWRITE
    return rewrite

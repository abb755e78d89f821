"""One module or package for each rewrite, whose docstring is its page in the manual.

Rewrites are imported on demand, since most runs of `check` need none.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from cudalint.errors import unknown_name

if TYPE_CHECKING:
    from cudalint.rewrites.rewrite import Rewrite

_PLANNED = (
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
)
_WRITTEN = {name.removesuffix(".py").replace("_", "-") for name in os.listdir(__path__[0])}
REWRITE_NAMES = tuple(name for name in _PLANNED if name in _WRITTEN)


def rewrite_named(name: str) -> "Rewrite":
    if name not in REWRITE_NAMES:
        raise unknown_name("rewrite", name, REWRITE_NAMES)
    rewrite: Rewrite = import_module(f"{__name__}.{name.replace('-', '_')}").REWRITE
    return rewrite

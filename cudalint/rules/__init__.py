"""One module for each rule. A module's docstring is that rule's page in the manual.

Rules are imported on demand, since they bring in the whole analysis.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from cudalint.rules.finding import Rule

Severity: TypeAlias = Literal["hint", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = ("hint", "warning", "error")

RULE_NAMES = (
    "uncoalesced-access",
    "bank-conflict",
    "divergent-branch",
    "global-accumulator",
    "double-promotion",
    "slow-math",
    "atomic-contention",
    "local-array",
    "partial-warp",
    "divergent-barrier",
    "shared-race",
    "missing-syncwarp",
    "invalid-launch",
    "index-overflow",
    "shared-reuse",
    "redundant-thread-work",
    "unroll-opportunity",
    "missing-restrict",
    "unused-suppression",
)
HINT_RULES = frozenset(RULE_NAMES[RULE_NAMES.index("shared-reuse") :])
"""Those that report nothing worse. Their fixes are never applied unasked."""
OFF_BY_DEFAULT = frozenset({"missing-restrict"})


def rule_named(name: str) -> "Rule":
    rule: Rule = import_module(f"{__name__}.{name.replace('-', '_')}").RULE
    return rule

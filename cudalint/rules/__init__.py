"""One module for each rule. A module's docstring is that rule's page in the manual."""

from cudalint.rules import bank_conflict, divergent_barrier, divergent_branch, uncoalesced_access
from cudalint.rules.finding import Finding, Rule, Severity

RULES = {
    module.RULE.name: module.RULE
    for module in (uncoalesced_access, bank_conflict, divergent_branch, divergent_barrier)
}

__all__ = ["RULES", "Finding", "Rule", "Severity"]

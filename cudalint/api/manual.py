"""The documentation of the rules and the rewrites."""

from cudalint.errors import unknown_name
from cudalint.rewrites import REWRITE_NAMES, rewrite_named
from cudalint.rules import OFF_BY_DEFAULT, RULE_NAMES, rule_named


def explain(name: str) -> str:
    """A rule's or a rewrite's page in the manual, as Markdown."""
    if name in REWRITE_NAMES:
        return f"# {name}\n\n{rewrite_named(name).manual}"
    if name not in RULE_NAMES:
        raise unknown_name("rule", name, (*RULE_NAMES, *REWRITE_NAMES))
    return f"# {name}\n\n{rule_named(name).manual}"


def rule_summaries() -> list[tuple[str, str, str]]:
    """Each rule's name, highest severity or `off`, and one-line summary."""
    return [
        (rule.name, "off" if rule.name in OFF_BY_DEFAULT else rule.severity, rule.summary)
        for rule in map(rule_named, RULE_NAMES)
    ]


def rewrite_summaries() -> list[tuple[str, str]]:
    """Each rewrite's name and one-line summary."""
    return [(each.name, each.summary) for each in map(rewrite_named, REWRITE_NAMES)]

"""The rules' own documentation."""

from cudalint.errors import unknown_name
from cudalint.rules import RULE_NAMES, rule_named


def explain(name: str) -> str:
    """A rule's page in the manual, as Markdown."""
    if name not in RULE_NAMES:
        raise unknown_name("rule", name, RULE_NAMES)
    return f"# {name}\n\n{rule_named(name).manual}"


def rule_summaries() -> list[tuple[str, str, str]]:
    """Each rule's name, highest severity and one-line summary."""
    return [(rule.name, rule.severity, rule.summary) for rule in map(rule_named, RULE_NAMES)]

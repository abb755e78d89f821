"""The rules' own documentation."""

from cudalint.errors import unknown_name
from cudalint.rules import RULES


def explain(name: str) -> str:
    """A rule's page in the manual, as Markdown."""
    if name not in RULES:
        raise unknown_name("rule", name, RULES)
    return f"# {name}\n\n{RULES[name].manual}"


def rule_summaries() -> list[tuple[str, str, str]]:
    """Each rule's name, highest severity and one-line summary."""
    return [(rule.name, rule.severity, rule.summary) for rule in RULES.values()]

"""Wording that the command line and the server share."""

from collections import Counter
from collections.abc import Iterable

from cudalint.api.report import Diagnostic


def shape_text(shape: tuple[int, int, int]) -> str:
    return "x".join(map(str, shape)).removesuffix("x1").removesuffix("x1")


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def explained(found: Diagnostic) -> list[str]:
    """Its lines, for where there is no frame round the code."""
    assumptions = (f"assumes {each}" for each in found.assumptions)
    return [*filter(None, [found.message, found.label]), *assumptions, f"help: {found.advice}"]


def counted(diagnostics: Iterable[Diagnostic]) -> str:
    """Such as "1 error, 2 hints"."""
    counts = Counter(each.severity for each in diagnostics)
    found = [plural(counts[each], each) for each in ("error", "warning", "hint") if each in counts]
    return ", ".join(found) or "no findings"

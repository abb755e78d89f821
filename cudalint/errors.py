"""The one exception that cudalint raises on purpose."""

from collections.abc import Iterable


class CudalintError(Exception):
    """Input that cannot be used. The message is one line, and names the cause."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> CudalintError:
    """Suggests the nearest of the `known` names, or else lists them."""
    from difflib import get_close_matches

    names = list(known)
    nearest = get_close_matches(name, names, n=1)
    hint = f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(names)}"
    return CudalintError(f"unknown {kind} `{name}`; {hint}")

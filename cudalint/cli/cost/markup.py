"""Building HTML and SVG. Text is escaped unless it is `Markup`, which only this module makes."""

from collections.abc import Iterable
from html import escape

from cudalint.cli.terminal import printable


class Markup(str):
    __slots__ = ()


def element(name: str, /, *children: str, **attributes: str | int | float | None) -> Markup:
    """`class_` is `class`, and `aria_label` is `aria-label`. One that is None is left out."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(printable(str(value)))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{pairs}>{joined(children)}</{name}>")


def joined(parts: Iterable[str], separator: str = "") -> Markup:
    safe = (x if isinstance(x, Markup) else escape(printable(x), quote=False) for x in parts)
    return Markup(separator.join(safe))


def prose(text: str) -> Markup:
    """With what is between backticks set as code."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        return joined([text])
    return joined(element("code", x) if number % 2 else x for number, x in enumerate(parts))

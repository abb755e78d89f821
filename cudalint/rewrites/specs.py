"""Reading `name[:key=value,...]`, and chains of those joined by `+`."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from cudalint.errors import CudalintError, unknown_name
from cudalint.rewrites import rewrite_named
from cudalint.rewrites.rewrite import Allowed, Arguments, Rewrite

_LINES = range(1, 10**9)
_MOST_DIGITS = 18


class Spec(NamedTuple):
    text: str
    rewrite: Rewrite
    arguments: Arguments


def parse_specs(texts: Iterable[str]) -> list[Spec]:
    return [_spec(link.strip()) for text in texts for link in text.split("+")]


def _spec(text: str) -> Spec:
    name, _, listed = text.partition(":")
    rewrite = rewrite_named(name.strip())
    allowed = {**rewrite.parameters, "line": _LINES}
    values: dict[str, Any] = {}
    for item in listed.split(",") if listed else ():
        key, _, value = (part.strip() for part in item.partition("="))
        if key not in allowed:
            raise unknown_name(f"`{rewrite.name}` parameter", key, allowed)
        if key in values:
            raise CudalintError(f"`{text}` gives `{key}` twice")
        values[key] = _value(key, value, allowed[key])
    return Spec(text, rewrite, Arguments(**values))


def _value(key: str, text: str, allowed: Allowed) -> int | str:
    if isinstance(allowed, type):
        if not text.replace("$", "_").isidentifier():
            raise CudalintError(f"`{key}` is a variable's name, not `{text}`")
        return text
    if isinstance(allowed, tuple):
        if text not in allowed:
            raise unknown_name(key, text, allowed)
        return text
    if not text.isdecimal() or len(text) > _MOST_DIGITS or int(text) not in allowed:
        limit = "" if allowed is _LINES else f" to {allowed[-1]}"
        raise CudalintError(f"`{key}` is a whole number from {allowed[0]}{limit}, not `{text}`")
    return int(text)

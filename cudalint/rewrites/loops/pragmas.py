"""The `#pragma unroll` above a loop."""

import re
from typing import NamedTuple

from cudalint.rewrites.loops.choosing import Chosen
from cudalint.source import Span

_UNROLL = re.compile(r"#\s*pragma\s+(?:(nounroll)|unroll)\b((?:(?!\s*/[/*]).)*)", re.DOTALL)


class UnrollPragma(NamedTuple):
    span: Span
    """Without any comment after it."""
    factor: str
    """As written; empty where it asks for all trips."""


def unroll_pragma_of(chosen: Chosen) -> UnrollPragma | None:
    for token in chosen.prefix:
        if found := _UNROLL.match(token.text):
            span = chosen.span.between(token.start, token.start + found.end())
            return UnrollPragma(span, "1" if found[1] else found[2].strip("() \t"))
    return None

"""Phrases that the rules on memory accesses share."""

from cudalint.analysis.domain.polynomial import Polynomial
from cudalint.analysis.trace import Access


def action(access: Access) -> str:
    """Such as "reading `tile`"."""
    array = f"`{access.name}`" if access.name else f"{access.region.space.value} memory"
    return f"{'writing' if access.is_write else 'reading'} {array}"


def distance(stride: Polynomial) -> str:
    """Such as "128 bytes" or "`4*n` bytes"."""
    if stride.constant is not None:
        return f"{abs(stride.constant)} bytes"
    text = str(-stride if str(stride).startswith("-") else stride)
    return "a run-time stride" if "?" in text else f"`{text}` bytes"

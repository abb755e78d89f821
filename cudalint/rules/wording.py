"""Phrases that findings share."""

from collections.abc import Iterable, Sequence

from cudalint.analysis.arguments import AS_LAUNCHED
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


def listed(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def condensed(assumptions: Iterable[str]) -> list[str]:
    """In order, with those about a launch's arguments made into one."""
    ordered = sorted(assumptions)
    arguments = [each.removesuffix(AS_LAUNCHED) for each in ordered if each.endswith(AS_LAUNCHED)]
    others = [each for each in ordered if not each.endswith(AS_LAUNCHED)]
    return [listed(arguments) + AS_LAUNCHED, *others] if arguments else others

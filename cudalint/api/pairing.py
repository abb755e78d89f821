"""Which kernels of two files are to be compared."""

from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.api.choosing import Found, Version, kernels_of, named
from cudalint.api.targets import Target
from cudalint.errors import CudalintError

_MOST_INSTANCES = 4


class Pair(NamedTuple):
    kernel: ir.Kernel
    versions: tuple[Version, Version] | None
    problem: str = ""
    instances: int = 1
    """How many the original has, of which only some may be paired."""


def pair_kernels(
    target: Target, other: Target, name: str | None, other_name: str | None
) -> list[Pair]:
    everything = kernels_of(target)
    others = everything if other is target else kernels_of(other)
    originals = named(everything, name, target.shown) if name else everything
    if other_name and len(originals) > 1:
        raise CudalintError("--against-kernel needs --kernel to say what it is compared with")
    pairs: list[Pair] = []
    for original in originals:
        if other_name:
            matches = named(others, other_name, other.shown)
        elif others is everything:
            matches = [each for each in others if each.kernel is original.kernel]
        else:
            matches = _counterparts(original, others, is_alone=len(everything) == 1)
        pairs += pair_instances(original, matches, other.shown)
    return pairs


def _counterparts(original: Found, others: list[Found], *, is_alone: bool) -> list[Found]:
    """Those of its name, and its parameters if that decides; or else the only kernel there is."""
    kernel = original.kernel
    same = [each for each in others if each.kernel.qualified_name == kernel.qualified_name]
    same = same or [each for each in others if each.kernel.name == kernel.name]
    alike = [each for each in same if each.signature == original.signature]
    return alike or same or (others if is_alone and len(others) == 1 else [])


def pair_instances(original: Found, matches: list[Found], against: str) -> Iterator[Pair]:
    kernel, versions, _ = original
    if not matches:
        advice = "name one with --against-kernel"
        yield Pair(kernel, None, f"{against} has no kernel of this name; {advice}")
        return
    other = matches[0]
    if not versions or not other.versions:
        culprit = other.kernel if versions else kernel
        yield Pair(kernel, None, f"`{culprit.name}` could not be read: {culprit.problem}")
        return
    by_name = {each.instance.name: each for each in other.versions}
    count = 1 if versions[0].instance.guessed else min(len(versions), _MOST_INSTANCES)
    for turn in range(count):
        position = turn * (len(versions) - 1) // max(count - 1, 1)
        version = versions[position]
        counterpart = (
            by_name.get(version.instance.name) or other.versions[position % len(other.versions)]
        )
        yield Pair(kernel, (version, counterpart), instances=len(versions))

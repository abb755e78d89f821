"""What the user gives: `--arg NAME=VALUE`, `--grid`, `--block` and `--shared`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from cudalint.errors import CudalintError
from cudalint.rewrites.rewrite import LaunchChange
from cudalint.verify.device import Shape
from cudalint.verify.layout import Numbers

GENERATORS = ("random", "normal", "zeros", "ones", "iota", "permutation", "sorted")

_ARRAY = re.compile(
    r"(?:(?P<low>[^\[]+?)\.\.(?P<high>[^\[]+)|(?P<word>[a-z]*))(?:\[(?P<count>\d+)\])?"
)


@dataclass(frozen=True)
class Contents:
    """How to fill an array."""

    generator: str = "random"
    bounds: tuple[float, float] | None = None
    """Both ends are included."""
    count: int | None = None
    numbers: Numbers | None = field(default=None, compare=False)


Argument: TypeAlias = int | float | Contents


@dataclass(frozen=True)
class GivenLaunch:
    grid: Shape | None = None
    block: Shape | None = None
    shared_bytes: int | None = None


@dataclass(frozen=True)
class Given:
    arguments: Mapping[str, Argument] = field(default_factory=dict)
    launches: tuple[GivenLaunch, GivenLaunch] = (GivenLaunch(), GivenLaunch())
    """For the original and the candidate."""
    relaunches: tuple[LaunchChange, ...] = ()
    """How rewrites changed the launch, for where the candidate's own code does not say."""


def parse_argument(name: str, text: str) -> Argument:
    """A number, a `.npy` file, or a generator or `LOW..HIGH`, either with an optional `[COUNT]`."""
    if text.endswith(".npy"):
        return _loaded(name, text)
    if (number := _number(text)) is not None:
        return number
    match = _ARRAY.fullmatch(text)
    count = int(match["count"]) if match and match["count"] else None
    if match and count != 0 and text and match["word"] in ("", *GENERATORS):
        return Contents(match["word"] or "random", None, count)
    if match and count != 0 and match["low"]:
        low, high = _number(match["low"]), _number(match["high"])
        if low is not None and high is not None and -np.inf < low <= high < np.inf:
            return Contents("random", (low, high), count)
    raise CudalintError(
        f"cannot read `{name}={text}`; give a number, a .npy file, LOW..HIGH or one of "
        f"{', '.join(GENERATORS)}, where an array may end in [COUNT]"
    )


def _number(text: str) -> int | float | None:
    if text in ("true", "false"):
        return int(text == "true")
    for read in (int, lambda each: int(each, 0), float):
        try:
            number: int | float = read(text)
        except ValueError:
            continue
        return number
    return None


def _loaded(name: str, path: str) -> Contents:
    try:
        numbers = np.load(path, allow_pickle=False)
    except OSError as error:
        raise CudalintError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    except (ValueError, EOFError):
        raise CudalintError(f"{path}: not a .npy file of numbers") from None
    if not isinstance(numbers, np.ndarray) or numbers.dtype.kind not in "biuf" or not numbers.size:
        raise CudalintError(f"{path}: `{name}` needs an array of integers or floats")
    return Contents(numbers=numbers.reshape(-1))

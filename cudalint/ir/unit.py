"""What one translation unit holds."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from cudalint.ir.nodes import Function
from cudalint.ir.types import Field
from cudalint.source import Span


class Instance(NamedTuple):
    """A plain kernel, or one instantiation of a template kernel."""

    function: Function
    name: str
    """With its template arguments, if any."""
    max_threads: int | None
    """From `__launch_bounds__`."""
    guessed: bool = False
    """Nothing instantiates the template, so its arguments are made up."""


class Kernel(NamedTuple):
    """One `__global__` definition."""

    name: str
    qualified_name: str
    name_span: Span
    span: Span
    instances: tuple[Instance, ...]
    problem: str | None = None
    """Why some or all of its instances are missing."""


class Mention(NamedTuple):
    """What one token in the text stands for."""

    span: Span
    role: Literal["declaration", "use", "other", "unknown"]
    """The first two are of a function, and `other` is a variable, a field or a type."""
    symbol: str = ""
    """The function's, or its template's."""
    definition: Span | None = None
    """Where the function's definition names it, if that is in this unit."""


class Unit(NamedTuple):
    path: str
    files: frozenset[str]
    """The user's files that the preprocessor entered."""
    kernels: tuple[Kernel, ...]
    launchers: tuple[Function, ...]
    """The functions that launch a kernel, directly or through one another."""
    records: Mapping[str, tuple[Field, ...]]
    """By the name of their type; empty unless layouts were asked for."""
    errors: tuple[str, ...] = ()
    """Clang's messages, before any repair."""
    mentions: tuple[Mention, ...] = ()
    """Of the name that was asked about."""

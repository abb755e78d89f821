"""`functools.cached_property` without the lock that it takes before Python 3.12."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")


class Remembered(Generic[_Value]):
    def __init__(self, work_out: Callable[[Any], _Value]) -> None:
        self._work_out = work_out
        self._name = work_out.__name__

    def __get__(self, owner: Any, _: type | None = None) -> _Value:
        value = owner.__dict__[self._name] = self._work_out(owner)
        return value

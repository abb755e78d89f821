"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from cudalint.analysis.launch_review import Launch
from cudalint.analysis.trace import Site, Trace
from cudalint.rewrites.subject import Subject
from cudalint.rules import SEVERITIES, Severity


class Finding(NamedTuple):
    severity: Severity
    site: Site
    message: str
    label: str
    """Why, in a few words that stand beside the code."""
    advice: str
    subject: str = ""
    """The array, say. A line gets one finding for each subject."""
    cost: float = 0
    """Ranks the findings of one rule at one place."""
    metrics: Mapping[str, int] = {}
    assumptions: frozenset[str] = frozenset()
    related: tuple[tuple[str, Site], ...] = ()
    fixes: tuple[str, ...] = ()
    """Specs to offer, unless they are refused. `{line}` stands for the line that is reported."""

    @property
    def weight(self) -> tuple[int, float]:
        return SEVERITIES.index(self.severity), self.cost


def no_findings(*_: object) -> Iterable[Finding]:
    return ()


class Rule(NamedTuple):
    name: str
    severity: Severity
    """The most that it reports."""
    check: Callable[[Trace], Iterable[Finding]]
    manual: str
    """Markdown, whose first line is a summary."""
    examine: Callable[[Trace, Subject], Iterable[Finding]] = no_findings
    """Like `check`, for what needs the text too."""
    needs_fix: bool = False
    """A finding is worth saying only with a fix, and is dropped if it is left with none."""
    check_launch: Callable[[Launch], Iterable[Finding]] = no_findings
    """Called for each launch in the file, valid or not, and for each chain of calls to it."""

    @property
    def summary(self) -> str:
        return self.manual.partition("\n")[0]

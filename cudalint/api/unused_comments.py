"""The `unused-suppression` rule: the names in a file's comments that silenced nothing."""

import re
from collections.abc import Container, Iterator, Sequence

from cudalint import ir
from cudalint.api.report import NO_BLOCK, Diagnostic, KernelStatus
from cudalint.api.suppressions import Comment, comments_in
from cudalint.api.targets import Target
from cudalint.errors import unknown_name
from cudalint.project.discovery import is_header
from cudalint.rewrites.macros import Macros
from cudalint.rules import RULE_NAMES
from cudalint.source import Span
from cudalint.source.lexing import LAUNCH_TEXT

RULE = "unused-suppression"

_CODE = re.compile(rb"\S|\Z")


def rules_named_in(target: Target) -> set[str]:
    comments = comments_in(target.project.sources[target.path])
    return {name for each in comments for name in each.names.values()}


def unused_comments(
    target: Target,
    kernels: Sequence[tuple[ir.Kernel, KernelStatus]],
    used: Container[Span],
    *,
    is_whole_file: bool,
) -> Iterator[Diagnostic]:
    source = target.project.sources[target.path]
    for comment in comments_in(source):
        at = _subject_of(comment, target)
        owners = [each for each in kernels if each[0].span.contains(at)]
        if RULE in comment.names.values() or not (owners or is_whole_file):
            continue
        for span, name in comment.names.items():
            if name not in RULE_NAMES:
                message = str(unknown_name("rule", name, RULE_NAMES))
            elif span in used or _may_vary(target, at):
                continue
            elif all(map(_is_settled, owners or kernels)) and (owners or _stands_alone(target)):
                message = f"`{name}` finds nothing here"
            else:
                continue
            yield _diagnostic(target, span, message, owners[0][0].name if owners else "")


def _subject_of(comment: Comment, target: Target) -> Span:
    """The first code on its line, or after it."""
    source = target.project.sources[target.path]
    found = _CODE.search(source.code, source.line_bounds(comment.span.start)[0])
    start = found.start() if found else comment.span.start
    return Span(target.path, start, start)


def _may_vary(target: Target, at: Span) -> bool:
    if Macros([target.project.sources[at.path]], ()).switches_of(at):
        return True
    return any(map(target.difference_between_builds, target.project.units_with(at.path)))


def _is_settled(owner: tuple[ir.Kernel, KernelStatus]) -> bool:
    kernel, status = owner
    return not status.reason and not any(each.guessed for each in kernel.instances)


def _stands_alone(target: Target) -> bool:
    path, project = target.path, target.project
    if is_header(path) or project.units_with(path) != [path]:
        return False
    others = (project.sources[each].code for each in project.reached_from(path) if each != path)
    return not any(b"__global__" in code or LAUNCH_TEXT.search(code) for code in others)


def _diagnostic(target: Target, span: Span, message: str, kernel: str) -> Diagnostic:
    source = target.project.sources[span.path]
    return Diagnostic(
        RULE,
        "hint",
        target.shown,
        *source.position(span.start),
        *source.position(span.end),
        kernel=kernel,
        message=message,
        metrics={},
        assumptions=(),
        fixes=(),
        label="this silences nothing",
        advice="remove the name, or the comment if it has no other",
        instance=kernel,
        block=NO_BLOCK,
        related=(),
    )

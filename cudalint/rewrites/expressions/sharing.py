"""Who else may use a helper whose text is edited."""

import os
import re

from cudalint import ir
from cudalint.rewrites.expressions.text import FunctionText
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span


def is_helper(text: FunctionText) -> bool:
    return not text.subject.kernel.span.contains(text.home.span)


def is_in_header(text: FunctionText) -> bool:
    """So units that have not been seen may compile it too."""
    return all(unit.path != text.home.span.path for unit, _ in text.subject.views)


def may_have_other_callers(text: FunctionText) -> bool:
    return is_helper(text) and (is_in_header(text) or _is_named_elsewhere(text, text.home))


def may_meet_a_host_compiler(text: FunctionText) -> bool:
    """Whether it may be compiled without nvcc, and so without CUDA's extra math functions."""
    words = text.code.words(text.code.span)
    is_for_host = "__host__" in words or not text.home.on_device
    return is_for_host and is_helper(text) and is_in_header(text)


def require_beside_kernel(subject: Subject, span: Span) -> None:
    """A file further away may belong to a library."""
    folder = os.path.join(os.path.dirname(subject.kernel.span.path), "")
    if not span.path.startswith(folder):
        raise RefusalError(span, "this helper is outside the kernel's folder, so it is not edited")


def require_all_instances_seen(text: FunctionText, span: Span) -> None:
    """Other code may instantiate a helper, or one that calls it, with any type at all."""
    subject, home = text.subject, text.home
    if not is_helper(text) or ">" not in home.symbol:
        return
    helpers = [each for each in subject.functions if not each.library and ">" in each.symbol]
    callers = (each for each in helpers if home in ir.reachable(each))
    if any(
        each.span.path != subject.kernel.span.path or _is_named_elsewhere(text, each)
        for each in callers
        if not subject.kernel.span.contains(each.span)
    ):
        reason = f"other code may instantiate `{home.name}` with types that have not been seen"
        raise RefusalError(span, reason)


def _is_named_elsewhere(text: FunctionText, helper: ir.Function) -> bool:
    """An operator is used without its name, so it may be used anywhere."""
    subject, word = text.subject, re.compile(rb"\b%s\b" % re.escape(helper.name.encode()))
    seen = [subject.kernel.span, *(each.span for each in subject.functions)]
    return not helper.name.isidentifier() or any(
        not any(span.contains(Span(path, *mention.span())) for span in seen)
        for path in subject.files
        if word.search(subject.sources[path].data)
        for mention in word.finditer(subject.sources[path].code)
    )

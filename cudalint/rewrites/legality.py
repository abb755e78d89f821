"""Checks that rewrites share. Each `require_` raises `RefusalError` at what stands in the way."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise

from cudalint import ir
from cudalint.analysis.cooperation import Cooperation, callee_of, cooperative_calls, reached
from cudalint.analysis.waiting import may_wait, may_wait_by_recursion
from cudalint.rewrites.code import Code
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span

_OF_THREADS = re.compile(
    r"threadIdx|blockIdx|blockDim|gridDim|volatile|asm|__asm(?:__)?|cooperative_groups|cg"
    r"|atomic\w+|__(?:sync|shfl|ballot|any|all|match|reduce|activemask|shared|threadfence)\w*"
)
_PLAIN_BODY = re.compile(
    r"[-+*/%()<\s]*(?:(?:\.?\d[\w.]*|(?:unsigned|char|short|int|long|float|double)\b)[-+*/%()<\s]*)*"
)
_MOST_NODES = 15_000
_DEEPEST_NESTING = 100
_NESTING = (ir.Block, ir.If, ir.Loop, ir.Switch, ir.Case)


def size_of(kernel: ir.Kernel) -> int:
    """In nodes, of its own body in its largest instance."""
    return max((len([*ir.nodes_in([each.function])]) for each in kernel.instances), default=0)


def require_manageable(kernel: ir.Kernel) -> None:
    """The work of a rewrite grows faster than the kernel does."""
    if size_of(kernel) > _MOST_NODES:
        reason = f"the kernel has over {_MOST_NODES:,} operations and operands, which is the limit"
        raise RefusalError(kernel.name_span, reason)
    level: list[ir.Node] = [x.function.body for x in kernel.instances[:1] if x.function.body]
    for _ in range(_DEEPEST_NESTING):
        below = (child for each in level for child in ir.children(each))
        level = [each for each in below if isinstance(each, _NESTING)]
    if level:
        reason = f"statements are nested over {_DEEPEST_NESTING} deep here, which is the limit"
        raise RefusalError(level[0].span, reason)


def require_parsed(subject: Subject) -> None:
    """Every instance, with all of its helpers."""
    for _, kernel in subject.views:
        if kernel.problem:
            raise RefusalError(kernel.name_span, f"the kernel cannot be read: {kernel.problem}")
    for function in subject.functions:
        for loss in function.losses:
            raise RefusalError(loss.span, f"this code cannot be read: {loss.reason}")
    for node in ir.nodes_in(each for each in subject.functions if not each.library):
        if isinstance(node, ir.Switch) and _has_an_opening_statement(subject.code_at(node.span)):
            reason = "this code cannot be read: a statement in the brackets of a `switch`"
            raise RefusalError(node.span, reason)


def require_modelled(*nodes: ir.Node) -> None:
    """Nothing that they may run could do just anything."""
    for node, at, owner in reached(*nodes):
        if problem := _unmodelled(node):
            place = at if owner is None or owner.library else node.span
            raise RefusalError(place, f"{problem} could do anything")


def require_no_goto(*nodes: ir.Node) -> None:
    for node in (each for root in nodes for each in ir.walk(root)):
        if isinstance(node, ir.Label) or (isinstance(node, ir.Jump) and node.keyword == "goto"):
            raise RefusalError(node.span, "`goto` and its labels cannot be moved or copied")


def require_no_cooperation(
    nodes: Iterable[ir.Node], *, allowed: Container[Cooperation] = (), because: str
) -> None:
    for at, function, kind in cooperative_calls(*nodes):
        if kind not in allowed:
            raise RefusalError(at, f"`{function.name}` is {kind.value}, {because}")


def require_no_waiting(subject: Subject, *nodes: ir.Node, because: str) -> None:
    for node, at, _ in reached(*nodes):
        if (callee := callee_of(node)) and may_wait_by_recursion(callee, subject.effects):
            raise RefusalError(at, f"`{callee.name}` may wait for another thread, {because}")
        if isinstance(node, ir.Loop) and may_wait(node, subject.effects):
            raise RefusalError(node.span, f"this loop may wait for another thread, {because}")


def require_no_directives(code: Code, span: Span) -> None:
    """But for pragmas, and `#if 0`."""
    for token in code.within(span):
        if token.directive.startswith(("if", "el", "endif")):
            reason = "under other macros this `#if` gives code that has not been seen"
        elif token.directive not in ("", "pragma"):
            reason = f"code cannot be moved or copied across this `#{token.directive}`"
        else:
            continue
        raise RefusalError(span.between(token.start, token.end), reason)


def require_written_out(code: Code, span: Span, text: str) -> None:
    """That `span` starts with the token `text`, which a macro did not put there."""
    if not code.span.contains(span) or code.spelling(span)[:1] != [text]:
        raise RefusalError(span, f"this `{text}` is inside a macro, whose body is never edited")


def require_harmless_arms(subject: Subject) -> None:
    """That no `#if` in a helper could bring in anything that has to do with other threads."""
    for function in _helpers(subject):
        code = subject.code_at(function.span)
        for arm in _conditionals(code):
            seen = {node.span.start for node in ir.nodes_in([function])}
            unseen = [
                part
                for part in _arms_of(code, arm)
                if not any(part.start <= start < part.end for start in seen)
            ]
            for part in unseen:
                if word := next(filter(_OF_THREADS.fullmatch, sorted(code.words(part))), None):
                    raise RefusalError(part, f"this inactive `#if` arm uses `{word}`")


def macro_assumptions(subject: Subject, span: Span) -> list[str]:
    """For the macros that `-D` can turn into other code, at `span` or in the kernel's helpers.

    One that is a number or a type's name under every definition can only choose among helpers.
    """
    macros = subject.macros
    words, switches = subject.code.words(span), set()
    for function in _helpers(subject):
        code = subject.code_at(function.span)
        words |= code.words(function.span)
        switches |= set(macros.switches_of(function.span)) - set(macros.switches_of(span))
        for arm in _conditionals(code):
            switches |= set(macros.switches_of(arm._replace(start=arm.end - 1)))
    switches |= {
        name
        for name in macros.switchable(words)
        if not all(_PLAIN_BODY.fullmatch(each.body) for each in macros.definitions[name])
    }
    found = [f"no other -D or --arch changes {_listed(switches)}"] if switches else []
    if macros.has_conditionals and (names := set(_with_unseen_definitions(subject))):
        found.append(f"no other -D makes a call reach another definition of {_listed(names)}")
    return found


def _has_an_opening_statement(switch: Code) -> bool:
    """As in `switch (int t = f(); t)`, which the front end misses inside a macro."""
    macros = (switch.macros.definitions.get(word, ()) for word in switch.words(switch.span))
    texts = [switch.spelling(switch.span), *(each.tokens for own in macros for each in own)]
    return any(
        ";" in _in_brackets(text[at + 1 :])
        for text in texts
        for at, word in enumerate(text)
        if word == "switch"
    )


def _in_brackets(tokens: Iterable[str]) -> Iterator[str]:
    """Up to the `)` that matches the first."""
    depth = 0
    for text in tokens:
        if not (depth := depth + (text == "(") - (text == ")")):
            return
        yield text


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))


def _with_unseen_definitions(subject: Subject) -> Iterator[str]:
    """The helpers that have overloads or specialisations, among which even a number may choose."""
    seen = Counter(function.name for function in _helpers(subject))
    for name, count in seen.items():
        word = re.escape(os.fsencode(name))
        pattern = re.compile(rb"(?<![\w.>])%s\s*(?:<[^;{}()]*>\s*)?\([^;{()]*\)[\s\w]*\{" % word)
        files = (subject.sources[path].data for path in subject.files)
        if sum(len(pattern.findall(data)) for data in files if name.encode() in data) > count:
            yield name


def _unmodelled(node: ir.Node) -> str:
    if isinstance(node, ir.Opaque):
        return node.reason
    if isinstance(node, ir.Launch):
        return "a launch from a kernel"
    callee = callee_of(node)
    if isinstance(node, ir.Call) and (callee is None or callee.is_virtual):
        return "a virtual call" if callee else "a call through a pointer"
    if isinstance(node, ir.Construct | ir.Initializer | ir.Call):
        is_made = not isinstance(node, ir.Call) or (callee and not callee.result.element)
        is_unseen = isinstance(node, ir.Initializer) or not (callee and callee.body)
        lifetime = node.type.lifetime if is_made else ir.Lifetime.PLAIN
        if lifetime is ir.Lifetime.HIDDEN or (lifetime is not ir.Lifetime.PLAIN and is_unseen):
            return f"making or destroying a `{node.type.name}`"
    if isinstance(node, ir.Call) and callee and _may_call_back(node, callee):
        return f"`{callee.name}`, through the object that it is given,"
    is_trivial = isinstance(node, ir.Construct) and not node.arguments
    if callee and not callee.library and not callee.body and not is_trivial:
        return f"`{callee.name}`, whose body is not in this file or its headers,"
    return ""


def _may_call_back(call: ir.Call, callee: ir.Function) -> bool:
    """As `std::for_each` does, whose stub has no body to show it."""
    is_stub = callee.library and not callee.body
    is_algorithm = is_stub and os.path.basename(callee.span.path) == "algorithm"
    has_object = any(each.type.kind is ir.Kind.RECORD for each in call.arguments)
    return has_object and (is_algorithm or (is_stub and callee.name == "apply"))


def _helpers(subject: Subject) -> Iterator[ir.Function]:
    by_place = {each.span: each for each in subject.functions if not each.library and each.body}
    return (each for span, each in by_place.items() if not subject.kernel.span.overlaps(span))


def _conditionals(code: Code) -> Iterator[Span]:
    """Each outermost one, from its `#if` to its `#endif`."""
    depth = start = 0
    for token in code.tokens:
        if token.directive.startswith("if"):
            start, depth = start if depth else token.start, depth + 1
        elif token.directive == "endif" and depth and not (depth := depth - 1):
            yield code.span.between(start, token.end)


def _arms_of(code: Code, conditional: Span) -> Iterator[Span]:
    marks = [t for t in code.within(conditional) if t.directive.startswith(("if", "el", "endif"))]
    for opening, closing in pairwise(marks):
        if inside := code.positions(conditional.between(opening.end, closing.start)):
            yield code.span_of(inside)

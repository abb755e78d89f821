"""Exchanging x and y where the kernel reads its built-in variables."""

from collections import defaultdict
from collections.abc import Iterator

from cudalint import ir
from cudalint.analysis.cooperation import reached
from cudalint.rewrites.code import Code
from cudalint.rewrites.macros import PASTE, Macros
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.steps import Branch, Plain, step_at
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit

_BUILTINS = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_OTHER = {"x": "y", "y": "x"}


def swapped_indices(subject: Subject) -> list[Edit]:
    code, edits = subject.code, {}
    for node, at, owner in reached(*subject.bodies):
        if isinstance(node, ir.AddressOf) and isinstance(node.operand, ir.Builtin):
            raise RefusalError(at, f"any axis of `{node.operand.name}` may be read by this address")
        if not isinstance(node, ir.Builtin) or node.axis >= len(_OTHER) or node.span in edits:
            continue
        letter = "xy"[node.axis]
        name = f"`{node.name}.{letter}`"
        if owner and not code.span.contains(node.span):
            advice = "" if owner.library else "; pass it as an argument"
            raise RefusalError(at, f"{name} is read inside `{owner.name}`{advice}")
        is_here = code.span.contains(node.span)
        if not is_here or not (edit := _swapped(code, node.span, node.name, letter)):
            reason = f"{name} is read here without being written out, so it cannot be replaced"
            raise RefusalError(node.span if is_here else at, reason)
        edits[node.span] = edit
    if not edits:
        raise RefusalError(subject.kernel.name_span, "the kernel reads neither x nor y")
    namesakes = [
        node
        for node in ir.nodes_in(subject.functions)
        if isinstance(node, ir.Name) and node.variable.name in _BUILTINS
    ]
    for node in namesakes:
        if any(span.contains(node.span) for span in edits):
            raise RefusalError(node.span, "this names both a built-in variable and one of yours")
    builtins = set(_BUILTINS) - {node.variable.name for node in namesakes}
    return list(dict.fromkeys([*edits.values(), *_wherever_written(code, builtins)]))


def require_all_arms_seen(subject: Subject) -> None:
    """An arm of `if constexpr` that every instance discards is as unknown as one of `#if`."""
    for span in _unseen_arms(subject, subject.code):
        raise RefusalError(span, "no instantiation that was found is seen to reach this code")


def discarded_in_helpers(subject: Subject) -> Iterator[str]:
    """What must be assumed where `-D`, or an unknown template argument, could choose other arms."""
    if not subject.macros.has_conditionals and not any(each.guessed for each in subject.instances):
        return
    helpers = {each.span: each.name for each in subject.functions if each.body and not each.library}
    for span, name in helpers.items():
        if any(_unseen_arms(subject, subject.code_at(span))):
            yield f"no other -D or template argument changes what `if constexpr` keeps of `{name}`"


def _unseen_arms(subject: Subject, code: Code) -> Iterator[Span]:
    branches = defaultdict(list)
    for node in ir.nodes_in(subject.functions) if "constexpr" in code.spelling(code.span) else ():
        if isinstance(node, ir.If) and code.span.contains(node.span):
            branches[node.span.start].append(node)
    for start, nodes in branches.items():
        if code[code.position(start) + 1].text != "constexpr":
            continue
        step = step_at(code, start, nodes)
        if isinstance(step, Branch):
            yield from (arm.span for arm in step.arms if isinstance(arm, Plain) and not arm.nodes)
        else:
            yield step.span


def _swapped(code: Code, span: Span, builtin: str, letter: str) -> Edit | None:
    spelling, other = code.spelling(span), _OTHER[letter]
    macros = code.macros
    if any(each.contains(span) and PASTE in code.words(each) for each in code.invocations):
        return None
    if builtin in macros or letter in macros or other in macros:
        return None
    if spelling[-3:] == [builtin, ".", letter] and spelling[:-3] in ([], ["::"]):
        return Edit(span._replace(start=span.end - 1), other)
    if len(spelling) != 1 or not _stands_for(macros, spelling[0], builtin, letter):
        return None
    twins = (name for name in macros.definitions if _stands_for(macros, name, builtin, other))
    # One that the kernel uses already is surely defined there.
    twin = next((name for name in twins if name in code.spelling(code.span)), None)
    return Edit(span, twin or f"{builtin}.{other}")


def _stands_for(macros: Macros, name: str, builtin: str, letter: str) -> bool:
    """As after `#define TX threadIdx.x`."""
    definitions = macros.definitions.get(name, [])
    bodies = ([token for token in each.tokens if token not in "()"] for each in definitions)
    is_plain = bool(definitions) and not macros.takes_arguments(name)
    return is_plain and all(body == [builtin, ".", letter] for body in bodies)


def _wherever_written(code: Code, builtins: set[str]) -> Iterator[Edit]:
    """The tree has no node for those in a macro's argument that this build drops."""
    for at, token in enumerate(code.tokens):
        if token.text in builtins and code[at - 1].text not in (".", "->", "::"):
            span, letter = code.span_of(range(at, at + 3)), code[at + 2].text
            if letter in _OTHER and (edit := _swapped(code, span, token.text, letter)):
                yield edit

"""What a loop may become in a build, or an instance of a template, that has not been seen."""

from collections import defaultdict
from collections.abc import Iterator

from cudalint import ir
from cudalint.analysis.cooperation import callee_of, reached
from cudalint.rewrites.legality import macro_assumptions
from cudalint.rewrites.loops.choosing import Chosen
from cudalint.rewrites.steps import Branch, Plain, step_at
from cudalint.source import Span

_INTEGER_WORDS = frozenset({"unsigned", "char", "short", "int", "long"})


def reliance_on_macros(chosen: Chosen) -> tuple[str, ...]:
    """For a rewrite that is legal because of what the loop does not do."""
    kernel = chosen.subject.kernel.span
    span = chosen.loop.span if chosen.is_in_kernel else kernel._replace(end=kernel.start)
    return tuple(macro_assumptions(chosen.subject, span))


def reliance_on_independence(chosen: Chosen) -> tuple[str, ...]:
    """For one that is legal because threads never meet in the loop."""
    subject, owner = chosen.subject, chosen.occurrences[0].owner
    found = list(reliance_on_macros(chosen))
    for arm in discarded_arms(chosen):
        code = subject.code_at(arm)
        if "(" in {*code.spelling(arm), *code.words(arm)}:
            place = f"what `if constexpr` discards at line {subject.line_of(arm)}"
            found.append(f"no build uses {place} for a barrier or a warp operation")
    if _may_call_others_elsewhere(chosen):
        found.append(f"no other instance of `{owner.name}` has a barrier or a warp operation")
    return tuple(dict.fromkeys(found))


def reliance_on_types(chosen: Chosen) -> tuple[str, ...]:
    """For a test that is written to suit the types of the variables in the loop's head."""
    code, macros = chosen.code, chosen.subject.macros
    heads = (part for node in chosen.nodes for part in (node.condition, node.step) if part)
    named = {n.variable for part in heads for n in ir.walk(part) if isinstance(n, ir.Name)}
    declarations = (each.span for each in named if code.span.contains(each.span))
    words = {word for span in declarations for word in code.words(span)}
    types = [
        name for name in macros.switchable(words) if macros.hidden_tokens([name]) & _INTEGER_WORDS
    ]
    return tuple(f"no other -D changes the type `{name}`" for name in types)


def discarded_arms(chosen: Chosen) -> Iterator[Span]:
    """Those of an `if constexpr`, in the loop or its helpers, that no instance keeps."""
    branches = defaultdict(list)
    for node, _, owner in reached(*chosen.repeated):
        if isinstance(node, ir.If) and not (owner and owner.library):
            branches[owner.span if owner else chosen.code.span, node.span.start].append(node)
    for (home, start), nodes in branches.items():
        code = chosen.code if home == chosen.code.span else chosen.subject.code_at(home)
        if code[code.position(start) + 1].text == "constexpr":
            step = step_at(code, start, nodes)
            if isinstance(step, Branch):
                yield from (a.span for a in step.arms if isinstance(a, Plain) and not a.nodes)
            else:
                yield step.span


def _may_call_others_elsewhere(chosen: Chosen) -> bool:
    """Whether another kernel may give a template helper, say, its own functor to call."""
    subject = chosen.subject
    callees = (callee_of(node) for part in chosen.repeated for node in ir.walk(part))
    calls = any(callee and not callee.library for callee in callees)
    is_in_header = all(unit.path != chosen.span.path for unit, _ in subject.views)
    kernels = sum(subject.sources[path].data.count(b"__global__") for path in subject.files)
    return chosen.is_in_template_helper and calls and (is_in_header or kernels > 1)

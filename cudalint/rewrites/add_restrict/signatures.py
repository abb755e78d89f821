"""Where the qualifier goes, in the kernel's definition and in its prototypes."""

from collections.abc import Iterator, Sequence

from cudalint import ir
from cudalint.rewrites.code import Code
from cudalint.rewrites.declarators import RESTRICT
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit

_QUALIFIERS = ("const", "volatile")


def qualifying(subject: Subject, parameter: ir.Variable) -> Edit | None:
    code = subject.code
    if not code.span.contains(parameter.span) or code.is_in_macro(parameter.span):
        return None
    positions = _before_default(code, code.positions(parameter.span))
    if len(positions) < 2 or code[positions[-1]].text != parameter.name:
        return None
    # A template's `T pointer` may be no pointer in an instance that has not been seen.
    is_template = any(each.name != subject.kernel.name for each in subject.instances)
    if plain := _after_star(code, positions):
        return plain
    is_alias = code[positions[-2]].is_word and not code.words(parameter.span) & RESTRICT
    is_alias &= not parameter.type.was_array and "(*" not in parameter.type.name
    return _before(code, positions[-1]) if is_alias and not is_template else None


def edits_in_prototypes(subject: Subject, parameters: Sequence[ir.Variable]) -> Iterator[Edit]:
    """One that cannot be edited is left: with or without the qualifier, it is the same function."""
    all_parameters = subject.instances[0].function.parameters
    home, usage = subject.kernel.name_span, subject.usage
    mentions = [each for caller in usage.callers for each in caller.unit.mentions]
    symbols = {each.symbol for each in mentions if each.span == home}
    for span in sorted(
        {
            each.span
            for each in mentions
            if each.role == "declaration" and each.symbol in symbols
            if each.definition in (None, home) and each.span != home
        }
    ):
        source = subject.sources[span.path]
        code = subject.code_at(Span(span.path, span.start, len(source.data)))
        if code[1].text != "(" or span.path in usage.strangers:
            continue
        declared = code.split(range(2, code.partner(1)), ",")
        if len(declared) == len(all_parameters):
            parts = (declared[all_parameters.index(each)] for each in parameters)
            yield from filter(None, (_after_star(code, _before_default(code, p)) for p in parts))


def _before_default(code: Code, positions: range) -> range:
    return code.split(positions, "=")[0]


def _after_star(code: Code, positions: range) -> Edit | None:
    """For `T* name`, `T* const name` or `T*`."""
    words = [code[at].text for at in positions]
    if "*" not in words or any(code[at].directive for at in positions):
        return None
    rest = [
        each for each in words[len(words) - words[::-1].index("*") :] if each not in _QUALIFIERS
    ]
    if not rest:
        end = code[positions[-1]].end
        return Edit(code.span.between(end, end), " __restrict__")
    is_name = rest == words[-1:] and code[positions[-1]].is_word
    is_plain = is_name and rest[0] not in RESTRICT and rest[0] not in code.macros
    return _before(code, positions[-1]) if is_plain else None


def _before(code: Code, position: int) -> Edit:
    start = code[position].start
    return Edit(code.span.between(start, start), "__restrict__ ")

"""The edits that put accumulators in registers round one loop."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cudalint import ir
from cudalint.analysis.accumulators import mentions_of
from cudalint.analysis.cooperation import callee_of
from cudalint.rewrites.promote_register.planning import Promotion, is_in_block, statement_span
from cudalint.rewrites.promote_register.spelling import is_operand
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit

_ROLES = {"+": "sum", "-": "sum", "*": "product"}


def edits_for(subject: Subject, group: Sequence[Promotion]) -> list[Edit]:
    return _Writer(subject, group).edits()


class _Writer:
    def __init__(self, subject: Subject, group: Sequence[Promotion]) -> None:
        self._group = group
        self._chosen, self._body = group[0].chosen, group[0].accumulator.body
        self._code, self._layout = subject.code, self._chosen.layout
        self._names = subject.names()
        self._edits: list[Edit] = []
        self._before: list[str] = []
        self._after: list[str] = []
        self._beside: dict[Span, tuple[ir.Node, list[str], list[str]]] = {}
        """For a statement in the loop, what comes before and after it."""
        self._flags: dict[str, str] = defaultdict(lambda: self._names.fresh("runs"))
        guards = {each.guard for each in group}
        guard = guards.pop()
        is_shared = not guards and guard and guard.may_skip_loop
        self._wrapper = guard.text if guard and is_shared else ""

    def edits(self) -> list[Edit]:
        self._move_definitions()
        for promotion in self._group:
            self._promote(promotion)
        for node in ir.walk(self._group[0].loop):
            if isinstance(node, ir.Return):
                self._surround(node, self._after, [])
        for span, (node, before, after) in self._beside.items():
            edit = self._with_neighbours(node, span, before, after)
            self._edits = [each for each in self._edits if not span.contains(each.span)] + [edit]
        whole = self._with_neighbours(
            self._group[0].loop, self._chosen.span, self._before, self._after, self._wrapper
        )
        outside = [each for each in self._edits if not whole.span.contains(each.span)]
        return outside + self._layout.replacing(whole.span, [whole.text])

    def _move_definitions(self) -> None:
        """Those in the loop that the addresses are made of."""
        code, loop = self._code, self._group[0].loop
        needed = {each.span: each for one in self._group for each in one.stretch.definitions}
        declared = [n.variable.name for n in self._body.nodes if isinstance(n, ir.Declare)]
        for _, declaration in sorted(needed.items()):
            name, span = declaration.variable.name, statement_span(code, self._body, declaration)
            elsewhere = code.words(code.span._replace(end=span.start)) | code.words(
                code.span._replace(start=loop.span.end)
            )
            staying = set(declared) - {each.variable.name for each in needed.values()}
            inner = {n.variable.name for n in ir.walk(loop) if isinstance(n, ir.Declare)}
            is_own = declared.count(name) == 1 and name not in elsewhere
            is_free = not code.free_words(span) & inner & staying
            is_free &= bool(self._wrapper) or not code.words(span) & {"/", "%"}
            if not is_own or not is_free or not is_in_block(code, self._body, declaration):
                raise RefusalError(span, f"declare `{name}` before the loop first")
            span = self._with_remarks(span)
            self._before += self._layout.lines(code.text(span), span.start)
            gap = re.compile(r"\s*").match(code.source.latin1, span.end)
            self._edits.append(Edit(span._replace(end=gap.end() if gap else span.end), ""))

    def _promote(self, promotion: Promotion) -> None:
        name, element, guard = self._name_for(promotion), promotion.text, promotion.guard
        condition = ""
        if promotion.seed:
            self._start_from_seed(promotion, promotion.seed, name)
        elif guard and (self._wrapper or not guard.tests):
            self._before.append(f"{promotion.type or 'auto'} {name} = {element};")
        elif not promotion.type:
            raise RefusalError(promotion.accumulator.place.span, "this type cannot be spelt")
        else:
            self._before.append(f"{promotion.type} {name}{{}};")
            if guard:
                if guard.text not in self._flags:
                    self._before.insert(-1, f"const bool {self._flags[guard.text]} = {guard.text};")
                condition = self._flags[guard.text]
                self._before.append(f"if ({condition}) {name} = {element};")
        if promotion.flagged:
            condition = self._names.fresh(f"{name}_changed")
            self._before.append(f"bool {condition} = false;")
        is_lazy = not guard and not promotion.seed
        loaded = self._flag_writes(promotion, name, condition, is_lazy=is_lazy)
        for mention in promotion.stretch.mentions:
            if promotion.seed and promotion.seed.span.contains(mention.span):
                continue
            is_ready = not is_lazy or any(each.contains(mention.span) for each in loaded)
            text = name if is_ready else f"({condition} ? {name} : {element})"
            is_glued = self._code.source.latin1[mention.span.start - 1].isalnum()
            self._edits.append(Edit(mention.span, " " * is_glued + text))
        self._after.append(f"{f'if ({condition}) ' * bool(condition)}{element} = {name};")

    def _flag_writes(
        self, promotion: Promotion, name: str, flag: str, *, is_lazy: bool
    ) -> list[Span]:
        spans = []
        for statement in promotion.flagged:
            update = statement.expression
            is_plain = isinstance(update, ir.Assign) and not update.operator
            reads = not is_plain or mentions_of(promotion.accumulator.place, [update])[1:]
            load = [f"if (!{flag}) {name} = {promotion.text};"] if is_lazy and reads else []
            spans.append(self._surround(statement, load, [f"{flag} = true;"]))
        return spans

    def _start_from_seed(self, promotion: Promotion, seed: ir.Assign, name: str) -> None:
        """`c[i] *= beta;` becomes `float sum = c[i] * beta;`."""
        code, declaration = self._code, f"{promotion.type} {name}"
        if not seed.operator:
            self._edits.append(Edit(seed.target.span, declaration))
            return
        sign = code.position(seed.target.span.end)
        end = statement_span(code, self._body, self._body.ancestors(seed)[1]).end
        value = code.span_of(range(sign + 1, code.position(end) - 1))
        start = seed.target.span._replace(end=seed.target.span.start)
        self._edits.append(Edit(start, f"{declaration} = "))
        self._edits.append(Edit(code.span_of(range(sign, sign + 1)), seed.operator))
        if code.source.latin1[value.start - 1] == "=" or not is_operand(code, value, seed.value):
            self._edits.append(Edit(value._replace(end=value.start), "("))
            self._edits.append(Edit(value._replace(start=value.end), ")"))

    def _name_for(self, promotion: Promotion) -> str:
        place = promotion.accumulator.place
        role = next(self._roles(place), "value")
        array = promotion.accumulator.array.field or promotion.accumulator.array.root
        field = f"_{place.name}" if isinstance(place, ir.Member) and place.name else ""
        is_alone = len(self._group) == 1
        roots = {each.accumulator.array for each in self._group}
        short = [role] if is_alone else [role + field] if field and len(roots) == 1 else []
        return self._names.fresh(*short, f"{array.lower()}{field}_{role}")

    def _roles(self, place: ir.Expression) -> Iterator[str]:
        update = self._body.ancestors(place)[1]
        callee = callee_of(update)
        if isinstance(update, ir.Assign):
            value = update.value
            operator = update.operator or (value.operator if isinstance(value, ir.Binary) else "")
        else:
            operator = callee.name[-2] if callee else "+"
        if operator in _ROLES:
            yield _ROLES[operator]

    def _surround(self, node: ir.Statement, before: list[str], after: list[str]) -> Span:
        span = statement_span(self._code, self._body, node)
        self._beside[span] = (node, before, after)
        return span

    def _with_neighbours(
        self, node: ir.Node, span: Span, before: list[str], after: list[str], test: str = ""
    ) -> Edit:
        """The statement at `span` as edited, between other statements, all under `test`."""
        code, layout = self._code, self._layout
        needs_braces = not is_in_block(code, self._body, node)
        span = self._with_remarks(span) if not needs_braces or self._is_last(span) else span
        first = next(each for each in code.within(span) if not each.directive)
        margin = layout.margin_at(first.start)
        if not layout.starts_line(first.start) and not needs_braces:
            margin += layout.indent
        own = layout.lines_under(code.text(span, self._edits), layout.margin_at(first.start))
        lines = [*before, *own, *after]
        if test:
            lines = layout.braced([f"if ({test})"], lines)
            needs_braces &= code[code.position(span.end)].text == "else"
        previous = code[code.position(span.start) - 1]
        gap = span.between(previous.end, span.start)
        if needs_braces and not code.comments(gap) and previous.text in (")", "else", "do"):
            holder = self._body.ancestors(node)[1].span.start
            margin = layout.margin_at(holder if previous.text == ")" else previous.start)
            text = layout.joined(layout.braced([""], lines), margin)
            return Edit(span._replace(start=previous.end), text)
        if needs_braces:
            lines = layout.braced([], lines)
        elif code[code.position(span.start)].directive and layout.starts_line(span.start):
            # A pragma may stand further left than its loop.
            start = code.source.line_bounds(span.start)[0]
            return Edit(span._replace(start=start), margin + layout.joined(lines, margin))
        return Edit(span, layout.joined(lines, margin))

    def _is_last(self, span: Span) -> bool:
        return self._layout.starts_line(self._code[self._code.position(span.end)].start)

    def _with_remarks(self, span: Span) -> Span:
        """With the comments that end its last line."""
        code = self._code
        following = code[code.position(span.end)].start
        line_end = code.source.line_bounds(span.end)[1]
        remarks = [
            c for c in code.comments(span.between(span.end, following)) if c.start < line_end
        ]
        return span._replace(end=remarks[-1].end) if remarks and self._is_last(span) else span

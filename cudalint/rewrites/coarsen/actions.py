"""A kernel's body as actions: the least pieces that run either once or for each sub-thread."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.cooperation import Cooperation, cooperative_calls
from cudalint.analysis.effects import Effects, Use
from cudalint.rewrites import steps
from cudalint.rewrites.declarators import Declarator, declarators
from cudalint.rewrites.macros import PASTE
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.steps import Block, Loop, Plain, Step
from cudalint.rewrites.subject import Subject
from cudalint.source import Span

_BEFORE_A_MEMBER = (".", "->", "::")


class Local:
    """A parameter or local variable, in all of the instances."""

    def __init__(self, name: str, span: Span) -> None:
        self.name = name
        self.span = span
        self.types: list[ir.Type] = []
        self.declarator: Declarator | None = None
        self.declaration: Action | None = None
        """None for a parameter, and for one that is not visible outside its own action."""
        self.scope_end = span.end
        self.is_parameter = False
        self.escapes = False
        """Its address is kept somewhere."""

    @property
    def shown(self) -> str:
        return f"`{self.name}`" if self.name.isidentifier() else "unnamed object"

    @property
    def is_reference(self) -> bool:
        return any(type.kind is ir.Kind.REFERENCE for type in self.types)

    @property
    def initializers(self) -> list[ir.Expression]:
        """One from each instance."""
        nodes = self.declaration.nodes if self.declaration else ()
        return [node.value for node in nodes if isinstance(node, ir.Declare) and node.value]


class Jump(NamedTuple):
    span: Span
    keyword: str
    loop: Loop | None
    """What it breaks or continues; None for `return`."""


class Action(Plain):
    """A statement, a condition, one declarator of several, or one operand of a comma."""

    def __init__(
        self, span: Span, nodes: Sequence[ir.Node], whole: Plain, effects: Effects
    ) -> None:
        super().__init__(span, nodes)
        self.whole = whole
        self.effects = effects
        self.declarator: Declarator | None = None
        self.declares: list[Local] = []
        self.reads: set[Local] = set()
        self.writes: set[Local] = set()
        self.kills: set[Local] = set()
        """Those whose whole value it surely replaces."""
        self.tokens: dict[Span, Local] = {}
        """Each token that plainly names a variable, and so can be edited."""
        self.hidden: set[Local] = set()
        """Those that it may name otherwise: through a macro, in a lambda, or under `sizeof`."""
        self.jumps: list[Jump] = []

    @cached_property
    def has_barrier(self) -> bool:
        return any(kind is Cooperation.BARRIER for _, _, kind in cooperative_calls(*self.nodes))

    @property
    def mentions(self) -> set[Local]:
        return self.reads | self.writes


class Body:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.code = subject.code
        self.root = _root(subject)
        self._locals: dict[tuple[str, int], Local] = {}
        self._pieces: dict[Plain, list[Action]] = {}
        self._under: dict[Step, list[Action]] = {}
        self._visit(self.root, self._parameters(), None)

    @property
    def locals(self) -> Iterable[Local]:
        return self._locals.values()

    def actions(self, step: Step | None) -> list[Action]:
        """In the order in which they are written."""
        if step is None or isinstance(step, Action):
            return [step] if step else []
        if step not in self._under:
            plain = (each for each in steps.descendants(step) if isinstance(each, Plain))
            self._under[step] = [action for each in plain for action in self._pieces[each]]
        return self._under[step]

    def writes(self, *parts: Step | None) -> set[Local]:
        return {local for part in parts for each in self.actions(part) for local in each.writes}

    def escaping_jumps(self, step: Step) -> list[Jump]:
        jumps = (jump for action in self.actions(step) for jump in action.jumps)
        return [jump for jump in jumps if not (jump.loop and step.span.contains(jump.loop.span))]

    @cached_property
    def loops(self) -> list[Loop]:
        return [each for each in steps.descendants(self.root) if isinstance(each, Loop)]

    def _parameters(self) -> dict[str, list[Local]]:
        for instance in self.subject.instances:
            for variable in instance.function.parameters:
                local = self._local(variable)
                local.is_parameter, local.scope_end = True, self.root.span.end
                if self.code.span.contains(variable.span):
                    written = declarators(self.code, variable.span, [variable])
                    local.declarator = next(iter(written), None)
        return {local.name: [local] for local in self.locals}

    def _local(self, variable: ir.Variable) -> Local:
        key = variable.name, variable.span.start
        local = self._locals.setdefault(key, Local(variable.name, variable.span))
        if variable.type not in local.types:
            local.types.append(variable.type)
        return local

    def _visit(self, step: Step, outer: Mapping[str, list[Local]], loop: Loop | None) -> None:
        visible = dict(outer)
        for part in steps.parts_of(step):
            inner = step if isinstance(step, Loop) else loop
            if not isinstance(part, Plain):
                self._visit(part, visible, inner)
                continue
            self._pieces[part] = list(self._split(part))
            # An arm without braces is a scope too.
            scope = visible if isinstance(step, Block | Loop) else dict(visible)
            for action in self._pieces[part]:
                self._declare(action, scope, step)
                self._describe(action, scope, inner)

    def _split(self, whole: Plain) -> Iterator[Action]:
        effects = self.subject.effects
        by_instance = [_declarations(node) for node in whole.nodes]
        variables = {tuple((d.variable.name, d.span) for d in each) for each in by_instance}
        if len(variables) == 1 and (
            written := declarators(self.code, whole.span, [d.variable for d in by_instance[0]])
        ):
            for declarator, nodes in zip(written, zip(*by_instance, strict=True), strict=True):
                action = Action(declarator.span, nodes, whole, effects.of(*nodes))
                action.declarator = declarator
                yield action
            return
        for span, operands in self._operands(whole) or [(whole.span, whole.nodes)]:
            yield Action(span, operands, whole, effects.of(*operands))

    def _operands(self, whole: Plain) -> list[tuple[Span, Sequence[ir.Node]]]:
        """Of the commas in `i = 0, j = n`. A condition's stay together."""
        positions = self.code.positions(whole.span)
        has_semicolon = self.code[positions.stop - 1].text == ";"
        if not has_semicolon and self.code[positions.start - 1].text != ";":
            return []
        if not has_semicolon and self.code[positions.stop].text != ")":
            return []
        parts = self.code.split(range(positions.start, positions.stop - has_semicolon), ",")
        spans = [self.code.span_of(part) for part in parts]
        by_instance = [list(_comma_operands(node)) for node in whole.nodes]
        agree = all(
            len(each) == len(spans) and all(map(Span.contains, spans, (n.span for n in each)))
            for each in by_instance
        )
        is_split = agree and len(spans) > 1
        return list(zip(spans, zip(*by_instance, strict=True), strict=False)) if is_split else []

    def _declare(self, action: Action, visible: dict[str, list[Local]], scope: Step) -> None:
        declared = (each.variable for node in action.nodes for each in _leaked(node))
        own = [each for each in declared if each.space is ir.Space.LOCAL]
        action.declares = list(dict.fromkeys(map(self._local, own)))
        for local in action.declares:
            local.declaration, local.declarator = action, action.declarator
            local.scope_end = scope.span.end
            # What a macro declares may be in a scope of its own, and so may not hide anything.
            shadowed = [] if action.declarator else visible.get(local.name, [])
            visible[local.name] = [*shadowed, local]

    def _describe(self, action: Action, visible: dict[str, list[Local]], loop: Loop | None) -> None:
        for variable, use in action.effects.uses.items():
            local = self._local(variable)
            local.escapes |= Use.ESCAPE in use
            (action.writes if Use.WRITE in use else action.reads).add(local)
            if Use.READ in use:
                action.reads.add(local)
        nodes = [each for node in action.nodes for each in ir.walk(node)]
        named = [node for node in nodes if isinstance(node, ir.Name) and self._is_editable(node)]
        action.tokens = {
            node.span: self._local(node.variable)
            for node in named
            if node.variable.space is ir.Space.LOCAL
        }
        accounted = {node.span.start for node in named}
        action.hidden = {
            local
            for word in self._loose_words(action, accounted)
            for local in visible.get(word, ())
        }
        action.hidden |= {
            self._local(node.variable)
            for node in nodes
            if isinstance(node, ir.Name)
            and node.variable.space is ir.Space.LOCAL
            and node.span.start not in accounted
        }
        action.reads |= action.hidden
        action.writes.update(action.declares)
        assigned = {_assigned(node) for node in action.nodes}
        action.kills = {self._local(each) for each in assigned if each and None not in assigned}
        action.kills.update(action.declares)
        jumps = (jump for node in action.nodes for jump, _ in steps.escaping_jumps(node))
        action.jumps = list(dict.fromkeys(_jump(each, loop) for each in jumps))

    def _is_editable(self, name: ir.Name) -> bool:
        """A macro that pastes or quotes its argument must get the very same token."""
        code = self.code
        if not code.span.contains(name.span) or code.spelling(name.span) != [name.variable.name]:
            return False
        around = (each for each in code.invocations if each.contains(name.span))
        return not any(PASTE in code.words(each) for each in around)

    def _loose_words(self, action: Action, accounted: set[int]) -> set[str]:
        code, declarator = self.code, action.declarator
        spans = [declarator.specifiers, action.span] if declarator else [action.span]
        written = {
            code[at].text
            for span in spans
            for at in code.positions(span)
            if code[at].is_word
            and code[at].start not in accounted
            and code[at - 1].text not in _BEFORE_A_MEMBER
            and not (declarator and code[at].start == declarator.name.start)
        }
        return written | code.macros.hidden_tokens(written)


def _root(subject: Subject) -> Block:
    bodies = subject.bodies
    root = steps.step_at(subject.code, bodies[0].span.start, bodies)
    if not isinstance(root, Block) or subject.code.is_in_macro(root.span):
        reason = "a macro makes this kernel or part of its outline, and its body is never edited"
        raise RefusalError(subject.kernel.name_span, reason)
    return root


def _declarations(node: ir.Node) -> list[ir.Declare]:
    """Those of a statement that is nothing else."""
    parts = node.statements if isinstance(node, ir.Block) else (node,)
    found = [part for part in parts if isinstance(part, ir.Declare)]
    return found if len(found) == len(parts) else []


def _leaked(node: ir.Node) -> list[ir.Declare]:
    """The declarations in a statement that later ones may see."""
    parts = node.statements if isinstance(node, ir.Block) else (node,)
    return [part for part in parts if isinstance(part, ir.Declare)]


def _comma_operands(node: ir.Node) -> Iterator[ir.Node]:
    node = node.expression if isinstance(node, ir.Evaluate) else node
    if isinstance(node, ir.Binary) and node.operator == ",":
        yield from _comma_operands(node.left)
        yield from _comma_operands(node.right)
    else:
        yield node


def _assigned(node: ir.Node) -> ir.Variable | None:
    match node.expression if isinstance(node, ir.Evaluate) else node:
        case ir.Assign(operator="", target=ir.Name(variable=variable)):
            is_own = variable.space is ir.Space.LOCAL
            return variable if is_own and variable.type.kind is not ir.Kind.REFERENCE else None
    return None


def _jump(node: ir.Jump | ir.Return, loop: Loop | None) -> Jump:
    if isinstance(node, ir.Return):
        return Jump(node.span, "return", None)
    return Jump(node.span, node.keyword, loop)

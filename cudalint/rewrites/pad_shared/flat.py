"""Arrays of one dimension whose every index names a row, as `tile[y * 32 + x]` does."""

from collections.abc import Iterator
from typing import NamedTuple

from cudalint import ir
from cudalint.analysis.counting import as_written
from cudalint.rewrites import legality
from cudalint.rewrites.launch_text import as_operand
from cudalint.rewrites.pad_shared.arrays import SharedArray, is_part_of, lengthened
from cudalint.rewrites.pad_shared.columns import Bounds
from cudalint.rewrites.pad_shared.reach import Reach
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.subject import Subject
from cudalint.source import Span
from cudalint.source.edits import Edit

_ADVICE = "declare it with two dimensions first"


class RowTerm(NamedTuple):
    """`row * pitch`, in either order."""

    row: ir.Expression
    pitch: ir.Constant


class FlatRows:
    def __init__(self, subject: Subject, array: SharedArray, reach: Reach) -> None:
        """It refuses unless each index is proved to be a row and a column within it."""
        self._code = code = subject.code
        self._name = array.name
        if not code.span.contains(array.span) or reach.alignments:
            raise self._no_rows(array.span)
        sites = self._sites(array, reach)
        lengths = {variable: _longest_pitch(own) for variable, own in sites.items()}
        if any(length < 2 or each.type.length % length for each, length in lengths.items()):
            raise self._no_rows(array.span)
        self.array = array._replace(flat_rows=lengths)
        self._pitches, *others = (self._written(own, lengths[each]) for each, own in sites.items())
        if any(each != self._pitches for each in others):
            raise self._no_rows(array.span)
        self._extent = array.extents(subject)[-1]
        self._factor = self._factor_of_extent(subject)
        legality.require_no_directives(code, code.span)
        bounds = Bounds(subject)
        for variable, own in sites.items():
            for site in own:
                column = bounds.of(split(site.position, lengths[variable])[1])
                if not column or column[1] >= lengths[variable]:
                    reason = f"this index is not proved to stay in its row of `{array.name}`"
                    raise RefusalError(site.span, f"{reason}; {_ADVICE}")
        self.assumptions = [
            *bounds.assumptions,
            *(
                f"no other -D changes `{each}`"
                for each in code.macros.switchable(code.words(code.span))
            ),
        ]

    def edits(self, padding: int) -> Iterator[Edit]:
        code = self._code
        if not self._factor:
            [length] = set(self.array.flat_rows.values())
            yield Edit(
                self._extent, str(int(code.text(self._extent)) // length * (length + padding))
            )
        for span in (*self._pitches, *filter(None, [self._factor])):
            text = lengthened(code, span, padding)
            yield Edit(span, text if text.isdecimal() else f"({text})")

    def _sites(self, array: SharedArray, reach: Reach) -> dict[ir.Variable, list[ir.Subscript]]:
        sites: dict[ir.Variable, list[ir.Subscript]] = {each: [] for each in array.variables}
        for node in reach.accesses:
            match node:
                case ir.Subscript(pointer=ir.Cast(operand=ir.Name(variable=variable))) if (
                    variable in sites and is_part_of(variable.type, node.type)
                ):
                    sites[variable].append(node)
                case _:
                    raise self._no_rows(node.span)
        return sites

    def _written(self, sites: list[ir.Subscript], length: int) -> set[Span]:
        """Where the indices give the length of a row, and nothing besides."""
        code, spans = self._code, set()
        for site in sites:
            leaves = [each for each in ir.walk(site) if not any(ir.children(each))]
            for _, pitch in split(site.position, length)[0]:
                is_alone = sum(each.span.overlaps(pitch.span) for each in leaves) == 1
                if (
                    not is_alone
                    or not code.span.contains(site.span)
                    or code.is_in_macro(pitch.span)
                ):
                    reason = "a macro gives the length of the row here, and is never edited"
                    raise RefusalError(site.span, reason)
                spans.add(pitch.span)
        return spans

    def _factor_of_extent(self, subject: Subject) -> Span | None:
        """The length of a row in `rows * length`; None where the extent is one number."""
        code, lengths = self._code, set(self.array.flat_rows.values())
        text = code.text(self._extent)
        if text.isdecimal() and not text.startswith("0") and len(lengths) == 1:
            return None
        spellings = {code.text(each) for each in self._pitches}
        factors = list(map(code.span_of, code.split(code.positions(self._extent), "*")))
        is_product = all(
            len(code.spelling(each)) == 1 and as_operand(code, each) == code.text(each)
            for each in factors
        )
        matches = [each for each in factors if {code.text(each)} == spellings]
        declared = {
            node.span
            for node in ir.nodes_in(subject.functions)
            if isinstance(node, ir.Declare) and node.variable.name in spellings
        }
        # A constant that is declared after the array may hide the one in its extent.
        is_hidden = any(code.span.contains(x) and x.start > self._extent.start for x in declared)
        if not is_product or not matches or is_hidden:
            reason = f"this is not written as a number of rows times their length; {_ADVICE}"
            raise RefusalError(self._extent, reason)
        return matches[-1]

    def _no_rows(self, span: Span) -> RefusalError:
        return RefusalError(span, f"`{self._name}` has no rows to pad; {_ADVICE}")


def split(index: ir.Expression, length: int) -> tuple[list[RowTerm], ir.Expression]:
    """The terms that count rows of `length`, and the rest of the sum."""
    node = as_written(index)
    if (term := _row_term(node)) and term.pitch.value == length:
        return [term], ir.Constant(index.span, index.type, 0)
    if not isinstance(node, ir.Binary) or node.operator not in ("+", "-"):
        return [], index
    rows, left = split(node.left, length)
    more, right = split(node.right, length) if node.operator == "+" else ([], node.right)
    return [*rows, *more], node._replace(left=left, right=right)


def _row_term(node: ir.Node) -> RowTerm | None:
    if isinstance(node, ir.Binary) and node.operator == "*" and node.type.kind is ir.Kind.INTEGER:
        for row, pitch in ((node.left, node.right), (node.right, node.left)):
            if isinstance(pitch, ir.Constant) and isinstance(pitch.value, int):
                return RowTerm(row, pitch)
    return None


def _longest_pitch(sites: list[ir.Subscript]) -> int:
    terms = (_row_term(node) for site in sites for node in ir.walk(site.position))
    lengths = {int(term.pitch.value or 0) for term in terms if term}
    return max((n for n in lengths if any(split(x.position, n)[0] for x in sites)), default=0)

"""Expressions, statements and the declarations that they name.

Nodes are immutable values with a span. A `Variable` or a `Function` is one object per declaration,
compared by identity.
"""

from enum import Enum
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeAlias, dataclass_transform

from cudalint.ir.types import Type
from cudalint.source import Span

if TYPE_CHECKING:
    # mypy compares named tuples field by field, which takes minutes on so large a recursive union.
    @dataclass_transform(frozen_default=True)
    class _Record(tuple[Any, ...]):
        def __new__(cls, *values: Any, **fields: Any) -> Self: ...
        def _replace(self, **fields: Any) -> Self: ...

else:
    _Record = NamedTuple


class Space(Enum):
    """Where an object lives."""

    LOCAL = "local"
    GLOBAL = "global"
    SHARED = "shared"
    CONSTANT = "constant"
    UNKNOWN = "unknown"

    __hash__ = object.__hash__  # Enum's own is written in Python, and shows in a profile.


class Variable:
    __slots__ = ("constant_value", "device_name", "is_initialised", "name", "space", "span", "type")

    def __init__(self, name: str, type: Type, space: Space, span: Span) -> None:
        self.name = name
        self.type = type
        self.space = space
        self.span = span
        self.device_name = ""
        """The qualified name of a `__device__` or `__constant__` variable that a host can set."""
        self.is_initialised = False
        """Such a variable has an initialiser."""
        self.constant_value: Expression | None = None
        """The initialiser of a `const` object that outlives any call."""

    def __repr__(self) -> str:
        return f"Variable({self.name!r})"


class Function:
    """A function, method, constructor or lambda body; each instantiation is one of its own.

    The front end fills in the body, and what follows from it, after creation: it may call itself.
    """

    def __init__(
        self, name: str, span: Span, result: Type, *, symbol: str, library: bool, pure: bool
    ) -> None:
        self.name = name
        self.span = span
        self.result = result
        self.symbol = symbol
        """Equal for declarations of one function in different translation units."""
        self.library = library
        """Declared by CUDA or the standard library, not by the user."""
        self.pure = pure
        """Its result depends on its arguments alone."""
        self.is_defined = False
        """In this translation unit, whether or not its body was lowered."""
        self.is_exported = False
        """Other translation units can call it."""
        self.is_virtual = False
        self.on_device = False
        """It is marked `__device__` or `__global__`."""
        self.parameters: tuple[Variable, ...] = ()
        self.body: Block | None = None
        self.callees: tuple[Function, ...] = ()
        self.launches = False
        """Its own body launches a kernel."""
        self.losses: tuple[Opaque, ...] = ()
        """The parts of it that did not parse or cannot be modelled."""
        self.walked: list[Node] = []
        """What `nodes_in` remembers of its body."""

    def __repr__(self) -> str:
        return f"Function({self.name!r})"


class Constant(_Record):
    span: Span
    type: Type
    value: int | float | None
    """None for a literal that is not a number."""
    declared: Type | None = None
    """The type of the `const` variable that it stands for, if it does."""
    converted_from: Type | None = None
    """Its type before an implied conversion, if there is one."""


class Builtin(_Record):
    """One axis (0 to 2) of `threadIdx`, `blockIdx`, `blockDim` or `gridDim`."""

    span: Span
    type: Type
    name: str
    axis: int


class Name(_Record):
    span: Span
    type: Type
    variable: Variable


class This(_Record):
    span: Span
    type: Type


class FunctionName(_Record):
    span: Span
    type: Type
    function: Function


class Member(_Record):
    """A field of an object. `p->x` is a member of a `Deref`."""

    span: Span
    type: Type
    base: "Expression"
    name: str
    offset: int
    is_bit_field: bool = False


class Subscript(_Record):
    span: Span
    type: Type
    pointer: "Expression"
    position: "Expression"


class Deref(_Record):
    span: Span
    type: Type
    pointer: "Expression"


class AddressOf(_Record):
    span: Span
    type: Type
    operand: "Expression"


class Unary(_Record):
    span: Span
    type: Type
    operator: str
    operand: "Expression"


class Binary(_Record):
    span: Span
    type: Type
    operator: str
    left: "Expression"
    right: "Expression"


class Assign(_Record):
    span: Span
    type: Type
    operator: str
    """The operator of a compound assignment, such as `+`; empty for a plain one."""
    target: "Expression"
    value: "Expression"


class Increment(_Record):
    span: Span
    type: Type
    target: "Expression"
    step: int
    postfix: bool


class Conditional(_Record):
    span: Span
    type: Type
    condition: "Expression"
    if_true: "Expression"
    if_false: "Expression"


class Cast(_Record):
    """A conversion of a value, written or implied. An array decays to a pointer through one."""

    span: Span
    type: Type
    operand: "Expression"


class Initializer(_Record):
    """A record or array built from values at byte offsets; the rest is zero."""

    span: Span
    type: Type
    parts: "tuple[tuple[int, Expression], ...]"


class Call(_Record):
    span: Span
    type: Type
    callee: "Expression"
    receiver: "Expression | None"
    """The object that a method is called on."""
    arguments: "tuple[Expression, ...]"


class Construct(_Record):
    span: Span
    type: Type
    constructor: Function
    arguments: "tuple[Expression, ...]"


class Lambda(_Record):
    """A closure. Its body is the function that a later `Call` names."""

    span: Span
    type: Type
    copies: tuple[Variable, ...]
    """What it captures by value."""
    declarations: "tuple[Declare, ...]"
    """Captures with an initialiser of their own."""


class Launch(_Record):
    """`kernel<<<grid, block, shared, stream>>>(arguments)`, or a runtime call to that effect."""

    span: Span
    type: Type
    kernel: "Expression"
    grid: "Expression"
    block: "Expression"
    shared: "Expression"
    stream: "Expression"
    arguments: "tuple[Expression, ...] | None"
    """None where they are passed as an array of pointers, or did not parse."""


class BlockValue(_Record):
    """The GNU statement expression `({ ...; value; })`."""

    span: Span
    type: Type
    statements: "tuple[Statement, ...]"
    value: "Expression"


class Opaque(_Record):
    """Code that is not modelled, and so may read and write anything.

    `reads` and `writes` are what it visibly touches: enough for an estimate, never for a proof.
    """

    span: Span
    type: Type
    reason: str
    reads: "tuple[Expression, ...]" = ()
    writes: "tuple[Expression, ...]" = ()
    lost: bool = True
    """False for what is opaque by design, such as inline assembly."""


Expression: TypeAlias = (
    Constant
    | Builtin
    | Name
    | This
    | FunctionName
    | Member
    | Subscript
    | Deref
    | AddressOf
    | Unary
    | Binary
    | Assign
    | Increment
    | Conditional
    | Cast
    | Initializer
    | Call
    | Construct
    | Lambda
    | Launch
    | BlockValue
    | Opaque
)


class Block(_Record):
    span: Span
    statements: "tuple[Statement, ...]"


class Declare(_Record):
    span: Span
    variable: Variable
    value: Expression | None


class Evaluate(_Record):
    span: Span
    expression: Expression


class If(_Record):
    span: Span
    condition: Expression
    then: "Statement"
    otherwise: "Statement | None"


class Loop(_Record):
    span: Span
    keyword: Literal["for", "while", "do"]
    start: "Statement | None"
    condition: Expression | None
    step: Expression | None
    body: "Statement"
    pragma: Span | None = None
    """The directive above the loop, such as `#pragma unroll`."""


class Case(_Record):
    """Labels in a row and the statements up to the next label. None stands for `default`."""

    span: Span
    labels: tuple[int | None, ...]
    body: Block


class Switch(_Record):
    span: Span
    value: Expression
    cases: tuple[Case, ...]


class Jump(_Record):
    span: Span
    keyword: Literal["break", "continue", "goto"]
    label: str = ""


class Label(_Record):
    span: Span
    name: str


class Return(_Record):
    span: Span
    value: Expression | None


Statement: TypeAlias = Block | Declare | Evaluate | If | Loop | Switch | Jump | Label | Return
Node: TypeAlias = Expression | Statement | Case

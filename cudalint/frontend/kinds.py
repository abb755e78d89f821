"""The values of libclang's enumerations that the front end uses."""

from typing import Final

# Declarations.
UNEXPOSED_DECL: Final = 1
STRUCT: Final = 2
UNION: Final = 3
CLASS: Final = 4
ENUM: Final = 5
FIELD: Final = 6
ENUMERATOR: Final = 7
FUNCTION: Final = 8
VARIABLE: Final = 9
PARAMETER: Final = 10
METHOD: Final = 21
NAMESPACE: Final = 22
LINKAGE_SPEC: Final = 23
CONSTRUCTOR: Final = 24
CONVERSION: Final = 26
TYPE_PARAMETER: Final = 27
VALUE_PARAMETER: Final = 28
TEMPLATE_PARAMETER: Final = 29
FUNCTION_TEMPLATE: Final = 30
CLASS_TEMPLATE: Final = 31
PARTIAL_SPECIALIZATION: Final = 32
USING_DIRECTIVE: Final = 34
DESTRUCTOR: Final = 25
FIRST_REFERENCE: Final = 40
FIRST_EXTRA_DECL: Final = 600
BASE_CLASS: Final = 44
FRIEND: Final = 603

# References.
FIELD_REF: Final = 47
OVERLOAD_SET: Final = 49
VARIABLE_REF: Final = 50

# Expressions.
UNEXPOSED_EXPR: Final = 100
NAME: Final = 101
MEMBER: Final = 102
CALL: Final = 103
PARENTHESES: Final = 111
UNARY: Final = 112
SUBSCRIPT: Final = 113
BINARY: Final = 114
COMPOUND_ASSIGNMENT: Final = 115
CONDITIONAL: Final = 116
COMPOUND_LITERAL: Final = 118
INIT_LIST: Final = 119
STATEMENT_EXPR: Final = 121
THIS: Final = 132
THROW: Final = 133
NEW: Final = 134
DELETE: Final = 135
LAMBDA: Final = 144
PAREN_INIT_LIST: Final = 155

# Statements.
UNEXPOSED_STMT: Final = 200
LABEL: Final = 201
BLOCK: Final = 202
CASE: Final = 203
DEFAULT: Final = 204
IF: Final = 205
SWITCH: Final = 206
WHILE: Final = 207
DO: Final = 208
FOR: Final = 209
GOTO: Final = 210
CONTINUE: Final = 212
BREAK: Final = 213
RETURN: Final = 214
ASM: Final = 215
TRY: Final = 224
RANGE_FOR: Final = 225
EMPTY: Final = 230
DECLARATION: Final = 231
BIT_CAST: Final = 280

# Attributes.
ANNOTATION: Final = 406
PURE_ATTRIBUTE: Final = 409
CONST_ATTRIBUTE: Final = 410
CONSTANT_ATTRIBUTE: Final = 412
DEVICE_ATTRIBUTE: Final = 413
GLOBAL_ATTRIBUTE: Final = 414
SHARED_ATTRIBUTE: Final = 416

NOTHING: Final = range(70, 74)
"""What a query gives when it has no answer."""
ATTRIBUTES: Final = range(400, 500)
EXPRESSIONS: Final = frozenset({*range(100, 200), BIT_CAST})
FUNCTIONS: Final = frozenset({FUNCTION, METHOD, CONSTRUCTOR, CONVERSION})
RECORDS: Final = frozenset({STRUCT, UNION, CLASS, CLASS_TEMPLATE, PARTIAL_SPECIALIZATION})
SCOPES: Final = frozenset({NAMESPACE, LINKAGE_SPEC, UNEXPOSED_DECL, STRUCT, UNION, CLASS, FRIEND})
CASTS: Final = frozenset({117, *range(124, 129)})
"""C-style, the four named casts, and functional."""
LITERALS: Final = frozenset({*range(106, 111), 123, 129, 130, 131, 136, 143, 153, 154})
"""With all else that has no run-time operand: `sizeof`, `typeid`, concepts."""

# Types.
VOID_TYPE: Final = 2
BOOL_TYPE: Final = 3
UNSIGNED_TYPES: Final = range(4, 13)
SIGNED_TYPES: Final = range(13, 21)
FLOAT_TYPES: Final = frozenset({21, 22, 23, 30, 31, 32, 39})
NULLPTR_TYPE: Final = 24
DEPENDENT_TYPE: Final = 26
POINTER_TYPE: Final = 101
REFERENCE_TYPES: Final = frozenset({103, 104})
RECORD_TYPE: Final = 105
ENUM_TYPE: Final = 106
ARRAY_TYPES: Final = frozenset({112, 113, 114, 115})

BINARY_OPERATORS: Final = (
    *(
        "",
        ".*",
        "->*",
        "*",
        "/",
        "%",
        "+",
        "-",
        "<<",
        ">>",
        "<=>",
        "<",
        ">",
        "<=",
        ">=",
        "==",
        "!=",
    ),
    *("&", "^", "|", "&&", "||", "=", "*=", "/=", "%=", "+=", "-=", "<<=", ">>=", "&=", "^=", "|="),
    ",",
)
UNARY_OPERATORS: Final = (
    *("", "x++", "x--", "++x", "--x", "&", "*", "+", "-", "~", "!"),
    *("__real", "__imag", "__extension__", "co_await"),
)
TEMPLATE_PARAMETERS: Final = (TYPE_PARAMETER, VALUE_PARAMETER, TEMPLATE_PARAMETER)

EXTERNAL_LINKAGE: Final = 4

"""A parameter that is written as `a[]` is a pointer, though the tree types it as an array."""

from collections.abc import Container

from cudalint import ir


def parameter_type(declared: ir.Type) -> ir.Type:
    return ir.pointer_to(declared.target) if declared.kind is ir.Kind.ARRAY else declared


def true_type(node: ir.Expression, parameters: Container[ir.Variable]) -> ir.Type:
    is_decayed = node.type.kind is ir.Kind.ARRAY and _is_pointer(node, parameters)
    return parameter_type(node.type) if is_decayed else node.type


def _is_pointer(node: ir.Expression, parameters: Container[ir.Variable]) -> bool:
    if node.type.kind is not ir.Kind.ARRAY:
        return node.type.kind is ir.Kind.POINTER
    if isinstance(node, ir.Name):
        return node.variable in parameters and node.variable.type.kind is ir.Kind.ARRAY
    if isinstance(node, ir.Cast):
        return _is_pointer(node.operand, parameters)
    if isinstance(node, ir.Conditional):
        return _is_pointer(node.if_true, parameters)
    if isinstance(node, ir.Binary):
        return node.operator != "," or _is_pointer(node.right, parameters)
    return isinstance(node, ir.Assign | ir.Increment)

"""What the rewrites that mend single expressions share."""

CHANGED_ROUNDING = "floating-point results may differ in rounding"
"""A plan with this assumption is to be verified with a tolerance."""
NO_CLOSE_CALL = "no comparison or conversion to an integer is so close that rounding decides it"

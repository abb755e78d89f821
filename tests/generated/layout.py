"""Statements as lines, with a tab for each level of nesting."""

from dataclasses import dataclass
from typing import Literal

from generated.scope import Plan


@dataclass(frozen=True)
class Statement:
    lines: list[str]
    form: Literal["simple", "compound", "needs braces"] = "simple"


def simple(text: str) -> Statement:
    return Statement([text])


def several(*lines: str) -> Statement:
    return Statement(list(lines), "needs braces")


def indented(statements: list[Statement]) -> list[str]:
    return [f"\t{line}" for each in statements for line in each.lines]


def braced(plan: Plan, head: str, body: list[Statement]) -> list[str]:
    opening = [head, "{"] if plan.has("braces on their own lines") else [f"{head} {{"]
    return [*opening, *indented(body), "}"]


def headed(plan: Plan, head: str, body: list[Statement], *, before_else: bool = False) -> list[str]:
    """Without braces, at times, where C++ allows it."""
    bare_forms = ("simple",) if before_else else ("simple", "compound")
    if len(body) != 1 or body[0].form not in bare_forms or plan.happens(0.35):
        return braced(plan, head, body)
    if len(body[0].lines) == 1 and plan.happens(0.5):
        return [f"{head} {body[0].lines[0]}"]
    return [head, *indented(body)]


def continued(plan: Plan, first: list[str], second: list[str]) -> list[str]:
    """Joins an `else`, or the `while` of a `do`, to the brace before it."""
    if first[-1] == "}" and not plan.has("braces on their own lines"):
        return [*first[:-1], f"}} {second[0]}", *second[1:]]
    return first + second


def commented(plan: Plan, statement: Statement) -> Statement:
    if not plan.has("comments") or not plan.happens(0.2):
        return statement
    plan.comments += 1
    note = (
        f"note {plan.comments}: {plan.chance.choice(['threadIdx.x', 'return;', '} else {', 'é'])}"
    )
    first, *rest = statement.lines
    placings = [[f"// {note}", first], [f"{first} // {note}"], [f"{first} /* {note} */"]]
    return Statement([*plan.chance.choice(placings), *rest], statement.form)

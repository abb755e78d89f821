"""What `shared-race` and `missing-syncwarp` have in common."""

from cudalint import ir
from cudalint.analysis.effects import Use
from cudalint.analysis.timeline import has_write
from cudalint.analysis.trace import Access, Shape, Trace
from cudalint.rewrites.subject import Subject
from cudalint.rules import Severity
from cudalint.rules.finding import Finding


def findings(
    trace: Trace, subject: Subject, severity: Severity, barrier: str, *, within_warp: bool
) -> list[Finding]:
    if not has_write(trace.timeline):
        return []
    from cudalint.analysis.races import races  # Many files have no shared memory.

    found = races(trace, is_shape_guessed=False)
    guesses = _guessed_shapes(trace, subject) if found else []
    if guesses:
        found = races(trace, is_shape_guessed=True)
    # The likeliest guess says which rule it is. The others need only agree that there is a race.
    if not guesses or guesses[0] == trace.shape:
        found = [
            race
            for race in found
            if race.clash.is_within_warp == within_warp and race.lacks_barrier != within_warp
        ]
    if not found or _orders_by_waiting(trace.function, subject):
        return []
    reports = []
    for earlier, later, clash, crosses_trips, assumptions, _ in found:
        first, second = (_thread(each, trace.shape) for each in (clash.first, clash.second))
        array = f"`{later.name}`" if later.name else "shared memory"
        when = " on the trip before" if crosses_trips else ""
        reports.append(
            Finding(
                severity,
                later.site,
                f"lanes of a warp race on {array}" if within_warp else f"threads race on {array}",
                f"{second} {_verb(later)} the word that {first} {_verb(earlier)}{when}",
                _advice(earlier, later, barrier),
                subject=later.name,
                metrics={"thread": clash.second, "other_thread": clash.first},
                assumptions=assumptions,
                related=((f"{first} {_verb(earlier)} it", earlier.site),),
            )
        )
    return reports


def _guessed_shapes(trace: Trace, subject: Subject) -> list[Shape]:
    """Those tried with this one; none if a launch, the kernel or the user gives it."""
    if not trace.is_shape_guessed:
        return []
    guesses = [trace.shape]
    for instance in subject.instances:
        for scenario in (
            subject.scenarios_of(instance) if instance.function is trace.function else ()
        ):
            shapes = [run.shape for run in scenario.runs]
            if trace.shape in shapes:
                if scenario.evidence:
                    return []
                guesses = shapes
    return guesses


def _orders_by_waiting(kernel: ir.Function, subject: Subject) -> bool:
    """Whether it has a lock, a flag or a barrier of its own making."""
    from cudalint.analysis.waiting import may_wait

    loops = (node for node in ir.nodes_in(ir.reachable(kernel)) if isinstance(node, ir.Loop))
    return any(may_wait(loop, subject.effects) and not _counts(loop, subject) for loop in loops)


def _counts(loop: ir.Loop, subject: Subject) -> bool:
    """Whether its step alone ends it, whatever volatile memory its body adds to."""
    if loop.condition is None or loop.step is None:
        return False
    test, step, body = map(subject.effects.of, (loop.condition, loop.step, loop.body))
    tested = test.variables(Use.READ)
    return (
        bool(tested & step.variables(Use.WRITE))
        and not (test.is_volatile or test.stores or step.is_volatile or step.stores)
        and not tested & body.variables(Use.WRITE)
        and not any(isinstance(node, ir.Jump | ir.Return) for node in ir.walk(loop.body))
    )


def _advice(earlier: Access, later: Access, barrier: str) -> str:
    if earlier is later:
        return "let one thread write it, or give each its own word"
    if earlier.site == later.site:
        return f"update it with an atomic, or let the threads take turns with `{barrier}`"
    return f"put `{barrier}` between the two accesses, where every thread reaches it"


def _verb(access: Access) -> str:
    return "updates" if access.atomic else "writes" if access.is_write else "reads"


def _thread(number: int, shape: Shape) -> str:
    width, height, depth = shape
    if height == depth == 1:
        return f"thread {number}"
    index = number % width, number // width % height, number // (width * height)
    return f"thread {index if depth > 1 else index[:2]}"

"""`rewrite`: apply rewrites to one kernel, and to whatever else must change with it."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from cudalint.api.checking import Path, as_strings, overrides_of
from cudalint.api.choosing import Found, kernels_of, target_of
from cudalint.api.drafting import Draft, applied
from cudalint.api.report import SCHEMA, safety_of
from cudalint.api.targets import Target
from cudalint.errors import CudalintError
from cudalint.rewrites.rewrite import Plan, RefusalError
from cudalint.rewrites.specs import Spec, parse_specs
from cudalint.source.changes import Change, former_line, save


class Refusal(NamedTuple):
    """The place is in the file as it was before any rewrite."""

    kernel: str
    spec: str
    path: str
    line: int
    column: int
    reason: str


class Applied(NamedTuple):
    spec: str
    title: str
    assumptions: tuple[str, ...]
    notes: tuple[str, ...]


class Rewriting(NamedTuple):
    """With a `refusal`, nothing else is in it and nothing was written."""

    kernel: str
    applied: tuple[Applied, ...] = ()
    changes: tuple[Change, ...] = ()
    diff: str = ""
    refusal: Refusal | None = None
    is_written: bool = False

    @property
    def assumptions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each for step in self.applied for each in step.assumptions))

    @property
    def safety(self) -> Literal["safe", "unsafe"]:
        return safety_of(self.assumptions)

    @property
    def exit_status(self) -> int:
        return 1 if self.refusal else 0

    def to_json(self) -> dict[str, object]:
        return {
            "schema": SCHEMA,
            "kernel": self.kernel,
            "applied": [
                {"spec": each.spec, "title": each.title, "notes": list(each.notes)}
                for each in self.applied
            ],
            "refusal": self.refusal._asdict() if self.refusal else None,
            "safety": None if self.refusal else self.safety,
            "assumptions": list(self.assumptions),
            "files": [each.path for each in self.changes],
            "diff": self.diff,
            "written": self.is_written,
        }


def rewrite(
    path: Path,
    *,
    kernel: str | None = None,
    apply: str | Iterable[str],
    write: bool = False,
    include: Iterable[Path] = (),
    defines: Iterable[str] = (),
    arch: str | None = None,
    build: Path | None = None,
    block: int | str | Sequence[int] | None = None,
) -> Rewriting:
    """The keywords are the command line's options. Files are touched only with `write`.

    A rewrite that is not legal gives a `refusal`. Bad input raises `CudalintError`.
    """
    specs = parse_specs(as_strings(apply))
    if not specs:
        raise CudalintError("name a rewrite to apply")
    overrides = overrides_of(None, (), include, defines, arch, block, build)
    target = target_of(os.fspath(path), overrides)
    original = Draft(target, only_kernel(target, kernel, specs[0].arguments.line).sightings)
    outcome = chained(original, specs)
    if isinstance(outcome, Refusal):
        return Rewriting(original.kernel.name, refusal=outcome)
    draft, plans = outcome
    changes = tuple(draft.changes_from(target))
    if write:
        save(changes)
    return Rewriting(
        original.kernel.name,
        tuple(
            Applied(s.text, p.title, p.assumptions, p.notes)
            for s, p in zip(specs, plans, strict=True)
        ),
        changes,
        diff_of(target, changes),
        is_written=write,
    )


def diff_of(target: Target, changes: Iterable[Change]) -> str:
    return "".join(each.diff(target.shown_path(each.path)) for each in changes)


def only_kernel(target: Target, name: str | None, line: int | None = None) -> Found:
    found = kernels_of(target, name)
    found = [each for each in found if each.kernel.qualified_name == name] or found
    found = holding_line(target, found, line)
    if len(found) > 1:
        listed = ", ".join(
            f"`{each.kernel.qualified_name}` at line {_lines(target, each)[0]}" for each in found
        )
        advice = "its qualified name, or line=N in the spec" if name else "--kernel"
        raise CudalintError(f"{target.shown}: choose among {listed}, with {advice}")
    return found[0]


def holding_line(target: Target, kernels: list[Found], line: int | None) -> list[Found]:
    """All of them if none does, since the line may be in a helper."""
    return [each for each in kernels if line in _lines(target, each)] or kernels


def _lines(target: Target, found: Found) -> range:
    path, start, end = found.kernel.span
    source = target.project.sources[path]
    return range(source.position(start).line, source.position(end).line + 1)


def refusal_of(target: Target, kernel: str, spec: str, error: RefusalError) -> Refusal:
    line, column = target.project.sources[error.span.path].position(error.span.start)
    return Refusal(kernel, spec, target.shown_path(error.span.path), line, column, error.reason)


def chained(original: Draft, specs: Sequence[Spec]) -> tuple[Draft, list[Plan]] | Refusal:
    """Each rewrite works on what the one before gave, parsed afresh."""
    draft, plans = original, []
    for spec in specs:
        try:
            draft, plan = applied(draft, spec)
        except RefusalError as error:
            refusal = refusal_of(draft.target, original.kernel.name, spec.text, error)
            old, new = (each.target.project.sources[error.span.path] for each in (original, draft))
            if new.is_draft and new is not old:
                return refusal._replace(line=former_line(Change(old, new), refusal.line), column=1)
            return refusal
        plans.append(plan)
    return draft, plans

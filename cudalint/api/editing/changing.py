"""Making a rewrite's edits, or running it, on unsaved text."""

import re
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from operator import eq

from cudalint.api.drafting import applied
from cudalint.api.editing.offering import described
from cudalint.api.editing.snapshots import Snapshot, target_in
from cudalint.api.editing.trials import draft_for
from cudalint.api.editing.values import Choice, Replacement, Replacements
from cudalint.api.settling import settled
from cudalint.errors import CudalintError
from cudalint.rewrites.rewrite import RefusalError
from cudalint.rewrites.specs import parse_specs
from cudalint.source.changes import Change

_CHARACTER = re.compile(rb"\r\n|.[\x80-\xbf]*", re.DOTALL)


def replacements_for(snapshot: Snapshot, choice: Choice) -> Replacements:
    target = target_in(snapshot)
    [spec] = parse_specs([choice.spec])
    try:
        draft, _ = applied(draft_for(target, choice), spec)
    except RefusalError as error:
        raise CudalintError(described(error, target)) from None
    return _by_path(draft.changes_from(target))


def safe_fixes(snapshot: Snapshot) -> Replacements:
    """What `check --fix` would do."""
    target = target_in(snapshot)
    headers = {path: path for path in target.project.reached_from(target.path)}
    return _by_path(settled(target, headers, unsafe=False).changes)


def verdict_on(
    snapshot: Snapshot, choice: Choice, progress: Callable[[str], None]
) -> tuple[str, str]:
    """With a sentence that explains it. This alone runs the user's code."""
    from cudalint.api.verifying import verify  # It brings in numpy.

    found = verify(
        target_in(snapshot),
        kernel=choice.kernel,
        apply=choice.spec,
        with_resources=False,
        progress=progress,
    )
    if not found.results:
        raise CudalintError(found.refusals[0].reason)
    result = next((x for x in found.results if x.verdict != "equivalent"), found.results[0])
    details = [result.reason, *(f"{x.kind}: {x.message}" for x in result.faults[:1])]
    if timing := result.timing:
        details.append(f"{timing.words}, {timing.median:.2f}x")
    elif result.verdict == "equivalent":
        details.append("no speedup was measured, since that needs a GPU")
    sentence = f"on the {result.device.upper()}: {'; '.join(filter(None, details))}"
    return result.verdict, sentence.removesuffix(": ")


def _by_path(changes: Iterable[Change]) -> Replacements:
    return {each.path: list(_replacements(each)) for each in changes}


def _replacements(change: Change) -> Iterator[Replacement]:
    """As small as can be, so that cursors, marks and folds stay where they are."""
    old, new = change
    before, after = (each.data.splitlines(keepends=True) for each in change)
    old_at, new_at = ([0, *accumulate(map(len, each))] for each in (before, after))
    for tag, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag != "equal":
            head, tail = _in_common(b"".join(before[i:j]), b"".join(after[k:m]))
            start, end = old.position(old_at[i] + head), old.position(old_at[j] - tail)
            text = new.text(new_at[k] + head, new_at[m] - tail)
            yield Replacement(start, end, old.line(start.line), old.line(end.line), text)


def _in_common(old: bytes, new: bytes) -> tuple[int, int]:
    """The bytes at each end."""
    before, after = _CHARACTER.findall(old), _CHARACTER.findall(new)
    head = _common_start(before, after)
    tail = _common_start(before[len(head) :][::-1], after[len(head) :][::-1])
    return sum(map(len, head)), sum(map(len, tail))


def _common_start(first: list[bytes], second: list[bytes]) -> list[bytes]:
    return first[: sum(takewhile(bool, map(eq, first, second)))]

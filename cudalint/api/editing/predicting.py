"""The cost model's jobs, as the server names them without itself importing the model and numpy."""

from importlib import import_module

from cudalint.api.editing.snapshots import Snapshot, target_in
from cudalint.api.editing.trials import choice_of, drafts_of, trials_for
from cudalint.api.editing.values import Bounds, Choice, Gain
from cudalint.frontend.load import reusing_parses
from cudalint.frontend.parse import prepare_for_many


def prepare(snapshot: Snapshot) -> None:
    """What is slow only once, and is not to count against a job's time."""
    import_module("cudalint.api.editing.figures")
    prepare_for_many(target_in(snapshot).parse_options(snapshot.path))


@reusing_parses()
def gain_of(snapshot: Snapshot, choice: Choice) -> Gain | None:
    from cudalint.api.editing import figures

    return figures.gain_of(trials_for(target_in(snapshot), choice), choice.spec)


@reusing_parses()
def bounds_of(snapshot: Snapshot, kernel: str) -> dict[int, Bounds | None]:
    """For each kernel of that name, by the line that the name is on."""
    from cudalint.api.editing import figures

    drafts = drafts_of(target_in(snapshot), kernel)
    return {choice_of(each, "").line: figures.bounds_of(each) for each in drafts}

"""From a path to a `Unit`: parse, lower, and parse again where a repair or a guess will help."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain
from typing import NamedTuple

from cudalint import ir
from cudalint.errors import CudalintError
from cudalint.frontend import guesses, outline, signatures
from cudalint.frontend.kernels import KernelDefinition, find_kernels, lower_kernel
from cudalint.frontend.lowering import Lowering
from cudalint.frontend.mentions import mentions
from cudalint.frontend.parse import Parse, ParseOptions
from cudalint.frontend.repairs import PatchedText, mask_instantiation_errors, salvage_launches
from cudalint.source import Sources, Span

_MOST_RETRIES = 7
_PARSES_KEPT = 4


class Request(NamedTuple):
    """What is wanted of a translation unit."""

    lowers: Callable[[str], bool] = lambda _: False
    """Whether a file's kernels are."""
    guess_in: Container[str] = ()
    """The files in which a template kernel that nothing instantiates gets made-up arguments."""
    entry_points: Sequence[str] = ()
    """Functions of other units that launch kernels, whose callers count as launchers."""
    with_layouts: bool = False
    mentions_of: str = ""
    """A name whose every token is to be accounted for."""
    only: Container[str] | None = None
    """The names of the only kernels that are wanted."""


class _Parsed(NamedTuple):
    parse: Parse
    functions: list[outline.Definition]
    kernels: list[KernelDefinition]


_kept: ContextVar[dict[object, _Parsed]] = ContextVar("kept")


@contextmanager
def reusing_parses() -> Iterator[None]:
    """Within it, files on disk are taken not to change, and recent parses are used again."""
    kept: dict[object, _Parsed] = {}
    token = _kept.set(kept)
    try:
        yield
    finally:
        _kept.reset(token)
        for each in kept.values():
            each.parse.close()


def load_unit(path: str, options: ParseOptions, sources: Sources, request: Request) -> ir.Unit:
    """Lowers the translation unit whose main file is `path`."""
    text = PatchedText(sources)
    text.prepare([path])
    guessed: set[Span] = set()
    given: dict[Span, str] | None = None
    retries = 0
    errors: tuple[str, ...] | None = None
    found: tuple[ir.Mention, ...] = ()
    while True:
        may_retry = retries < _MOST_RETRIES
        retries += 1
        with _parsed(path, options, text.overlays) as (parse, candidates, all_kernels):
            if may_retry and text.prepare(parse.user_files):
                continue
            if errors is None:
                errors = tuple(error.message for error in parse.errors)
                if request.mentions_of:
                    found = tuple(mentions(parse, sources, request.mentions_of))
            lowering = Lowering(parse, sources)
            definitions = [each for each in all_kernels if request.lowers(each.name_at.path)]
            definitions = [d for d in definitions if request.only is None or d.name in request.only]
            if given is None and (given := _instantiate(path, text, definitions, options)):
                continue
            _require_fit(parse, given)
            kernels = tuple(_lower(lowering, each, each.name_at in guessed) for each in definitions)
            launched = [*request.entry_points, *(kernel.name for kernel in kernels)]
            launchers = tuple(
                lowering.root(cursor, on_device=False)
                for cursor in outline.launchers(parse, sources, candidates, launched)
            )
            broken = list(signatures.broken_signatures(parse, text, request.lowers))
            repairs = chain(
                signatures.repair_signatures(broken),
                mask_instantiation_errors(parse, lowering.failed_instances, text),
                salvage_launches(_host_losses(launchers, kernels), text),
            )
            if may_retry and text.apply(repairs):
                continue
            unused = [
                d for d in definitions if not d.instances and d.name_at.path in request.guess_in
            ]
            if guessed or not unused:
                kernels += tuple(signatures.dropped_kernels(broken, kernels))
                records = lowering.types.layouts() if request.with_layouts else {}
                return ir.Unit(path, parse.user_files, kernels, launchers, records, errors, found)
            guessed = {definition.name_at for definition in unused}
            templates = [definition.cursor for definition in unused]
            text.overlays[path] = text[path] + guesses.instantiations(lowering, templates)


@contextmanager
def _parsed(path: str, options: ParseOptions, overlays: Mapping[str, bytes]) -> Iterator[_Parsed]:
    kept, key = _kept.get(None), (path, options, *sorted(overlays.items()))
    if not (found := kept.pop(key, None) if kept else None):
        parse = Parse(path, options, overlays)
        functions = outline.definitions(parse)
        found = _Parsed(parse, functions, find_kernels(functions))
    try:
        yield found
    finally:
        if kept is None:
            found.parse.close()
        else:
            kept[key] = found
            if len(kept) > _PARSES_KEPT:
                kept.pop(next(iter(kept))).parse.close()


def _instantiate(
    path: str, text: PatchedText, definitions: list[KernelDefinition], options: ParseOptions
) -> dict[Span, str]:
    """Appends the instantiations that the settings ask for, and says where each one is."""
    given, templates = {}, [each.cursor for each in definitions if each.is_template]
    for name, declaration in guesses.given_instantiations(templates, options):
        start = len(text[path])
        text.overlays[path] = text[path] + declaration
        given[Span(path, start, len(text[path]))] = name
    return given


def _require_fit(parse: Parse, given: dict[Span, str]) -> None:
    for span, name in given.items():
        for error in parse.errors:
            if span.contains(error.span):
                raise CudalintError(f"`{name}`, from the settings, does not fit: {error.message}")


def _lower(lowering: Lowering, definition: KernelDefinition, is_guessed: bool) -> ir.Kernel:
    known_failures = len(lowering.failed_instances)
    kernel = lower_kernel(lowering, definition)
    if not is_guessed:
        return kernel
    if kernel.instances:
        # While some guess fits, another that does not is no reason to mask anything.
        del lowering.failed_instances[known_failures:]
    return guesses.best_guesses(kernel)


def _host_losses(launchers: Sequence[ir.Function], kernels: Sequence[ir.Kernel]) -> list[Span]:
    on_device = {f for k in kernels for each in k.instances for f in ir.reachable(each.function)}
    on_host = {each for launcher in launchers for each in ir.reachable(launcher)} - on_device
    return sorted({loss.span for function in on_host for loss in function.losses})

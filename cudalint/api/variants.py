"""A kernel after some rewrites, with the cost model's prediction for it."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf
from typing import Self

from cudalint.analysis.cost.events import Profile
from cudalint.analysis.cost.totals import missing_values
from cudalint.api import sizing
from cudalint.api.bench import Bench, prepared
from cudalint.api.choosing import Found, Version, found_in
from cudalint.api.comparisons import Comparison
from cudalint.api.diagnostics import FileCheck
from cudalint.api.drafting import Draft, applied
from cudalint.api.pairing import pair_instances
from cudalint.api.targets import Target
from cudalint.api.verdicts import Verification
from cudalint.api.workers import cores
from cudalint.errors import CudalintError
from cudalint.rewrites.rewrite import LaunchChange, Plan, RefusalError
from cudalint.rewrites.specs import parse_specs
from cudalint.search.launches import Launch, profiled, stated_launch, typical_launch
from cudalint.search.model import Prediction, predict
from cudalint.search.model.cards import Card, card_for
from cudalint.search.model.demand import demand_of
from cudalint.verify.device import Device, Limits
from cudalint.verify.inputs.given import Contents, Given, GivenLaunch
from cudalint.verify.judging import Settings
from cudalint.verify.nvcc import find_nvcc
from cudalint.verify.resources import Resources, resources
from cudalint.verify.sides import Side

_SECONDS_A_RUN = 10
_USUAL_TRIPS = 16
"""Of a loop whose length depends on data."""


@dataclass
class Search:
    """What all the variants of one kernel have in common."""

    card: Card
    deadline: float = inf
    is_safe_only: bool = False
    progress: Callable[[str], None] = lambda _: None
    refusals: dict[str, str] = field(default_factory=dict)
    """The last reason that each rewrite gave."""
    is_cut_short: bool = False


@dataclass(eq=False)
class Variant:
    search: Search
    draft: Draft
    version: Version
    """The instantiation that is costed."""
    launch: Launch
    profile: Profile
    prediction: Prediction
    specs: tuple[str, ...] = ()
    plans: tuple[Plan, ...] = ()
    _following: "dict[str, Self | None]" = field(default_factory=dict, init=False)

    @property
    def spec(self) -> str:
        return "+".join(self.specs)

    @property
    def assumptions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each for plan in self.plans for each in plan.assumptions))

    @property
    def relaunches(self) -> tuple[LaunchChange, ...]:
        return tuple(plan.relaunch for plan in self.plans if plan.relaunch)

    @property
    def has_guessed_trips(self) -> bool:
        return bool(_guessed_loops(self.profile, self.launch))

    def offered(self) -> list[str]:
        check = FileCheck(self.draft.target, {})
        proposals, _ = check.proposals(self.draft.sightings, check.subject(self.draft.sightings))
        return [spec for _, specs in proposals for spec in specs]

    def then(self, spec: str) -> Self | None:
        if spec not in self._following and time.monotonic() > self.search.deadline:
            self.search.is_cut_short = True
        elif spec not in self._following:
            self._following[spec] = self._rewritten(spec)
        return self._following.get(spec)

    def _rewritten(self, spec: str) -> Self | None:
        search = self.search
        search.progress("+".join((*self.specs, spec)))
        [parsed] = parse_specs([spec])
        try:
            draft, plan = applied(self.draft, parsed)
            if search.is_safe_only and plan.assumptions:
                raise CudalintError(f"it assumes {plan.assumptions[0]}")
            return self.with_draft(draft, spec, plan)
        except (RefusalError, CudalintError) as error:
            search.refusals[parsed.rewrite.name] = str(error)
            return None

    def with_draft(self, draft: Draft, spec: str, plan: Plan) -> Self:
        versions = found_in(*draft).versions
        name = self.version.instance.name
        version = next((each for each in versions if each.instance.name == name), versions[0])
        launch = self.launch.after([plan.relaunch] if plan.relaunch else [])
        costed = _costed(self.search, sizing.side_of(version), launch)
        # What is left out, or guessed, would look like a gain.
        if len(costed[0].omissions) > len(self.profile.omissions) or (
            _guessed_loops(costed[0], launch) and not self.has_guessed_trips
        ):
            raise CudalintError("the cost model cannot follow the result")
        if self.has_guessed_trips and spec.startswith("unroll"):
            # The unrolled loop is given as many trips as it had, and would look like more work.
            costed = costed[0], self.prediction
        specs, plans = (*self.specs, spec), (*self.plans, plan)
        return type(self)(self.search, draft, version, launch, *costed, specs, plans)

    def verified(self, original: "Variant", bench: Bench) -> Verification:
        before, after = found_in(*original.draft), found_in(*self.draft)
        pairs = pair_instances(before, [after], original.draft.target.shown)
        wanted = [Comparison(each, self.spec, self.relaunches, self.assumptions) for each in pairs]
        return Verification(tuple(bench.results(wanted)))

    def screened(self, original: "Variant", bench: Bench) -> Verification:
        """The sizes that were given may be huge, so it is run with them only if it needs them."""
        given = bench.given
        arrays = {name: x for name, x in given.arguments.items() if isinstance(x, Contents)}
        unsized = Given(arrays, (replace(given.launches[0], grid=None), given.launches[1]))
        verification = self.verified(original, bench._replace(given=unsized))
        is_settled = verification.exit_status != 2 or unsized == given
        return verification if is_settled else self.verified(original, bench)


def original_of(found: Found, given: Given, search: Search) -> Variant:
    """As it is launched, or else at sizes that would keep a GPU busy."""
    version = launched_version(found)
    side = sizing.side_of(version)
    given = sizing.given_to(version, side, given)
    launch: Launch | None = stated_launch(side, given)
    if launch and not _is_sized(side, launch):
        launch = typical_launch(side, given)
    if launch is None:
        raise CudalintError("no size was found to launch it with; give --grid, --block and --arg")
    return original_at(found, launch, search)


def original_at(found: Found, launch: Launch, search: Search) -> Variant:
    version = launched_version(found)
    costed = _costed(search, sizing.side_of(version), launch)
    return Variant(search, Draft(version.target, found.sightings), version, launch, *costed)


def launched_version(found: Found) -> Version:
    """The first instantiation that is seen to be launched, or else the first."""
    if not found.versions:
        raise CudalintError(f"`{found.kernel.name}` could not be read: {found.kernel.problem}")
    return max(found.versions, key=lambda each: each.instance.function in each.sighting.launches)


def bench_for(
    device: Device, given: Given, progress: Callable[[str], None], nvcc_flags: Iterable[str] = ()
) -> Bench:
    """`given` describes the original. A variant's launch follows from that."""
    given = replace(sizing.without_trip_counts(given), launches=(given.launches[0], GivenLaunch()))
    settings = Settings(Limits(_SECONDS_A_RUN), progress=progress)
    return Bench(device, settings, given, tuple(nvcc_flags), with_resources=False)


def card_of(target: Target) -> Card:
    return card_for(target.parse_options(target.path).compute_capability)


def recount_registers(
    variants: Sequence[Variant], nvcc_flags: Iterable[str] = (), deadline: float = inf
) -> bool:
    """With ptxas, for all of them or for none, since its counts and guesses do not compare."""

    def compiled(variant: Variant, side: Side) -> Resources:
        launch, capability = variant.launch, variant.search.card.compute_capability
        block, shared_bytes = launch.launching.block, launch.shared_bytes or 0
        return resources(side.program, capability, block, shared_bytes, deadline)

    if not find_nvcc():
        return False
    with suppress(CudalintError), ThreadPoolExecutor(cores()) as pool:
        sides = [prepared(each.version, tuple(nvcc_flags)) for each in variants]
        for variant, used in zip(variants, list(pool.map(compiled, variants, sides)), strict=True):
            variant.prediction = predict(variant.prediction.demand, variant.search.card, used)
        return True
    return False


def _guessed_loops(profile: Profile, launch: Launch) -> set[str]:
    given = launch.launching.values
    is_stated = any(name.startswith("trips_") for name in given)
    return set() if is_stated else profile.launching.values.keys() - given.keys()


def _is_sized(side: Side, launch: Launch) -> bool:
    if launch.is_block_guessed or launch.launching.grid is None:
        return False
    return all(
        each.startswith("trips_") for each in missing_values(profiled(side, launch.launching))
    )


def _costed(search: Search, side: Side, launch: Launch) -> tuple[Profile, Prediction]:
    launching = launch.launching
    # A rewrite moves a loop to another line, and so gives its trip count another name.
    stated = [x for name, x in launching.values.items() if name.startswith("trips_")]
    usual = stated[0] if stated else _USUAL_TRIPS
    profile = profiled(side, launching)
    while missing := [name for name in missing_values(profile) if name not in launching.values]:
        values = {**dict.fromkeys(missing, usual), **launching.values}
        launching = launching._replace(values=values)
        profile = profiled(side, launching)
    if missing_values(profile):
        raise CudalintError("the length of one of its loops could not be worked out")
    return profile, predict(demand_of(side, profile, launch.shared_bytes or 0), search.card)

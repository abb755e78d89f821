"""The card, with the one set of inputs on which all versions of a kernel are timed."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from cudalint.api import sizing
from cudalint.api.bench import Bench, prepared
from cudalint.api.choosing import Version
from cudalint.api.phrases import shape_text
from cudalint.api.variants import Variant
from cudalint.api.workers import cores
from cudalint.errors import CudalintError
from cudalint.project.store import digest
from cudalint.verify.gpu import GpuDevice
from cudalint.verify.gpu.device import GpuExecutable
from cudalint.verify.gpu.messages import FaultError
from cudalint.verify.inputs.calls import changed_launch
from cudalint.verify.inputs.cases import MOST_BYTES, Planner
from cudalint.verify.inputs.packing import initial_data, pack
from cudalint.verify.judging import filling, judge
from cudalint.verify.nvcc import nvcc_version, require_nvcc


class Track:
    def __init__(self, device: GpuDevice, bench: Bench, version: Version) -> None:
        """It raises `CudalintError` if the original cannot be run."""
        self._device = device
        self._bench = bench
        self._numbers: dict[str, int] = {}
        self._side = prepared(version, bench.nvcc_flags)
        planner = Planner(self._side, self._side, sizing.given_to(version, self._side, bench.given))
        judgement = judge(planner, device, replace(bench.settings, is_timed=False))
        survived = next((x.case for x in judgement.runs if x.verdict == "equivalent"), None)
        if judgement.verdict != "equivalent" or survived is None:
            raise CudalintError(f"`{version.instance.name}` cannot be tuned: {judgement.reason}")
        large = filling(planner, survived, device)
        self.case = large if large and large.total_bytes <= MOST_BYTES else survived
        self._data = initial_data(self.case, bench.settings.seed)

    @property
    def description(self) -> str:
        call = self.case.original
        sizes = [f"{name}={x}" for name, x in call.scalars.items() if isinstance(x, int)]
        return ", ".join(
            [f"grid {shape_text(call.grid)}", f"block {shape_text(call.block)}", *sizes]
        )

    @property
    def key(self) -> str:
        """Of all that a time depends on."""
        call, arrays = self.case.original, (each.tobytes() for each in self._data.values())
        machine = self._device.description, nvcc_version(require_nvcc())
        launch = call.grid, call.block, call.shared_bytes, call.scalars
        return digest(machine, self._side.code, self._side.program.nvcc_flags, launch, *arrays)

    def fingerprint(self, variant: Variant) -> str:
        return digest(prepared(variant.version, ()).code, variant.launch.launching[:2])

    def line_up(self, variants: Sequence[Variant]) -> dict[str, str]:
        """Puts them on the card. It gives the reason for each that cannot run there, by spec."""
        programs = [prepared(each.version, self._bench.nvcc_flags).program for each in variants]
        with ThreadPoolExecutor(cores()) as pool:
            built = dict(zip(variants, pool.map(self._device.build_to_time, programs), strict=True))
        failures = {}
        # A fault takes with it all that was on the card.
        while fault := self._first_fault(built):
            variant, reason = fault
            if not variant.specs:
                raise CudalintError(f"the original faults at the size that is timed: {reason}")
            failures[variant.spec] = reason
            del built[variant]
        return failures

    def heat(self, specs: Sequence[str]) -> list[float]:
        try:
            return self._device.heat([self._numbers[x] for x in specs], self._bench.settings.limits)
        except FaultError as error:
            raise CudalintError(f"a kernel faulted in the race: {error.fault.message}") from None

    def _first_fault(self, built: dict[Variant, GpuExecutable]) -> tuple[Variant, str] | None:
        self._numbers = {}
        for variant, kernel in built.items():
            original = self.case.original
            scalars = dict(original.scalars)
            grid, block = changed_launch(original.grid, original.block, variant.relaunches, scalars)
            side = sizing.side_of(variant.version)
            call = replace(original, side=replace(side, program=kernel.program), scalars=scalars)
            launch = pack(self.case, replace(call, grid=grid, block=block), self._data, None)
            try:
                self._numbers[variant.spec] = self._device.enter(
                    kernel, launch, self._bench.settings.limits, is_first=not self._numbers
                )
            except FaultError as error:
                return variant, error.fault.message
        return None

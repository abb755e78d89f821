"""What the project says of a kernel that one translation unit launches."""

import re
from collections.abc import Iterator
from functools import cached_property

from cudalint import ir
from cudalint.analysis.architectures import ARCHITECTURES, Architecture
from cudalint.api.targets import Target
from cudalint.errors import CudalintError
from cudalint.frontend.load import Request, load_unit
from cudalint.project.discovery import is_header
from cudalint.project.paths import distance
from cudalint.source import Sources

_OPT_INS = ("cudaFuncAttributeMaxDynamicSharedMemorySize", "MAX_DYNAMIC_SHARED_SIZE_BYTES")
_CALL_ON_A_NAME = re.compile(
    rb"cudaFuncSetAttribute\s*\(\s*(?:\([\w\s]*\*\s*\)\s*)?&?\s*(?:\w+::)*(\w+)\s*(?:<[^;()]*>)?"
    rb"\s*,\s*(?:\w+::)?\Z"
)
_LONGEST_CALL = 400
_OF_A_MISSING_TYPE = (
    *("unknown type name", "no type named", "no template named", "use of undeclared identifier"),
)


class ProjectSurroundings:
    def __init__(self, target: Target, unit: ir.Unit) -> None:
        self._target = target
        self._project = target.project
        self._unit = unit
        self._loaded: dict[tuple[str, str], ir.Unit] = {}

    @property
    def sources(self) -> Sources:
        return self._project.sources

    @property
    def architecture(self) -> Architecture:
        options = self._target.parse_options(self._unit.path)
        return ARCHITECTURES[f"sm_{options.compute_capability}"]

    @property
    def lacks_types(self) -> bool:
        return any(each.startswith(_OF_A_MISSING_TYPE) for each in self._unit.errors)

    def definition(self, kernel: ir.Function, having: str) -> ir.Instance | None:
        if found := _instance_in(self._unit, kernel):
            return found
        file = kernel.span.path if kernel.is_defined else self._linked_file(kernel)
        if not file or not any(
            having.encode() in self.sources[each].data for each in self._project.reached_from(file)
        ):
            return None
        path = self._unit.path if kernel.is_defined else file
        if (path, file) not in self._loaded:
            options, request = self._target.parse_options(path), Request(lowers=file.__eq__)
            try:
                self._loaded[path, file] = load_unit(path, options, self.sources, request)
            except CudalintError:
                return None
        return _instance_in(self._loaded[path, file], kernel)

    def may_opt_in(self, kernel: ir.Function) -> bool:
        """The text can only keep a rule quiet: an opt-in counts unless it is plainly another's."""
        project = self._project
        for path, named in self._opt_ins:
            is_apart = path not in self._unit.files
            if named == kernel.name:
                if not (is_apart and kernel.is_defined and path in project.defining(named)):
                    return True
            elif not self._is_a_kernel(named, path):
                is_a_program = is_apart and path in project.defining("main")
                if not is_a_program or path in project.mentioning(kernel.name):
                    return True
        return False

    @cached_property
    def _opt_ins(self) -> list[tuple[str, str]]:
        """Each with its file, and the name that it is made for if that is plain."""
        found = {path for word in _OPT_INS for path in self._project.containing(word)}
        paths = sorted(found | self._unit.files)
        return [(path, name) for path in paths for name in self._opted_in_by(path)]

    def _opted_in_by(self, path: str) -> Iterator[str]:
        code = self.sources[path].code
        for use in re.finditer("|".join(_OPT_INS).encode(), code):
            call = _CALL_ON_A_NAME.search(code, max(use.start() - _LONGEST_CALL, 0), use.start())
            yield call[1].decode() if call else ""

    def _is_a_kernel(self, name: str, seen_from: str) -> bool:
        """A helper's parameter or a macro's may have the name of one, so it must not be reused."""
        if not name:
            return False
        files = self._project.reached_from(seen_from)
        word = re.escape(name.encode())
        rebound = re.compile(
            rb"\b%s\s*(?:=|\)\s*\()|[\w*&>]\s+%s\s*[,)]|#\s*define.*\b%s\b" % ((word,) * 3)
        )
        if rebound.search(self.sources[seen_from].code):
            return False
        return any(name in self._project.seeming_kernels(each) for each in files)

    def _linked_file(self, kernel: ir.Function) -> str | None:
        """Unrelated programs reuse names, so a definition counts only if none is as near."""
        files = [each for each in self._project.defining(kernel.name) if not is_header(each)]
        steps = [distance(self._unit.path, each)[0] for each in files]
        nearest = [file for file, up in zip(files, steps, strict=True) if up == min(steps)]
        return nearest[0] if len(nearest) == 1 else None


def _instance_in(unit: ir.Unit, kernel: ir.Function) -> ir.Instance | None:
    instances = (each for own in unit.kernels for each in own.instances if not each.guessed)
    return next((each for each in instances if each.function.symbol == kernel.symbol), None)

"""What the editor's own settings say. Those of the analysis are the project's, as for `check`."""

from dataclasses import dataclass

_LONGEST_DEBOUNCE = 5000


@dataclass
class Preferences:
    inlay_hints: bool = True
    code_lens: bool = True
    allow_verify: bool = True
    debounce_seconds: float = 0.15

    def update(self, given: object, *, is_initial: bool = False) -> None:
        """A workspace can change settings, so what it may run is fixed at the start."""
        for key, value in given.items() if isinstance(given, dict) else ():
            match key, value:
                case "inlayHints", bool():
                    self.inlay_hints = value
                case "codeLens", bool():
                    self.code_lens = value
                case "allowVerify", _ if is_initial:
                    self.allow_verify = value is True
                case "debounce", int() | float() if 0 <= value <= _LONGEST_DEBOUNCE:
                    self.debounce_seconds = value / 1000

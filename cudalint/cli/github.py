"""Findings as the workflow commands that GitHub Actions turns into annotations."""

import os

from cudalint import api
from cudalint.api.phrases import explained
from cudalint.cli.terminal import printable

_COMMANDS = {"error": "error", "warning": "warning", "hint": "notice"}
_IN_MESSAGES = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(found: api.Diagnostic) -> str:
    place: dict[str, object] = {"line": found.line, "endLine": found.end_line}
    if found.line == found.end_line:  # GitHub refuses columns on a range of several lines.
        place |= {"col": found.column, "endColumn": found.end_column}
    # The log shows the message alone, so that has the place too.
    first, *rest = explained(found)
    lines = [f"{found.path}:{found.line}:{found.column}: {first}", *rest]
    lines += (f"fix ({each.safety}): {each.title}" for each in found.fixes)
    properties = {"file": _in_workspace(found.path), **place, "title": f"cudalint ({found.rule})"}
    return _command(_COMMANDS[found.severity], properties, lines)


def error_annotation(error: api.FileError) -> str:
    properties = {"file": _in_workspace(error.path), "title": "cudalint could not check this file"}
    return _command("error", dict(properties), [f"{error.path}: {error.message}"])


def _command(name: str, properties: dict[str, object], lines: list[str]) -> str:
    pairs = (f"{k}={printable(str(v)).translate(_IN_PROPERTIES)}" for k, v in properties.items())
    return f"::{name} {','.join(pairs)}::" + "\n".join(map(printable, lines)).translate(
        _IN_MESSAGES
    )


def _in_workspace(path: str) -> str:
    """Annotations are placed from the repository's root, whatever the step's working folder."""
    root = os.path.join(os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or os.curdir), "")
    whole = os.path.abspath(path)
    return whole.removeprefix(root).replace(os.sep, "/") if whole.startswith(root) else path

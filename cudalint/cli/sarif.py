"""A report as SARIF 2.1.0, for code scanning services and viewers."""

import os
import re
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from cudalint import __version__, api
from cudalint.api.phrases import explained
from cudalint.api.report import TextEdit
from cudalint.cli.terminal import printable

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"error": "error", "warning": "warning", "hint": "note"}
_ROOT = "SRCROOT"


def sarif(report: api.Report) -> dict[str, object]:
    names = sorted({each.rule for each in report.diagnostics})
    summaries = {name: summary for name, _, summary in api.rule_summaries()} if names else {}
    driver = {
        "name": "cudalint",
        "version": __version__,
        "rules": [_rule(name, summaries[name]) for name in names],
    }
    invocation = {
        "executionSuccessful": not report.errors,
        "toolExecutionNotifications": list(map(_notification, report.errors)),
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, names.index(each.rule)) for each in report.diagnostics],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(name: str, summary: str) -> dict[str, object]:
    page = api.explain(name)
    return {
        "id": name,
        "shortDescription": {"text": summary},
        "help": {"text": page, "markdown": page},
    }


def _notification(error: api.FileError) -> dict[str, object]:
    place = {"physicalLocation": {"artifactLocation": _artifact(error.path)}}
    return {"level": "error", "message": _message(error.message), "locations": [place]}


def _result(found: api.Diagnostic, rule_index: int) -> dict[str, object]:
    place = _place(found.path, _region(found))
    if found.kernel:
        place["logicalLocations"] = [{"name": found.kernel, "kind": "function"}]
    related = [*found.related, *filter(None, [found.block.launch])]
    return {
        "ruleId": found.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[found.severity],
        "message": _message(*explained(found)),
        "locations": [place],
        "relatedLocations": [_related(*each) for each in enumerate(related)],
        "fixes": [_fix(each) for each in found.fixes if each.edits],
        "properties": {"metrics": dict(found.metrics), "assumptions": list(found.assumptions)},
    }


def _related(number: int, location: api.Location) -> dict[str, object]:
    region = {"startLine": location.line, "startColumn": location.column}
    return {"id": number, "message": _message(location.message), **_place(location.path, region)}


def _fix(fix: api.Fix) -> dict[str, object]:
    changes = [
        {
            "artifactLocation": _artifact(path),
            "replacements": [
                {"deletedRegion": _region(each), "insertedContent": {"text": each.text}}
                for each in edits
            ],
        }
        for path, edits in groupby(fix.edits, lambda each: each.path)
    ]
    lines = [f"{fix.title} ({fix.safety})", *(f"assumes {each}" for each in fix.assumptions)]
    return {
        "description": _message(*lines),
        "artifactChanges": changes,
        "properties": {"spec": fix.spec, "safety": fix.safety},
    }


def _place(path: str, region: dict[str, int]) -> dict[str, object]:
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": region}}


def _region(marked: api.Diagnostic | TextEdit) -> dict[str, int]:
    return {
        "startLine": marked.line,
        "startColumn": marked.column,
        "endLine": marked.end_line,
        "endColumn": marked.end_column,
    }


def _artifact(path: str) -> dict[str, str]:
    whole, root = Path(os.path.abspath(path)), Path.cwd()
    if not whole.is_relative_to(root):
        return {"uri": whole.as_uri()}
    return {"uri": quote(os.fsencode(whole.relative_to(root).as_posix())), "uriBaseId": _ROOT}


def _message(*lines: str) -> dict[str, str]:
    """In SARIF, braces mark a placeholder and `[text](target)` is a link, as `f[0](x)` would be."""
    text = "\n".join(map(printable, lines)).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"([\\\[\]])", r"\\\1", text) if "](" in text else text}

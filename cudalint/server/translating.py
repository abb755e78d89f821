"""Findings and edits in the protocol's terms."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from lsprotocol import types as lsp

from cudalint.api.editing.values import Replacement, Replacements
from cudalint.api.phrases import explained, shape_text
from cudalint.api.report import Diagnostic, Location
from cudalint.server.documents import Document, Text
from cudalint.server.positions import Units
from cudalint.source.text import Position

SOURCE = "cudalint"
_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "hint": lsp.DiagnosticSeverity.Hint,
}


def diagnostic(found: Diagnostic, text: Text, opened: Mapping[str, Document]) -> lsp.Diagnostic:
    """`opened` is by path."""
    related, launch = list(found.related), found.block.launch
    if launch and launch[1:] != (found.path, found.line, found.column):
        message = f"launched with a block of {shape_text(found.block.shape)}"
        related.append(launch._replace(message=message))
    return lsp.Diagnostic(
        text.range(Position(found.line, found.column), Position(found.end_line, found.end_column)),
        "\n".join(explained(found)),
        severity=_SEVERITIES[found.severity],
        code=found.rule,
        source=SOURCE,
        related_information=[_related(each, opened.get(each.path)) for each in related],
    )


def problem(cause: str) -> lsp.Diagnostic:
    start = lsp.Position(0, 0)
    message = f"this file could not be checked: {cause}"
    return lsp.Diagnostic(lsp.Range(start, start), message, _SEVERITIES["warning"], source=SOURCE)


def workspace_edit(
    replacements: Replacements, opened: Iterable[Document], units: Units, *, is_versioned: bool
) -> lsp.WorkspaceEdit:
    by_path = {each.path: each for each in opened}
    changes = []
    for path, own in replacements.items():
        document = by_path.get(path)
        uri, version = (document.uri, document.text.version) if document else (uri_of(path), None)
        edits = [_edit(each, units) for each in own]
        identifier = lsp.OptionalVersionedTextDocumentIdentifier(uri=uri, version=version)
        changes.append((identifier, edits))
    if is_versioned:
        return lsp.WorkspaceEdit(document_changes=[lsp.TextDocumentEdit(*x) for x in changes])
    return lsp.WorkspaceEdit(changes={identifier.uri: edits for identifier, edits in changes})


def uri_of(path: str) -> str:
    return Path(path).as_uri()


def _edit(replacement: Replacement, units: Units) -> lsp.TextEdit:
    start, end, first_line, last_line, text = replacement
    place = lsp.Range(units.outward(first_line, start), units.outward(last_line, end))
    return lsp.TextEdit(place, text)


def _related(location: Location, document: Document | None) -> lsp.DiagnosticRelatedInformation:
    if document:
        uri, at = document.uri, document.text.outward(Position(location.line, location.column))
    else:
        uri, at = uri_of(location.path), lsp.Position(location.line - 1, location.column - 1)
    return lsp.DiagnosticRelatedInformation(lsp.Location(uri, lsp.Range(at, at)), location.message)

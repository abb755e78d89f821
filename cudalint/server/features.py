"""The protocol's requests and notifications, each handed to what does the work."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from cudalint import __version__
from cudalint.api.editing.values import WATCHED_FILES
from cudalint.errors import CudalintError
from cudalint.server import actions, annotations, translating, verifying
from cudalint.server.actions import Abilities, Actions, OutdatedError
from cudalint.server.documents import Document, Text, path_of
from cudalint.server.positions import Units
from cudalint.server.predictions import Predictions
from cudalint.server.session import Session

Result = TypeVar("Result")

_KINDS = [actions.QUICK_FIX, actions.REFACTOR, actions.FIX_ALL, actions.VERIFY]


class _Protocol(LanguageServerProtocol):
    @lsp_method(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        """pygls would first clip the ranges to its own lines, which also end at form feeds."""
        self.fm.features[lsp.TEXT_DOCUMENT_DID_CHANGE](params)

    @lsp_method(lsp.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(  # type: ignore[override]
        self, params: lsp.ExecuteCommandParams
    ) -> Any:
        """pygls would run it apart from its request, which could then not cancel it."""
        if params.command not in self.fm.commands:
            raise JsonRpcInvalidParams(f"cudalint has no command `{params.command}`")
        return await self.fm.commands[params.command](*params.arguments or ())


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("cudalint", __version__, protocol_cls=_Protocol)
        self.session = Session(self.publish)
        self.actions = Actions(self.session, Abilities())
        self.predictions = Predictions(self.session, self.refresh_lenses)
        self.watching: asyncio.Task[None] | None = None
        self.was_shut_down = False

    def can(self, capability: str) -> Any:
        """By its dotted name; None where the client leaves it out."""
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def publish(self, document: Document, problem: str, is_same_text: bool) -> None:
        text, opened = document.text, {x.path: x for x in self.session.documents.values()}
        found = [translating.diagnostic(each, text, opened) for each in document.shown or ()]
        found += [translating.problem(problem)] if problem else []
        params = lsp.PublishDiagnosticsParams(document.uri, found, text.version)
        self.text_document_publish_diagnostics(params)
        # After an edit of its own, the client asks again unprompted.
        if is_same_text:
            self.refresh_annotations()

    def refresh_annotations(self) -> None:
        if self.can("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)
        self.refresh_lenses()

    def refresh_lenses(self) -> None:
        if self.can("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)


server = Server()


@server.feature(lsp.INITIALIZE)
def initialize(ls: Server, params: lsp.InitializeParams) -> None:
    ls.session.preferences.update(params.initialization_options, is_initial=True)
    code_action = "text_document.code_action"
    abilities = Abilities(
        resolves="edit" in (ls.can(f"{code_action}.resolve_support.properties") or ()),
        shows_disabled=bool(ls.can(f"{code_action}.disabled_support")),
        takes_versions=bool(ls.can("workspace.workspace_edit.document_changes")),
    )
    ls.actions = Actions(ls.session, abilities)


@server.feature(lsp.INITIALIZED)
def initialized(ls: Server, _: lsp.InitializedParams) -> None:
    ls.watching = asyncio.create_task(ls.session.watch_disk())
    if ls.can("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [lsp.FileSystemWatcher(f"**/{each}") for each in WATCHED_FILES]
        options = lsp.DidChangeWatchedFilesRegistrationOptions(watchers)
        registration = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        ls.client_register_capability(lsp.RegistrationParams([registration]))


@server.feature(lsp.SHUTDOWN)
def shutdown(ls: Server, _: None) -> None:
    ls.was_shut_down = True
    ls.session.stop()


@server.feature(lsp.WORKSPACE_DID_CHANGE_CONFIGURATION)
def change_configuration(ls: Server, params: lsp.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict):
        ls.session.preferences.update(params.settings.get("cudalint"))
        ls.refresh_annotations()


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def change_files(ls: Server, params: lsp.DidChangeWatchedFilesParams) -> None:
    ls.session.note_disk_changes([path for x in params.changes if (path := path_of(x.uri))])


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def open_document(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    item, workspace = params.text_document, ls.workspace
    if earlier := ls.session.documents.get(item.uri):
        ls.session.close(earlier)
    roots = [*workspace.folders, *filter(None, [workspace.root_uri])]
    text = Text(item.text, item.version, Units(workspace.position_encoding or "utf-16"))
    ls.session.open(Document(item.uri, text, list(filter(None, map(path_of, roots)))))


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def change_document(ls: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    if document := ls.session.documents.get(params.text_document.uri):
        text = document.text.changed(params.content_changes, params.text_document.version)
        ls.session.change(document, text)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def save_document(ls: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    if document := ls.session.documents.get(params.text_document.uri):
        ls.session.save(document)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def close_document(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    if document := ls.session.documents.get(params.text_document.uri):
        ls.session.close(document)
        ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(document.uri, []))


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
async def hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    document = await ls.session.current(params.text_document.uri)
    return annotations.hover(document, params.position) if document else None


@server.feature(lsp.TEXT_DOCUMENT_INLAY_HINT)
async def inlay_hints(ls: Server, params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
    document = await ls.session.current(params.text_document.uri)
    is_wanted = ls.session.preferences.inlay_hints
    return annotations.inlay_hints(document, params.range) if document and is_wanted else []


@server.feature(lsp.TEXT_DOCUMENT_CODE_LENS)
async def code_lenses(ls: Server, params: lsp.CodeLensParams) -> list[lsp.CodeLens]:
    uri = params.text_document.uri
    if not (document := await ls.session.current(uri)) or not ls.session.preferences.code_lens:
        return []
    await ls.predictions.find_bounds(document)
    # It may have been edited meanwhile.
    document = await ls.session.current(uri)
    return list(annotations.code_lenses(document)) if document else []


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions(_KINDS, resolve_provider=True))
async def code_actions(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    """They are asked for unprompted, so a failure is no reason to bother the user."""
    document = await ls.session.current(params.text_document.uri)
    try:
        return await ls.actions.at(document, params) if document else []
    except (OutdatedError, CudalintError):
        return []


@server.feature(lsp.CODE_ACTION_RESOLVE)
async def resolve_action(ls: Server, action: lsp.CodeAction) -> lsp.CodeAction:
    return await _explaining(ls.actions.resolved(action))


@server.command(actions.VERIFY_COMMAND)
async def verify(ls: Server, *arguments: Any) -> object:
    data = arguments[0] if arguments else None
    return await _explaining(verifying.verify(ls, ls.session, ls.actions, data))


async def _explaining(work: Awaitable[Result]) -> Result:
    try:
        return await work
    except OutdatedError:
        cause = "the text has changed since this was offered"
    except CudalintError as error:
        cause = str(error)
    raise JsonRpcException(f"cudalint: {cause}", lsp.LSPErrorCodes.RequestFailed)

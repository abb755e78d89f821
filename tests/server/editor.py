"""A small editor round pytest-lsp's client, which counts columns by itself."""

import asyncio
import re
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from lsprotocol import types as lsp
from pygls.protocol import default_converter
from pytest_lsp import LanguageClient

PATIENCE = 90
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}
ABLE = {
    "textDocument": {
        "codeAction": {"resolveSupport": {"properties": ["edit"]}, "disabledSupport": True}
    },
    "workspace": {"workspaceEdit": {"documentChanges": True}, "applyEdit": True},
    "window": {"workDoneProgress": True},
}


async def started(folder, *, encoding="utf-16", capabilities=ABLE, **options):
    editor = Editor(folder, encoding)
    await editor.client.start_io(sys.executable, "-m", "cudalint", "server")
    given = capabilities | {"general": {"positionEncodings": [encoding]}}
    params = lsp.InitializeParams(
        default_converter().structure(given, lsp.ClientCapabilities),
        root_uri=folder.as_uri(),
        initialization_options={"debounce": 0, **options},
    )
    await editor.client.initialize_session(params)
    return editor


class Editor:
    def __init__(self, folder, encoding):
        self.folder = folder
        self.client = LanguageClient(converter_factory=_converter)
        self.texts, self.versions = {}, {}
        self.published = defaultdict(asyncio.Queue)
        self.progress, self.messages = asyncio.Queue(), []
        self.answer = None
        self.lenses_outdated = asyncio.Event()
        self._codec, self._unit = CODECS[encoding]
        on = self.client.feature
        on(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda p: self.published[p.uri].put_nowait(p))
        on(lsp.PROGRESS)(lambda params: self.progress.put_nowait(params))
        on(lsp.WINDOW_WORK_DONE_PROGRESS_CREATE)(lambda _: None)
        on(lsp.WINDOW_SHOW_MESSAGE)(lambda params: self.messages.append(params.message))
        on(lsp.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: self._asked(params))
        on(lsp.WORKSPACE_CODE_LENS_REFRESH)(lambda _: self.lenses_outdated.set())
        on(lsp.WORKSPACE_APPLY_EDIT)(lambda params: self.apply(params.edit))

    async def close(self):
        async with asyncio.timeout(PATIENCE):
            await self.client.shutdown_session()
            await self.client.stop()

    @property
    def pid(self):
        return self.client._server.pid

    def uri(self, name):
        return (self.folder / name).as_uri()

    def document(self, name):
        return lsp.TextDocumentIdentifier(self.uri(name))

    async def open(self, name, text=None):
        self.texts[name] = (self.folder / name).read_bytes().decode() if text is None else text
        self.versions[name] = 1
        item = lsp.TextDocumentItem(self.uri(name), "cuda", 1, self.texts[name])
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        return await self.diagnostics(name)

    def type(self, name, old, new):
        """In place of the first `old`."""
        change = lsp.TextDocumentContentChangePartial(self.range_of(name, old), new)
        self._change(name, self.texts[name].replace(old, new, 1), change)

    def retype(self, name, text):
        self._change(name, text, lsp.TextDocumentContentChangeWholeDocument(text))

    async def edit(self, name, old, new):
        self.type(name, old, new)
        return await self.diagnostics(name)

    async def diagnostics(self, name, until=lambda _: True):
        """The next that are published for the present version."""
        async with asyncio.timeout(PATIENCE):
            while True:
                params = await self.published[self.uri(name)].get()
                if params.version == self.versions[name] and until(params.diagnostics):
                    return list(params.diagnostics)

    async def next_progress(self):
        return await asyncio.wait_for(self.progress.get(), PATIENCE)

    async def actions(self, name, at, only=None):
        context = lsp.CodeActionContext([], only=only)
        params = lsp.CodeActionParams(self.document(name), self.range_of(name, at), context)
        return await self.client.text_document_code_action_async(params)

    async def costed_action(self, name, at, start, only=None):
        """On a busy machine, the first answer may come before the cost model's."""
        async with asyncio.timeout(PATIENCE):
            while "predicted" not in (x := titled(await self.actions(name, at, only), start)).title:
                await asyncio.sleep(0.05)
        return x

    async def lenses(self, name):
        params = lsp.CodeLensParams(self.document(name))
        found = await self.client.text_document_code_lens_async(params)
        return {each.range.start.line: each.command.title for each in found}

    async def take(self, action):
        if not action.edit:
            action = await self.client.code_action_resolve_async(action)
        self.apply(action.edit)
        return action.edit

    async def hover(self, name, at):
        params = lsp.HoverParams(self.document(name), self.range_of(name, at).start)
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value

    def apply(self, edit):
        own = {each.text_document.uri: each for each in edit.document_changes or ()}
        for uri, edits in (edit.changes or {u: x.edits for u, x in own.items()}).items():
            [name] = [p.name for p in self.folder.iterdir() if p.as_uri() == uri]
            assert uri not in own or own[uri].text_document.version == self.versions.get(name)
            text = self.texts.get(name) or (self.folder / name).read_bytes().decode()
            for each in reversed(edits):
                start, end = (self._offset(text, at) for at in (each.range.start, each.range.end))
                text = text[:start] + each.new_text + text[end:]
            if name in self.texts:
                self.retype(name, text)
            else:
                (self.folder / name).write_bytes(text.encode())
        return lsp.ApplyWorkspaceEditResult(applied=True)

    def range_of(self, name, part):
        text = self.texts[name]
        start = text.index(part)
        return lsp.Range(*(self._position(text[:at]) for at in (start, start + len(part))))

    def _position(self, before):
        lines = re.split(r"\r\n|\n", before)
        return lsp.Position(len(lines) - 1, len(lines[-1].encode(self._codec)) // self._unit)

    def _offset(self, text, position):
        lines = re.findall(r"[^\n]*\n?", text)
        start = lines[position.line].encode(self._codec)[: position.character * self._unit]
        return sum(map(len, lines[: position.line])) + len(start.decode(self._codec))

    def _change(self, name, text, change):
        self.texts[name] = text
        self.versions[name] += 1
        identifier = lsp.VersionedTextDocumentIdentifier(self.versions[name], self.uri(name))
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(identifier, [change]))

    def _asked(self, params):
        self.messages.append(params.message)
        return next((each for each in params.actions if each.title == self.answer), None)


def _converter():
    """lsprotocol takes any action that has a command for a bare `Command`."""
    converter = default_converter()
    converter.register_structure_hook(
        lsp.Command | lsp.CodeAction, lambda given, _: converter.structure(given, lsp.CodeAction)
    )
    return converter


def codes(diagnostics):
    return [each.code for each in diagnostics]


def titled(actions, start):
    [found] = [each for each in actions if each.title.startswith(start)]
    return found


def children_of(pid):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            found += [int(status.parent.name)] * (f"PPid:\t{pid}\n" in status.read_text())
    return found

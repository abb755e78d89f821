"""The command that runs a rewrite, and then offers to apply it."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any
from uuid import uuid4

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

from cudalint.api.editing.changing import verdict_on
from cudalint.api.editing.resident import tell_step
from cudalint.api.editing.snapshots import Snapshot
from cudalint.api.editing.values import Choice
from cudalint.errors import CudalintError
from cudalint.server.actions import Actions, OutdatedError
from cudalint.server.session import Session
from cudalint.server.worker import Worker

_APPLY = "Apply"


async def verify(server: LanguageServer, session: Session, actions: Actions, data: Any) -> object:
    """It returns the verdict, or None if it was cancelled."""
    if not session.preferences.allow_verify:
        raise CudalintError("verify runs the workspace's code, which is not allowed here")
    document, choice = actions.subject_of(data)
    if not choice:
        raise CudalintError("name a rewrite to verify")
    snapshot, what = session.snapshot(document), f"`{choice.kernel}` after {choice.spec}"
    async with _progress(server, f"Verifying {what}") as (on_step, cancelled):
        running = asyncio.create_task(_verdict(snapshot, choice, on_step))
        try:
            await asyncio.wait([running, cancelled], return_when=asyncio.FIRST_COMPLETED)
        finally:
            is_cancelled = running.cancel()
    if is_cancelled:
        return None
    verdict, details = running.result()
    message = f"{what} is {verdict} {details}."
    if verdict != "equivalent":
        server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, message))
        return {"verdict": verdict, "message": message}
    if assumptions := data.get("assumptions"):
        message += f" The rewrite assumes that {'; and that '.join(map(str, assumptions))}."
    question = lsp.ShowMessageRequestParams(
        lsp.MessageType.Info, message, [lsp.MessageActionItem(_APPLY)]
    )
    answer = await server.window_show_message_request_async(question)
    if answer and answer.title == _APPLY:
        if any(
            snapshot.buffers.get(k, v) != v for k, v in session.snapshot(document).buffers.items()
        ):
            raise OutdatedError
        edit = await actions.edit_for(*actions.subject_of(data))
        await server.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(edit, choice.spec))
    return {"verdict": verdict, "message": message}


async def _verdict(
    snapshot: Snapshot, choice: Choice, on_step: Callable[[str], None]
) -> tuple[str, str]:
    """In a process and a folder of its own, so that cancelling it leaves nothing behind."""
    with tempfile.TemporaryDirectory(prefix="cudalint-", ignore_cleanup_errors=True) as scratch:
        worker = Worker({"TMPDIR": scratch})
        try:
            return await worker.run(partial(verdict_on, snapshot, choice, tell_step), on_step)
        finally:
            worker.close()


@asynccontextmanager
async def _progress(
    server: LanguageServer, title: str
) -> AsyncIterator[tuple[Callable[[str], None], asyncio.Future[Any]]]:
    """How to show a step, and a future that ends if the user cancels."""
    window, progress, token = (
        server.client_capabilities.window,
        server.work_done_progress,
        str(uuid4()),
    )
    if not window or not window.work_done_progress:
        yield (lambda _: None), asyncio.Future()
        return
    await progress.create_async(token)
    progress.begin(token, lsp.WorkDoneProgressBegin(title, cancellable=True))

    def on_step(step: str) -> None:
        progress.report(token, lsp.WorkDoneProgressReport(message=step, cancellable=True))

    try:
        yield on_step, asyncio.wrap_future(progress.tokens[token])
    finally:
        progress.end(token, lsp.WorkDoneProgressEnd())

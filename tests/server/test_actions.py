"""Code actions, and the command that verifies one."""

import asyncio
import re

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from cudalint.api.rewriting import rewrite
from server.editor import codes, titled
from server.sources import CONFLICT, LAUNCH, PRODUCT, PRODUCT_LAUNCH, STRIDED, TRANSPOSE

FILES = {"a.cu": TRANSPOSE + LAUNCH}
PADDED = FILES["a.cu"].replace("[32][32]", "[32][33]")


async def test_a_quick_fix_is_resolved_lazily_and_is_minimal(start):
    editor = await start(FILES)
    await editor.open("a.cu")
    fix = await editor.costed_action("a.cu", CONFLICT, "Pad")
    assert fix.title.startswith("Pad the rows of `tile` to 33 floats; 32 wavefronts become 1, pred")
    assert (fix.edit, fix.is_preferred, codes(fix.diagnostics)) == (None, True, ["bank-conflict"])
    edit = await editor.take(fix)
    assert [each.new_text for each in edit.document_changes[0].edits] == ["3"]
    assert editor.texts["a.cu"] == PADDED
    assert await editor.diagnostics("a.cu") == []
    with pytest.raises(JsonRpcException, match="has changed"):
        await editor.client.code_action_resolve_async(fix)


async def test_a_simple_client_gets_edits_at_once_and_nothing_disabled(start):
    editor = await start(FILES, capabilities={})
    await editor.open("a.cu")
    actions = await editor.actions("a.cu", CONFLICT)
    assert all((each.edit or each.command) and not each.disabled for each in actions)
    editor.apply(titled(actions, "Pad").edit)
    assert editor.texts["a.cu"] == PADDED


@pytest.mark.parametrize(("encoding", "is_open"), [("utf-8", False), ("utf-16", True)])
async def test_a_fix_spans_files_and_does_what_rewrite_does(start, encoding, is_open):
    files = {"product.cuh": PRODUCT, "main.cu": PRODUCT_LAUNCH.replace("\n", "\r\n")}
    editor = await start(files, encoding=encoding)
    changes = rewrite(editor.folder / "product.cuh", apply="swap-axes").changes
    for name in list(files)[: 1 + is_open]:
        await editor.open(name)
    fix = await editor.costed_action("product.cuh", "a[row", "Exchange", ["quickfix"])
    assert re.search(r"; [\d.]+x fewer sectors, predicted [\d.]+x faster \(unsafe\)$", fix.title)
    await editor.take(fix)
    launcher = editor.texts.get("main.cu") or (editor.folder / "main.cu").read_bytes().decode()
    assert [launcher, editor.texts["product.cuh"]] == [each.after.decode() for each in changes]


async def test_refactorings_need_no_finding_and_say_why_they_are_refused(start):
    launch = "void run(float* a, int n) { strided<<<n, 36>>>(a, n); }\n"
    editor = await start({"a.cu": "static " + STRIDED + launch})
    await editor.open("a.cu")
    actions = await editor.actions("a.cu", "int i", ["refactor"])
    assert [each.title.partition(";")[0] for each in actions if not each.disabled] == [
        "Coarsen threads by 2 along x",
        "Coarsen threads by 4 along x",
    ]
    assert len(actions) == 6
    assert "36" in titled(actions, "Coarsen threads by 8").disabled.reason
    await editor.take(actions[1])
    assert "<<<n, 36 / 4>>>" in editor.texts["a.cu"]
    assert not await editor.actions("a.cu", "void run", ["refactor"])


async def test_the_loop_at_the_cursor_can_be_unrolled_or_staged(start):
    editor = await start({"a.cu": PRODUCT + PRODUCT_LAUNCH.partition("\n")[2]})
    await editor.open("a.cu")
    actions = await editor.actions("a.cu", "sum +=", ["refactor"])
    assert not actions[3].disabled
    stage = await editor.costed_action("a.cu", "sum +=", "Stage", ["refactor"])
    assert "x fewer sectors, predicted" in stage.title
    await editor.take(stage)
    assert "__shared__" in editor.texts["a.cu"]


@pytest.mark.parametrize(
    "ending", ["", " // why", " // cudalint: ignore[slow-math] why", " /* a\n b */", " \\\n"]
)
async def test_a_finding_can_be_silenced(start, ending):
    editor = await start({"a.cu": STRIDED.replace("= 0;", "= 0;" + ending)})
    await editor.open("a.cu")
    actions = await editor.actions("a.cu", "a[2", ["quickfix"])
    await editor.take(titled(actions, "Silence uncoalesced-access"))
    left = [each.code for each in await editor.diagnostics("a.cu")]
    assert left == ["unused-suppression"] * ("slow-math" in ending)
    assert editor.texts["a.cu"].count("cudalint") == 1


async def test_fix_all_makes_the_safe_fixes(start):
    second = FILES["a.cu"].replace("transpose", "other").replace("run", "go")
    product = PRODUCT + PRODUCT_LAUNCH.partition("\n")[2]
    editor = await start({"a.cu": ""})
    await editor.open("a.cu", FILES["a.cu"] + second + product)
    [action] = await editor.actions("a.cu", "__global__", ["source.fixAll"])
    await editor.take(action)
    assert editor.texts["a.cu"] == PADDED + second.replace("[32][32]", "[32][33]") + product


async def verifying(editor, request=None):
    await editor.open("a.cu", FILES["a.cu"])
    action = titled(await editor.actions("a.cu", CONFLICT, ["quickfix"]), "Verify")
    params = lsp.ExecuteCommandParams(action.command.command, action.command.arguments)
    sent = editor.client.protocol.send_request(
        lsp.WORKSPACE_EXECUTE_COMMAND, params, msg_id=request
    )
    return asyncio.wrap_future(sent)


async def test_verify_runs_the_unsaved_text_and_offers_to_apply(start):
    editor = await start({"a.cu": "// not saved yet\n"})
    editor.answer = "Apply"
    assert (await (await verifying(editor)))["verdict"] == "equivalent"
    steps = [editor.progress.get_nowait().value for _ in range(editor.progress.qsize())]
    assert [steps[0]["kind"], steps[1]["kind"], steps[-1]["kind"]] == ["begin", "report", "end"]
    assert "is equivalent on the" in editor.messages[0]
    assert editor.texts["a.cu"] == PADDED


async def test_verify_can_be_cancelled(start):
    editor = await start(FILES)
    running = await verifying(editor)
    begun = await editor.next_progress()
    editor.client.window_work_done_progress_cancel(lsp.WorkDoneProgressCancelParams(begun.token))
    assert await running is None
    assert (editor.messages, editor.texts["a.cu"]) == ([], FILES["a.cu"])


async def test_verify_can_be_cancelled_as_a_request_too(start):
    editor = await start(FILES)
    running = await verifying(editor, request="mine")
    await editor.next_progress()
    editor.client.protocol.notify(lsp.CANCEL_REQUEST, lsp.CancelParams("mine"))
    with pytest.raises(JsonRpcException, match="cancel"):
        await running
    while (await editor.next_progress()).value["kind"] != "end":
        pass
    assert editor.messages == []


async def test_verify_can_be_forbidden(start):
    editor = await start(FILES, allowVerify=False)
    await editor.open("a.cu")
    change = lsp.DidChangeConfigurationParams({"cudalint": {"allowVerify": True}})
    editor.client.workspace_did_change_configuration(change)
    actions = await editor.actions("a.cu", CONFLICT, ["quickfix", "source.verify"])
    assert not any(each.command for each in actions)
    params = lsp.ExecuteCommandParams("cudalint.verify", [titled(actions, "Pad").data])
    with pytest.raises(JsonRpcException, match="not allowed"):
        await editor.client.workspace_execute_command_async(params)

"""Hovers, inlay hints and code lenses."""

import asyncio
from pathlib import Path

from lsprotocol import types as lsp

from server.editor import PATIENCE, children_of
from server.sources import CONFLICT, LAUNCH, STRIDED, TRANSPOSE

BRANCH = """\
__global__ void __launch_bounds__(64) halves(float* a) {
    if (threadIdx.x % 2) a[threadIdx.x] = 1; else a[threadIdx.x] = 2;
}
"""
FILES = {"a.cu": TRANSPOSE + STRIDED + BRANCH + LAUNCH}


def row(text, label):
    return [
        cell for line in text.splitlines() if line.startswith(label) for cell in line.split()[1:]
    ]


async def test_a_hover_draws_the_lanes(start):
    editor = await start(FILES)
    await editor.open("a.cu")
    editor.type("a.cu", "__global__", "\n\n__global__")
    conflict = await editor.hover("a.cu", CONFLICT)
    assert conflict.startswith("**32-way bank conflict**\n\nReading `tile`: lanes 128 bytes apart.")
    assert row(conflict, "bank") == ["0"] * 32
    assert "block of 32x32." in conflict

    strided = await editor.hover("a.cu", "[2 * i]")
    assert strided.startswith("**8 sectors a request, where 4 would do**")
    assert row(strided, "sector") == [str(lane // 4) for lane in range(32)]
    assert "which is a guess" in strided

    assert "the ideal" in await editor.hover("a.cu", "out[")
    assert row(await editor.hover("a.cu", "% 2"), "arm") == ["1", "0"] * 16
    assert await editor.hover("a.cu", "__syncthreads") is None


async def costed_lenses(editor):
    """As a client does, it asks again when it is told to."""
    async with asyncio.timeout(PATIENCE):
        while True:
            editor.lenses_outdated.clear()
            lenses = await editor.lenses("a.cu")
            if all("a warp" in each for each in lenses.values()):
                return lenses
            await editor.lenses_outdated.wait()


def have_numpy(pids):
    return ["numpy" in Path(f"/proc/{each}/maps").read_text() for each in pids]


async def test_a_lens_has_the_bounds_of_a_warp_and_edits_do_not_wait_for_them(start):
    editor = await start(FILES, capabilities={"workspace": {"codeLens": {"refreshSupport": True}}})
    await editor.open("a.cu")
    on_the_path_of_an_edit = [editor.pid, *children_of(editor.pid)]
    assert await costed_lenses(editor) == {
        0: "block 32x32 · 8 sectors a warp · 31 bank conflicts a warp · 1 warning",
        6: "block unknown (costed at 256) · ≤ 8 sectors a warp · ≤ 1 divergent branch a warp"
        " · 1 warning",
        12: "block 64 · 8 sectors a warp · 1 divergent branch a warp · no findings",
    }
    await editor.edit("a.cu", "[32][32];", "[32][33];\n")
    lenses = await costed_lenses(editor)
    assert lenses[0] == "block 32x32 · 8 sectors a warp · no findings"
    assert lenses[13].startswith("block 64 · 8 sectors")
    assert not any(have_numpy(on_the_path_of_an_edit))


async def test_inlay_hints_and_lenses_can_be_turned_off(start):
    editor = await start(FILES)
    await editor.open("a.cu")
    client, document = editor.client, editor.document("a.cu")
    hinting = lsp.InlayHintParams(document, editor.range_of("a.cu", TRANSPOSE))

    hints = await client.text_document_inlay_hint_async(hinting)
    assert [each.label for each in hints] == ["4 sectors", "4 sectors", "32-way"]
    assert hints[-1].position == editor.range_of("a.cu", CONFLICT).end
    assert len(await editor.lenses("a.cu")) == 3

    settings = {"cudalint": {"inlayHints": False, "codeLens": False}}
    client.workspace_did_change_configuration(lsp.DidChangeConfigurationParams(settings))
    assert not await client.text_document_inlay_hint_async(hinting)
    assert not await client.text_document_code_lens_async(lsp.CodeLensParams(document))

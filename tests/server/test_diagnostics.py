"""What is published, and when."""

import asyncio
import os
import signal
from pathlib import Path

import pytest
from lsprotocol import types as lsp

import cudalint
from server.editor import children_of, codes
from server.sources import CONFLICT, LAUNCH, PRODUCT, PRODUCT_LAUNCH, STRIDED, TRANSPOSE


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-16", "\r\n"), ("utf-8", "\n")])
async def test_unsaved_text_is_checked_at_the_right_columns(start, encoding, line_end):
    editor = await start({"é.cu": ""}, encoding=encoding)
    [found] = await editor.open("é.cu", (TRANSPOSE + LAUNCH).replace("\n", line_end))
    assert (found.code, found.source) == ("bank-conflict", "cudalint")
    assert found.severity == lsp.DiagnosticSeverity.Warning
    assert found.range == editor.range_of("é.cu", CONFLICT)
    [launch] = found.related_information
    assert launch.location.uri == editor.uri("é.cu")
    assert launch.location.range.start == editor.range_of("é.cu", "transpose<<<").start
    assert await editor.edit("é.cu", CONFLICT, "tile[threadIdx.y][threadIdx.x]") == []


async def test_it_finds_what_check_does(start):
    editor = await start({"product.cuh": PRODUCT, "main.cu": PRODUCT_LAUNCH})
    expected = cudalint.check(editor.folder / "product.cuh").diagnostics
    assert {each.severity for each in expected} == {"warning", "hint"}
    await editor.open("product.cuh")
    editor.type("product.cuh", "__global__", "\n__global__")
    wanted = sorted((each.line, each.rule) for each in expected)
    await editor.diagnostics(
        "product.cuh", lambda found: sorted((x.range.start.line, x.code) for x in found) == wanted
    )


async def test_a_race_points_to_its_other_side(start):
    editor = await start({"a.cu": TRANSPOSE.replace("__syncthreads();", "") + LAUNCH})
    [race] = [each for each in await editor.open("a.cu") if each.code == "shared-race"]
    assert 2 in [each.location.range.start.line for each in race.related_information]


async def test_a_header_follows_its_launch_whether_saved_or_not(start):
    launcher = '#include "k.cuh"\n' + LAUNCH
    editor = await start({"k.cuh": TRANSPOSE, "main.cu": launcher})
    [found] = await editor.open("k.cuh")
    assert found.message.startswith("32-way")
    assert found.related_information[0].location.uri == editor.uri("main.cu")

    (editor.folder / "main.cu").write_text(launcher.replace("32, 32", "8, 8"))
    await editor.diagnostics("k.cuh", lambda found: found[-1].message.startswith("8-way"))

    assert await editor.open("main.cu") == []
    editor.type("main.cu", "8, 8", "16, 16")
    await editor.diagnostics("k.cuh", lambda found: found[-1].message.startswith("16-way"))

    editor.client.text_document_did_close(
        lsp.DidCloseTextDocumentParams(editor.document("main.cu"))
    )
    await editor.diagnostics("k.cuh", lambda found: found[-1].message.startswith("8-way"))


async def test_a_file_follows_its_header_and_its_settings(start):
    kernel = '#include "step.h"\n' + STRIDED.replace("2 * i", "STEP * i")
    editor = await start({"a.cu": kernel, "step.h": "#define STEP 1\n"})
    assert await editor.open("a.cu") == await editor.open("step.h") == []
    editor.type("step.h", "1", "4")
    assert codes(await editor.diagnostics("a.cu")) == ["uncoalesced-access"]

    settings = editor.folder / "cudalint.toml"
    settings.write_text("ignor = []\n")
    *_, problem = await editor.diagnostics("a.cu", lambda found: None in codes(found))
    assert "ignor" in problem.message
    settings.write_text('ignore = ["uncoalesced-access"]\n')
    await editor.diagnostics("a.cu", lambda found: not found)


async def test_half_typed_code_keeps_the_findings_of_the_other_kernels(start):
    editor = await start({"a.cu": STRIDED + TRANSPOSE + LAUNCH})
    assert codes(await editor.open("a.cu")) == ["uncoalesced-access", "bank-conflict"]
    for old, new in [
        ("a[2 * i] = 0;", "a[2 * i] = 0;\n        for (int k = 0; k < n; ++k) {"),
        ("++k) {", "++k) { foo(a["),
        ("out); }", "out);"),
        ("__global__ void transpose", "__global__ void next(int\n__global__ void transpose"),
    ]:
        [found] = await editor.edit("a.cu", old, new)
        assert found.range == editor.range_of("a.cu", CONFLICT)


async def test_clangs_errors_are_left_to_clangd(start):
    editor = await start({"a.cu": '#include "absent.h"\nint broken = ;\n' + STRIDED})
    assert codes(await editor.open("a.cu")) == ["uncoalesced-access"]


async def test_only_the_last_of_many_quick_edits_is_checked(start):
    editor = await start({"a.cu": STRIDED}, debounce=1000)
    await editor.open("a.cu")
    for stride in range(2, 8):
        editor.type("a.cu", f"{stride} * i", f"{stride + 1} * i")
    published = await editor.published[editor.uri("a.cu")].get()
    assert published.version == editor.versions["a.cu"]
    assert "32 bytes apart" in published.diagnostics[0].message


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="it finds the worker in /proc")
async def test_a_worker_that_dies_is_replaced(start):
    editor = await start({"a.cu": STRIDED})
    await editor.open("a.cu")
    [worker] = children_of(editor.pid)
    os.kill(worker, signal.SIGSEGV)
    assert await editor.edit("a.cu", "2 * i", "i") == []


async def test_text_that_crashes_the_parser_is_named_and_survived(start):
    editor = await start({"a.cu": STRIDED})
    await editor.open("a.cu")
    crash = "#pragma clang __debug crash\n"
    [problem] = await editor.edit("a.cu", "__global__", crash + "__global__")
    assert "crashed" in problem.message
    assert codes(await editor.edit("a.cu", crash, "")) == ["uncoalesced-access"]


async def test_a_buffer_with_no_file_is_checked_and_closing_clears_it(start):
    editor = await start({})
    item = lsp.TextDocumentItem("untitled:Untitled-1", "cuda-cpp", 1, STRIDED)
    editor.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
    published = editor.published[item.uri]
    assert codes((await asyncio.wait_for(published.get(), 60)).diagnostics) == [
        "uncoalesced-access"
    ]
    closing = lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(item.uri))
    editor.client.text_document_did_close(closing)
    assert not (await published.get()).diagnostics

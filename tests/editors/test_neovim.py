"""The plugin and the server in a real, headless Neovim."""

import json
import sys

import pytest
from editor_tools import (
    BEFORE_CONFLICT,
    CONFLICT,
    CONFLICT_LINE,
    CUDALINT,
    HERE,
    PADDED,
    ROOT,
    SOURCE,
    find,
    private_environment,
    run,
    write_program,
)

import cudalint


@pytest.fixture
def neovim(require, workspace, tmp_path):
    """Runs a script of nvim/ in the workspace, and returns what it saw."""
    require("nvim")
    init = HERE / "nvim" / "init.lua"
    environment = private_environment(tmp_path)
    environment |= {"PLUGIN": str(ROOT / "editors" / "nvim"), "INIT": str(init)}

    def drive(script, *arguments):
        command = [find("nvim"), "--headless", "-n", "-u", init, "-l", HERE / "nvim" / script]
        return json.loads(run(*command, *arguments, cwd=workspace, env=environment))

    return drive


def test_a_finding_is_shown_fixed_and_saved(neovim, workspace):
    assert neovim("fix.lua", "transposé.cu") == {
        "source": "cudalint",
        "line": CONFLICT_LINE,
        "byte": len(BEFORE_CONFLICT.encode()),
        "underlined": [CONFLICT],
    }
    assert (workspace / "transposé.cu").read_bytes() == PADDED.encode()


def test_a_rewrite_is_verified_and_then_applied(neovim, workspace):
    seen = neovim("verify.lua", "transposé.cu")
    assert "not attached" in seen["messages"][0]
    assert "no rewrite applies" in seen["messages"][1]
    assert "equivalent" in seen["menus"][1]["prompt"]
    assert (workspace / "transposé.cu").read_bytes() == PADDED.encode()


def test_a_cancelled_verification_gives_no_verdict(neovim):
    assert neovim("cancel.lua", "transposé.cu") == {"menus": 1, "modified": False}


def test_saving_the_settings_refreshes_the_findings(neovim):
    assert neovim("settings.lua", "transposé.cu") == {"before": 1, "after": 0}


def test_headers_are_checked_and_host_sources_are_not(neovim, workspace):
    (workspace / "main.cpp").write_text("int main() {}\n")
    (workspace / "kernels.h").write_text(SOURCE, encoding="utf-8")
    assert neovim("attach.lua", "main.cpp", "kernels.h") == {"main.cpp": False, "kernels.h": True}


def test_the_health_check_names_the_server_and_its_tools(neovim):
    report = neovim("health.lua")
    assert f"OK cudalint {cudalint.__version__}, at {CUDALINT}" in report
    assert "libclang" in report
    assert "ERROR" not in report
    assert "not enabled" not in report


def test_the_health_check_follows_a_custom_command(neovim):
    report = neovim("health.lua", sys.executable, "-m", "cudalint", "server", "--stdio")
    assert f"OK cudalint {cudalint.__version__}, at {sys.executable}" in report


def test_the_health_check_explains_a_missing_or_broken_server(neovim, tmp_path):
    missing = neovim("health.lua", tmp_path / "absent", "server")
    assert "was not found" in missing
    assert "pip install path/to/clone" in missing
    broken = write_program(tmp_path / "broken", "echo no libclang >&2; exit 1")
    assert "fails: no libclang" in neovim("health.lua", broken, "server")

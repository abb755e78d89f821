"""The packaged extension and the server in real VS Code: code-server, in Chromium."""

import json
import shlex

import pytest
from editor_tools import (
    BEFORE_CONFLICT,
    CONFLICT_LINE,
    CUDALINT,
    PADDED,
    code_server,
    package_extension,
    write_program,
)


@pytest.fixture(scope="module")
def vsix(require, tmp_path_factory):
    require("code-server", "chromium", "npm", "vsce")
    return package_extension(tmp_path_factory.mktemp("extension"))


def write_settings(workspace, settings):
    path = workspace / ".vscode" / "settings.json"
    path.parent.mkdir()
    path.write_text(json.dumps(settings))
    return str(path)


def test_a_finding_is_shown_fixed_and_saved_once_a_wrong_path_is_removed(vsix, workspace, tmp_path):
    write_program(workspace / "broken", "echo no libclang >&2; exit 1")
    settings = write_settings(workspace, {"cudalint.server.path": "./broken"})
    with code_server(tmp_path, vsix, {}) as drive:
        seen = drive("fix.mjs", workspace, file="transposé.cu", settingsFile=settings)
    assert "broken server` does not run: no libclang" in seen["complaint"]
    assert "32-way bank conflict" in seen["message"]
    assert "cudalint(bank-conflict)" in seen["message"]
    # The status bar counts code points, from 1.
    assert seen["place"].strip() == f"Ln {CONFLICT_LINE}, Col {len(BEFORE_CONFLICT) + 1}"
    assert seen["fix"].startswith("Pad the rows")
    assert (workspace / "transposé.cu").read_bytes() == PADDED.encode()


def test_the_workspace_chooses_the_server_and_verifies_only_once_trusted(vsix, workspace, tmp_path):
    starts = tmp_path / "starts"
    starts.touch()

    def write_server(path, label):
        record = f"echo {label} $* >> {shlex.quote(str(starts))}"
        return write_program(path, f'{record}; exec {shlex.quote(str(CUDALINT))} "$@"')

    write_server(workspace / ".venv" / "bin" / "cudalint", "venv")
    # It lies outside, so only ignoring the workspace's setting keeps it from running.
    chosen = write_server(tmp_path / "chosen", "chosen")
    write_settings(workspace, {"cudalint.server.path": str(chosen)})

    with code_server(tmp_path, vsix, {"security.workspace.trust.enabled": True}) as drive:
        seen = drive("trust.mjs", workspace, file="transposé.cu", startsFile=str(starts))
    assert seen["untrustedStarts"] == []
    assert seen["untrustedFixes"][0].startswith("Pad the rows")
    assert not any("Verify" in title for title in seen["untrustedFixes"])
    assert seen["starts"].count("chosen server") == 2, "for the trust, and for the restart"
    assert "not equivalent" not in seen["verdict"]
    assert (workspace / "transposé.cu").read_bytes() == PADDED.encode()

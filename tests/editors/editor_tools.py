"""Finds the editors, and starts them with no user's settings."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sysconfig
import time
from contextlib import contextmanager, suppress
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
EXTENSION = ROOT / "editors" / "vscode"
CUDALINT = Path(sysconfig.get_path("scripts")) / "cudalint"
TIMEOUT = 240

SOURCE = (HERE / "transpose.cu").read_text(encoding="utf-8")
PADDED = SOURCE.replace("tile[32][32]", "tile[32][33]")
CONFLICT = "tile[threadIdx.x][threadIdx.y]"
CONFLICT_LINE = 10
BEFORE_CONFLICT = SOURCE.splitlines()[CONFLICT_LINE - 1].partition(CONFLICT)[0]


def find(program):
    """Where `make editors` or npm put it, or else where it is on PATH."""
    folders = [ROOT / ".venv" / "editors" / "bin", EXTENSION / "node_modules" / ".bin"]
    return shutil.which(program, path=os.pathsep.join(map(str, [*folders, *os.get_exec_path()])))


def run(*command, **options):
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=TIMEOUT, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
    path.chmod(0o755)
    return path


def private_environment(home, *tool_folders):
    """Keeps an editor's files under `home`, and puts the cudalint under test first on PATH."""
    kinds = ["CONFIG", "DATA", "STATE", "CACHE"]
    return {
        **os.environ,
        **{f"XDG_{kind}_HOME": str(home / kind.lower()) for kind in kinds},
        "PATH": os.pathsep.join(map(str, [CUDALINT.parent, *tool_folders, *os.get_exec_path()])),
    }


def package_extension(folder):
    """Builds the .vsix in a copy, as several test processes may do so at once."""
    copy = folder / "editors" / "vscode"
    shutil.copytree(EXTENSION, copy, ignore=shutil.ignore_patterns("node_modules", "dist"))
    shutil.copy(ROOT / "LICENSE", folder)
    (copy / "node_modules").symlink_to(EXTENSION / "node_modules")
    run("npm", "run", "package", cwd=copy)
    return copy / "cudalint.vsix"


@contextmanager
def code_server(home, vsix, settings):
    """Serves VS Code on loopback, and yields a function that runs a script of vscode/ in it."""
    password = secrets.token_hex()
    # conda-forge's launcher runs the first Node.js on PATH, and needs the one beside it.
    launcher = Path(find("code-server"))
    environment = private_environment(home, launcher.parent)
    # Without VSCODE_CLI, extensions get the PATH of a login shell.
    environment |= {"PASSWORD": password, "EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
    program = [launcher, f"--extensions-dir={home / 'extensions'}"]
    user = home / "data" / "code-server" / "User"
    user.mkdir(parents=True)
    quiet = json.loads((HERE / "vscode" / "settings.json").read_text())
    (user / "settings.json").write_text(json.dumps(quiet | settings))
    run(*program, "--install-extension", vsix, env=environment)

    log = home / "code-server.log"
    flags = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
    command = [*program, "--bind-addr=127.0.0.1:0", *flags]
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )

    def drive(script, folder, **given):
        session = {
            "address": _address(server, log),
            "password": password,
            "chromium": find("chromium"),
            "folder": str(folder),
            "failureImage": str(home / "failure.png"),
        }
        request = json.dumps(session | given)
        return json.loads(run("node", HERE / "vscode" / script, input=request))

    try:
        yield drive
    finally:
        _stop_group(server)


def _address(server, log):
    deadline = time.monotonic() + TIMEOUT
    while not (found := re.search(r"listening on (http://127\S+)", log.read_text())):
        assert server.poll() is None, log.read_text()
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)
    return found[1]


def _stop_group(leader):
    with suppress(ProcessLookupError):
        os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()

"""The hooks, installed by pre-commit itself from a git URL."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cudalint

ROOT = Path(__file__).parent.parent
TILE = """__global__ void turn(float* out) {
    __shared__ float tile[32][32];
    out[threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
"""
LAUNCH = '#include "../kernels/turn.h"\nvoid run() { turn<<<1, dim3(32, 32)>>>(0); }\n'


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def repository(tmp_path_factory):
    """The checkout as it is now, which need not have been committed."""
    folder = tmp_path_factory.mktemp("hooks")
    shutil.copytree(ROOT / "cudalint", folder / "cudalint", ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    for step in (["init"], ["add", "."], ["commit", "-m", "hooks"]):
        git(folder, *step)
    return {"repo": folder.as_uri(), "rev": git(folder, "rev-parse", "HEAD")}


def test_the_hooks_check_and_fix(project, repository, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("home")))
    config = {"repos": [repository | {"hooks": [{"id": "cudalint"}, {"id": "cudalint-fix"}]}]}
    files = {"kernels/turn.h": TILE, "app/main.cu": LAUNCH, "plain.h": "", "notes.txt": TILE}
    folder = project({".pre-commit-config.yaml": json.dumps(config), **files})
    git(folder, "init")
    git(folder, "add", ".")

    def run(hook):
        command = [sys.executable, "-m", "pre_commit", "run", hook]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, done.stdout

    status, output = run("cudalint")
    assert (status, output.count("32-way bank conflict")) == (1, 1), output
    status, output = run("cudalint-fix")
    assert (status, "files were modified by this hook" in output) == (1, True)
    assert (folder / "kernels/turn.h").read_text() == TILE.replace("32];", "33];")
    git(folder, "add", ".")
    assert run("cudalint")[0] == 0


def test_a_file_has_the_same_findings_alone_as_with_its_folder(project):
    shutil.copytree(ROOT / "fixtures" / "projects", project({".git/HEAD": ""}) / "projects")
    whole = cudalint.check("projects")
    paths = sorted({each.path for each in whole.kernels})
    assert len(paths) > 1
    for path in paths:
        alone = [each for each in cudalint.check(path).diagnostics if each.path == path]
        assert alone == [each for each in whole.diagnostics if each.path == path]

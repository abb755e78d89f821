"""Which program the VS Code extension starts, with and without trust."""

import json
import os
import shlex
import shutil
import sys

import pytest
from editor_tools import HERE, find, run, write_program


@pytest.fixture(scope="module")
def finder(require, tmp_path_factory):
    require("node", "esbuild")
    bundle = tmp_path_factory.mktemp("finder") / "find_server.cjs"
    source = HERE / "vscode" / "find_server.mjs"
    run(find("esbuild"), source, "--bundle", "--platform=node", f"--outfile={bundle}")
    return bundle


@pytest.fixture
def search(finder, workspace, tmp_path):
    def find_server(*, trusted, setting="", path=(), folder=workspace, **environment):
        request = {
            "setting": str(setting),
            "folders": [str(folder)],
            "trusted": trusted,
            "workingFolder": str(finder.parent),
        }
        environment |= {"HOME": str(tmp_path), "PATH": os.pathsep.join(map(str, path))}
        command = [shutil.which("node") or find("node"), finder, json.dumps(request)]
        return json.loads(run(*command, env=environment, cwd=workspace))

    return find_server


@pytest.fixture
def installed(tmp_path):
    return write_program(tmp_path / "bin" / "cudalint", "")


@pytest.fixture
def in_venv(workspace):
    return write_program(workspace / ".venv" / "bin" / "cudalint", "")


@pytest.fixture
def bare_python(tmp_path):
    """A Python with no packages, and the folder that it is in."""
    script = f'exec {shlex.quote(sys.executable)} -S "$@"'
    return write_program(tmp_path / "python" / "python3", script).parent


def write_package(folder):
    """A stand-in for cudalint. It creates the file that is returned if it is ever run."""
    (folder / "cudalint").mkdir(parents=True)
    (folder / "cudalint" / "__main__.py").write_text("open(__file__ + '.ran', 'w')")
    return folder / "cudalint" / "__main__.py.ran"


def test_the_order_is_setting_venv_path_python(search, tmp_path, installed, in_venv, bare_python):
    named = write_program(tmp_path / "named", "")
    write_package(tmp_path / "site")

    def command(setting=""):
        path, site = [bare_python, installed.parent], str(tmp_path / "site")
        return search(trusted=True, setting=setting, path=path, PYTHONPATH=site)["command"]

    assert command(named) == [str(named), "server"]
    assert command() == [str(in_venv), "server"]
    in_venv.unlink()
    assert command() == [str(installed), "server"]
    installed.chmod(0o644)
    assert command() == [str(bare_python / "python3"), "-m", "cudalint", "server"]


@pytest.mark.parametrize(
    "setting", ["tools/lint", "${workspaceFolder}/tools/lint", "~/mon café/tools/lint", "lint"]
)
def test_a_setting_that_leads_into_the_workspace_needs_trust(search, workspace, installed, setting):
    named = write_program(workspace / "tools" / "lint", "")
    path = [named.parent, installed.parent]
    assert search(trusted=True, setting=setting, path=path)["command"][0] == str(named)
    assert search(trusted=False, setting=setting, path=path)["command"][0] == str(installed)


def test_a_setting_outside_the_workspace_needs_no_trust(search, tmp_path):
    named = write_program(tmp_path / "mon café 2" / "cudalint", "")
    assert search(trusted=False, setting=named)["command"][0] == str(named)


@pytest.mark.parametrize("setting", ["~/absent", "~/bin", "absent"])
def test_a_wrong_setting_is_reported_and_not_passed_over(search, installed, setting):
    found = search(trusted=True, setting=setting, path=[installed.parent])
    assert found == {"problem": f'cudalint.server.path is "{setting}", which is not a program.'}


def test_a_broken_server_is_reported_in_its_own_last_words(search, installed):
    write_program(installed, "echo Traceback >&2; echo No module named pygls >&2; exit 1")
    found = search(trusted=True, path=[installed.parent])
    assert found == {"problem": f"`{installed} server` does not run: No module named pygls"}


def test_without_a_server_it_says_how_to_install_one(search, bare_python):
    assert "pip install path/to/clone" in search(trusted=True, path=[bare_python])["problem"]


def test_an_untrusted_venv_is_not_used_even_when_active(search, installed, in_venv):
    found = search(trusted=False, path=[in_venv.parent, ".venv/bin", "", installed.parent])
    assert found["command"][0] == str(installed)
    assert found["env"]["PATH"] == str(installed.parent)
    assert "not trusted" in search(trusted=False, path=[in_venv.parent])["problem"]


def test_links_do_not_hide_an_untrusted_workspace(search, tmp_path, workspace, installed, in_venv):
    alias = tmp_path / "alias"
    alias.symlink_to(workspace)
    (tmp_path / "inward").symlink_to(in_venv)
    (workspace / "outward").symlink_to(installed)
    assert "problem" in search(trusted=False, setting=in_venv, folder=alias)
    assert "problem" in search(trusted=False, setting=tmp_path / "inward")
    assert "problem" in search(trusted=False, setting=alias / "outward")


def test_python_imports_nothing_from_an_untrusted_workspace(search, workspace, bare_python):
    ran = write_package(workspace)
    options = {"path": [bare_python], "PYTHONPATH": f".{os.pathsep}{workspace}"}
    assert "problem" in search(trusted=False, **options)
    assert not ran.exists()
    assert "command" in search(trusted=True, **options)
    assert ran.exists()

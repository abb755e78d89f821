import pytest

from cudalint.cli import main
from cudalint.frontend.parse import ParseOptions, prepare_for_many

# It halves the time of most parses. Tests that run the command do without.
prepare_for_many(ParseOptions())


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files, by name, into the working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path

    return write


@pytest.fixture
def command(capsys):
    """Runs the command line, and returns its exit status, output and errors."""

    def run(*arguments):
        status = main([str(each) for each in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """No test sees what another, or the user, has checked."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("CUDALINT_CACHE_DIR", str(folder))
    return folder

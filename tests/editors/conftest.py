import os

import pytest
from editor_tools import SOURCE, find


@pytest.fixture(scope="session")
def require():
    """Skips without the given programs, or fails where the editors are meant to be."""

    def check(*programs):
        if missing := [each for each in programs if not find(each)]:
            stop = pytest.fail if os.environ.get("CUDALINT_REQUIRE_EDITORS") else pytest.skip
            stop(f"not installed: {', '.join(missing)}; run `make editors`")

    return check


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "mon café"
    folder.mkdir()
    (folder / "transposé.cu").write_text(SOURCE, encoding="utf-8")
    return folder

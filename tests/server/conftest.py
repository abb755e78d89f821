import pytest

from server.editor import started


@pytest.fixture
async def start(tmp_path):
    """Writes files into a folder whose name is awkward in a URI, and starts a server there."""
    editors = []

    async def starting(files, **options):
        folder = tmp_path.resolve() / "my projét #1"
        for name, text in {".git": "", **files}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
        editors.append(await started(folder, **options))
        return editors[-1]

    yield starting
    for each in editors:
        await each.close()

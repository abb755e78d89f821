"""Pictures fixtures/demo.cu in VS Code, and saves that under the name given."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from editor_tools import ROOT, code_server, package_extension

SETTINGS = {
    "breadcrumbs.enabled": False,
    "editor.hover.above": False,
    "editor.occurrencesHighlight": "off",
    "editor.stickyScroll.enabled": False,
    "workbench.colorTheme": "Dark Modern",
}

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        (home / "demo").mkdir()
        shutil.copy(ROOT / "fixtures" / "demo.cu", home / "demo")
        with code_server(home, package_extension(home), SETTINGS) as drive:
            print(drive("screenshot.mjs", home / "demo", file="demo.cu", image=sys.argv[1]))

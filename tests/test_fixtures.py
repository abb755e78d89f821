"""Every fixture gives exactly the findings that its comments name.

`// warning[rule] metric=value` expects a finding on that line, and `// partial` or `// skipped`
a kernel's status. Any other line must be quiet, and any other kernel analyzed. A fixture in
`rules/` is checked against the rules that it names, and any other against `BASIC_RULES` too.
"""

import re
import shutil
from pathlib import Path

import pytest

import cudalint

FIXTURES = Path(__file__).parent.parent / "fixtures"
FILES = [path for kind in ("rules", "language", "launches") for path in (FIXTURES / kind).iterdir()]
PROJECTS = list((FIXTURES / "projects").iterdir())
BASIC_RULES = ["uncoalesced-access", "bank-conflict", "divergent-branch", "divergent-barrier"]
EXPECTATION = re.compile(r"// (hint|warning|error)\[([\w-]+)\]((?: \w+=\d+)*)$")


def lines_under(folder):
    for path in sorted(folder.rglob("*.*")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            yield str(path), number, line


def copied(fixture, folder):
    """Out of this repository, whose other fixtures would count as one project."""
    if fixture.is_dir():
        shutil.copytree(fixture, folder, dirs_exist_ok=True)
    else:
        shutil.copy(fixture, folder)
    return folder


@pytest.mark.parametrize("fixture", sorted(FILES + PROJECTS), ids=lambda path: path.stem)
def test_findings_match_the_comments(fixture, tmp_path):
    copied(fixture, tmp_path)
    expected, metrics, statuses = [], {}, {}
    for path, number, line in lines_under(tmp_path):
        if match := EXPECTATION.search(line):
            expected.append((path, number, match[1], match[2]))
            metrics[path, number] = {k: int(v) for k, v in re.findall(r"(\w+)=(\d+)", match[3])}
        elif line.endswith(("// partial", "// skipped")):
            statuses[path, number] = line.split()[-1]
    others = [] if fixture.parent.name == "rules" else BASIC_RULES
    report = cudalint.check(tmp_path, select=[*others, *(rule for *_, rule in expected)])

    assert report.errors == ()
    assert {(k.path, k.line): k.status for k in report.kernels if k.reason} == statuses
    assert [(d.path, d.line, d.severity, d.rule) for d in report.diagnostics] == expected
    for each in report.diagnostics:
        wanted = metrics[each.path, each.line]
        assert {key: each.metrics[key] for key in wanted} == wanted, each


@pytest.mark.parametrize("project", sorted(PROJECTS), ids=lambda path: path.stem)
def test_a_file_alone_gets_the_findings_that_it_gets_in_its_folder(project, tmp_path):
    (copied(project, tmp_path) / ".git").mkdir()
    together = cudalint.check(tmp_path).diagnostics
    for path in {each.path for each in together}:
        alone = [each for each in cudalint.check(path).diagnostics if each.path == path]
        assert alone == [each for each in together if each.path == path]

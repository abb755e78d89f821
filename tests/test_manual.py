import re
from pathlib import Path

import pytest

import cudalint
from cudalint.rules import RULE_NAMES

pytestmark = pytest.mark.parametrize("rule", RULE_NAMES)


def test_the_example_is_reported_and_its_remedy_is_not(project, rule):
    example, remedy = re.findall(r"```cuda\n(.*?)```", cudalint.explain(rule), re.DOTALL)
    project({"example.cu": example, "remedy.cu": remedy})
    found = {(each.path, each.rule) for each in cudalint.check().diagnostics}
    assert found == {("example.cu", rule)}


def test_the_page_in_the_docs_is_current(rule):
    page = Path(__file__).parent.parent / "docs" / "rules" / f"{rule}.md"
    assert page.read_text() == cudalint.explain(rule), "run `make docs`"

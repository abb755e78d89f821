import re
from pathlib import Path

import pytest

import cudalint
from cudalint.api.rewriting import rewrite
from cudalint.rewrites import REWRITE_NAMES
from cudalint.rules import RULE_NAMES

DOCS = Path(__file__).parent.parent / "docs"


def examples(name):
    return re.findall(r"```cuda\n(.*?)```", cudalint.explain(name), re.DOTALL)


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_the_example_is_reported_and_its_remedy_is_not(project, rule):
    example, remedy = examples(rule)
    project({"example.cu": example, "remedy.cu": remedy})
    assert {each.path for each in cudalint.check(select=[rule]).diagnostics} == {"example.cu"}
    assert cudalint.check("remedy.cu").exit_status == 0


@pytest.mark.parametrize("name", REWRITE_NAMES)
def test_a_rewrite_does_what_its_page_shows(project, name):
    before, after = examples(name)
    parameters = re.search(r"With `(\S+)`:", cudalint.explain(name))
    project({"a.cu": before})
    [change] = rewrite("a.cu", apply=f"{name}:{parameters[1]}" if parameters else name).changes
    assert change.after.decode() == after


@pytest.mark.parametrize("name", [*RULE_NAMES, *REWRITE_NAMES])
def test_the_page_in_the_docs_is_current(name):
    page = DOCS / ("rules" if name in RULE_NAMES else "rewrites") / f"{name}.md"
    assert page.read_text() == cudalint.explain(name), "run `make docs`"

"""The prelude and the stub headers accept what nvcc accepts."""

from pathlib import Path

import pytest

import cudalint
from cudalint.frontend.parse import INCLUDE_FOLDER, parse_errors

INCLUDE = Path(INCLUDE_FOLDER)
PROGRAMS = sorted((Path(__file__).parent / "prelude").glob("*.cu"))
STUBS = sorted(
    path.relative_to(INCLUDE).as_posix()
    for path in INCLUDE.rglob("*")
    if path.is_file() and path.name != "aliases.txt" and path.parent != INCLUDE / "cudalint"
)
ALIASES = [
    line.split()
    for line in (INCLUDE / "aliases.txt").read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
]


def errors_in(folder: Path, text: str) -> list[str]:
    path = folder / "program.cu"
    path.write_text(text, encoding="utf-8")
    return parse_errors(str(path))


def includes(headers: list[str]) -> str:
    return "".join(f"#include <{header}>\n" for header in headers)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program_parses(program: Path) -> None:
    assert parse_errors(str(program)) == []


@pytest.mark.parametrize("header", STUBS)
def test_stub_parses_alone(header: str, tmp_path: Path) -> None:
    assert errors_in(tmp_path, includes([header])) == []


@pytest.mark.parametrize("step", [1, -1], ids=["forwards", "backwards"])
def test_all_headers_parse_together(step: int, tmp_path: Path) -> None:
    headers = STUBS + [name for name, _ in ALIASES]
    assert errors_in(tmp_path, includes(headers[::step])) == []


def test_stubs_survive_one_letter_size_macros(tmp_path: Path) -> None:
    macros = "".join(f"#define {name} 64\n" for name in "BCDHKLMNPRSW")
    assert errors_in(tmp_path, macros + includes(STUBS)) == []


def test_a_stub_is_not_loaded_until_it_is_included(tmp_path: Path) -> None:
    assert errors_in(tmp_path, "__half value;\n") != []


def test_aliases_point_at_stubs_and_hide_nothing() -> None:
    names = [name for name, _ in ALIASES]
    assert {target for _, target in ALIASES} <= {"-", *STUBS}
    assert len({*names, *STUBS}) == len(names) + len(STUBS)


def test_a_precompiled_prelude_changes_no_finding(monkeypatch):
    folders = [
        Path(__file__).parent / "prelude",
        Path(__file__).parent.parent / "fixtures/language",
    ]
    precompiled = cudalint.check(folders)
    monkeypatch.setattr("cudalint.frontend.parse.precompiled", lambda _: None)
    assert (cudalint.check(folders), precompiled.errors) == (precompiled, ())


def test_new_and_delete_parse_after_a_precompiled_prelude(tmp_path: Path) -> None:
    assert errors_in(tmp_path, "void f(int* p) { delete p; p = new int; }\n") == []

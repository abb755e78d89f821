"""The commands and their options."""

from argparse import ArgumentParser, HelpFormatter
from functools import partial
from typing import Any

from cudalint import __version__
from cudalint.cli import check, explain


class _Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Asking for the terminal's width would import `shutil`, and three compression libraries.
        formatter = partial(HelpFormatter, width=100, max_help_position=32)
        super().__init__(formatter_class=formatter, **options)


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="cudalint",
        description="Finds what a profiler would in CUDA kernels, with no GPU and no toolkit.",
    )
    parser.add_argument("--version", action="version", version=f"cudalint {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _add_check(commands.add_parser("check", help="report slow and broken patterns in kernels"))
    _add_explain(commands.add_parser("explain", help="describe a rule, or list them all"))
    return parser


def _add_check(parser: ArgumentParser) -> None:
    parser.set_defaults(run=check.run)
    add = parser.add_argument
    add("paths", nargs="*", default=["."], metavar="PATH", help="files or folders (default: .)")
    add("--select", action="extend", type=_names, metavar="RULE,...", help="run only these rules")
    add("--ignore", action="extend", type=_names, metavar="RULE,...", help="leave these rules out")
    add("--format", choices=("text", "concise", "json"), default="text")
    add("--jobs", "-j", type=int, metavar="N", help="files checked at once (default: all cores)")
    add("--no-cache", action="store_true", help="analyse every file afresh, as is always done")
    _add_source_options(parser)
    add("--block", metavar="X[,Y[,Z]]", help="the block shape, whatever the launches say")


def _add_source_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-I", dest="include", action="append", default=[], metavar="DIR", help="search for headers")
    add(
        "-D",
        dest="defines",
        action="append",
        default=[],
        metavar="NAME[=VALUE]",
        help="define a macro",
    )
    add("--arch", metavar="sm_NN", help="the GPU architecture (default: sm_90)")


def _add_explain(parser: ArgumentParser) -> None:
    parser.set_defaults(run=explain.run)
    parser.add_argument("name", nargs="?", metavar="RULE")


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()

"""The commands and their options."""

from argparse import ArgumentParser, HelpFormatter, Namespace
from functools import partial
from typing import Any

from cudalint import __version__
from cudalint.errors import CudalintError

_SPEC = "NAME[:KEY=VALUE,...]; repeat it, or join specs with +, to chain them"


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
    commands = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", required=True
    )
    _add_check(commands.add_parser("check", help="report slow and broken patterns in kernels"))
    _add_explain(commands.add_parser("explain", help="describe a rule or rewrite, or list them"))
    _add_cost(commands.add_parser("cost", help="count sectors, bank conflicts and divergence"))
    _add_rewrite(commands.add_parser("rewrite", help="apply rewrites to a kernel and its launches"))
    _add_verify(commands.add_parser("verify", help="run two versions of a kernel and compare them"))
    _add_optimize(commands.add_parser("optimize", help="search for the best rewrites, with no GPU"))
    _add_dispatch(commands.add_parser("dispatch", help="let the program choose among variants"))
    _add_tune(commands.add_parser("tune", help="race a kernel's rewrites on a GPU"))
    server = commands.add_parser("server", help="run the language server, for an editor")
    server.add_argument("--stdio", action="store_true", help="speak on stdio, as is always done")
    doctor = commands.add_parser("doctor", help="show the compilers and GPU that were found")
    doctor.add_argument("--format", choices=("text", "json"), default="text")
    return parser


def launch_and_build(options: Namespace) -> dict[str, Any]:
    """The keywords that every command which sizes a kernel passes on."""
    names = "grid", "block", "shared", "include", "defines", "arch", "build"
    return {"arguments": _named_values(options.arguments)} | {x: getattr(options, x) for x in names}


def _named_values(texts: list[str]) -> dict[str, str]:
    """Of each `--arg`."""
    values = {}
    for text in texts:
        name, has_value, value = text.partition("=")
        if not name or not has_value:
            raise CudalintError(f"--arg needs NAME=VALUE, not `{text}`")
        values[name] = value
    return values


def _add_check(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", default=["."], metavar="PATH", help="files or folders (default: .)")
    add("--select", action="extend", type=_names, metavar="RULE,...", help="run only these rules")
    add("--ignore", action="extend", default=[], type=_names, metavar="RULE,...", help="not these")
    add("--fix", action="store_true", help="apply the safe fixes of warnings")
    add("--unsafe-fixes", action="store_true", help="with --fix or --diff, the unsafe ones too")
    add("--diff", action="store_true", help="show what --fix would change, and change nothing")
    add("--format", choices=("text", "concise", "json", "sarif", "github"), default="text")
    add("--statistics", action="store_true", help="count the findings of each rule")
    add("--baseline", metavar="FILE", help="report only the findings that this file lacks")
    add("--write-baseline", metavar="FILE", help="record the findings, in place of showing them")
    add("--jobs", "-j", type=int, metavar="N", help="files checked at once (default: all cores)")
    add("--no-cache", action="store_true", help="neither use nor keep earlier results")
    _add_source_options(parser)
    add("--block", metavar="X[,Y[,Z]]", help="the block shape, whatever the launches say")


def _add_cost(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE")
    add("--kernel", metavar="K", help="only this kernel, or instantiation")
    add("--simulate", action="store_true", help="measure the totals, by running it on the CPU")
    add("--format", choices=("text", "json", "html"), default="text")
    _add_launch_options(parser)
    add("--timeout", type=float, default=120, metavar="SECONDS", help="for a run (default: 120)")
    _add_source_options(parser)


def _add_rewrite(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE")
    add("--kernel", metavar="K", help="needed unless the file has only one")
    add("--apply", action="append", required=True, metavar="SPEC", help=_SPEC)
    add("--write", action="store_true", help="change the files, besides showing the diff")
    add("--format", choices=("text", "json"), default="text")
    _add_source_options(parser)
    add("--block", metavar="X[,Y[,Z]]", help="the block shape, where no launch gives it")


def _add_verify(parser: ArgumentParser) -> None:
    add, shape = parser.add_argument, "X[,Y[,Z]]"
    add("path", metavar="FILE", help="the original")
    add("--against", metavar="OTHER", help="the candidate (default: each fix that check offers)")
    add("--apply", action="append", default=[], metavar="SPEC", help=f"the candidate: {_SPEC}")
    add("--kernel", metavar="K", help="only this kernel, or instantiation")
    add("--against-kernel", metavar="K", help="the candidate's name, if it differs")
    add("--device", choices=("auto", "gpu", "cpu"), default="auto")
    add("--format", choices=("text", "json"), default="text")
    _add_launch_options(parser)
    add("--against-grid", metavar=shape, help="for the candidate alone")
    add("--against-block", metavar=shape, help="likewise")
    add("--tolerance", type=float, metavar="X", help="how far floats may differ, as a fraction")
    add("--min-speedup", type=float, metavar="X", help="fail below this median speedup on a GPU")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for one run (default: 10)")
    add("--seed", type=int, default=0, help="of the random data")
    _add_nvcc_flags(parser)
    add("--no-resources", action="store_true", help="do not ask nvcc for registers and occupancy")
    _add_source_options(parser)


def _add_optimize(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE")
    add("--kernel", metavar="K", help="only this kernel")
    add("--write", action="store_true", help="verify the winner, and then change the files")
    add("--allow-unverified", action="store_true", help="write it even if it could not be run")
    add("--safe", action="store_true", help="use only rewrites that assume nothing")
    add("--device", choices=("auto", "gpu", "cpu"), default="auto", help="to verify on")
    add("--format", choices=("text", "json"), default="text")
    add("--no-resources", action="store_true", help="guess registers, and do not ask nvcc")
    _add_launch_options(parser)
    _add_source_options(parser)


def _add_dispatch(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE")
    add("--kernel", metavar="K", help="needed unless the file has only one")
    add(
        "--variant",
        dest="variants",
        action="append",
        default=[],
        metavar="SPEC",
        help="NAME[:KEY=VALUE,...], or several joined with + (default: the cost model's best)",
    )
    add(
        "--mode",
        choices=("auto", "productive", "hybrid", "swap"),
        default="auto",
        help="how the variants share the profiled blocks",
    )
    add(
        "--flow",
        choices=("auto", "sync", "async"),
        default="auto",
        help="whether the device waits for the timings, or keeps working",
    )
    add("--write", action="store_true", help="change the files, besides showing the diff")
    add("--format", choices=("text", "json"), default="text")
    _add_launch_options(parser)
    _add_source_options(parser)


def _add_tune(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE")
    add("--kernel", metavar="K", help="needed unless the file has only one")
    add("--budget", type=float, default=120, metavar="SECONDS", help="for it all (default: 120)")
    add("--write", action="store_true", help="change the files, if the gain is significant")
    add("--safe", action="store_true", help="use only rewrites that assume nothing")
    add("--fresh", action="store_true", help="start again, and do not resume")
    add("--format", choices=("text", "json"), default="text")
    _add_launch_options(parser)
    _add_nvcc_flags(parser)
    _add_source_options(parser)


def _add_nvcc_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--nvcc-flag",
        dest="nvcc_flags",
        action="append",
        default=[],
        metavar="FLAG",
        help="for timing and registers, as in --nvcc-flag=--use_fast_math",
    )


def _add_launch_options(parser: ArgumentParser) -> None:
    add, shape = parser.add_argument, "X[,Y[,Z]]"
    add(
        "--arg",
        dest="arguments",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a number, FILE.npy, LOW..HIGH or a generator; an array may end in [COUNT]",
    )
    add("--grid", metavar=shape, help="the grid, whatever the launches say")
    add("--block", metavar=shape, help="likewise, the block")
    add("--shared", type=int, metavar="BYTES", help="likewise, of dynamic shared memory")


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
    add("-p", dest="build", metavar="BUILD_DIR", help="where compile_commands.json is")
    add("--arch", metavar="sm_NN", help="the GPU architecture (default: the build's, or sm_90)")


def _add_explain(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="RULE|REWRITE")


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()

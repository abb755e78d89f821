"""The `cudalint` command. It parses options and prints; the work is done in `api`."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from cudalint.cli.arguments import build_parser
from cudalint.cli.terminal import print_error
from cudalint.errors import CudalintError

_INTERRUPTED = 130


def run() -> NoReturn:
    """The whole process. It skips Python's teardown, which is a tenth of the time for one file."""
    status = main()
    sys.stderr.flush()
    os._exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    try:
        # Each command is a module, and only the one that is run is imported.
        status: int = import_module(f"{__name__}.{options.command}").run(options)
        sys.stdout.flush()
    except CudalintError as error:
        print_error(str(error))
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            print_error(str(error))
        return 2
    return status

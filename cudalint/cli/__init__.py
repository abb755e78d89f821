"""The `cudalint` command. It parses options and prints; the work is done in `api`."""

import os
import sys
from collections.abc import Sequence

from cudalint.cli.arguments import build_parser
from cudalint.cli.terminal import print_error
from cudalint.errors import CudalintError

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except CudalintError as error:
        print_error(str(error))
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            print_error(str(error))
        # Python would try to flush what is left again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    return status

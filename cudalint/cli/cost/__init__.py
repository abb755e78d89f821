"""`cudalint cost`."""

import sys
from argparse import Namespace

from cudalint.api.costing import cost
from cudalint.cli.arguments import launch_and_build
from cudalint.cli.cost.page import page_of
from cudalint.cli.cost.text import text_of
from cudalint.cli.terminal import Painter, Progress, print_error, printable, write, write_json


def run(options: Namespace) -> int:
    with Progress() as progress:
        costs = cost(
            options.path,
            kernel=options.kernel,
            simulate=options.simulate,
            timeout=options.timeout,
            with_notes=options.format == "html",
            progress=progress.show,
            **launch_and_build(options),
        )
    if options.format == "json":
        write_json(costs.to_json())
    elif options.format == "html":
        # The page says that it is UTF-8, whatever the locale.
        sys.stdout.buffer.write(page_of(costs, options.path).encode())
    elif costs.kernels:
        write(text_of(costs, Painter(sys.stdout)))
    sys.stdout.flush()
    for name, reason in costs.skipped.items():
        write(printable(f"note: `{name}` is skipped: {reason}"), sys.stderr)
    for kernel in costs.kernels:
        if kernel.simulation_error:
            print_error(f"`{kernel.instance}` was not simulated: {kernel.simulation_error}")
    return costs.exit_status

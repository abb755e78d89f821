"""`cudalint doctor`."""

from argparse import Namespace

from cudalint.api.doctor import doctor
from cudalint.api.report import SCHEMA
from cudalint.cli.terminal import printable, write, write_json


def run(options: Namespace) -> int:
    tools = doctor()
    if options.format == "json":
        write_json({"schema": SCHEMA, "tools": [tool._asdict() for tool in tools]})
        return 0
    for tool in tools:
        detail = (
            tool.detail if tool.is_found else f"missing, so no {tool.needed_for}: {tool.detail}"
        )
        write(printable(f"{tool.name:13} {detail}"))
    return 0

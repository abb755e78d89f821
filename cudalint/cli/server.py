"""`cudalint server`."""

from argparse import Namespace

from cudalint.server import serve


def run(_: Namespace) -> int:
    return serve()

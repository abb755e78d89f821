"""The language server. It speaks the protocol; the work is done by `api.editing`, in workers."""

import logging
import os
import sys


def serve() -> int:
    """On stdio, until the client leaves. It returns the exit status."""
    from cudalint.server.features import server

    logging.getLogger("pygls").setLevel(logging.ERROR)  # Editors show all of stderr as errors.
    try:
        # pygls closes the stream that it is given.
        server.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    finally:
        server.session.stop()
    return 0 if server.was_shut_down else 1

"""The language server. It speaks the protocol; the work is done by `api.editing`, in workers."""


def serve() -> int:
    """On stdio, until the client leaves. It returns the exit status."""
    from cudalint.server.features import server

    try:
        server.start_io()
    finally:
        server.session.stop()
    return 0 if server.was_shut_down else 1

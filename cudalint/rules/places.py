"""Where the rules about single expressions report."""

from cudalint import ir
from cudalint.analysis.numeric.trees import Place, routes_from
from cudalint.analysis.trace import Site


def site_of(place: Place, kernel: ir.Function) -> Site:
    return Site(place.node.span, routes_from(kernel)[place.owner])


def origin_of(place: Place, kernel: ir.Function) -> tuple[tuple[str, Site], ...]:
    """One in another file is reported at the call that leads there, so this says where it is."""
    span = place.node.span
    return () if span.path == kernel.span.path else ((f"in `{place.owner.name}`", Site(span)),)

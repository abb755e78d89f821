"""Which memory each access of a kernel may be to. Like `effects`, this is a bound.

It takes no notice of the order of statements: a pointer may hold whatever is stored in it anywhere
in the kernel. Each call of a helper is followed by itself.
"""

from cudalint.analysis.aliasing.origins import UNKNOWN, Origin, Source, Touch, without_fields
from cudalint.analysis.aliasing.tracking import touches_in, touches_of

__all__ = ["UNKNOWN", "Origin", "Source", "Touch", "touches_in", "touches_of", "without_fields"]

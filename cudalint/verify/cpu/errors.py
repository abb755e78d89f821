"""One line for a failed build, at a place in the user's files."""

import re
from collections.abc import Collection

from cudalint.verify.device import BuildError

_PLACED = re.compile(
    r"(?:In file included from | +from | +inlined from .* at )?(.+?):(\d+)[:,](.*)"
)
_ERROR = re.compile(r"(?:fatal )?[eE]rror: (.*)|(undefined reference to .*)")
_UNSUPPORTED = {
    "inline PTX": r"\basm\b|no such instruction|unknown (pseudo-op|mnemonic)|put constraint",
    "textures and surfaces": r"'(tex|surf)([123]D|Cube)|cuda(Texture|Surface)Object|'texture'",
    "tensor cores": r"\b(wmma|nvcuda)\b|\bmma\.h",
    "CUB and Thrust": r"'(cub|thrust)'|\b(cub|thrust)/",
    "libcu++": r"'cuda' |\bcuda/",
    "thread block clusters": r"this_cluster|cluster_group|__cluster_dims__",
}


def build_error(output: bytes, user_paths: Collection[str]) -> BuildError:
    lines = output.decode(errors="replace").splitlines()
    place = ""
    for line in lines:
        placed = _PLACED.match(line)
        error = _ERROR.search(line)
        # An error in one of our templates comes after the line that called it.
        if placed and placed[1] in user_paths and (error or not place):
            place = f"{placed[1]}:{placed[2]}: "
        if error:
            return BuildError(place + _explained(error[1] or error[2]))
    return BuildError(lines[-1] if lines else "the compiler stopped without a message")


def _explained(message: str) -> str:
    for feature, pattern in _UNSUPPORTED.items():
        if re.search(pattern, message):
            return f"the CPU device does not support {feature} ({message})"
    return message

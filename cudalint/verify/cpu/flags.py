"""How each family of compiler is asked for code that reports what the source does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Flags:
    language: tuple[str, ...]
    """For the preprocessor too, since some of these define macros."""
    instrumentation: tuple[str, ...]
    branch_counting: tuple[str, ...] = ()


_LANGUAGE = (
    "-std=gnu++20",
    *("-w", "-Wno-narrowing", "-fdiagnostics-color=never", "-fno-pie", "-fno-stack-protector"),
    *("-ffp-contract=off", "-fno-strict-aliasing", "-fwrapv", "-fsigned-char", "-fno-math-errno"),
)
# With DWARF 5, addr2line confuses the first file of a `#line` with the file that was compiled.
_INSTRUMENTATION = ("-gdwarf-4", "-g1", "-fdata-sections", "-fno-threadsafe-statics", "-pipe")

GCC = Flags(
    (
        *(*_LANGUAGE, "-fpermissive", "-ftrack-macro-expansion=0"),
        # This inlines, but leaves accesses and branches as the source has them, and in its order.
        *("-Og", "-fno-tree-fre", "-fno-reorder-blocks", "-fno-thread-jumps", "-fno-tree-sink"),
    ),
    (
        *(*_INSTRUMENTATION, "-fstack-clash-protection", "-fsanitize-coverage=trace-pc"),
        *("-fsanitize=thread,alignment", "--param=tsan-distinguish-volatile=1"),
    ),
    # The end of a function then counts as reachable. Otherwise, if its only `return` is in a loop,
    # the caller's next statements are moved into that loop, where lanes have not reconverged.
    ("-fsanitize=unreachable",),
)

# Clang has no level that inlines without also moving code.
CLANG = Flags(
    (*_LANGUAGE, "-O0", "-Wno-register"),
    (
        *(
            *_INSTRUMENTATION,
            "-fsanitize-coverage=bb,no-prune,trace-pc",
            "-fsanitize=thread,alignment",
        ),
        *("-mllvm", "-tsan-distinguish-volatile", "-mllvm", "-tsan-instrument-read-before-write"),
    ),
)

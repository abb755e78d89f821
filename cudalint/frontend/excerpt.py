"""One kernel and what it needs, cut out of its translation unit as the user wrote it.

Host code that does not build is thus no obstacle to running the kernel. What is left out becomes
blank, and the user's headers are written in place, so every line keeps its number.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from cudalint.frontend.declarations import Outline, Range, outline_of
from cudalint.frontend.parse import Parse, ParseOptions
from cudalint.frontend.repairs import PatchedText
from cudalint.source import Sources, Span
from cudalint.source.lexing import DIRECTIVE, WORD, blank, code_only, without_comments

_DEFINE = re.compile(rb"#\s*define\s+(\w+)(.*)", re.DOTALL)
_INCLUDE = re.compile(rb'#\s*include\s*(["<]([^">]*)[">])?')
_STRUCTURAL = re.compile(
    rb"#\s*(?:if|el|endif|define|undef|pragma\s+(?:pack|push_macro|pop_macro))"
)
_ONCE = re.compile(rb"#\s*pragma\s+once")
_ALWAYS_WANTED = re.compile(
    rb"cuda_(?!gl|d3d|egl|profiler|runtime)\w+\.h|cooperative_groups.*|cuComplex\.h|math_constants\.h"
    rb"|(?:float|limits|stddef|stdint|assert)\.h|c(?:float|limits|stddef|stdint|assert)"
)
_HEADERS_BY_WORD = {
    rb"_?_?half2?|__float2half\w*": b"cuda_fp16.h",
    rb"_?_?nv_bfloat162?": b"cuda_bf16.h",
    rb"cu(?:Float|Double)?Complex": b"cuComplex.h",
    rb"cufft(?:Double)?(?:Complex|Real)": b"cufft.h",
    rb"std": b"type_traits utility limits cmath cstdint",
    rb"u?int\d+_t": b"stdint.h",
}
"""Headers that the kernel may have had only through one that is left out."""
_WORDS_BY_HEADER = {b"mma": b"wmma", b"curand_kernel": b"curand", b"algorithm": b"std"}


def excerpt(
    unit: str,
    options: ParseOptions,
    sources: Sources,
    kernel: Span,
    needed: Iterable[Span],
    call: str,
) -> bytes:
    """`kernel` is the span of its name, and `needed` has places that it is known to depend on.

    `call` is how it will be named, with template arguments that need declarations too.
    """
    text = PatchedText(sources)
    text.prepare([unit])
    with Parse(unit, options, text.overlays) as first:
        must_repeat = text.prepare(first.user_files)
        outline = None if must_repeat else outline_of(first, sources, kernel)
    if outline is None:
        with Parse(unit, options, text.overlays) as second:
            outline = outline_of(second, sources, kernel)
    writer = _Writer(outline, sources, [kernel, *needed], call.encode())
    return writer.program([*(x for x in options.forced_includes if x in outline.files), unit])


class _Writer:
    def __init__(self, outline: Outline, sources: Sources, needed: list[Span], call: bytes) -> None:
        self._outline = outline
        self._texts = {path: without_comments(sources[path].data) for path in outline.files}
        self._kept: dict[str, list[Range]] = defaultdict(list)
        self._words: set[bytes] = set()
        self._written: list[str] = []
        self._choose(needed, call)

    def program(self, paths: list[str]) -> bytes:
        headers = [
            header
            for pattern, names in _HEADERS_BY_WORD.items()
            if any(re.fullmatch(pattern, word) for word in self._words)
            for header in names.split()
        ]
        lines = [b"namespace std {}\n", *(b"#include <%s>\n" % each for each in headers)]
        texts = (piece for path in paths for piece in self._file(path, (), is_whole=False))
        return b"".join([*lines, *texts])

    def _choose(self, needed: list[Span], call: bytes) -> None:
        """Keeps each declaration that kept text names, through macros too."""
        macros: dict[bytes, bytes] = defaultdict(bytes)
        for text in self._texts.values():
            for directive in DIRECTIVE.finditer(text):
                if definition := _DEFINE.search(directive[0]):
                    macros[definition[1]] += b" " + definition[2]
        waiting = self._outline.declarations
        chosen = [
            each
            for each in waiting
            if any(map(each.span.contains, needed)) or (each.is_optional and not each.names)
        ]
        while chosen:
            pieces = [call]
            for (path, start, end), _, _, holes in chosen:
                ranges = _without((start, end), holes)
                self._kept[path] += ranges
                pieces += [self._texts[path][first:last] for first, last in ranges]
            fresh = set(WORD.findall(code_only(b" ".join(pieces))))
            while fresh := fresh - self._words:
                self._words |= fresh
                fresh = {word for name in fresh for word in WORD.findall(macros.get(name, b""))}
            waiting = [each for each in waiting if each not in chosen]
            chosen = [each for each in waiting if each.is_optional and each.names & self._words]
        for path, start, end in self._outline.scope_marks:
            self._kept[path].append((start, end))

    def _file(self, path: str, within: tuple[str, ...], *, is_whole: bool) -> Iterator[bytes]:
        text = self._texts[path]
        if path in within or (path in self._written and _ONCE.search(text)):
            return
        self._written.append(path)
        ranges = [(0, len(text))] if is_whole else self._kept[path]
        kept = bytearray(blank(text))
        for start, end in ranges:
            kept[start:end] = text[start:end]
        yield _line_marker(path, 1)
        done = 0
        for directive in DIRECTIVE.finditer(text):
            yield bytes(kept[done : directive.start()])
            done = directive.end()
            is_inside = any(start < directive.start() and done < end for start, end in ranges)
            if include := _INCLUDE.search(directive[0]):
                entered = self._outline.included_at(path, *directive.span())
                if entered in self._texts:
                    yield from self._file(entered, (*within, path), is_whole=is_inside)
                elif include[1] and self._is_wanted(include[2]):
                    yield b"#if __has_include(%s)\n#include %s\n#endif\n" % (include[1], include[1])
                yield _next_line_marker(path, text, done)
            elif _STRUCTURAL.search(directive[0]) or (is_inside and not _ONCE.search(directive[0])):
                yield directive[0]
                # Markers in an arm that the preprocessor skips leave its count of lines wrong.
                if re.search(rb"#\s*(?:el|endif)", directive[0]):
                    yield b"\n" + _next_line_marker(path, text, done)
            else:
                yield blank(directive[0])
        yield bytes(kept[done:]) + b"\n"

    def _is_wanted(self, header: bytes) -> bool:
        """Most are for host code, and only slow the compiler down."""
        parts = {part.partition(b".")[0] for part in header.split(b"/")}
        hints = tuple(_WORDS_BY_HEADER[part] for part in parts if part in _WORDS_BY_HEADER)
        is_named = bool(parts & self._words) or any(word.startswith(hints) for word in self._words)
        return is_named or bool(_ALWAYS_WANTED.fullmatch(header))


def _without(whole: Range, holes: Iterable[Range]) -> list[Range]:
    edges = [whole[0], *(edge for hole in sorted(holes) for edge in hole), whole[1]]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _next_line_marker(path: str, text: bytes, line_end: int) -> bytes:
    """For use just before the `line_end` in `text`."""
    return _line_marker(path, len(text[:line_end].splitlines()) + 1).rstrip()


def _line_marker(path: str, line: int) -> bytes:
    special = re.compile(rb'[^ -~]|["\\?]')
    quoted = special.sub(lambda odd: b"\\%03o" % odd[0][0], os.fsencode(path))
    return b'#line %d "%s"\n' % (line, quoted)

"""The files that an `#include` may lead to, under any of the ways that the project is built."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cudalint.project.database import Database
from cudalint.project.discovery import is_header
from cudalint.project.flags import Flags
from cudalint.project.listing import Listing
from cudalint.project.paths import distance
from cudalint.source import SourceFile

COMPUTED_INCLUDE = re.compile(rb"#[ \t]*include[ \t]+([A-Za-z_]\w*+)(?![ \t]+\w)")

_HEADER = rb'(["<])([^">\r\n]+)'
_INCLUDE = re.compile(rb"#[ \t]*include[ \t]*" + _HEADER)
_PROBE = re.compile(rb"__has_include[ \t]*\([ \t]*" + _HEADER)


class Include(NamedTuple):
    path: str
    found_in: str | None = None
    """The folder that the compiler must be told of, if the user did not name it."""


class Resolver(NamedTuple):
    listing: Listing
    database: Database
    include_folders: Sequence[str]
    is_provided: Callable[[str], bool]

    def includes_in(self, source: SourceFile, flags: Flags) -> Iterator[Include]:
        folders = [*self.include_folders, *flags.include]
        for opener, name in self._headers_named_in(source.data):
            header = os.fsdecode(name).replace("\\", "/")
            yield from self._resolved(source.path, header, folders, is_quoted=opener == b'"')
        if not is_header(source.path):
            yield from map(Include, filter(os.path.isabs, flags.forced_includes))

    def _headers_named_in(self, data: bytes) -> Iterator[tuple[bytes, bytes]]:
        for match in _INCLUDE.finditer(data):
            if not data.endswith((b"//", b"// "), 0, match.start()):
                yield match[1], match[2]
        yield from _PROBE.findall(data)
        for macro in COMPUTED_INCLUDE.findall(data):
            given = os.fsencode("\n".join(self.database.all_defines))
            yield from re.findall(rb"\b%s[= \t]+%s" % (macro, _HEADER), data + b"\n" + given)

    def _resolved(
        self, includer: str, name: str, folders: Sequence[str], *, is_quoted: bool
    ) -> list[Include]:
        if is_quoted and (path := self.listing.real_file(os.path.dirname(includer), name)):
            return [Include(path)]
        found = next(filter(None, (self.listing.real_file(each, name) for each in folders)), None)
        # Another target may build this file with other folders.
        is_settled = not self.database or self.database.command_count(includer) == 1
        if (found and is_settled) or self.is_provided(name):
            return [Include(found)] if found else []
        ending = os.sep + os.path.normpath(name)
        namesakes = self.listing.by_name.get(os.path.basename(name), ())
        matches = [each for each in namesakes if each.endswith(ending)]
        built = (x for x in matches if x.removesuffix(ending) in self.database.all_folders)
        if found:
            return list(map(Include, dict.fromkeys([found, *built])))
        nearest = sorted(matches, key=lambda each: distance(includer, each))[:1]
        fallback = [Include(each, each.removesuffix(ending)) for each in nearest]
        return fallback + [Include(each) for each in built if each not in nearest]

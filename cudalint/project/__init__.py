"""Settings, build flags, file discovery, the cache, and an index of which files to parse."""

from cudalint.project.discovery import find_sources
from cudalint.project.index import Index
from cudalint.project.root import find_root
from cudalint.project.settings import Settings, SettingsFinder, parse_shape

__all__ = ["Index", "Settings", "SettingsFinder", "find_root", "find_sources", "parse_shape"]

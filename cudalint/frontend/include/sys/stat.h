// File status.
#pragma once
#pragma clang system_header

#define S_ISDIR(mode) (((mode) & 0170000) == 0040000)
#define S_ISREG(mode) (((mode) & 0170000) == 0100000)

struct stat { mode_t st_mode; off_t st_size; time_t st_mtime; };
extern "C" int stat(const char *, struct stat *), fstat(int, struct stat *),
    mkdir(const char *, mode_t);

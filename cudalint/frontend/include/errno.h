// Error numbers.
#pragma once
#pragma clang system_header

#define ENOENT 2
#define EINTR 4
#define ENOMEM 12
#define EEXIST 17
#define EINVAL 22
#define ERANGE 34

extern "C" int errno;

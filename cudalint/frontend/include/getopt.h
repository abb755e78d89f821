// Long options. Apart from unistd.h because `option` is a name that programs use.
#pragma once
#pragma clang system_header

#include <unistd.h>

enum { no_argument, required_argument, optional_argument };
struct option { const char *name; int has_arg, *flag, val; };
extern "C" int getopt_long(int, char *const *, const char *, const option *, int *);

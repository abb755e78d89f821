// Wall-clock time.
#pragma once
#pragma clang system_header

struct timezone { int tz_minuteswest, tz_dsttime; };
extern "C" int gettimeofday(timeval *, void *);

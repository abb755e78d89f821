// The parts of the C library that nvcc's own headers leak on Linux: stddef.h, limits.h, stdlib.h,
// string.h, time.h and sys/types.h.
#pragma once
#pragma clang system_header

typedef unsigned long size_t;
typedef long ptrdiff_t, ssize_t, off_t, time_t, clock_t;
typedef int pid_t, clockid_t;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short ushort, u_short, u_int16_t;
typedef unsigned int uint, u_int, u_int32_t, mode_t;
typedef unsigned long ulong, u_long, u_int64_t;
// The unsigned types do not leak, so programs that skip stdint.h may define them differently.
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;

#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)
#define alloca(size) __builtin_alloca(size)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_MONOTONIC_RAW 4

#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define PATH_MAX 4096

struct __align__(16) max_align_t { long double __widest[2]; };
struct div_t { int quot, rem; };
struct timeval { time_t tv_sec; long tv_usec; };
struct timespec { time_t tv_sec; long tv_nsec; };
struct tm { int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst; };

#pragma clang force_cuda_host_device begin
extern "C" {
int printf(const char *, ...);
void *malloc(size_t), free(void *);
void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
clock_t clock();
}
#pragma clang force_cuda_host_device end

extern "C" {
void *calloc(size_t, size_t), *realloc(void *, size_t), *aligned_alloc(size_t, size_t);
int posix_memalign(void **, size_t, size_t);
__attribute__((noreturn)) void exit(int), abort();
int atexit(void (*)()), system(const char *), setenv(const char *, const char *, int);
char *getenv(const char *);
int atoi(const char *);
long atol(const char *), strtol(const char *, char **, int);
long long atoll(const char *), strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
double atof(const char *), strtod(const char *, char **), drand48();
float strtof(const char *, char **);
int rand(), rand_r(unsigned *);
long random(), lrand48();
void srand(unsigned), srandom(unsigned), srand48(long);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
div_t div(int, int);

void *memmove(void *, const void *, size_t), bzero(void *, size_t);
int memcmp(const void *, const void *, size_t);
size_t strlen(const char *), strspn(const char *, const char *);
size_t strcspn(const char *, const char *);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
int strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *), *strncat(char *, const char *, size_t);
char *strchr(const char *, int), *strrchr(const char *, int), *strstr(const char *, const char *);
char *strtok(char *, const char *), *strdup(const char *), *strerror(int);

time_t time(time_t *);
double difftime(time_t, time_t);
tm *localtime(const time_t *), *gmtime(const time_t *);
char *ctime(const time_t *), *asctime(const tm *);
size_t strftime(char *, size_t, const char *, const tm *);
int clock_gettime(clockid_t, timespec *), nanosleep(const timespec *, timespec *);
}

namespace std {
typedef decltype(nullptr) nullptr_t;
using ::size_t, ::ptrdiff_t, ::time_t, ::clock_t, ::tm, ::printf, ::malloc, ::calloc, ::realloc,
    ::aligned_alloc, ::free, ::exit, ::abort, ::atexit, ::system, ::getenv, ::atoi, ::atol, ::atoll,
    ::atof, ::strtol, ::strtoll, ::strtoul, ::strtoull, ::strtod, ::strtof, ::rand, ::srand,
    ::qsort, ::div, ::memcpy, ::memset, ::memmove, ::memcmp, ::strlen, ::strcmp, ::strncmp,
    ::strcpy, ::strncpy, ::strcat, ::strchr, ::strrchr, ::strstr, ::strtok, ::strerror, ::time,
    ::clock, ::difftime, ::localtime, ::strftime, ::max_align_t;
}

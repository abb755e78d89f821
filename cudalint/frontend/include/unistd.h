// The POSIX calls of a typical benchmark: options, files and sleeping.
#pragma once
#pragma clang system_header

#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define F_OK 0
#define R_OK 4
#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_CREAT 0100
#define O_TRUNC 01000
#define _SC_PAGESIZE 30
#define _SC_NPROCESSORS_ONLN 84

extern "C" {
extern char *optarg;
extern int optind, opterr, optopt;
int getopt(int, char *const *, const char *);
int open(const char *, int, ...), close(int), access(const char *, int), unlink(const char *),
    isatty(int), gethostname(char *, size_t), usleep(unsigned);
ssize_t read(int, void *, size_t), write(int, const void *, size_t);
off_t lseek(int, off_t, int);
unsigned sleep(unsigned);
long sysconf(int);
pid_t getpid(), getppid(), fork();
char *getcwd(char *, size_t);
}

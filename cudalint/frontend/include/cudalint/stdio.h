// stdio.h, with stdarg.h and ctype.h.
#pragma once
#pragma clang system_header

typedef struct _IO_FILE FILE;
typedef __builtin_va_list va_list;

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOLBF 1
#define _IONBF 2
#define va_start(list, last) __builtin_va_start(list, last)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_copy(to, from) __builtin_va_copy(to, from)
#define va_end(list) __builtin_va_end(list)

extern "C" {
extern FILE *stdin, *stdout, *stderr;
FILE *fopen(const char *, const char *), *popen(const char *, const char *);
int fclose(FILE *), pclose(FILE *), fflush(FILE *), feof(FILE *), ferror(FILE *), fileno(FILE *),
    fseek(FILE *, long, int), setvbuf(FILE *, char *, int, size_t), remove(const char *),
    rename(const char *, const char *);
long ftell(FILE *);
void rewind(FILE *), setbuf(FILE *, char *), perror(const char *);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);
int fprintf(FILE *, const char *, ...), sprintf(char *, const char *, ...),
    snprintf(char *, size_t, const char *, ...), vprintf(const char *, va_list),
    vfprintf(FILE *, const char *, va_list), vsprintf(char *, const char *, va_list),
    vsnprintf(char *, size_t, const char *, va_list), scanf(const char *, ...),
    fscanf(FILE *, const char *, ...), sscanf(const char *, const char *, ...);
int puts(const char *), fputs(const char *, FILE *), putchar(int), putc(int, FILE *),
    fputc(int, FILE *), getchar(), getc(FILE *), fgetc(FILE *), ungetc(int, FILE *);
char *fgets(char *, int, FILE *);
ssize_t getline(char **, size_t *, FILE *);
int isalpha(int), isalnum(int), isdigit(int), isspace(int), isupper(int), islower(int),
    isprint(int), toupper(int), tolower(int);
}

namespace std {
using ::FILE, ::va_list, ::fopen, ::fclose, ::fflush, ::fseek, ::ftell, ::fread, ::fwrite, ::perror,
    ::feof, ::ferror, ::rewind, ::remove, ::vprintf, ::vfprintf, ::fputc, ::fgetc,
    ::fprintf, ::sprintf, ::snprintf, ::vsnprintf, ::fscanf, ::sscanf, ::puts, ::fputs, ::putchar,
    ::getchar, ::fgets, ::isalpha, ::isalnum, ::isdigit, ::isspace, ::toupper, ::tolower;
}

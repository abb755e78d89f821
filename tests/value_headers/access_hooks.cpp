// Stands in for the thread sanitizer's library, and lists the accesses to one range of memory.
#include <stdio.h>
#include <string.h>

static const char *watched_start, *watched_end;
static char seen[256];

static void record(char kind, const char *address, size_t size) {
  size_t used = strlen(seen);
  if (address >= watched_start && address < watched_end)
    snprintf(seen + used, sizeof seen - used, "%c%zu ", kind, size);
}

extern "C" {
void watch(const char *start, size_t size) {
  watched_start = start;
  watched_end = start + size;
  seen[0] = 0;
}

bool saw(const char *accesses) {
  if (strcmp(seen, accesses) == 0) return true;
  printf("saw %s\n", seen);
  return false;
}

#define HOOKS(size)                                                                                \
  void __tsan_read##size(const char *address) { record('r', address, size); }                      \
  void __tsan_write##size(const char *address) { record('w', address, size); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
void __tsan_read_range(const char *address, size_t size) { record('r', address, size); }
void __tsan_write_range(const char *address, size_t size) { record('w', address, size); }
void __tsan_init() {}
void __tsan_func_entry(void *) {}
void __tsan_func_exit() {}
}

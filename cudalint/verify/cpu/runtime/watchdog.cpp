#include "watchdog.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "report.h"
#include "threads.h"

namespace cudalint {
namespace {

constexpr long tick_microseconds = 50'000;
Word started, allowed_milliseconds;
Size allowed_bytes;

Word milliseconds_now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return Word(time.tv_sec) * 1000 + time.tv_nsec / 1'000'000;
}

// getrusage would not do: its peak is inherited from the parent process.
Size resident_bytes() {
  char text[128] = {};
  const int file = open("/proc/self/statm", O_RDONLY);
  const bool has_text = read(file, text, sizeof text - 1) > 0;
  close(file);
  const char* second_field = has_text ? std::strchr(text, ' ') : nullptr;
  return second_field ? std::strtoull(second_field, nullptr, 10) * getpagesize() : 0;
}

// Between two turns no thread runs, but the block that had the last one is still to blame.
Site last_site() {
  if (running) return running->site;
  if (resident)
    for (const Thread& thread : resident->threads)
      if (thread.fiber && resident->warp_of(thread).runnable >> thread.lane() & 1)
        return thread.site;
  return 0;
}

void on_tick(int) {
  const int saved_errno = errno;
  if (milliseconds_now() - started >= allowed_milliseconds)
    fail({"timeout", last_site()}, "it was still running after %g s", allowed_milliseconds / 1e3);
  if (resident_bytes() > allowed_bytes) fail_for_memory();
  errno = saved_errno;
}

void on_crash(int number, siginfo_t* details, void*) {
  const bool is_overflow = number == SIGSEGV && is_on_a_stack(address_of(details->si_addr));
  const char* cause = is_overflow        ? "its stack overflowed"
                      : number == SIGFPE ? "an integer division by zero or overflow"
                                         : strsignal(number);
  fail({"crash", running ? running->site : 0}, "%s crashed: %s",
       running ? describe_running_thread().c_str() : "host code", cause);
}

}  // namespace

void start_watchdog(Word milliseconds, Size memory_bytes) {
  started = milliseconds_now();
  allowed_milliseconds = milliseconds;
  allowed_bytes = memory_bytes;
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);

  constexpr Size handler_stack_bytes = 256 << 10;
  const stack_t handler_stack{map_lazily(handler_stack_bytes), 0, handler_stack_bytes};
  sigaltstack(&handler_stack, nullptr);

  struct sigaction action{};
  sigfillset(&action.sa_mask);
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  action.sa_handler = on_tick;
  sigaction(SIGALRM, &action, nullptr);
  action.sa_flags |= SA_SIGINFO;
  action.sa_sigaction = on_crash;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
    sigaction(number, &action, nullptr);

  const itimerval ticks{{0, tick_microseconds}, {0, tick_microseconds}};
  setitimer(ITIMER_REAL, &ticks, nullptr);
}

}  // namespace cudalint

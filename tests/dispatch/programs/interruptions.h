// Lets a program act in the middle of a launch that is profiled. It goes before dispatch's header.
#pragma once

#include <pthread.h>

#include <functional>
#include <thread>
#include <utility>

inline std::function<void()> at_next_event;

inline void meanwhile() {
  if (at_next_event) std::exchange(at_next_event, nullptr)();
}

// The CPU device takes one host thread at a time, so only the one that holds this runs.
inline pthread_mutex_t baton = PTHREAD_MUTEX_INITIALIZER;
inline pthread_cond_t handed_over = PTHREAD_COND_INITIALIZER;

inline void hand_over() {
  pthread_cond_signal(&handed_over);
  pthread_cond_wait(&handed_over, &baton);
}

#define cudaEventRecord(...) (meanwhile(), cudaEventRecord(__VA_ARGS__))
#define cudaStreamSynchronize(stream) (hand_over(), cudaStreamSynchronize(stream))

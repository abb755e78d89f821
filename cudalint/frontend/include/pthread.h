// POSIX threads, often one for each GPU.
#pragma once
#pragma clang system_header

typedef unsigned long pthread_t;
struct pthread_attr_t {};
struct pthread_mutex_t {};
struct pthread_cond_t {};
struct pthread_barrier_t {};
#define PTHREAD_MUTEX_INITIALIZER {}
#define PTHREAD_COND_INITIALIZER {}

int pthread_create(...), pthread_join(...), pthread_exit(...), pthread_mutex_init(...),
    pthread_mutex_lock(...), pthread_mutex_unlock(...), pthread_mutex_destroy(...),
    pthread_cond_init(...), pthread_cond_wait(...), pthread_cond_signal(...),
    pthread_cond_broadcast(...), pthread_cond_destroy(...), pthread_barrier_init(...),
    pthread_barrier_wait(...), pthread_barrier_destroy(...);

// OpenMP's queries and its timer.
#pragma once
#pragma clang system_header

extern "C" {
int omp_get_thread_num(), omp_get_num_threads(), omp_get_max_threads(), omp_get_num_procs();
void omp_set_num_threads(int);
double omp_get_wtime();
}

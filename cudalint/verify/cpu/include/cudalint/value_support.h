// What the value headers share.
#pragma once

// An access made inside one of these functions is attributed to the line that calls it.
#define CUDALINT_VALUE inline __attribute__((always_inline, artificial))

// A template with nothing to deduce converts its arguments as a plain function does. But it costs
// little until it is called, and it gives way if the program or a newer C library has a function
// of the same signature.
#define CUDALINT_LAZY template <int = 0> CUDALINT_VALUE

// For longer routines. They must take and return plain numbers, as their accesses go unrecorded.
#define CUDALINT_ROUTINE inline __attribute__((no_sanitize("thread")))

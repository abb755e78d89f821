// What the value headers share.
#pragma once

// An access made inside one of these functions is attributed to the line that calls it.
#define CUDALINT_VALUE inline __attribute__((always_inline, artificial))

// For longer routines that take and return plain numbers: they have no access worth recording.
#define CUDALINT_ROUTINE inline __attribute__((no_sanitize("thread")))

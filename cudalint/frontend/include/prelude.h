// What nvcc gives every .cu file before its first #include. Every parse pays for this file, so
// anything that needs an #include under nvcc belongs in the stub header of that name instead.
//
// These headers are read, never compiled, and the analysis takes their form literally:
//   - A function with a body is entered like the user's own.
//   - A bodiless function marked _CL_CONST or _CL_PURE depends only on its arguments.
//   - Any other bodiless function returns an unknown value that differs from thread to thread.
//
// Functions are declared for both host and device, since rejecting a call is the compiler's job.
#pragma once
#pragma clang system_header

#include "cudalint/compiler.h"
#include "cudalint/vector_types.h"
#include "cudalint/libc.h"
#include "cudalint/stdio.h"
#include "cudalint/math.h"
#include "cudalint/type_traits.h"
#include "cudalint/utility.h"
#include "cudalint/numeric_limits.h"
#include "cudalint/intrinsics.h"
#include "cudalint/runtime_types.h"
#include "cudalint/runtime_api.h"
#include "cudalint/textures.h"

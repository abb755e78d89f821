// Everything that nvcc gives a .cu file without an #include and that touches no shared state.
#pragma once

#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include <limits>
#include <new>
#include <type_traits>

#include "intrinsics.h"
#include "math.h"
#include "vector_types.h"

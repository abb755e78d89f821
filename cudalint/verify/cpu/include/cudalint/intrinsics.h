// The device intrinsics that compute a value from their arguments alone.
#pragma once

#include "float_intrinsics.h"
#include "integer_intrinsics.h"
#include "simd_intrinsics.h"

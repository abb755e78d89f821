// The driver API is not provided, but programs rely on this header for the runtime API too.
#pragma once

#include "cuda_runtime.h"

#define CUDA_VERSION 13000

// The driver API is not provided.
#pragma once

#define CUDA_VERSION 13000

#pragma once
#include <math.h>
#include "min_max.h"

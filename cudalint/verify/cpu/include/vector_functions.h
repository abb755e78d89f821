// The toolkit's name for a header that every build already has.
#pragma once

#include "cudalint/vector_types.h"

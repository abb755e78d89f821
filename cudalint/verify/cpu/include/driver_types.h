// The prelude has these types.
#pragma once

// The prelude has the built-in variables.
#pragma once

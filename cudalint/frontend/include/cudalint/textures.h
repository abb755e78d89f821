// Textures and surfaces.
#pragma once
#pragma clang system_header


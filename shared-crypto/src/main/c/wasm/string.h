// All that the engine needs of a C library. WebAssembly has an instruction for each.
#pragma once

#define memcpy __builtin_memcpy
#define memset __builtin_memset

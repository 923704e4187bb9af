// Without AVX-512, the lanes are compiled on the portable twins of their vector operations.
#define QUICK_TO_COMPILE
#include "lanes/lanes.c" // NOLINT(bugprone-suspicious-include)

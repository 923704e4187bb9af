#define P256
#include "twin_ew256357.c" // NOLINT(bugprone-suspicious-include)

/* The GPU's copy of the streaming passes. */
#include "bitset/sweep_isa.c" /* NOLINT(bugprone-suspicious-include) */

/* The GPU's copy of the ready-made kernels. */
#include "primitives/builtin_isa.c" /* NOLINT(bugprone-suspicious-include) */

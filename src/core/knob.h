/* TEMPORARY tuning aid */
#include <stdlib.h>
#ifndef KNOB
#ifdef ROOST_TUNE
#define KNOB(name, fallback) (getenv(#name) ? (uint32_t)atol(getenv(#name)) : (uint32_t)(fallback))
#else
#define KNOB(name, fallback) (fallback)
#endif
#endif

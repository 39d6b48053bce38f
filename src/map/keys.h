/* A caller's column of keys, and the map that a call makes for it. */
#ifndef ROOST_MAP_KEYS_H
#define ROOST_MAP_KEYS_H

#include "core/whole.h"
#include "map/batch.h"

/* Of a table that lasts for one call. Lower would save probes, and cost more to fill. */
#define ROOST_PASSING_LOAD 0.6

/* Checks the keys, and gives their data and their mask as two arrays. */
roost_status roost_keys_check(roost_keys keys, const char *name, roost_whole *arrays);

/* The same keys in those two arrays' places on the device. */
roost_keys roost_keys_at(roost_keys keys, void *const *arrays);

/* A map that grows as the keys need. */
roost_status roost_keys_map(roost_context *ctx, roost_keys keys, size_t value_size, uint64_t capacity,
                            roost_map **map);

/* Writes the keys to the map, and fails if it cannot grow for them. */
roost_status roost_keys_write(roost_context *ctx, roost_keys keys, roost_write_call call, const void *values);

/* Whether a GPU clears a table for all the rows sooner than it could tell the host how many keys they have. A
 * forced path takes the way of many rows. */
ROOST_INTERNAL bool roost_keys_are_few(const roost_context *ctx, roost_keys keys);

/* For a map that is to get the keys: room for all the rows if they are few, and else for at most `usual`. */
ROOST_INTERNAL uint64_t roost_keys_first_capacity(const roost_context *ctx, roost_keys keys, uint64_t usual);

#endif

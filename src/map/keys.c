#include "map/keys.h"

roost_status roost_keys_check(roost_keys keys, const char *name, roost_whole *arrays) {
  uint64_t bytes;
  ROOST_REQUIRE(keys.type != ROOST_KEY_ROW, "%s are row ids, which only a view can hash", name);
  ROOST_TRY(roost_map_measure((roost_map_options){.key_size = keys.size, .key_type = keys.type}, &bytes));
  arrays[0] =
      (roost_whole){{name, (void *)keys.data, (uint32_t)keys.size, ROOST_INPUT}, keys.count, 1, false};
  return roost_whole_mask(keys.valid, keys.count, &arrays[1]);
}

roost_keys roost_keys_at(roost_keys keys, void *const *arrays) {
  keys.data = arrays[0];
  keys.valid = roost_mask_at(keys.valid, arrays[1]);
  return keys;
}

bool roost_keys_are_few(const roost_context *ctx, roost_keys keys) {
  const uint64_t most_bytes = 32 << 20;
  return ctx->backend == ROOST_BACKEND_CUDA && ctx->path == ROOST_PATH_AUTO &&
         keys.count <= most_bytes / (keys.size + sizeof(uint64_t));
}

uint64_t roost_keys_first_capacity(const roost_context *ctx, roost_keys keys, uint64_t usual) {
  return roost_keys_are_few(ctx, keys) ? keys.count : roost_min(keys.count, usual);
}

roost_status roost_keys_map(roost_context *ctx, roost_keys keys, size_t value_size, uint64_t capacity,
                            roost_map **map) {
  const roost_map_options options = {.key_size = keys.size,
                                     .value_size = value_size,
                                     .capacity = capacity,
                                     .max_load = ROOST_PASSING_LOAD,
                                     .key_type = keys.type};
  ROOST_TRY(roost_map_make(ctx, options, roost_seed_of(0), map));
  (*map)->sized_by_caller = false;
  return ROOST_OK;
}

roost_status roost_keys_write(roost_context *ctx, roost_keys keys, roost_write_call call,
                              const void *values) {
  uint32_t *starved = &ctx->mailbox->faults[ROOST_FAULT_NO_GROWTH];
  const uint64_t of_an_earlier_call = roost_word_exchange_in(starved, 4, 0, ROOST_RELAXED);
  const roost_status status =
      roost_map_write_rows(ctx, call, keys.data, values, keys.count, keys.valid, NULL);
  if (!roost_word_exchange_in(starved, 4, of_an_earlier_call, ROOST_RELAXED)) return status;
  return ROOST_FAIL(ROOST_ERROR_NO_MEMORY, "no memory for a table of the keys");
}

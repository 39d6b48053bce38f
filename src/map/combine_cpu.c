/* The combine route: threads merge rows in caches of their own, so that none fights another for a hot key's
 * line. Rows that get no slot there, and at the end the caches' entries, go to the list. */
#include "core/threads.h"
#include "map/cache.h"
#include "map/cpu.h"

enum {
  /* A cache is on the thread's stack. A larger one would hold more keys, and leave the core's L1 cache. */
  CACHE_BYTES = 64 << 10,
  /* Rows per cache: enough to pay for emptying it, and few enough to follow keys that change over the batch.
   */
  MIN_GRAIN = 1 << 15,
  MAX_GRAIN = 1 << 20
};

/* Rows on their way to the list, with their keys as a cache has them. */
typedef struct outbox {
  const roost_write *job;
  uint32_t count;
  uint64_t keys[ROOST_BLOCK_ROWS], values[ROOST_BLOCK_ROWS];
} outbox;

static void flush(outbox *box) {
  roost_shape shape = box->job->shape;
  roost_rows list = box->job->rows[ROOST_ROUTE_COMBINE];
  uint64_t first = roost_word_add(&box->job->progress->counters.listed, 4, box->count);
  for (uint32_t i = 0; i < box->count; i++) {
    if (roost_is_tagged(shape))
      memcpy((char *)list.keys + (first + i) * shape.key_size,
             roost_row_key_at(shape, box->job->rows[ROOST_ROUTE_DIRECT], (uint32_t)box->keys[i] - 1),
             shape.key_size);
    else
      roost_word_set(list.keys, first + i, shape.key_size, box->keys[i]);
    roost_word_set(list.values, first + i, shape.value_size, box->values[i]);
  }
  box->count = 0;
}

static void post(outbox *box, uint64_t key, uint64_t value) {
  box->keys[box->count] = key;
  box->values[box->count] = value;
  if (++box->count == ROOST_BLOCK_ROWS) flush(box);
}

/* Without a branch, the second way costs no more than the first. */
ROOST_INLINE bool find_slot(roost_shape shape, roost_update update, roost_cache cache, uint32_t *slot,
                            uint64_t key, uint64_t value) {
  const uint32_t home = roost_cache_home(shape, cache, key);
  *slot = home ^ !roost_cache_holds(shape, cache, home, key);
  if (!ROOST_UNLIKELY(!roost_cache_holds(shape, cache, *slot, key))) return true;
  *slot = home;
  return roost_cache_claim(shape, update, cache, slot, key, value);
}

ROOST_INLINE void merge_rows(roost_shape shape, roost_update update, roost_cache cache, outbox *box,
                             size_t begin, size_t end) {
  const roost_write *job = box->job;
  const void *const keys = job->rows[ROOST_ROUTE_DIRECT].keys;
  roost_value_feed values = roost_feed_from(shape, job, job->rows[ROOST_ROUTE_DIRECT], begin);
  for (size_t row = begin; row < end; row++) {
    const bool tagged = roost_is_tagged(shape);
    uint64_t key = tagged ? row + 1 : roost_word_get(keys, row, shape.key_size),
             value = roost_feed_next(shape, &values);
    uint32_t slot;
    if (tagged ? !roost_cache_claim_row(shape, update, cache, &slot, keys, (uint32_t)row,
                                        (const char *)keys + row * shape.key_size, value)
               : !find_slot(roost_cache_shape(shape), update, cache, &slot, key, value)) {
      post(box, key, value);
      continue;
    }
    if (!shape.value_size) continue;
    uint64_t stored = roost_word_get(cache.values, slot, shape.value_size);
    roost_word_set(cache.values, slot, shape.value_size,
                   roost_update_apply(update, shape.value_size, stored, value));
  }
}

ROOST_INLINE void combine_piece(roost_shape shape, char *memory, outbox *box, size_t begin, size_t end) {
  const roost_update update = box->job->update;
  const roost_shape cached = roost_cache_shape(shape);
  const uint32_t bits = roost_cache_bits(cached, CACHE_BYTES);
  const roost_cache cache = roost_cache_at(cached, memory, bits, box->job->table.seed + begin);
  for (uint32_t slot = 0; slot < 1U << bits; slot++)
    roost_cache_reset(cached, update, cache, slot);
  /* An integer sum is so short that choosing the update for each row would show. */
  if (shape.value_size && update == ROOST_UPDATE_ADD)
    merge_rows(shape, ROOST_UPDATE_ADD, cache, box, begin, end);
  else
    merge_rows(shape, update, cache, box, begin, end);
  for (uint32_t slot = 0; slot < 1U << bits; slot++)
    if (roost_cache_is_taken(cached, cache, slot))
      post(box, roost_word_get(cache.keys, slot, cached.key_size),
           shape.value_size ? roost_word_get(cache.values, slot, shape.value_size) : 0);
}

static void combine_rows(void *state, uint64_t begin, uint64_t end, int thread) {
  (void)thread;
  _Alignas(ROOST_LINE_BYTES) char memory[CACHE_BYTES];
  outbox box = {.job = state};
  for (; begin < end; begin += MAX_GRAIN)
    ROOST_WITH_FAST_SHAPE(combine_piece, box.job->shape, memory, &box, begin,
                          roost_min(end, begin + MAX_GRAIN));
  flush(&box);
}

roost_status roost_map_combine_cpu(roost_context *ctx, const roost_write *job,
                                   const roost_write_split *plan) {
  (void)plan;
  if (job->progress->route != ROOST_ROUTE_COMBINE) return ROOST_OK;
  int threads = roost_threads_for(ctx, job->count, MIN_GRAIN);
  uint64_t grain = roost_min(MAX_GRAIN, roost_max(MIN_GRAIN, job->count / (4 * (uint64_t)threads)));
  roost_threads_run(ctx, threads, job->count, grain, combine_rows, (void *)job);
  return ROOST_OK;
}

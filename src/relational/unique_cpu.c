#include "relational/unique_cpu.h"

#include "primitives/run.h"

void roost_numbering_take(const roost_context *ctx, roost_numbering *job, roost_arena *arena,
                          uint64_t first_room, uint64_t room) {
  job->numberers = roost_arena_take(arena, (size_t)job->threads * sizeof *job->numberers);
  for (int i = 0; i < job->threads; i++) {
    const roost_numberer taken =
        roost_numberer_take(ctx, arena, (uint32_t)(i ? room : first_room), job->with_counts, job->seed);
    if (arena->base) job->numberers[i] = taken;
  }
}

/* The job is the start of its own memory. */
static roost_status try_way(roost_context *ctx, roost_grouping *grouping, roost_numbering job,
                            const roost_numbering_way *way) {
  roost_arena arena = {NULL, 0};
  roost_arena_take(&arena, sizeof job);
  way->lay_out(ctx, &job, &arena);
  ROOST_TRY(roost_arena_allocate(ctx, &arena, "a table of the keys"));
  void *const memory = roost_arena_take(&arena, sizeof job);
  way->lay_out(ctx, &job, &arena);
  grouping->count = way->count(ctx, &job);
  if (job.overflowed)
    roost_release(ctx, &ctx->allocator, memory);
  else
    grouping->numbering = memcpy(memory, &job, sizeof job);
  return ROOST_OK;
}

roost_status roost_numbering_open(roost_context *ctx, roost_grouping *grouping) {
  const roost_keys keys = grouping->keys;
  if (ctx->backend != ROOST_BACKEND_CPU || keys.size > 8 || keys.valid.bits || keys.count > INT32_MAX)
    return ROOST_OK;
  roost_numbering job = {.args = {.keys = keys.data, (uint32_t)keys.size, keys.count},
                         .words = keys.data,
                         .word_size = keys.size <= 4 ? 4 : 8,
                         .seed = roost_seed_of(0),
                         .with_counts = grouping->with_counts,
                         .with_inverse = grouping->with_inverse};
  roost_pack_args pack = {.keys = {keys.data, NULL, (uint32_t)keys.size, job.word_size},
                          .float_keys = keys.type == ROOST_KEY_FLOAT};
  roost_status status = ROOST_OK;
  if (pack.float_keys || !roost_is_word_array(keys.data, keys.size)) {
    ROOST_TRY(roost_allocate(ctx, &ctx->allocator, keys.count * job.word_size, "a copy of the keys",
                             &pack.keys.to));
    status = roost_run_own(ctx, &roost_pack_rows, keys.count, &pack, NULL);
    job.words = pack.keys.to;
  }
  if (status == ROOST_OK && ctx->path != ROOST_PATH_SPLIT)
    status = try_way(ctx, grouping, job, &roost_number_by_pieces);
  if (status == ROOST_OK && !grouping->numbering && ctx->path != ROOST_PATH_DIRECT)
    status = try_way(ctx, grouping, job, &roost_number_by_bins);
  roost_release(ctx, &ctx->allocator, pack.keys.to);
  return status;
}

void roost_numbering_write(roost_context *ctx, roost_grouping *grouping, roost_groups groups) {
  roost_numbering *job = grouping->numbering;
  job->args.groups = groups;
  (job->tiles.bins ? roost_number_by_bins : roost_number_by_pieces).write(ctx, job);
}

/* The GPU's ids, ranks, expansions and moves. An item is moved as the widest words that its size and the
 * addresses allow. The path then runs over those words, so neighbouring lanes take neighbouring ones whatever
 * the items' size. */
#include "segments/builtin_cuda.cuh"

#ifndef IDS_BLOCKS
#define IDS_BLOCKS 6
#endif
#ifndef MOVE_BLOCKS
#define MOVE_BLOCKS 4
#endif
#ifndef MOVE_GROUP
#define MOVE_GROUP 8
#endif

template <uint32_t Threads, uint32_t Items, class Index>
ROOST_DEVICE void write_ids(const roost_gpu_job &job, const roost_segment_args &args) {
  Index *const ids = (Index *)args.to, *const ranks = (Index *)args.ranks;
  roost_gpu_segment_for<Threads, Items, ROOST_GROUP_ITEMS>(
      job.segments, 1, [](roost_item item) { return item; },
      [&](roost_item, roost_item item) {
        if (ids) __stcs(ids + (item.index - job.segments.first), (Index)item.segment);
        if (ranks) __stcs(ranks + (item.index - job.segments.first), (Index)item.rank);
      });
}

/* With `Wide` an item has several words. */
template <uint32_t Threads, uint32_t Items, class Word, bool Wide>
ROOST_DEVICE void expand(const roost_gpu_job &job, const roost_segment_args &args) {
  const uint32_t scale = Wide ? job.segments.cuts.scale : 1;
  roost_gpu_segment_for<Threads, Items, Wide ? 2 : ROOST_GROUP_ITEMS>(
      job.segments, scale,
      [&](roost_item item) {
        return __ldg((const Word *)args.from + item.segment * scale + (uint64_t)item.rank % scale);
      },
      [&](roost_item item, Word word) { __stcs((Word *)args.to + item.index, word); });
}

template <uint32_t Threads, uint32_t Items, class Word, class Start>
ROOST_DEVICE void move(const roost_gpu_job &job, const roost_segment_args &args) {
  struct parcel {
    Word word;
    Word *to;
  };

  const uint32_t scale = job.segments.cuts.scale;
  int64_t outside = -1;
  const auto place_of = [&](roost_item item, const void *starts, uint64_t count) {
    const Start start = __ldg((const Start *)starts + item.segment);
    return (sizeof(Start) == 4 && start >= 0 ? (uint32_t)start : roost_min((uint64_t)start, count)) * scale +
           item.rank;
  };
  roost_gpu_segment_for<Threads, Items, sizeof(Word) < 16 ? MOVE_GROUP : ROOST_GROUP_ITEMS / 2>(
      job.segments, scale,
      [&](roost_item item) {
        const uint64_t to = place_of(item, args.to_starts, args.to_count),
                       from = place_of(item, args.from_starts, args.from_count);
        const bool inside = (to < args.to_count * scale) & (from < args.from_count * scale);
        return parcel{inside ? __ldg((const Word *)args.from + from) : Word{},
                      inside ? (Word *)args.to + to : NULL};
      },
      [&](roost_item item, parcel held) {
        if (held.to) __stwb(held.to, held.word);
        outside = held.to ? outside : item.segment;
      });
  if (outside >= 0) roost_defect_raise(job.segments.defect, ROOST_DEFECT_INTERVAL, outside);
}

#define MOVER(name, ...) ROOST_GPU_BUILTIN(name, ROOST_PATTERN_SEGMENT_FOR, char, __VA_ARGS__)
#define MOVERS(size, Word)                                                                                   \
  MOVER(expand_##size, IDS_BLOCKS, expand, Word, false);                                                     \
  MOVER(expand_wide_##size, IDS_BLOCKS, expand, Word, true);                                                 \
  MOVER(move_##size##_by_4, MOVE_BLOCKS, move, Word, int32_t);                                               \
  MOVER(move_##size##_by_8, MOVE_BLOCKS, move, Word, int64_t)

MOVER(ids_4, IDS_BLOCKS, write_ids, int32_t);
MOVER(ids_8, IDS_BLOCKS, write_ids, int64_t);
MOVERS(1, uint8_t);
MOVERS(2, uint16_t);
MOVERS(4, uint32_t);
MOVERS(8, uint64_t);
MOVERS(16, uint4);

#define BY_WORD(before, after)                                                                               \
  {&before##1##after, &before##2##after, &before##4##after, &before##8##after, &before##16##after}

const roost_kernel *roost_pick_mover_cuda(roost_segment_task task, const roost_segment_args *args,
                                          roost_segment_job *job) {
  static const roost_kernel *const expansions[2][5] = {BY_WORD(expand_, ), BY_WORD(expand_wide_, )},
                                   *const moves[2][5] = {BY_WORD(move_, _by_4), BY_WORD(move_, _by_8)};
  if (task == ROOST_TASK_IDS) return args->item_size == 4 ? &ids_4 : &ids_8;
  const int shift =
      __builtin_ctzll(args->item_size | (uintptr_t)args->to | (uintptr_t)args->from | sizeof(uint4));
  job->cuts.scale = args->item_size >> shift;
  return task == ROOST_TASK_EXPAND ? expansions[job->cuts.scale > 1][shift]
                                   : moves[job->cuts.size == 8][shift];
}

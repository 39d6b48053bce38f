/* The GPU's ids, ranks, expansions and moves. An item is moved as the widest words that its size and the
 * addresses allow. The path then runs over those words, so neighbouring lanes take neighbouring ones whatever
 * the items' size. */

#include "core/block.cuh"
#include "segments/builtin_cuda.cuh"

/* Per multiprocessor. More blocks would spill registers, and a move gains more from having all its loads
 * under way. */
enum { IDS_BLOCKS = 5, MOVE_BLOCKS = 3 };

/* to[index] = get(segment). A store for each word measured 3% faster than one for four neighbours. */
template <uint32_t Threads, uint32_t Items, class Word, class Get>
ROOST_DEVICE void write_by_segment(const roost_segment_job &job, Word *to, Get get) {
  roost_gpu_segment_for<Threads, Items, Items>(
      job, 1, [&](roost_item item) { return get(item.segment); },
      [&](roost_item item, Word word) { roost_store_once(to + item.index, word); });
}

template <uint32_t Threads, uint32_t Items, class Index>
ROOST_DEVICE void write_ids(const roost_gpu_job &job, const roost_segment_args &args) {
  write_by_segment<Threads, Items>(job.segments, (Index *)args.to - job.segments.first,
                                   [](int64_t segment) { return (Index)segment; });
}

template <uint32_t Threads, uint32_t Items, class Index>
ROOST_DEVICE void write_ranks(const roost_gpu_job &job, const roost_segment_args &args) {
  Index *const ids = (Index *)args.to - job.segments.first;
  Index *const ranks = (Index *)args.ranks - job.segments.first;
  roost_gpu_segment_for<Threads, Items, ROOST_GROUP_ITEMS>(
      job.segments, 1, [](roost_item) { return 0; },
      [&](roost_item item, int) {
        if (args.to) roost_store_once(ids + item.index, (Index)item.segment);
        roost_store_once(ranks + item.index, (Index)item.rank);
      });
}

template <uint32_t Threads, uint32_t Items, class Word>
ROOST_DEVICE void expand(const roost_gpu_job &job, const roost_segment_args &args) {
  write_by_segment<Threads, Items>(job.segments, (Word *)args.to,
                                   [&](int64_t segment) { return __ldg((const Word *)args.from + segment); });
}

/* For items of several words. */
template <uint32_t Threads, uint32_t Items, class Word>
ROOST_DEVICE void expand_wide(const roost_gpu_job &job, const roost_segment_args &args) {
  const uint32_t scale = job.segments.cuts.scale;
  roost_gpu_segment_for<Threads, Items, 2>(
      job.segments, scale,
      [&](roost_item item) {
        return __ldg((const Word *)args.from + item.segment * scale + (uint64_t)item.rank % scale);
      },
      [&](roost_item item, Word word) { roost_store_once((Word *)args.to + item.index, word); });
}

/* A `Place` of 32 bits takes half the instructions. See fits_32_bits. */
template <uint32_t Threads, uint32_t Items, class Word, class Place>
ROOST_DEVICE void move(const roost_gpu_job &job, const roost_segment_args &args) {
  struct parcel {
    Word word;
    Place to;
  };

  const Place scale = job.segments.cuts.scale, nowhere = ~(Place)0;
  Place outside = nowhere;
  const auto place_of = [&](roost_item item, const void *starts, Place count) {
    const Place start = sizeof(Place) == 4
                            ? __ldg((const uint32_t *)starts + (uint32_t)item.segment)
                            : (Place)roost_index_get(starts, item.segment, job.segments.cuts.size);
    return (start < count ? start : count) * scale + (Place)item.rank;
  };
  roost_gpu_segment_for<Threads, Items,
                        sizeof(Word) + sizeof(Place) <= 8 ? Items
                        : sizeof(Word) < 16               ? ROOST_GROUP_ITEMS
                                                          : ROOST_GROUP_ITEMS / 2>(
      job.segments, (uint32_t)scale,
      [&](roost_item item) {
        const Place to = place_of(item, args.to_starts, (Place)args.to_count),
                    from = place_of(item, args.from_starts, (Place)args.from_count);
        const bool inside = (to < (Place)args.to_count * scale) & (from < (Place)args.from_count * scale);
        outside = inside ? outside : (Place)item.segment;
        return parcel{inside ? __ldg((const Word *)args.from + from) : Word{}, inside ? to : nowhere};
      },
      [&](roost_item, parcel held) {
        if (held.to != nowhere) ((Word *)args.to)[held.to] = held.word;
      });
  if (outside != nowhere) roost_defect_raise(job.segments.defect, ROOST_DEFECT_INTERVAL, (int64_t)outside);
}

/* A start and a rank, in words, then add up without overflow. */
static bool fits_32_bits(const roost_segment_args *args, roost_cuts cuts) {
  const uint64_t items = roost_max((uint64_t)cuts.total, roost_max(args->to_count, args->from_count));
  return cuts.size == 4 && cuts.count <= INT32_MAX && items <= INT32_MAX / cuts.scale;
}

#define MOVER(name, ...) ROOST_GPU_BUILTIN(name, ROOST_PATTERN_SEGMENT_FOR, char, __VA_ARGS__)
#define MOVERS(size, Word)                                                                                   \
  MOVER(expand_##size, IDS_BLOCKS, expand, Word);                                                            \
  MOVER(expand_wide_##size, IDS_BLOCKS, expand_wide, Word);                                                  \
  MOVER(move_near_##size, MOVE_BLOCKS, move, Word, uint32_t);                                                \
  MOVER(move_far_##size, MOVE_BLOCKS, move, Word, uint64_t)

MOVER(ids_4, IDS_BLOCKS, write_ids, uint32_t);
MOVER(ids_8, IDS_BLOCKS, write_ids, uint64_t);
MOVER(ranks_4, IDS_BLOCKS, write_ranks, uint32_t);
MOVER(ranks_8, IDS_BLOCKS, write_ranks, uint64_t);
MOVERS(1, uint8_t);
MOVERS(2, uint16_t);
MOVERS(4, uint32_t);
MOVERS(8, uint64_t);
MOVERS(16, uint4);

#define BY_WORD(name) {&name##_1, &name##_2, &name##_4, &name##_8, &name##_16}

const roost_kernel *roost_pick_mover_cuda(roost_segment_task task, const roost_segment_args *args,
                                          roost_segment_job *job) {
  static const roost_kernel *const expansions[2][5] = {BY_WORD(expand), BY_WORD(expand_wide)},
                                   *const moves[2][5] = {BY_WORD(move_far), BY_WORD(move_near)};
  if (task == ROOST_TASK_IDS && args->ranks) return args->item_size == 4 ? &ranks_4 : &ranks_8;
  if (task == ROOST_TASK_IDS) return args->item_size == 4 ? &ids_4 : &ids_8;
  const int shift =
      __builtin_ctzll(args->item_size | (uintptr_t)args->to | (uintptr_t)args->from | sizeof(uint4));
  job->cuts.scale = args->item_size >> shift;
  job->long_spans = task == ROOST_TASK_MOVE;
  return task == ROOST_TASK_EXPAND ? expansions[job->cuts.scale > 1][shift]
                                   : moves[fits_32_bits(args, job->cuts)][shift];
}

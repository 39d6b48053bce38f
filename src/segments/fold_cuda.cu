/* The GPU's ready-made reductions and scans. One kernel serves every op on words of its size, and picks the
 * op once for each window. */
#include "core/block.cuh"
#include "segments/builtin_cuda.cuh"

/* Per multiprocessor. More would spill registers. */
enum { FOLD_BLOCKS = 4 };

template <class To, class From> ROOST_DEVICE To as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/* Calls `use(identity, join)`. */
template <class Word, class Use> ROOST_DEVICE void with_arithmetic(roost_arithmetic arithmetic, Use use) {
#define USE(name)                                                                                            \
  if constexpr (sizeof(roost_##name) == sizeof(Word))                                                        \
    if (arithmetic == ROOST_ARITHMETIC_##name)                                                               \
      return use(as<Word>(ROOST_IDENTITY(roost_##name)), [](Word left, Word right) {                         \
        return as<Word>(ROOST_JOIN(roost_##name, as<roost_##name>(left), as<roost_##name>(right)));          \
      });
  ROOST_EACH_ARITHMETIC(USE)
}

/* For the few joins outside the windows. */
template <class Word>
static __device__ __noinline__ Word join_by(roost_arithmetic arithmetic, Word left, Word right) {
  with_arithmetic<Word>(arithmetic, [&](Word, auto join) { left = join(left, right); });
  return left;
}

template <class Word> ROOST_DEVICE auto folder_for(roost_arithmetic arithmetic) {
  Word identity = 0;
  with_arithmetic<Word>(arithmetic, [&](Word its, auto) { identity = its; });
  return roost_folder_of(
      identity, [=](Word left, Word right) { return join_by(arithmetic, left, right); },
      [=](auto use) { with_arithmetic<Word>(arithmetic, [&](Word, auto join) { use(join); }); });
}

template <uint32_t Threads, uint32_t Items, class Word>
ROOST_DEVICE void reduce(const roost_gpu_job &job, const roost_segment_args &args) {
  roost_gpu_segment_reduce<Threads, Items, roost_head_mark>(
      job.segments, job.board, folder_for<Word>(args.arithmetic),
      [&](roost_item item) { return roost_load_once((const Word *)args.from + item.index); });
}

template <uint32_t Threads, uint32_t Items, class Word>
ROOST_DEVICE void scan(const roost_gpu_job &job, const roost_segment_args &args) {
  roost_gpu_segment_scan<Threads, Items, roost_head_mark>(
      job.segments, job.board, folder_for<Word>(args.arithmetic),
      [&](roost_item item) { return roost_load_through((const Word *)args.from + item.index); },
      [&](roost_item item, Word before, Word through) {
        roost_store_once((Word *)args.to + item.index, args.inclusive ? through : before);
      });
}

#define FOLDS(size, Word)                                                                                    \
  ROOST_GPU_BUILTIN(reduce_##size, ROOST_PATTERN_SEGMENT_REDUCE, Word, FOLD_BLOCKS, reduce, Word);           \
  ROOST_GPU_BUILTIN(scan_##size, ROOST_PATTERN_SEGMENT_SCAN, Word, FOLD_BLOCKS, scan, Word)

FOLDS(1, uint8_t);
FOLDS(2, uint16_t);
FOLDS(4, uint32_t);
FOLDS(8, uint64_t);

const roost_kernel *roost_pick_folder_cuda(roost_segment_task task, const roost_segment_args *args,
                                           roost_segment_job *job) {
  static const roost_kernel *const kernels[][2] = {
      {&reduce_1, &scan_1}, {&reduce_2, &scan_2}, {&reduce_4, &scan_4}, {&reduce_8, &scan_8}};
  (void)job;
  return kernels[roost_ceil_log2(args->item_size)][task == ROOST_TASK_SCAN];
}

/* The CPU's ids, ranks, expansions and moves. A short segment costs one vector store and no branch that
 * depends on its length. */
#include "primitives/own_kernels.h"
#include "segments/bounds.h"
#include "segments/builtin.h"

enum {
  LINE = 64,
  /* For the shortest segments. It is less often split between two lines than a whole one is. */
  SHORT_STROKE = 16,
  /* Small enough for one flush to drain while the next is painted. */
  CANVAS_BYTES = 1024,
  /* From here on an output would not stay in the cache, and is written without being read into it. */
  STREAMED_BYTES = 16 << 20,
  /* Segments, for the intervals of a move. */
  AHEAD = 32
};

/* Takes a stretch's output a stroke at a time, of which the next segment paints over what the last has to
 * spare. */
typedef struct canvas {
  char *bytes;
  char *to;      /* where the first byte goes */
  int64_t start; /* of that byte in the stretch's output */
  bool streams;
} canvas;

ROOST_INLINE void stream_line(char *to, const char *from) {
#if defined(__AVX512F__)
  _mm512_stream_si512((__m512i *)to, _mm512_loadu_si512(from));
#elif defined(__x86_64__)
  for (int at = 0; at < LINE; at += 16)
    _mm_stream_si128((__m128i *)(to + at), _mm_loadu_si128((const __m128i *)(from + at)));
#else
  memcpy(to, from, LINE);
#endif
}

ROOST_INLINE void copy_bytes(char *to, const char *from, size_t bytes) {
#ifdef __AVX512BW__
  if (bytes <= LINE) {
    const __mmask64 mask = _bzhi_u64(~(uint64_t)0, (uint32_t)bytes);
    _mm512_mask_storeu_epi8(to, mask, _mm512_maskz_loadu_epi8(mask, from));
    return;
  }
#endif
  memcpy(to, from, bytes);
}

/* Writes out the bytes before `end`, or unless it is the `last` time, those that fill whole lines. */
ROOST_INLINE void flush(canvas *on, int64_t end, bool last) {
  const size_t bytes = (size_t)(end - on->start);
  size_t done = roost_min(bytes, (0 - (uintptr_t)on->to) % LINE);
  if (done) copy_bytes(on->to, on->bytes, done);
  for (; done + LINE <= bytes; done += LINE)
    if (on->streams)
      stream_line(on->to + done, on->bytes + done);
    else
      memcpy(on->to + done, on->bytes + done, LINE);
  if (last)
    copy_bytes(on->to + done, on->bytes + done, bytes - done);
  else
    memcpy(on->bytes, on->bytes + done, LINE);
  on->to += done, on->start += (int64_t)done;
}

typedef enum colour { IDS, RANKS, VALUES } colour;

#if defined(__AVX512F__)
enum { VECTOR = 64 };
#elif defined(__AVX2__)
enum { VECTOR = 32 };
#else
enum { VECTOR = 16 };
#endif

/* Paints `stroke` bytes with `first`, or with the numbers from it on. */
#define BRUSH(name, T)                                                                                       \
  ROOST_INLINE void name(char *to, size_t stroke, T first, bool counts) {                                    \
    typedef T vector __attribute__((vector_size(VECTOR)));                                                   \
    static const T numbers[LINE] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};                   \
    for (size_t at = 0; at < stroke; at += VECTOR) {                                                         \
      vector items = {0};                                                                                    \
      if (counts) memcpy(&items, (const char *)numbers + at, VECTOR);                                        \
      items += first;                                                                                        \
      memcpy(to + at, &items, roost_min(stroke, VECTOR));                                                    \
    }                                                                                                        \
  }

BRUSH(brush_1, uint8_t)
BRUSH(brush_2, uint16_t)
BRUSH(brush_4, uint32_t)
BRUSH(brush_8, uint64_t)

/* Paints the `filled` segments of the group that starts with number `first`. */
ROOST_INLINE void paint_group(int64_t size, colour with, int64_t stroke, canvas *on,
                              const roost_stretch *stretch, int64_t first, uint64_t filled,
                              const void *from) {
  for (; filled; filled &= filled - 1) {
    const int64_t s = first + (uint32_t)__builtin_ctzll(filled), end = stretch->bounds[s + 1] * size;
    int64_t at = stretch->bounds[s] * size;
    uint64_t word = with == IDS               ? (uint64_t)(stretch->segment + s)
                    : with == RANKS && s == 0 ? (uint64_t)stretch->rank
                                              : 0;
    if (with == VALUES) memcpy(&word, (const char *)from + (stretch->segment + s) * size, (size_t)size);
    do {
      if (ROOST_UNLIKELY(at - on->start >= CANVAS_BYTES)) flush(on, at, false);
      char *to = on->bytes + (at - on->start);
      if (size == 1) brush_1(to, (size_t)stroke, (uint8_t)word, false);
      if (size == 2) brush_2(to, (size_t)stroke, (uint16_t)word, false);
      if (size == 4) brush_4(to, (size_t)stroke, (uint32_t)word, with == RANKS);
      if (size == 8) brush_8(to, (size_t)stroke, word, with == RANKS);
      if (with == RANKS) word += (uint64_t)(stroke / size);
    } while ((at += stroke) < end);
  }
}

ROOST_INLINE void paint(int64_t size, colour with, const roost_stretch stretch, void *to, const void *from) {
  /* A store across two pages is slow. */
  _Alignas(2 * CANVAS_BYTES) char bytes[2 * CANVAS_BYTES];
  canvas on = {bytes, (char *)to + (stretch.item - stretch.job->first) * size, 0,
               stretch.all_items * size >= STREAMED_BYTES};
  for (int64_t first = 0; first <= stretch.ended; first += ROOST_BOUNDS_GROUP) {
    const int32_t *bounds = stretch.bounds + first;
    const uint64_t filled = roost_segments_over(bounds, ROOST_BOUNDS_GROUP, 0);
    roost_prefetch_cuts(stretch, first, ROOST_BOUNDS_GROUP);
    if (2 * size * (bounds[ROOST_BOUNDS_GROUP] - bounds[0]) <= SHORT_STROKE * __builtin_popcountll(filled))
      paint_group(size, with, SHORT_STROKE, &on, &stretch, first, filled, from);
    else
      paint_group(size, with, LINE, &on, &stretch, first, filled, from);
  }
  flush(&on, stretch.bounds[stretch.ended + 1] * size, true);
}

static void ids_roost_run(const roost_piece *piece_) {
  ROOST_CPU_STRETCH(roost_segment_args);
  if (!stretch_.bounds[stretch_.ended + 1]) return;
  if (args_.to && args_.item_size == 4) paint(4, IDS, stretch_, args_.to, NULL);
  if (args_.to && args_.item_size == 8) paint(8, IDS, stretch_, args_.to, NULL);
  if (args_.ranks && args_.item_size == 4) paint(4, RANKS, stretch_, args_.ranks, NULL);
  if (args_.ranks && args_.item_size == 8) paint(8, RANKS, stretch_, args_.ranks, NULL);
}

static void expand_roost_run(const roost_piece *piece_) {
  ROOST_CPU_STRETCH(roost_segment_args);
  const int64_t size = args_.item_size;
  if (!stretch_.bounds[stretch_.ended + 1]) return;
  switch (size) {
  case 1: paint(1, VALUES, stretch_, args_.to, args_.from); return;
  case 2: paint(2, VALUES, stretch_, args_.to, args_.from); return;
  case 4: paint(4, VALUES, stretch_, args_.to, args_.from); return;
  case 8: paint(8, VALUES, stretch_, args_.to, args_.from); return;
  default:
    ROOST_FOR_FILLED (stretch_, s)
      for (int64_t i = stretch_.bounds[s]; i < stretch_.bounds[s + 1]; i++)
        copy_bytes((char *)args_.to + (stretch_.item + i) * size,
                   (const char *)args_.from + (stretch_.segment + s) * size, (size_t)size);
  }
}

/* The place of the stretch's first item of a segment. From `count` on there is none. */
ROOST_INLINE uint64_t place_of(const roost_stretch *stretch, int64_t s, const void *starts, uint32_t size,
                               uint64_t count) {
  const uint64_t start = (uint64_t)roost_index_get(starts, stretch->segment + s, size);
  return roost_min(roost_min(start, count) + (s ? 0 : (uint64_t)stretch->rank), count);
}

/* `word_size` is the items' size if most segments are one word, and otherwise 0. A masked copy of such a word
 * would wait for the next line too, which nothing has fetched. */
ROOST_INLINE void move_intervals(uint32_t start_size, size_t word_size, const roost_stretch stretch,
                                 const roost_segment_args args) {
  const size_t size = args.item_size;
  ROOST_FOR_FILLED (stretch, s) {
    if (s + AHEAD < stretch.ended) {
      __builtin_prefetch((char *)args.to +
                             place_of(&stretch, s + AHEAD, args.to_starts, start_size, args.to_count) * size,
                         1);
      __builtin_prefetch((const char *)args.from +
                         place_of(&stretch, s + AHEAD, args.from_starts, start_size, args.from_count) * size);
    }
    const uint64_t to = place_of(&stretch, s, args.to_starts, start_size, args.to_count),
                   from = place_of(&stretch, s, args.from_starts, start_size, args.from_count),
                   items = (uint64_t)(stretch.bounds[s + 1] - stretch.bounds[s]),
                   inside = roost_min(items, roost_min(args.to_count - to, args.from_count - from));
    if (ROOST_UNLIKELY(inside < items))
      roost_defect_raise(stretch.job->defect, ROOST_DEFECT_INTERVAL, stretch.segment + s);
    char *const target = (char *)args.to + to * size;
    const char *const source = (const char *)args.from + from * size;
    if (word_size && inside == 1)
      memcpy(target, source, word_size);
    else if (inside)
      copy_bytes(target, source, inside * size);
  }
}

ROOST_INLINE void move_stretch(uint32_t start_size, const roost_stretch stretch,
                               const roost_segment_args args) {
  const bool lone = 4 * (int64_t)stretch.bounds[stretch.ended + 1] < 5 * stretch.ended;
  if (lone && args.item_size == 4)
    move_intervals(start_size, 4, stretch, args);
  else if (lone && args.item_size == 8)
    move_intervals(start_size, 8, stretch, args);
  else
    move_intervals(start_size, 0, stretch, args);
}

static void move_roost_run(const roost_piece *piece_) {
  ROOST_CPU_STRETCH(roost_segment_args);
  if (stretch_.job->cuts.size == 4)
    move_stretch(4, stretch_, args_);
  else
    move_stretch(8, stretch_, args_);
}

#define MOVER(name)                                                                                          \
  ROOST_RECORD(name, ROOST_PATTERN_SEGMENT_FOR, 1, roost_segment_args, char, true, 0, NULL, NULL, NULL)

MOVER(ids);
MOVER(expand);
MOVER(move);

const roost_kernel *ROOST_ISA_NAME(roost_pick_mover)(roost_segment_task task, const roost_segment_args *args,
                                                     roost_segment_job *job) {
  (void)args, (void)job;
  return task == ROOST_TASK_IDS ? &ids : task == ROOST_TASK_EXPAND ? &expand : &move;
}

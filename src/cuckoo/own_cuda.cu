/* An owner's writes. Rows that their first bucket does not serve wait until all have tried theirs, so that
 * few lanes stand idle beside a further search. Those that have no place to wait go to the list.
 *
 * In a filter that counts, each bucket has its tags at the front and a count in shared memory, so one atomic
 * add gives a row its slot. A waiting row tries its second bucket, and then to move one tag, whose new slot
 * is reserved first. The last few go the way of a view. */
#include "cuckoo/cuckoo.h"
#include "filter/cuda.cuh"

/* Of a region's slots, one in this many has a place among the waiting rows. */
enum { WAITING_SHARE = 6 };

/* Of the owners that search buckets. */
enum { SEARCH_REGISTERS = 40 };

#define SETTLED 0xffffffffU

/* In shared memory, after the region. A count goes on past its bucket's slots. */
struct books {
  uint32_t *counts, *waiting_count, *waiting;
};

ROOST_INLINE uint32_t waiting_room(uint32_t tag_bits) {
  return 8 * ROOST_REGION_BYTES / tag_bits / WAITING_SHARE;
}

ROOST_DEVICE books books_of(roost_filter filter) {
  uint32_t *waiting_count = (uint32_t *)(roost_shared() + ROOST_REGION_BYTES), *waiting = waiting_count + 1;
  return {waiting + waiting_room(filter.coder.low_bits), waiting_count, waiting};
}

/* Returns the bucket's count. Only erases and moves leave gaps to close. */
template <class Tag> ROOST_DEVICE uint32_t pack_bucket(roost_filter filter, uint32_t bucket) {
  constexpr uint32_t bits = 8 * sizeof(Tag);
  const uint32_t slots = roost_bucket_slots(filter);
  Tag *tags = (Tag *)roost_shared() + bucket * slots;
  uint32_t count = 0, end = 0;
  for (uint32_t first = 0; first < slots; first += 32 / bits) {
    const uint32_t word = *(const uint32_t *)(tags + first);
    count += 32 / bits - roost_ones((uint32_t)roost_match_lanes(word, 0, bits));
    if (word) end = first + 32 / bits - __clz((int)word) / bits;
  }
  for (uint32_t from = 0, to = 0; count != end && from < end; from++) {
    const Tag tag = tags[from];
    tags[from] = 0, tags[to] = tag;
    to += tag != 0;
  }
  return count;
}

ROOST_DEVICE void put_off(const roost_filter_job &job, books kept, uint32_t room, roost_owned owned,
                          uint32_t row) {
  const uint32_t place = atomicAdd(kept.waiting_count, 1);
  if (place < room) {
    kept.waiting[place] = row;
    return;
  }
  const uint32_t at = atomicAdd(job.listed, 1),
                 code_bits = job.filter.coder.low_bits + job.filter.region_shift;
  roost_word_set((void *)job.keys, at, job.list_code_size,
                 (uint64_t)owned.region << code_bits | roost_word_get(job.keys, row, job.bins.code_size));
  if (job.ids) ((uint32_t *)job.ids)[at] = job.ids[row];
}

ROOST_DEVICE roost_nest nest_of(roost_filter filter, const roost_filter_job &job, uint32_t row) {
  return roost_nest_in(filter, roost_shared(), roost_word_get(job.keys, row, job.bins.code_size));
}

ROOST_DEVICE void report(const roost_filter_job &job, uint32_t row, uint8_t flag) {
  if (job.flags && flag != job.usual_flag) job.flags[job.ids[row]] = flag;
}

/* Not inline, so that its registers are no burden to the usual rows. */
template <uint32_t TagBits, uint32_t CellShift>
static __device__ __noinline__ void insert_slowly(const roost_filter_job &job, uint32_t region,
                                                  uint32_t row) {
  const roost_filter filter = roost_cuckoo_literal(job.filter, TagBits, CellShift);
  report(job, row, roost_cuckoo_write(filter, nest_of(filter, job, row), region, false, true));
}

/* Changes a slot from one tag to another, while threads change those beside it. */
ROOST_DEVICE bool replace(roost_filter filter, uint32_t slot, uint32_t old_tag, uint32_t new_tag) {
  const uint32_t shift = slot * filter.coder.low_bits % 32;
  uint32_t *word = (uint32_t *)roost_shared() + slot * filter.coder.low_bits / 32;
  if (!old_tag) {
    atomicOr(word, new_tag << shift);
    return true;
  }
  for (uint32_t held = (uint32_t)roost_word_load(word, 4);
       roost_code_low(filter.coder, held >> shift) == old_tag;) {
    const uint32_t expected = held;
    held = atomicCAS(word, expected, expected ^ (old_tag ^ new_tag) << shift);
    if (held == expected) return true;
  }
  return false;
}

/* A slot that is reserved in vain stays empty. */
ROOST_DEVICE bool settle(roost_filter filter, uint32_t *counts, roost_nest nest) {
  const uint32_t slots = roost_bucket_slots(filter), other = roost_nest_other(filter, nest).bucket,
                 place = atomicAdd(counts + other, 1);
  if (place < slots) return replace(filter, other * slots + place, 0, nest.tag);
  for (uint32_t look = 0;;) {
    roost_nest victim, moved;
    do {
      if (look == 2 * slots) return false;
      const uint32_t bucket = look++ < slots ? nest.bucket : other;
      victim = roost_nest_at(filter, {nest.region, bucket, 0}, look + threadIdx.x, true);
      moved = roost_nest_other(filter, victim);
    } while (!victim.tag || roost_word_load(counts + moved.bucket, 4) >= slots);
    const uint32_t reserved = atomicAdd(counts + moved.bucket, 1);
    if (reserved < slots &&
        replace(filter, victim.bucket * slots + ((look + threadIdx.x) & (slots - 1)), victim.tag, nest.tag))
      return replace(filter, moved.bucket * slots + reserved, 0, victim.tag);
  }
}

template <class Tag, class Code>
ROOST_DEVICE void fill(roost_filter filter, const roost_filter_job &job, roost_owned owned) {
  const books kept = books_of(filter);
  const uint32_t slots = roost_bucket_slots(filter), room = waiting_room(filter.coder.low_bits);
  const auto count_tags = [&] {
    for (uint32_t bucket = threadIdx.x; bucket < 1U << filter.region_shift; bucket += blockDim.x)
      kept.counts[bucket] = pack_bucket<Tag>(filter, bucket);
    if (threadIdx.x == 0) *kept.waiting_count = 0;
    __syncthreads();
  };
  roost_for_codes<Code>(job, owned, count_tags, [&](Code code, uint32_t row) {
    const roost_nest nest = roost_nest_in(filter, roost_shared(), code);
    const uint32_t place = atomicAdd(kept.counts + nest.bucket, 1);
    if (place < slots)
      ((Tag *)roost_shared())[nest.bucket * slots + place] = (Tag)nest.tag;
    else
      put_off(job, kept, room, owned, row);
  });
  __syncthreads();
  for (uint32_t at = threadIdx.x, end = min(*kept.waiting_count, room); at < end; at += blockDim.x)
    if (settle(filter, kept.counts,
               roost_nest_in(filter, roost_shared(), ((const Code *)job.keys)[kept.waiting[at]])))
      kept.waiting[at] = SETTLED;
}

template <class Visit> ROOST_DEVICE void for_waiting(roost_filter filter, Visit visit) {
  const books kept = books_of(filter);
  __syncthreads();
  for (uint32_t at = threadIdx.x, end = min(*kept.waiting_count, waiting_room(filter.coder.low_bits));
       at < end; at += blockDim.x)
    if (kept.waiting[at] != SETTLED) visit(kept.waiting[at]);
}

template <uint32_t TagBits, uint32_t CellShift>
ROOST_DEVICE void insert_waiting(roost_filter filter, const roost_filter_job &job, roost_owned owned) {
  for_waiting(filter, [&](uint32_t row) { insert_slowly<TagBits, CellShift>(job, owned.region, row); });
}

template <class Tag, uint32_t CellShift>
static __global__ void __maxnreg__(ROOST_OWNER_REGISTERS)
    fill_kernel(const __grid_constant__ roost_filter_job job) {
  const roost_filter filter = roost_cuckoo_literal(job.filter, 8 * sizeof(Tag), CellShift);
  roost_filter_own(job, [&](roost_owned owned) {
    if (sizeof(Tag) < 4 && job.bins.code_size == 4)
      fill<Tag, uint32_t>(filter, job, owned);
    else
      fill<Tag, uint64_t>(filter, job, owned);
    insert_waiting<8 * sizeof(Tag), CellShift>(filter, job, owned);
  });
}

/* The lanes of a warp meet again after each row. */
template <class Visit>
ROOST_DEVICE void for_rows(const roost_filter_job &job, roost_owned owned, Visit visit) {
  roost_block_load_finish();
  for (uint32_t row = owned.begin + threadIdx.x; row - roost_lane() < owned.end; row += blockDim.x) {
    if (row + blockDim.x < owned.end)
      roost_prefetch((const char *)job.keys + (size_t)(row + blockDim.x) * job.bins.code_size);
    if (row < owned.end) visit(row);
    __syncwarp();
  }
}

template <uint32_t TagBits, uint32_t CellShift>
static __global__ void __maxnreg__(SEARCH_REGISTERS)
    set_kernel(const __grid_constant__ roost_filter_job job) {
  const roost_filter filter = roost_cuckoo_literal(job.filter, TagBits, CellShift);
  const books kept = books_of(filter);
  roost_filter_own(job, [&](roost_owned owned) {
    if (threadIdx.x == 0) *kept.waiting_count = 0;
    for_rows(job, owned, [&](uint32_t row) {
      const roost_nest nest = nest_of(filter, job, row);
      for (;;) {
        const roost_lanes empty = roost_nest_find(filter, nest, 0, true);
        if (roost_nest_has(filter, nest, true)) return report(job, row, ROOST_PRESENT);
        if (!empty.lanes) return put_off(job, kept, waiting_room(TagBits), owned, row);
        if (roost_lanes_flip(filter, empty, nest.tag, true)) return;
      }
    });
    insert_waiting<TagBits, CellShift>(filter, job, owned);
  });
}

template <uint32_t TagBits, uint32_t CellShift>
static __global__ void __maxnreg__(SEARCH_REGISTERS)
    erase_kernel(const __grid_constant__ roost_filter_job job) {
  const roost_filter filter = roost_cuckoo_literal(job.filter, TagBits, CellShift);
  roost_filter_own(job, [&](roost_owned owned) {
    if (threadIdx.x == 0)
      *books_of(filter).waiting_count = 0, *roost_region_crowded(filter, owned.region) = 0;
    for_rows(job, owned, [&](uint32_t row) {
      const roost_nest nest = nest_of(filter, job, row);
      if (roost_nest_flip(filter, nest, nest.tag, true)) return report(job, row, true);
      put_off(job, books_of(filter), waiting_room(TagBits), owned, row);
    });
    for_waiting(filter, [&](uint32_t row) {
      const roost_nest nest = roost_nest_other(filter, nest_of(filter, job, row));
      report(job, row, roost_nest_flip(filter, nest, nest.tag, true));
    });
  });
}

template <class Tag, uint32_t CellShift> static const void *kernel_for(bool erases, bool is_set) {
  return erases   ? (const void *)erase_kernel<8 * sizeof(Tag), CellShift>
         : is_set ? (const void *)set_kernel<8 * sizeof(Tag), CellShift>
                  : (const void *)fill_kernel<Tag, CellShift>;
}

const void *roost_cuckoo_owner_kernel(roost_filter filter, bool erases, uint32_t *bytes) {
  const uint32_t bits = filter.coder.low_bits,
                 counts = filter.is_set || erases ? 0 : 1U << filter.region_shift;
  *bytes = sizeof(uint32_t) * (1 + waiting_room(bits) + counts);
  return (roost_cuckoo_is_usual(filter) ? kernel_for<uint16_t, 5>
          : bits == 8                   ? kernel_for<uint8_t, 0>
          : bits == 16                  ? kernel_for<uint16_t, 0>
                                        : kernel_for<uint32_t, 0>)(erases, filter.is_set);
}

/* Settling a table after views and erases, and removing its erased marks in place.
 *
 * A key moves to the first erased slot that its probe passes, and leaves its old slot erased. Each move
 * shortens a probe, so the moves end. No probe then passes an erased slot, and all of them can be emptied.
 * Keys move only within a chain of regions, of which all but the last have spilled, so one team takes each
 * chain.
 *
 * A plain region that is a chain by itself fits the team's scratch, and is rebuilt in one pass instead. */
#include "map/passes.h"

#include <roost/kernel.h>

enum {
  /* Erased marks may take one in this many of the free slots. More would slow probes down, and fewer mean
     more tidying. */
  FREE_SLOTS_PER_MARK = 4,
  AT_REST = 0xffff
};

ROOST_INLINE void empty_if_erased(roost_shape shape, char *slot) {
  const roost_shape head = roost_head_shape(shape);
  if (roost_word_load(slot, head.key_size) != roost_mark(head, ROOST_MARK_ERASED)) return;
  for (uint32_t i = 0; i < roost_slot_size(head) / head.key_size; i++)
    roost_word_set(slot, i, head.key_size, ~(uint64_t)0);
}

ROOST_INLINE void settle(const roost_team *team, const roost_table_args *args) {
  const roost_table table = args->table;
  roost_table_state *state = table.state;
  uint64_t added = 0, removed = 0;
  ROOST_TEAM_FOR (team, i, 0, 1U << table.shard_bits) {
    roost_shard *shard = roost_table_shard(table, (uint32_t)i);
    added += shard->added.size, removed += shard->removed;
    shard->added.size = shard->added.taken = shard->removed = 0;
  }
  added = ROOST_TEAM_REDUCE(team, roost_sum_u64, added);
  removed = ROOST_TEAM_REDUCE(team, roost_sum_u64, removed);
  if (team->rank != 0) return;
  state->tally.taken = state->tally.size += added - removed;
  state->erased += removed;
  state->full = 0;
  /* A side line holds one key, so its erased slot is on nobody's way. */
  for (uint64_t mark = 0; !roost_is_tagged(args->shape) && mark < ROOST_MARKS; mark++)
    empty_if_erased(args->shape, table.slots + roost_table_bytes(table) + mark * ROOST_LINE_BYTES);

  const uint64_t slots = roost_table_bytes(table) / roost_slot_size(roost_head_shape(args->shape));
  const uint64_t free_slots = slots - roost_min(state->tally.size + args->rows, args->capacity);
  state->tidy_due = args->tidy != ROOST_TIDY_NEVER &&
                    state->erased > (args->tidy == ROOST_TIDY_ALWAYS ? 0 : free_slots / FREE_SLOTS_PER_MARK);
  if (state->tidy_due) state->erased = 0;
}

ROOST_TEAM_KERNEL(roost_settle_table, settle, roost_table_args, ROOST_BOUNDS(64, 0));

/* The keys of a region that are away from their home slot: their slots' numbers, or copies of their slots. */
typedef struct strays {
  uint32_t count;

  union {
    uint16_t slots[ROOST_REGION_BYTES / 4];
    roost_word64 copies[ROOST_REGION_BYTES / 8];
  };
} strays;

ROOST_INLINE uint32_t head_slot_size(roost_shape shape) {
  return roost_slot_size(roost_head_shape(shape));
}

/* Returns false if the slot holds no key. */
ROOST_INLINE bool probe_of_slot(roost_shape shape, roost_table table, uint64_t position, roost_probe *probe) {
  const char *slot = roost_table_slot(shape, table, position);
  const uint64_t head = roost_word_load(slot, roost_head_shape(shape).key_size);
  if (roost_is_mark(roost_head_shape(shape), head)) return false;
  *probe = roost_is_tagged(shape) ? roost_quest_for(shape, table, slot + roost_key_offset(shape)).probe
                                  : roost_probe_start_plain(shape, table, head);
  return true;
}

/* A CPU's team is one thread, which needs no atomics. */
ROOST_INLINE bool claim_erased(roost_shape head, char *slot) {
  const uint64_t erased = roost_mark(head, ROOST_MARK_ERASED);
  if (roost_word_load(slot, head.key_size) != erased) return false;
#ifdef __CUDA_ARCH__
  return roost_word_swap_if_in(slot, head.key_size, erased, roost_mark(head, ROOST_MARK_BUSY),
                               ROOST_ACQUIRE) == erased;
#else
  return true;
#endif
}

/* Gives the place of a stray in the list. On a CPU any other slot gets the next stray's place, and needs no
 * branch. */
ROOST_INLINE bool place_stray(strays *list, bool is_stray, uint32_t *place) {
#ifdef __CUDA_ARCH__
  if (is_stray) *place = atomicAdd(&list->count, 1);
  return is_stray;
#else
  *place = list->count;
  list->count += is_stray;
  return true;
#endif
}

ROOST_INLINE void clear_strays(const roost_team *team, strays *list) {
  roost_team_barrier(team);
  if (team->rank == 0) list->count = 0;
  roost_team_barrier(team);
}

/* Empties every slot but those of keys that are at home, and adds the other keys again. */
ROOST_INLINE void rebuild_region(roost_shape shape, const roost_team *team, strays *list, roost_table table,
                                 uint32_t region) {
  const uint32_t size = roost_slot_size(shape), word_size = size == 4 ? 4 : 8, words = size / word_size;
  char *start = table.slots + (uint64_t)region * table.region_bytes;
  clear_strays(team, list);
  ROOST_TEAM_FOR (team, slot, 0, table.region_bytes / size) {
    char *at = start + slot * size;
    const uint64_t key = roost_word_get(at, 0, shape.key_size);
    const bool holds = !roost_is_mark(shape, key),
               stays = holds &
                       (start + roost_probe_offset(table, roost_probe_start_plain(shape, table, key)) == at);
    uint32_t place;
    const bool copies = place_stray(list, holds & !stays, &place);
    for (uint32_t i = 0; i < words; i++) {
      const uint64_t word = roost_word_get(at, i, word_size);
      if (copies) roost_word_set(list->copies, place * words + i, word_size, word);
      roost_word_set(at, i, word_size, word | ((uint64_t)stays - 1));
    }
  }
  roost_team_barrier(team);
  ROOST_TEAM_FOR (team, i, 0, list->count) {
    char *copy = (char *)list->copies + i * size, *slot;
    const roost_quest quest = roost_quest_for(shape, table, copy);
    roost_entry_add(shape, table, &quest, roost_slot_value(shape, copy), true, ROOST_UNCOUNTED, &slot);
  }
}

/* Returns where the key is afterwards, and says whether that is its home. */
ROOST_INLINE uint64_t move_forward(roost_shape shape, roost_table table, uint64_t position, bool *at_home) {
  const roost_shape head = roost_head_shape(shape);
  char *from = roost_table_slot(shape, table, position);
  roost_probe probe = {0, 0, 0, 0, 0};
  (void)probe_of_slot(shape, table, position, &probe);
  for (*at_home = true; roost_probe_position(table, probe) != position; *at_home = false) {
    char *to = roost_table_slot(shape, table, roost_probe_position(table, probe));
    if (claim_erased(head, to)) {
      for (uint32_t i = 1; i < roost_slot_size(shape) / head.key_size; i++)
        roost_word_set(to, i, head.key_size, roost_word_get(from, i, head.key_size));
      roost_word_store(to, head.key_size, probe.key);
      roost_word_store_in(from, head.key_size, roost_mark(head, ROOST_MARK_ERASED), ROOST_RELEASE);
      return roost_probe_position(table, probe);
    }
    roost_probe_advance(table, &probe, head_slot_size(shape));
  }
  return position;
}

/* Moves the region's keys until none can. Returns whether any did. */
ROOST_INLINE bool gather_region(roost_shape shape, const roost_team *team, strays *list, roost_table table,
                                uint32_t region) {
  const uint64_t start = (uint64_t)region * table.region_bytes;
  clear_strays(team, list);
  ROOST_TEAM_FOR (team, slot, 0, table.region_bytes / head_slot_size(shape)) {
    const uint64_t position = start + (uint64_t)slot * head_slot_size(shape);
    roost_probe probe;
    uint32_t place;
    if (place_stray(list,
                    probe_of_slot(shape, table, position, &probe) &&
                        roost_probe_position(table, probe) != position,
                    &place))
      list->slots[place] = (uint16_t)slot;
  }
  roost_team_barrier(team);
  for (bool any = false;; any = true) {
    uint32_t moved = 0;
    ROOST_TEAM_FOR (team, i, 0, list->count) {
      if (list->slots[i] == AT_REST) continue;
      bool at_home;
      const uint64_t from = start + (uint64_t)list->slots[i] * head_slot_size(shape),
                     to = move_forward(shape, table, from, &at_home);
      moved |= to != from;
      const bool rests = at_home || to - start >= table.region_bytes;
      list->slots[i] = (uint16_t)(rests ? (uint64_t)AT_REST : (to - start) / head_slot_size(shape));
    }
    if (!ROOST_TEAM_REDUCE(team, roost_or_u32, moved)) return any;
  }
}

ROOST_INLINE bool has_spilled(roost_table table, uint32_t region) {
  return roost_word_load_in(roost_table_spilled(table, region % table.regions), 4, ROOST_ACQUIRE);
}

/* Or 0 if the region is not its chain's first. If every region has spilled, the first of all starts the
 * chain. */
ROOST_INLINE uint32_t chain_length(roost_table table, uint32_t first) {
  uint32_t spilled = 0;
  const bool follows = has_spilled(table, first + table.regions - 1);
  while ((!follows || first == 0) && spilled < table.regions && has_spilled(table, first + spilled))
    spilled++;
  return spilled == table.regions ? spilled : follows ? 0 : spilled + 1;
}

ROOST_INLINE bool has_mark(roost_shape shape, const roost_team *team, roost_table table, uint32_t region,
                           uint32_t mark) {
  const roost_shape head = roost_head_shape(shape);
  const char *start = roost_table_slot(shape, table, (uint64_t)region * table.region_bytes);
  uint32_t seen = 0;
  ROOST_TEAM_FOR (team, slot, 0, table.region_bytes / head_slot_size(shape))
    seen |= roost_word_equal(roost_word_get(start + slot * roost_slot_size(shape), 0, head.key_size),
                             roost_mark(head, mark), head.key_size);
  return ROOST_TEAM_REDUCE(team, roost_or_u32, seen);
}

ROOST_INLINE void tidy_chain(roost_shape shape, const roost_team *team, strays *list, roost_table table,
                             uint32_t first, uint32_t length) {
  if (length == 1 && !roost_is_tagged(shape)) {
    if (has_mark(shape, team, table, first, ROOST_MARK_ERASED))
      rebuild_region(shape, team, list, table, first);
    return;
  }
  for (bool moved = true; moved;) {
    moved = false;
    for (uint32_t i = 0; i < length; i++)
      moved |= gather_region(shape, team, list, table, (first + i) % table.regions) && length > 1;
  }
  for (uint32_t i = 0; i < length; i++) {
    const uint64_t start = (uint64_t)((first + i) % table.regions) * table.region_bytes;
    ROOST_TEAM_FOR (team, slot, 0, table.region_bytes / head_slot_size(shape))
      empty_if_erased(shape, roost_table_slot(shape, table, start + (uint64_t)slot * head_slot_size(shape)));
  }
  roost_team_barrier(team);
  /* A region that has an empty slot again sends no probe on. Another team may then take the next region for
   * the start of a chain, but finds no erased slot there any more, and so writes to none. */
  for (uint32_t i = 0; i < length && length > 1; i++)
    if (has_mark(shape, team, table, (first + i) % table.regions, ROOST_MARK_EMPTY) && team->rank == 0)
      roost_word_store_in(roost_table_spilled(table, (first + i) % table.regions), 4, 0, ROOST_RELEASE);
}

ROOST_INLINE void tidy(const roost_team *team, const roost_table_args *args) {
#ifdef __CUDA_ARCH__
  strays *list = (strays *)team->scratch;
#else
  strays on_stack, *list = &on_stack; /* so that a tidy needs no memory that it might not get */
#endif
  if (!args->table.state->tidy_due) return;
  for (int64_t first = team->index; first < args->table.regions; first += team->count) {
    const uint32_t length = ROOST_TEAM_REDUCE(
        team, roost_or_u32, team->rank == 0 ? chain_length(args->table, (uint32_t)first) : 0);
    ROOST_WITH_ANY_SHAPE(tidy_chain, args->shape, team, list, args->table, (uint32_t)first, length);
  }
}

ROOST_TEAM_KERNEL(roost_tidy_table, tidy, roost_table_args, ROOST_BOUNDS(256, 4));

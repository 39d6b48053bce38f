#include "twin.h"

#include "view_kernels.h"

roost_map_options shape_options(size_t shape) {
  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  options.key_size = shape % 2 ? 8 : 4;
  options.value_size = (size_t[]){4, 8, 8, 4, 0, 0}[shape % SHAPES];
  return options;
}

roost_map_options any_shape_options(size_t shape) {
  static const size_t sizes[ALL_SHAPES - SHAPES][2] = {{12, 4}, {16, 8}, {12, 0}, {16, 4},  {12, 8}, {16, 0},
                                                       {3, 1},  {5, 6},  {8, 32}, {33, 12}, {4, 20}, {17, 0}};
  roost_map_options options = shape_options(shape % ALL_SHAPES);
  if (shape % ALL_SHAPES < SHAPES) return options;
  options.key_size = sizes[shape % ALL_SHAPES - SHAPES][0];
  options.value_size = sizes[shape % ALL_SHAPES - SHAPES][1];
  return options;
}

roost_map_options fixed_options(size_t shape, uint64_t capacity) {
  roost_map_options options = shape_options(shape);
  options.capacity = capacity;
  options.fixed = true;
  return options;
}

twin twin_open_on(roost_context *on, roost_map_options options) {
  twin both = {.ctx = on, .options = options};
  assert_ok(roost_map_create(on, &options, &both.map));
  return both;
}

twin twin_open(roost_map_options options) {
  return twin_open_on(ctx, options);
}

void twin_close(twin *both) {
  twin_check_contents(both);
  assert_ok(roost_map_destroy(both->ctx, both->map));
  model_clear(&both->expected);
}

void twin_clear(twin *both) {
  assert_ok(roost_map_clear(both->ctx, both->map));
  model_clear(&both->expected);
  both->next_id = 0;
}

roost_table table_of(const twin *both) {
  roost_map_view view;
  assert_ok(roost_map_view_of(both->ctx, both->map, ROOST_BACKEND_AUTO, &view));
  return view.table;
}

static bool is_picked(const bool *picked, size_t row) {
  return !picked || picked[row];
}

/* The bits around the rows' are set, and the offset is neither small nor a whole number of bytes. */
static roost_mask mask_of(const twin *both, const bool *picked, size_t rows) {
  const size_t offset = 67, bytes = (offset + rows + 7) / 8;
  if (!picked) return (roost_mask){NULL, offset};
  uint8_t *bits = memset(scratch(bytes, 1), 0xff, bytes);
  for (size_t i = 0; i < rows; i++)
    bits[(offset + i) / 8] ^= (uint8_t)(!picked[i] << (offset + i) % 8);
  return (roost_mask){both->host_arrays ? bits : upload(bits, bytes), offset};
}

static roost_status run_view(const twin *both, view_script script, size_t rows) {
  assert_ok(roost_map_view_of(both->ctx, both->map, ROOST_BACKEND_AUTO, &script.view));
  return roost_parallel_for(both->ctx, both->through_view, 0, (int64_t)rows, &script);
}

typedef struct answers {
  uint64_t *values, *found;
} answers;

static answers look_up(const twin *both, const uint64_t *keys, size_t rows, const bool *picked,
                       bool with_values, bool with_found) {
  answers got = {calloc(rows + 1, 8), calloc(rows + 1, 8)};
  if (!got.values || !got.found) abort();
  guarded asked = guarded_make(keys, rows, both->options.key_size, both->host_arrays);
  guarded values = guarded_make(NULL, rows, with_values ? both->options.value_size : 0, both->host_arrays);
  guarded found = guarded_make(NULL, rows, with_found, both->host_arrays);
  roost_mask mask = mask_of(both, picked, rows);
  if (both->through_view)
    assert_ok(run_view(both,
                       (view_script){.step = with_values ? VIEW_FIND : VIEW_CONTAINS,
                                     .keys = asked.data,
                                     .values = values.data,
                                     .flags = found.data,
                                     .mask = mask},
                       rows));
  else if (picked && with_values)
    assert_ok(roost_map_find_masked(both->ctx, both->map, asked.data, rows, mask, values.data, found.data));
  else if (picked)
    assert_ok(roost_map_contains_masked(both->ctx, both->map, asked.data, rows, mask, found.data));
  else if (with_values)
    assert_ok(roost_map_find(both->ctx, both->map, asked.data, rows, values.data, found.data));
  else
    assert_ok(roost_map_contains(both->ctx, both->map, asked.data, rows, found.data));
  assert_ok(roost_sync(both->ctx));
  guarded_finish(asked, NULL);
  guarded_finish(values, got.values);
  guarded_finish(found, got.found);
  return got;
}

static void answers_free(answers got) {
  free(got.values);
  free(got.found);
}

void twin_check_masked_lookups(const twin *both, const uint64_t *keys, size_t rows, const bool *picked) {
  for (int outputs = 1; outputs <= (both->options.value_size ? 3 : 1); outputs++) {
    answers got = look_up(both, keys, rows, picked, outputs & 2, outputs & 1);
    for (size_t i = 0; i < rows; i++) {
      const model_entry *entry = is_picked(picked, i) ? model_find(&both->expected, keys[i]) : NULL;
      if (outputs & 1) assert_int_equal(got.found[i], entry != NULL);
      if (outputs & 2) assert_int_equal(got.values[i], entry ? entry->value : 0);
    }
    answers_free(got);
  }
}

void twin_check_lookups(const twin *both, const uint64_t *keys, size_t rows) {
  twin_check_masked_lookups(both, keys, rows, NULL);
}

void twin_check_contents(twin *both) {
  uint64_t size, exported;
  assert_ok(roost_map_validate(both->ctx, both->map));
  assert_ok(roost_map_size(both->ctx, both->map, &size));
  assert_int_equal(size, both->expected.size);
  assert_true(size <= roost_map_capacity(both->map));
  guarded keys = guarded_make(NULL, size, both->options.key_size, both->host_arrays);
  guarded values = guarded_make(NULL, size, both->options.value_size, both->host_arrays);
  assert_ok(roost_map_export(both->ctx, both->map, keys.data, values.data, size, &exported));
  assert_int_equal(exported, size);
  uint64_t *words = calloc(2 * size + 1, 8);
  if (!words) abort();
  guarded_finish(keys, words);
  guarded_finish(values, words + size);
  for (size_t i = 0; i < both->expected.slots; i++)
    both->expected.entries[i].ticked = false;
  for (size_t i = 0; i < size; i++) {
    model_entry *entry = model_find(&both->expected, words[i]);
    if (!entry || entry->ticked)
      fail_msg("key %llu is exported wrongly, or twice", (unsigned long long)words[i]);
    else
      assert_int_equal(words[size + i], entry->value), entry->ticked = true;
  }
  free(words);
}

static roost_status call(const twin *both, batch rows, uint64_t *outcomes) {
  guarded keys = guarded_make(rows.keys, rows.rows, both->options.key_size, both->host_arrays);
  guarded values = guarded_make(rows.values, rows.rows, rows.op == ROOST_COUNT ? 0 : both->options.value_size,
                                both->host_arrays);
  guarded told = guarded_make(NULL, rows.rows, rows.kind == INSERT_WITH_OUTCOMES, both->host_arrays);
  roost_mask mask = mask_of(both, rows.picked, rows.rows);
  roost_context *on = both->ctx;
  roost_status status;
  if (both->through_view) {
    view_step step = rows.kind == ACCUMULATE ? VIEW_ACCUMULATE
                     : rows.kind == ASSIGN   ? VIEW_ASSIGN
                                             : VIEW_INSERT;
    status = run_view(
        both, (view_script){.step = step, keys.data, values.data, told.data, mask, rows.op, rows.type},
        rows.rows);
  } else if (rows.kind == ACCUMULATE) {
    status = rows.picked
                 ? roost_map_accumulate_masked(on, both->map, keys.data, values.data, rows.rows, mask,
                                               rows.op, rows.type)
                 : roost_map_accumulate(on, both->map, keys.data, values.data, rows.rows, rows.op, rows.type);
  } else if (rows.kind == ASSIGN) {
    status = rows.picked ? roost_map_assign_masked(on, both->map, keys.data, values.data, rows.rows, mask)
                         : roost_map_assign(on, both->map, keys.data, values.data, rows.rows);
  } else {
    status = rows.picked
                 ? roost_map_insert_masked(on, both->map, keys.data, values.data, rows.rows, mask, told.data)
                 : roost_map_insert(on, both->map, keys.data, values.data, rows.rows, told.data);
  }
  if (status == ROOST_OK) status = roost_sync(both->ctx);
  guarded_finish(keys, NULL);
  guarded_finish(values, NULL);
  guarded_finish(told, outcomes);
  return status;
}

static uint64_t value_of(const twin *both, batch rows, size_t row) {
  if (rows.op == ROOST_COUNT) return word_of(rows.type, 1);
  return both->options.value_size ? rows.values[row] & word_ones_of(both->options.value_size) : 0;
}

static void follow_accumulate(twin *both, batch rows, answers got) {
  for (size_t i = 0; i < rows.rows; i++) {
    model_entry *entry = model_find(&both->expected, rows.keys[i]);
    if (!is_picked(rows.picked, i)) continue;
    if (entry)
      entry->value = model_combine(rows.op, rows.type, entry->value, value_of(both, rows, i));
    else if (got.found[i])
      model_add(&both->expected, rows.keys[i], value_of(both, rows, i));
  }
}

/* Which of a key's rows is stored is the map's choice, but it must be one of them, and the one that says so.
 */
static void follow_put(twin *both, batch rows, answers got, const uint64_t *outcomes) {
  bool told = rows.kind == INSERT_WITH_OUTCOMES;
  for (size_t i = 0; i < rows.rows; i++) {
    model_entry *entry = model_find(&both->expected, rows.keys[i]);
    if (told) assert_int_equal(outcomes[i] == ROOST_SKIPPED, !is_picked(rows.picked, i));
    if (!is_picked(rows.picked, i)) continue;
    bool stored = got.found[i] && got.values[i] == value_of(both, rows, i);
    if (told) assert_int_equal(outcomes[i] == ROOST_REFUSED, !got.found[i]);
    if (told) assert_in_range(outcomes[i], ROOST_PRESENT, ROOST_REFUSED);
    if (told && outcomes[i] == ROOST_INSERTED) assert_true(stored && !entry);
    if (!stored || (told && outcomes[i] != ROOST_INSERTED) || (entry && rows.kind != ASSIGN)) continue;
    if (!entry) entry = model_add(&both->expected, rows.keys[i], 0);
    entry->value = got.values[i];
    entry->ticked = true;
  }
}

static void check_refusal(const twin *both, roost_status status, bool refused) {
  const bool cannot_grow = both->options.fixed || both->through_view;
  assert_int_equal(status, !refused ? ROOST_OK : cannot_grow ? ROOST_ERROR_FULL : ROOST_ERROR_NO_MEMORY);
  if (refused) assert_true(cannot_grow || both->may_starve);
  /* This says more of what is wrong. */
  if (refused && both->expected.size != roost_map_capacity(both->map))
    assert_ok(roost_map_validate(both->ctx, both->map));
  if (refused) assert_int_equal(both->expected.size, roost_map_capacity(both->map));
}

roost_status twin_write(twin *both, batch rows) {
  uint64_t *outcomes = calloc(rows.rows + 1, 8);
  if (!outcomes) abort();
  roost_status status = call(both, rows, outcomes);
  answers got = look_up(both, rows.keys, rows.rows, NULL, true, true);
  for (size_t i = 0; rows.kind == ASSIGN && i < both->expected.slots; i++)
    both->expected.entries[i].ticked = false;
  if (rows.kind == ACCUMULATE)
    follow_accumulate(both, rows, got);
  else
    follow_put(both, rows, got, outcomes);

  bool refused = false;
  for (size_t i = 0; i < rows.rows; i++) {
    const model_entry *entry = model_find(&both->expected, rows.keys[i]);
    assert_int_equal(got.found[i], entry != NULL);
    assert_int_equal(got.values[i], entry ? entry->value : 0);
    if (!is_picked(rows.picked, i)) continue;
    if (entry && rows.kind == ASSIGN) assert_true(entry->ticked);
    refused |= !entry;
  }
  check_refusal(both, status, refused);
  answers_free(got);
  free(outcomes);
  return status;
}

roost_status twin_insert(twin *both, const uint64_t *keys, size_t rows) {
  return twin_write(both, (batch){.kind = INSERT, .keys = keys, .values = keys, .rows = rows});
}

void twin_erase(twin *both, const uint64_t *keys, size_t rows, const bool *picked, bool with_flags) {
  guarded asked = guarded_make(keys, rows, both->options.key_size, both->host_arrays);
  guarded told = guarded_make(NULL, rows, with_flags, both->host_arrays);
  roost_mask mask = mask_of(both, picked, rows);
  if (both->through_view)
    assert_ok(run_view(
        both, (view_script){.step = VIEW_ERASE, .keys = asked.data, .flags = told.data, .mask = mask}, rows));
  else
    assert_ok(picked ? roost_map_erase_masked(both->ctx, both->map, asked.data, rows, mask, told.data)
                     : roost_map_erase(both->ctx, both->map, asked.data, rows, told.data));
  assert_ok(roost_sync(both->ctx));
  uint64_t *erased = scratch(rows, sizeof *erased);
  guarded_finish(asked, NULL);
  guarded_finish(told, erased);
  for (size_t i = 0; i < rows; i++) {
    assert_in_range(erased[i], 0, is_picked(picked, i));
    if (erased[i]) assert_true(model_remove(&both->expected, keys[i]));
  }
  for (size_t i = 0; i < rows; i++)
    if (is_picked(picked, i) && model_remove(&both->expected, keys[i])) assert_false(with_flags);
}

roost_status twin_give_ids(twin *both, const uint64_t *keys, size_t rows, const bool *picked) {
  const uint64_t no_id = word_ones_of(both->options.value_size);
  guarded asked = guarded_make(keys, rows, both->options.key_size, both->host_arrays);
  guarded told = guarded_make(NULL, rows, both->options.value_size, both->host_arrays);
  roost_status status = picked ? roost_map_find_or_insert_masked(both->ctx, both->map, asked.data, rows,
                                                                 mask_of(both, picked, rows), told.data)
                               : roost_map_find_or_insert(both->ctx, both->map, asked.data, rows, told.data);
  if (status == ROOST_OK) status = roost_sync(both->ctx);
  uint64_t *ids = scratch(rows, sizeof *ids);
  guarded_finish(asked, NULL);
  guarded_finish(told, ids);
  bool refused = false;
  for (size_t i = 0; i < rows; i++) {
    const model_entry *entry = is_picked(picked, i) ? model_find(&both->expected, keys[i]) : NULL;
    if (!entry && is_picked(picked, i) && ids[i] != no_id) {
      both->next_id = roost_max(both->next_id, both->expected.size);
      entry = model_add(&both->expected, keys[i], both->next_id++);
    }
    assert_int_equal(ids[i], entry ? entry->value : no_id);
    refused |= !entry && is_picked(picked, i);
  }
  check_refusal(both, status, refused);
  return status;
}

roost_shape stored_shape(const twin *both) {
  return roost_stored_shape(both->options.key_size, both->options.value_size, ROOST_KEY_BYTES);
}

uint64_t count_marks(const twin *both, uint32_t mark) {
  const roost_shape shape = stored_shape(both), head = roost_head_shape(shape);
  const roost_table table = table_of(both);
  const char *slots = download(table.slots, roost_table_span(shape, table));
  uint64_t count = 0;
  for (uint64_t i = 0; i < roost_table_slot_count(shape, table); i++)
    count += roost_word_get(slots + i * roost_slot_size(shape), 0, head.key_size) == roost_mark(head, mark);
  return count;
}

uint64_t *keys_of_last_region(const twin *both, uint64_t first, size_t count) {
  const roost_table table = table_of(both);
  uint64_t *keys = scratch(count, sizeof *keys);
  for (uint64_t key = first, found = 0; found < count; key++) {
    const uint32_t low = (uint32_t)key, high = (uint32_t)(key >> 32);
    _Alignas(8) const uint32_t words[] = {low, high, low, high};
    if (roost_quest_for(stored_shape(both), table, words).probe.region == table.regions - 1)
      keys[found++] = key;
  }
  return keys;
}

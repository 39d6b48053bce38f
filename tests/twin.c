#include "twin.h"

#include <roost/kernel/base.h>

roost_map_options shape_options(size_t shape) {
  roost_map_options options = ROOST_MAP_OPTIONS_INIT;
  options.key_size = shape % 2 ? 8 : 4;
  options.value_size = (size_t[]){4, 8, 8, 4, 0, 0}[shape % SHAPES];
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
}

typedef struct answers {
  uint64_t *values, *found;
} answers;

static answers look_up(const twin *both, const uint64_t *keys, size_t rows, bool with_values,
                       bool with_found) {
  answers got = {calloc(rows + 1, 8), calloc(rows + 1, 8)};
  if (!got.values || !got.found) abort();
  guarded asked = guarded_make(keys, rows, both->options.key_size, both->host_arrays);
  guarded values = guarded_make(NULL, rows, with_values ? both->options.value_size : 0, both->host_arrays);
  guarded found = guarded_make(NULL, rows, with_found, both->host_arrays);
  if (with_values)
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

void twin_check_lookups(const twin *both, const uint64_t *keys, size_t rows) {
  for (int outputs = 1; outputs <= (both->options.value_size ? 3 : 1); outputs++) {
    answers got = look_up(both, keys, rows, outputs & 2, outputs & 1);
    for (size_t i = 0; i < rows; i++) {
      const model_entry *entry = model_find(&both->expected, keys[i]);
      if (outputs & 1) assert_int_equal(got.found[i], entry != NULL);
      if (outputs & 2) assert_int_equal(got.values[i], entry ? entry->value : 0);
    }
    answers_free(got);
  }
}

void twin_check_contents(twin *both) {
  uint64_t size, exported;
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
  roost_status status;
  if (rows.kind == ACCUMULATE)
    status =
        roost_map_accumulate(both->ctx, both->map, keys.data, values.data, rows.rows, rows.op, rows.type);
  else if (rows.kind == ASSIGN)
    status = roost_map_assign(both->ctx, both->map, keys.data, values.data, rows.rows);
  else
    status = roost_map_insert(both->ctx, both->map, keys.data, values.data, rows.rows, told.data);
  if (status == ROOST_OK) status = roost_sync(both->ctx);
  guarded_finish(keys, NULL);
  guarded_finish(values, NULL);
  guarded_finish(told, outcomes);
  return status;
}

static uint64_t value_of(const twin *both, batch rows, size_t row) {
  if (rows.op == ROOST_COUNT) return word_of(rows.type, 1);
  return both->options.value_size ? rows.values[row] & roost_word_ones((uint32_t)both->options.value_size)
                                  : 0;
}

static void follow_accumulate(twin *both, batch rows, answers got) {
  for (size_t i = 0; i < rows.rows; i++) {
    model_entry *entry = model_find(&both->expected, rows.keys[i]);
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

roost_status twin_write(twin *both, batch rows) {
  uint64_t *outcomes = calloc(rows.rows + 1, 8);
  if (!outcomes) abort();
  roost_status status = call(both, rows, outcomes);
  answers got = look_up(both, rows.keys, rows.rows, true, true);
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
    if (entry && rows.kind == ASSIGN) assert_true(entry->ticked);
    refused |= !entry;
  }
  roost_status refusal = both->options.fixed ? ROOST_ERROR_FULL : ROOST_ERROR_NO_MEMORY;
  assert_int_equal(status, refused ? refusal : ROOST_OK);
  if (refused) assert_true(both->options.fixed || both->may_starve);
  if (refused) assert_int_equal(both->expected.size, roost_map_capacity(both->map));
  answers_free(got);
  free(outcomes);
  return status;
}

roost_status twin_insert(twin *both, const uint64_t *keys, size_t rows) {
  return twin_write(both, (batch){.kind = INSERT, .keys = keys, .values = keys, .rows = rows});
}

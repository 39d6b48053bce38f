#ifndef TESTS_VIEW_KERNELS_H
#define TESTS_VIEW_KERNELS_H

#include <roost/kernel/map_view.h>
#include <roost/roost.h>

typedef enum view_step {
  VIEW_INSERT,
  VIEW_ASSIGN,
  VIEW_ACCUMULATE,
  VIEW_FIND,
  VIEW_CONTAINS,
  VIEW_ERASE
} view_step;

/* A bulk call's work, one row per thread. `flags` may be NULL. */
typedef struct view_script {
  view_step step;
  const void *keys;
  void *values;
  uint8_t *flags;
  roost_mask mask;
  roost_op op;
  roost_type type;
  roost_map_view view;
} view_script;

ROOST_DECLARE_KERNEL(run_script);

typedef struct view_args {
  roost_map_view view;
  const char *text;
  const uint32_t *starts; /* of each string in the text, and then its end */
  uint64_t *out;
  uint64_t number;
} view_args;

/* Each is described where it is defined. */
ROOST_DECLARE_KERNEL(insert_some_ids);
ROOST_DECLARE_KERNEL(count_sixteen_keys);
ROOST_DECLARE_KERNEL(read_while_inserting);
ROOST_DECLARE_KERNEL(use_float_keys);
ROOST_DECLARE_KERNEL(misuse_view);
ROOST_DECLARE_KERNEL(intern_strings);
ROOST_DECLARE_KERNEL(visit_strings);
ROOST_DECLARE_KERNEL(count_in_teams);

enum { TEAM_KEYS = 100, TEAM_ROWS = 5000 };

#endif

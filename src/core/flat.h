/* The life of a flat container: one that is a few parameters and one block of memory, in which zeros mean
 * empty. */
#ifndef ROOST_CORE_FLAT_H
#define ROOST_CORE_FLAT_H

#include "core/share.h"

typedef struct roost_flat roost_flat;

typedef struct roost_flat_kind {
  const char *name;
  roost_file_kind file_kind;
  /* Checks the parameters, which may be a stranger's, and lays out the memory. */
  roost_status (*measure)(roost_flat *flat);
  /* These two may be NULL. The first brings a copy's parameters and `saved` up to date for a file. The second
   * finishes a load. */
  roost_status (*survey)(roost_context *ctx, roost_flat *copy);
  roost_status (*restore)(roost_context *ctx, const roost_flat *flat);
} roost_flat_kind;

typedef struct roost_extent {
  uint64_t start, bytes;
} roost_extent;

struct roost_flat {
  const roost_flat_kind *kind;
  uint64_t parameters[ROOST_FILE_PARAMETERS];
  char *memory;
  uint64_t bytes;
  uint64_t loose_bytes;  /* the last of them, which an empty container does not look at */
  roost_extent saved[2]; /* make up a file's one section; a load has only the first */
  roost_backend backend;
  int device;
  roost_allocator allocator;
};

/* A public handle is the address of a roost_flat. These are the bodies of its calls. */
roost_status roost_flat_check(const roost_context *ctx, const roost_flat_kind *kind, const void *handle);
roost_status roost_flat_create(roost_context *ctx, roost_flat described, void *out);
roost_status roost_flat_destroy(roost_context *ctx, const roost_flat_kind *kind, void *handle);
roost_status roost_flat_clear(roost_context *ctx, const roost_flat_kind *kind, void *handle);
roost_status roost_flat_save(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                             roost_file_place place, size_t *bytes);
roost_status roost_flat_load(roost_context *ctx, const roost_flat_kind *kind, roost_file_place place,
                             void *out);

roost_status roost_flat_share(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                              roost_ticket *ticket);
roost_status roost_flat_attach(roost_context *ctx, const roost_flat_kind *kind, const roost_ticket *ticket,
                               void *out);

/* The checks of a call for a view, which the caller then fills in. */
roost_status roost_flat_view(roost_context *ctx, const roost_flat_kind *kind, const void *handle,
                             roost_backend where, uint32_t layout, const void *view);

/* For `measure`: fails unless the parameters from number `used` on are 0. */
roost_status roost_flat_check_unused(const roost_flat *flat, int used);

/* A whole public call, which `call` names. */
roost_status roost_flat_clone(const char *call, roost_context *ctx, const roost_flat_kind *kind,
                              const void *handle, roost_context *to, void *out);

/* Defines the public calls that are the same for every flat container. */
#define ROOST_FLAT_CALLS(T, it, kind)                                                                        \
  roost_status T##_destroy(roost_context *ctx, struct T *it) {                                               \
    if (!(it)) return ROOST_OK;                                                                              \
    ROOST_CALL(ctx, roost_flat_destroy(ctx, kind, it));                                                      \
  }                                                                                                          \
  roost_status T##_clear(roost_context *ctx, struct T *it) {                                                 \
    ROOST_CALL(ctx, roost_flat_clear(ctx, kind, it));                                                        \
  }                                                                                                          \
  roost_status T##_clone(roost_context *ctx, const struct T *it, roost_context *to, struct T **out) {        \
    return roost_flat_clone(__func__, ctx, kind, it, to, out);                                               \
  }                                                                                                          \
  roost_status T##_save(roost_context *ctx, const struct T *it, const char *path) {                          \
    ROOST_CALL(ctx, roost_flat_save(ctx, kind, it, (roost_file_place){.path = path}, NULL));                 \
  }                                                                                                          \
  roost_status T##_save_buffer(roost_context *ctx, const struct T *it, void *buffer, size_t room,            \
                               size_t *bytes) {                                                              \
    ROOST_CALL(ctx, roost_flat_save(ctx, kind, it, (roost_file_place){NULL, buffer, room}, bytes));          \
  }                                                                                                          \
  roost_status T##_load(roost_context *ctx, const char *path, struct T **out) {                              \
    if (out) *out = NULL;                                                                                    \
    ROOST_CALL(ctx, roost_flat_load(ctx, kind, (roost_file_place){.path = path}, out));                      \
  }                                                                                                          \
  roost_status T##_load_buffer(roost_context *ctx, const void *buffer, size_t bytes, struct T **out) {       \
    if (out) *out = NULL;                                                                                    \
    ROOST_CALL(ctx, roost_flat_load(ctx, kind, (roost_file_place){NULL, (void *)buffer, bytes}, out));       \
  }                                                                                                          \
  uint64_t T##_memory(const struct T *it) {                                                                  \
    return ((const roost_flat *)(it))->bytes;                                                                \
  }

/* And those of one that can be shared. */
#define ROOST_FLAT_SHARE_CALLS(T, it, kind)                                                                  \
  roost_status T##_share(roost_context *ctx, struct T *it, roost_ticket *ticket) {                           \
    ROOST_CALL(ctx, roost_flat_share(ctx, kind, it, ticket));                                                \
  }                                                                                                          \
  roost_status T##_attach(roost_context *ctx, const roost_ticket *ticket, struct T **out) {                  \
    if (out) *out = NULL;                                                                                    \
    ROOST_CALL(ctx, roost_flat_attach(ctx, kind, ticket, out));                                              \
  }

#endif

#include "metis.h"

#include "../command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <roost/kernel/hash.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct reader {
  const char *path;
  FILE *file;
  char *text, *at, *end; /* of the line */
  size_t room;
  uint64_t line;
} reader;

typedef struct header {
  uint64_t line, vertices, edges;
  uint64_t leading; /* numbers before a vertex's neighbours */
  bool edge_weights;
} header;

#define REFUSE(from, line, format, ...)                                                                      \
  do {                                                                                                       \
    char message[512];                                                                                       \
    (void)snprintf(message, sizeof message, "%.300s: line %" PRIu64 ": " format, (from)->path,               \
                   (uint64_t)(line), ##__VA_ARGS__);                                                         \
    command_fail(message);                                                                                   \
  } while (0)

/* Passes over comments. */
static bool next_line(reader *from) {
  do {
    const ssize_t length = getline(&from->text, &from->room, from->file);
    if (length < 0 && !feof(from->file)) REFUSE(from, from->line + 1, "%s", strerror(errno));
    if (length < 0) return false;
    from->at = from->text, from->end = from->text + length;
    if (from->line++ == 0 && strncmp(from->at, "\xef\xbb\xbf", 3) == 0) from->at += 3;
    const char *const carriage = strchr(from->at, '\r');
    if (carriage && carriage + strspn(carriage, "\r\n \t") < from->end)
      REFUSE(from, from->line, "lines end in CR alone; save the file with LF or CRLF");
  } while (from->at[strspn(from->at, " \t")] == '%');
  return true;
}

static bool has_more(reader *from) {
  from->at += strspn(from->at, " \t\r\n");
  return from->at < from->end;
}

static uint64_t number(reader *from, const char *what) {
  if (!has_more(from)) REFUSE(from, from->line, "%s is missing", what);
  char *const start = from->at, *stop;
  errno = 0;
  const uint64_t value = strtoull(start, &stop, 10);
  from->at = stop;
  if (!isdigit((unsigned char)*start) || errno ||
      (from->at < from->end && !isspace((unsigned char)*from->at)))
    REFUSE(from, from->line, "expected %s in plain digits, not '%.*s'", what,
           (int)roost_min(strcspn(start, " \t\r\n"), 30), start);
  return value;
}

static header read_header(reader *from) {
  do
    if (!next_line(from)) REFUSE(from, from->line + 1, "the file has no header");
  while (!has_more(from));
  header head = {.line = from->line, .vertices = number(from, "the number of vertices")};
  head.edges = number(from, "the number of edges");
  const uint64_t format = has_more(from) ? number(from, "the format") : 0, has_weights = format / 10 % 10;
  const uint64_t weights = has_more(from) ? number(from, "the number of vertex weights") : 0;
  if (has_more(from)) REFUSE(from, head.line, "the header has more than four numbers");
  if (head.vertices == 0 || head.vertices > INT32_MAX)
    REFUSE(from, head.line, "there must be from 1 to %d vertices", INT32_MAX);
  if (format > 111 || has_weights > 1 || format % 10 > 1)
    REFUSE(from, head.line, "the format is up to three digits, each 0 or 1");
  if (weights > (has_weights ? INT32_MAX : 0))
    REFUSE(from, head.line, "the format has no place for that many vertex weights");
  head.leading = format / 100 + roost_max(weights, has_weights), head.edge_weights = format % 10;
  return head;
}

/* Arrays that grow with the file, whatever its header claims. */
enum { STARTS, NEIGHBOURS, LINES, COLUMNS };

typedef struct column {
  FILE *stream;
  char *data;
  size_t bytes;
} column;

static void need_memory(bool got) {
  if (!got) command_fail("no memory for the graph");
}

static void append(const column *to, const void *item, size_t size) {
  need_memory(fwrite(item, size, 1, to->stream) == 1);
}

/* Each vertex gets a hash of its own neighbours, less one of those that list it. */
static void check_symmetry(const reader *from, graph read, const uint64_t *lines) {
  uint64_t *balances = calloc(read.vertices + 1, sizeof *balances);
  need_memory(balances);
  for (uint64_t vertex = 0; vertex < read.vertices; vertex++)
    for (int64_t i = read.starts[vertex]; i < read.starts[vertex + 1]; i++)
      balances[vertex] += roost_mix(read.neighbours[i] + 1),
          balances[read.neighbours[i]] -= roost_mix(vertex + 1);
  for (uint64_t vertex = 0; vertex < read.vertices; vertex++)
    if (balances[vertex])
      REFUSE(from, lines[vertex], "the neighbours of vertex %" PRIu64 " are not the vertices that list it",
             vertex + 1);
  free(balances);
}

/* Returns how many neighbours the line has. */
static uint64_t read_vertex(reader *from, const header *head, const column *neighbours) {
  uint64_t count = 0;
  for (uint64_t i = 0; i < head->leading; i++)
    number(from, "a vertex's size or weight");
  for (; has_more(from); count++) {
    const uint64_t other = number(from, "a neighbour");
    if (other == 0 || other > head->vertices)
      REFUSE(from, from->line, "neighbour %" PRIu64 " is not from 1 to %" PRIu64, other, head->vertices);
    if (head->edge_weights) number(from, "an edge's weight");
    append(neighbours, &(uint32_t){(uint32_t)other - 1}, sizeof(uint32_t));
  }
  return count;
}

/* Returns how many neighbours all have. */
static uint64_t read_vertices(reader *from, const header *head, const column *columns) {
  uint64_t count = 0;
  append(&columns[STARTS], &count, sizeof count);
  for (uint64_t vertex = 0; vertex < head->vertices; vertex++) {
    if (!next_line(from))
      REFUSE(from, from->line + 1, "the file ends after %" PRIu64 " of %" PRIu64 " vertices", vertex,
             head->vertices);
    count += read_vertex(from, head, &columns[NEIGHBOURS]);
    append(&columns[STARTS], &count, sizeof count);
    append(&columns[LINES], &from->line, sizeof from->line);
  }
  while (next_line(from))
    if (has_more(from))
      REFUSE(from, from->line,
             "there are more than %" PRIu64 " vertices; a blank line is one without neighbours",
             head->vertices);
  return count;
}

graph metis_read(const char *path) {
  FILE *const file = fopen(path, "rb");
  reader from = {.path = path, .file = file};
  column columns[COLUMNS] = {0};
  if (!file) REFUSE(&from, 1, "%s", strerror(errno));
  const header head = read_header(&from);
  for (int i = 0; i < COLUMNS; i++) {
    columns[i].stream = open_memstream(&columns[i].data, &columns[i].bytes);
    need_memory(columns[i].stream);
  }
  const uint64_t ends = read_vertices(&from, &head, columns);
  for (int i = 0; i < COLUMNS; i++)
    need_memory(fclose(columns[i].stream) == 0 && columns[i].data);
  const graph read = {head.vertices, (int64_t *)columns[STARTS].data, (uint32_t *)columns[NEIGHBOURS].data};
  check_symmetry(&from, read, (const uint64_t *)columns[LINES].data);
  if (ends % 2 || ends / 2 != head.edges)
    REFUSE(&from, head.line,
           "the header has %" PRIu64 " edges, and the vertices list %" PRIu64 " ends of edges", head.edges,
           ends);
  free(columns[LINES].data), free(from.text), (void)fclose(file);
  return read;
}

/* roost-bench: the command line, and the rows that it prints. */
#include "filters.h"
#include "loops.h"
#include "segments.h"
#include "sequences.h"
#include "sorts.h"
#include "tables.h"

#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_CPU_ITEMS ((uint64_t)1 << 25)
/* Keys of 32 bits must stay distinct through a seed and the misses. */
#define MAX_NUMBER ((uint64_t)1 << 30)

static const char usage[] =
    "usage: roost-bench [OPTION...] [PREFIX...]\n"
    "Times the cases whose names start with a PREFIX, which may hold * and ?, or all of them.\n"
    "A PREFIX that ends with $ is a whole name.\n"
    "Rates are in 10^9 items a second.\n"
    "  --backend cuda|cpu         by default the GPU if there is one; cpu also runs on one thread, as cpu1\n"
    "  --csv                      print case,backend,library,rate\n"
    "  --path auto|direct|split   force the path of the timed calls\n"
    "  --threads N                run on N CPU threads alone\n"
    "  --no-peers                 time Roost alone\n"
    "  --seed N                   use other keys\n"
    "  --rotate N                 make keys regular: 1, 2, 3 and so on, rotated left by N bits\n"
    "  --keys N, --rows N         use another size of table or of batch\n"
    "  --list                     print the cases' names\n";

typedef struct settings {
  roost_backend backend;
  bool csv, no_peers, list;
  uint64_t seed, keys, rows, threads;
} settings;

static _Noreturn void refuse(const char *what, const char *text) {
  (void)fprintf(stderr, "roost-bench: %s '%s'\n%s", what, text, usage);
  exit(2);
}

static int choice(const char *text, const char *first, const char *second, const char *third) {
  const char *names[] = {first, second, third};
  for (int i = 0; i < 3; i++)
    if (strcmp(text, names[i]) == 0) return i;
  refuse("unknown choice", text);
}

static uint64_t number(const char *text) {
  char *end;
  errno = 0;
  uint64_t value = strtoull(text, &end, 10);
  if (errno || end == text || *end || value > MAX_NUMBER) refuse("expected a number up to 2^30, not", text);
  return value;
}

static settings read_settings(int argc, char **argv) {
  static const struct option options[] = {
      {"backend", 1, NULL, 'b'},  {"csv", 0, NULL, 'c'},  {"path", 1, NULL, 'p'},   {"threads", 1, NULL, 't'},
      {"no-peers", 0, NULL, 'n'}, {"seed", 1, NULL, 's'}, {"rotate", 1, NULL, 'o'}, {"keys", 1, NULL, 'k'},
      {"rows", 1, NULL, 'r'},     {"list", 0, NULL, 'l'}, {"help", 0, NULL, 'h'},   {0}};
  settings chosen = {0};
  for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
    switch (option) {
    case 'b': chosen.backend = (roost_backend)choice(optarg, "auto", "cpu", "cuda"); break;
    case 'p': bench_path = (roost_path)choice(optarg, "auto", "direct", "split"); break;
    case 'c': chosen.csv = true; break;
    case 'n': chosen.no_peers = true; break;
    case 'l': chosen.list = true; break;
    case 't': chosen.threads = number(optarg); break;
    case 's': chosen.seed = number(optarg); break;
    case 'o': bench_rotation = (int)number(optarg); break;
    case 'k': chosen.keys = number(optarg); break;
    case 'r': chosen.rows = number(optarg); break;
    default: (void)fputs(usage, option == 'h' ? stdout : stderr); exit(option == 'h' ? 0 : 2);
    }
  }
  return chosen;
}

static bool starts_with(const char *name, const char *prefix) {
  char pattern[128];
  const int length = (int)strcspn(prefix, "$");
  (void)snprintf(pattern, sizeof pattern, "%.*s%s", length, prefix, prefix[length] ? "" : "*");
  return fnmatch(pattern, name, 0) == 0;
}

/* Keeps the cases that a prefix names, and returns how many. */
static int select_cases(bench_case *cases, int count, char **prefixes, int prefix_count) {
  bool wanted[BENCH_MAX_CASES] = {false};
  for (int p = 0; p < prefix_count; p++) {
    bool any = false;
    for (int i = 0; i < count; i++)
      if (starts_with(cases[i].name, prefixes[p])) any = wanted[i] = true;
    if (!any) refuse("no case starts with", prefixes[p]);
  }
  int kept = 0;
  for (int i = 0; i < count; i++)
    if (wanted[i] || prefix_count == 0) cases[kept++] = cases[i];
  return kept;
}

static bench_case resize(bench_case task, const settings *chosen, bool on_cpu) {
  if (on_cpu && task.op >= BENCH_BITS_SET && task.op < BENCH_SORT) {
    if (task.op < BENCH_BITS_COUNT) task.rows = MAX_CPU_ITEMS;
  } else if (on_cpu && task.rows > MAX_CPU_ITEMS) {
    if (task.keys > (task.op < BENCH_UNIQUE && task.op >= BENCH_PAIRS ? 1 : MAX_CPU_ITEMS))
      task.keys /= task.rows / MAX_CPU_ITEMS;
    task.rows = MAX_CPU_ITEMS;
  }
  if (chosen->keys) task.keys = chosen->keys;
  if (chosen->rows) task.rows = chosen->rows;
  if (!task.filter && task.op != BENCH_MISS && task.op < BENCH_COLLISIONS && task.order == BENCH_IN_TURN)
    task.rows = roost_min(task.rows, task.keys - (task.start == BENCH_HALF_FULL ? task.keys / 2 : 0));
  return task;
}

static void print_row(const settings *chosen, const bench_case *task, const char *backend,
                      const char *library, double seconds) {
  double rate = (double)task->rows / seconds / 1e9;
  if (chosen->csv)
    printf("%s,%s,%s,%.4g\n", task->name, backend, library, rate);
  else
    printf("%-34s %-5s %-13s %9.4g G/s %10.3f ms\n", task->name, backend, library, rate, seconds * 1e3);
  (void)fflush(stdout);
}

static roost_context *open_context(const settings *chosen, int threads) {
  roost_context_options options = ROOST_CONTEXT_OPTIONS_INIT;
  options.backend = chosen->backend;
  options.threads = threads;
  roost_context *ctx;
  bench_must(roost_context_create(&options, &ctx));
  (void)fprintf(stderr, "Device: %s\n", roost_context_name(ctx));
  return ctx;
}

static const char *backend_name(const roost_context *ctx, int threads) {
  return roost_context_backend(ctx) == ROOST_BACKEND_CUDA ? "cuda" : threads == 1 ? "cpu1" : "cpu";
}

static void run_map_case(roost_context *ctx, const settings *chosen, const bench_case *task, int threads) {
  const char *backend = backend_name(ctx, threads);
  bench_data data = bench_data_make(ctx, task, chosen->seed);
  const bool files = task->op == BENCH_SAVE || task->op == BENCH_LOAD;
  print_row(chosen, task, backend, "roost",
            files ? bench_file(ctx, task, &data, false) : bench_roost(ctx, task, &data));
  if (files && !chosen->no_peers)
    print_row(chosen, task, backend, "disk", bench_file(ctx, task, &data, true));
  if (task->with_direct && !chosen->no_peers) {
    const roost_path path = bench_path;
    bench_path = ROOST_PATH_DIRECT;
    print_row(chosen, task, backend, "roost-direct", bench_roost(ctx, task, &data));
    bench_path = path;
  }
#ifdef BENCH_WITH_BOOST
  if (task->with_boost && roost_context_backend(ctx) == ROOST_BACKEND_CPU && !chosen->no_peers)
    print_row(chosen, task, backend, "boost", bench_boost(ctx, task, &data, threads));
#endif
  bench_data_free(ctx, &data);
}

static void run_loop_case(roost_context *ctx, const settings *chosen, const bench_case *task, int threads) {
  bench_score scores[BENCH_MAX_SCORES];
  bench_case run = *task;
  int count = task->filter ? bench_filter_case(ctx, task, threads, !chosen->no_peers, chosen->seed, scores)
              : task->op >= BENCH_SORT
                  ? bench_sort_case(ctx, &run, threads, !chosen->no_peers, chosen->seed, scores)
              : task->op >= BENCH_VECTOR_PUSH ? bench_ring_case(ctx, task, scores)
              : task->op >= BENCH_BITS_SET ? bench_bitset_case(ctx, task, threads, !chosen->no_peers, scores)
              : task->op < BENCH_SEGMENT_IDS ? bench_loops(ctx, task, threads, !chosen->no_peers, scores)
              : task->op < BENCH_PAIRS
                  ? bench_segment_case(ctx, &run, threads, !chosen->no_peers, scores)
                  : bench_table_case(ctx, &run, threads, !chosen->no_peers, chosen->seed, scores);
  for (int i = 0; i < count; i++)
    print_row(chosen, &run, backend_name(ctx, threads), scores[i].library, scores[i].seconds);
}

/* Returns whether that was the CPU. */
static bool run_cases(const settings *chosen, int threads, const bench_case *cases, int count) {
  roost_context *ctx = open_context(chosen, threads);
  bool on_cpu = roost_context_backend(ctx) == ROOST_BACKEND_CPU;
  for (int i = 0; i < count; i++) {
    bench_case task = resize(cases[i], chosen, on_cpu);
    (task.filter || task.op >= BENCH_COLLISIONS ? run_loop_case : run_map_case)(
        ctx, chosen, &task, threads ? threads : omp_get_max_threads());
  }
  bench_must(roost_context_destroy(ctx));
  return on_cpu;
}

int main(int argc, char **argv) {
  settings chosen = read_settings(argc, argv);
  bench_case cases[BENCH_MAX_CASES];
  int count = select_cases(cases, bench_list_cases(cases), argv + optind, argc - optind);
  for (int i = 0; chosen.list && i < count; i++)
    puts(cases[i].name);
  if (chosen.list) return 0;
  if (run_cases(&chosen, (int)chosen.threads, cases, count) && !chosen.threads)
    run_cases(&chosen, 1, cases, count);
  return 0;
}

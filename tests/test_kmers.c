/* The kmers and screen examples, run as a user runs them. */
#include "harness.h"

#include <ctype.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#define DEBIAN_ECOLI "/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz"

enum { MAX_K = 32, PRINTED_BYTES = 4096 };

typedef struct stats {
  unsigned long unique, distinct, total, max_count;
} stats;

typedef struct outcome {
  int status;
  char out[PRINTED_BYTES], err[PRINTED_BYTES];
} outcome;

static char folder[PATH_MAX], path[] = "/tmp/roost-kmers-XXXXXX", other_path[] = "/tmp/roost-kmers-XXXXXX";

static void read_back(FILE *file, char *text) {
  assert_int_equal(fseek(file, 0, SEEK_SET), 0);
  text[fread(text, 1, PRINTED_BYTES - 1, file)] = 0;
  assert_int_equal(fclose(file), 0);
}

/* The arguments end at the first NULL. */
static outcome run_example(const char *name, int k, const char *const arguments[4]) {
  FILE *out = tmpfile(), *err = tmpfile();
  if (!out || !err) abort();
  char length[16], program[PATH_MAX + 16];
  (void)snprintf(length, sizeof length, "%d", k);
  (void)snprintf(program, sizeof program, "%s/%s", folder, name);
  pid_t child = fork();
  if (child == 0) {
    dup2(fileno(out), STDOUT_FILENO);
    dup2(fileno(err), STDERR_FILENO);
    execl(program, name, "--backend", on_gpu() ? "cuda" : "cpu", "-k", length, arguments[0], arguments[1],
          arguments[2], arguments[3], NULL);
    _exit(127);
  }
  outcome got;
  assert_int_equal(waitpid(child, &got.status, 0), child);
  read_back(out, got.out);
  read_back(err, got.err);
  return got;
}

static outcome run(int k, const char *file) {
  return run_example("kmers", k, (const char *[4]){file});
}

static void assert_counts(int k, const char *file, stats wanted) {
  char text[PRINTED_BYTES];
  (void)snprintf(text, sizeof text, "Unique:    %lu\nDistinct:  %lu\nTotal:     %lu\nMax_count: %lu\n",
                 wanted.unique, wanted.distinct, wanted.total, wanted.max_count);
  outcome got = run(k, file);
  assert_string_equal(got.out, text);
  assert_int_equal(got.status, 0);
  assert_non_null(strstr(got.err, "Device: "));
}

static void assert_failed(outcome got, const char *words) {
  assert_true(WIFEXITED(got.status) && WEXITSTATUS(got.status) != 0);
  assert_string_equal(got.out, "");
  if (!strstr(got.err, words)) fail_msg("expected \"%s\" in: %s", words, got.err);
}

static void assert_refused(int k, const char *file, const char *words) {
  assert_failed(run(k, file), words);
}

static const char *saved(const char *text, bool gzipped) {
  gzFile file = gzopen(path, gzipped ? "wb" : "wbT");
  assert_int_equal(gzputs(file, text), strlen(text));
  assert_int_equal(gzclose(file), Z_OK);
  return path;
}

static int compare_words(const void *a, const void *b) {
  return strcmp(a, b);
}

/* Sorts the k-mers as text. Anything but A, C, G and T breaks them. */
static stats model(const char *bases, size_t k) {
  size_t length = strlen(bases);
  char (*words)[MAX_K + 1] = scratch(length, sizeof *words);
  stats counted = {0};
  for (size_t start = 0; start + k <= length; start++) {
    if (strspn(bases + start, "ACGT") < k) continue;
    char reverse[MAX_K];
    for (size_t i = 0; i < k; i++)
      reverse[k - 1 - i] = "TGCA"[strcspn("ACGT", (char[]){bases[start + i], 0})];
    memcpy(words[counted.total++], memcmp(reverse, bases + start, k) < 0 ? reverse : bases + start, k);
  }
  qsort(words, counted.total, sizeof *words, compare_words);
  for (size_t first = 0, end = 0; first < counted.total; first = end) {
    while (end < counted.total && strcmp(words[first], words[end]) == 0)
      end++;
    counted.distinct++;
    counted.unique += end - first == 1;
    if (end - first > counted.max_count) counted.max_count = end - first;
  }
  return counted;
}

static void random_records_match_the_model(void **state) {
  (void)state;

  enum { BASES = 150000 };

  const int lengths[] = {1, 6, 16, 31, 32};
  const char *line_ends[] = {"\n", "\r\n", "\r", " \n\n", "\t\r\n"};
  for (uint64_t round = 0, seed = 1; round < COUNT_OF(lengths); round++) {
    char *bases = scratch(BASES + 1, 1), *text = scratch(BASES, 32), *end = stpcpy(text, "\n>first ACGT\n");
    for (size_t i = 0; i < BASES; i++) {
      uint64_t dice = random_below(&seed, 2000);
      bases[i] = *(dice < 5 ? &">NR-*"[dice] : i % 9000 > 8000 ? &bases[i - 5000] : &"ACGT"[dice % 4]);
      if (bases[i] == '>')
        end = stpcpy(stpcpy(stpcpy(end, line_ends[round]), ">GATTACA > 1"), line_ends[round]);
      else
        *end++ = (char)(random_below(&seed, 2) ? tolower(bases[i]) : bases[i]);
      if (i % 70 == 0) end = stpcpy(end, line_ends[round]);
    }
    assert_counts(lengths[round], saved(text, round % 2), model(bases, (size_t)lengths[round]));
  }
}

static void small_files(void **state) {
  (void)state;
  assert_counts(3, saved("\xef\xbb\xbf>mark\nAAAcTTT", false), (stats){3, 4, 5, 2});
  assert_counts(31, saved(">short\nACGT\n>empty\n", false), (stats){0, 0, 0, 0});
  assert_counts(
      3,
      saved("@a\r\nAAAc\r\nTTT\r\n+a\r\n@ACG\r\n+II\r\n\r\n@none\r\n\r\n+\r\n\r\n@b\r\nAANAAA\r\n+\r\n>>>>>>",
            true),
      (stats){3, 4, 6, 3});
}

static void e_coli_has_the_counts_of_jellyfish(void **state) {
  (void)state;
  const char *genome = getenv("ECOLI") ? getenv("ECOLI") : DEBIAN_ECOLI;
  assert_counts(31, genome, (stats){4807909, 4848261, 4938890, 32});
  assert_counts(11, genome, (stats){475230, 1504322, 4938910, 166});
}

static void without_a_file_it_generates_a_sequence(void **state) {
  (void)state;
  outcome got = run(31, NULL);
  assert_int_equal(got.status, 0);
  assert_non_null(strstr(got.err, "generated sequence of 16777216 bases"));
  assert_non_null(strstr(got.out, "Total:     16777186\nMax_count: 16\n"));
}

/* The query has `shared` k-mers of the reference, and `others` that are not in it. */
static void assert_screened(outcome got, double shared, double others) {
  assert_int_equal(got.status, 0);
  const double total = strtod(strchr(got.out, ' '), NULL),
               found = strtod(strstr(got.out, "Found:") + 6, NULL),
               rate = strtod(strrchr(got.out, ' '), NULL);
  assert_true(total == shared + others && rate < 0.0005);
  assert_true(found >= shared && found - shared <= others * rate + 4 * sqrt(others * rate));
}

/* Two random sequences share no 31-mer. */
static void screen_finds_what_an_exact_set_does(void **state) {
  (void)state;

  enum { BASES = 400000, READ = 100, READS = 2 * BASES / READ };

  char *bases = scratch(2 * BASES + 1, 1), *text = scratch(READS, 2 * READ + 8), *end = text;
  uint64_t seed = 1;
  for (size_t i = 0; i < 2 * (size_t)BASES; i++)
    bases[i] = "ACGT"[random_below(&seed, 4)];
  for (size_t read = 0; read < READS; read++)
    end += sprintf(end, "@r\n%.*s\n+\n%.*s\n", READ, bases + read * READ, READ, bases);
  assert_int_equal(rename(saved(text, true), other_path), 0);
  (void)sprintf(text, ">half\n%.*s\n", BASES, bases);
  char filter[sizeof path + 8];
  (void)sprintf(filter, "%s.roost", path);
  const double half = (READ - 30) * READS / 2.0;
  const outcome first =
      run_example("screen", 31, (const char *[]){"--save", filter, saved(text, false), other_path});
  assert_screened(first, half, half);
  assert_string_equal(run_example("screen", 31, (const char *[4]){"--load", filter, other_path}).out,
                      first.out);
  assert_failed(run_example("screen", 21, (const char *[4]){"--load", filter, other_path}),
                "31 bases, not 21");
  assert_failed(run_example("screen", 31, (const char *[4]){"--load", path, other_path}), "not a Roost file");
  assert_failed(run_example("screen", 31, (const char *[4]){"-", other_path}), "read twice");
  assert_failed(run_example("screen", 31, (const char *[4]){"--save", path, path, other_path}),
                "would replace");
  assert_failed(run_example("screen", 31, (const char *[4]){path, "/no/such/file"}), "No such file");
  assert_int_equal(unlink(filter), 0);
}

/* 4,938,910 11-mers go into a set that has room for their 1,504,322 distinct ones. */
static void screen_finds_all_of_e_coli(void **state) {
  (void)state;
  const char *genome = getenv("ECOLI") ? getenv("ECOLI") : DEBIAN_ECOLI;
  assert_screened(run_example("screen", 11, (const char *[4]){genome, genome}), 4938910, 0);
}

static void bad_input_names_its_cause(void **state) {
  (void)state;
  assert_refused(0, NULL, "from 1 to 32");
  assert_refused(33, NULL, "from 1 to 32");
  assert_refused(3, "/no/such/file", "No such file");
  assert_refused(3, "/", "Is a directory");
  assert_refused(3, saved("", false), "empty");
  assert_refused(3, saved("ACGT\n", false), "not FASTA");
  assert_refused(3, saved("@read\nACGT\n+\nIII", true), "4 bases and 3 qualities");
  assert_refused(3, saved("@read\nACGT\n", false), "cut short");
  assert_refused(3, saved("@a\nACGT\n+\nIII\n@b\nACGT\n+\nIIII\n", false), "line 5, a read of 4 bases has 5");
  assert_refused(3, saved("@a\nACGT\n+\nIIII\nACGT\n", false), "line 5 has 'A' where a header");
  assert_refused(3, saved("\xff\xfe>", false), "UTF-16");
  assert_refused(3, saved(">a\r\nACGT\r\nAC,GT\r\n", false), "line 3 has ','");
  assert_refused(3, saved(">a\nAC>GT\nACGT\n", false), "line 2 has '>'");
  assert_refused(3, saved(">a\nACGT\n>chromos", false), "cut short");
  for (off_t length = 12; length <= 28; length += 16) {
    assert_int_equal(truncate(saved(">a\nGATTACACATTAGGC\n", true), length), 0);
    assert_refused(3, path, "cut short");
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_records_match_the_model),
      cmocka_unit_test(small_files),
      cmocka_unit_test(e_coli_has_the_counts_of_jellyfish),
      cmocka_unit_test(without_a_file_it_generates_a_sequence),
      cmocka_unit_test(screen_finds_what_an_exact_set_does),
      cmocka_unit_test(screen_finds_all_of_e_coli),
      cmocka_unit_test(bad_input_names_its_cause),
  };
  char self[PATH_MAX] = "";
  if (readlink("/proc/self/exe", self, sizeof self - 1) < 0 || close(mkstemp(path)) ||
      close(mkstemp(other_path)))
    return 1;
  (void)snprintf(folder, sizeof folder, "%s", dirname(self));
  int failed = run_suite(argc, argv, tests, COUNT_OF(tests), ON_ONE_VARIANT);
  unlink(path);
  unlink(other_path);
  return failed;
}

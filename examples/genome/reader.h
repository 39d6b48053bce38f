/* Reads a FASTA or FASTQ file, plain or gzipped, as a stream of bases. */
#ifndef GENOME_READER_H
#define GENOME_READER_H

#include "bases.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

/* The last two are FASTQ's: the line that starts with '+', and what follows it. */
typedef enum reader_place {
  BETWEEN_RECORDS,
  IN_HEADER,
  IN_SEQUENCE,
  IN_SEPARATOR,
  IN_QUALITIES
} reader_place;

typedef struct base_reader {
  gzFile file;
  const char *format; /* NULL before the first record */
  uint8_t marker;     /* that starts a header */
  reader_place place;
  uint64_t bytes, lines;     /* read so far */
  uint64_t letters, quality; /* of this record */
  bool after_return;         /* a line feed now ends no further line */
  bool line_has_text;        /* a header cannot start now */
  char error[160];           /* empty until something is wrong */
} base_reader;

/* The path "-" is standard input. Close the reader even if it has an error. */
base_reader reader_open(const char *path);
void reader_close(base_reader *reader);

/* Writes up to `room` bases, and returns how many: 0 at the end of the file, or if there is an error. */
size_t reader_read(base_reader *reader, uint8_t *bases, unsigned room);

#endif

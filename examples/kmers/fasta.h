/* Reads a FASTA file, plain or gzipped, as a stream of bases. */
#ifndef KMERS_FASTA_H
#define KMERS_FASTA_H

#include "bases.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

typedef enum fasta_place { FASTA_BEFORE_RECORDS, FASTA_IN_HEADER, FASTA_IN_SEQUENCE } fasta_place;

typedef struct fasta_reader {
  gzFile file;
  fasta_place place;
  uint64_t bytes, lines; /* read so far */
  bool after_return;     /* a line feed now ends no further line */
  bool line_has_text;    /* a header cannot start now */
  char error[160];       /* empty until something is wrong */
} fasta_reader;

/* The path "-" is standard input. Close the reader even if it has an error. */
fasta_reader fasta_open(const char *path);
void fasta_close(fasta_reader *reader);

/* Writes up to `room` bases, and returns how many: 0 at the end of the file, or if there is an error. */
size_t fasta_read(fasta_reader *reader, uint8_t *bases, unsigned room);

#endif

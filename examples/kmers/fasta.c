#include "fasta.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FAIL(reader, ...) ((void)snprintf((reader)->error, sizeof(reader)->error, __VA_ARGS__))

/* One more than the base that a byte stands for, or 0. */
static const uint8_t base_numbers[256] = {['A'] = 1, ['C'] = 2, ['G'] = 3, ['T'] = 4,
                                          ['a'] = 1, ['c'] = 2, ['g'] = 3, ['t'] = 4};

fasta_reader fasta_open(const char *path) {
  fasta_reader reader = {.file = strcmp(path, "-") == 0 ? gzdopen(STDIN_FILENO, "rb") : gzopen(path, "rb")};
  if (!reader.file) FAIL(&reader, "%s", strerror(errno));
  return reader;
}

void fasta_close(fasta_reader *reader) {
  if (reader->file) (void)gzclose(reader->file);
}

/* Returns the length of the byte order mark that the file's first bytes start with. */
static size_t skip_mark(fasta_reader *reader, const uint8_t *text, size_t length) {
  if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
    FAIL(reader, "the text is in UTF-16; save it as ASCII or UTF-8");
  return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static void refuse_byte(fasta_reader *reader, uint8_t byte) {
  char shown[16];
  (void)snprintf(shown, sizeof shown, isprint(byte) ? "'%c'" : "byte 0x%02x", byte);
  if (reader->place == FASTA_IN_SEQUENCE)
    FAIL(reader, "not FASTA: line %" PRIu64 " has %s in a sequence", reader->lines + 1, shown);
  else
    FAIL(reader, "not FASTA: it starts with %s instead of '>'%s", shown,
         byte == '@' ? ", as FASTQ does" : "");
}

/* Takes any byte but a base of a sequence. Returns whether it breaks a k-mer. */
static bool take_other(fasta_reader *reader, uint8_t byte) {
  if (byte == '\r' || byte == '\n') {
    reader->lines += byte == '\r' || !reader->after_return;
    if (reader->place == FASTA_IN_HEADER) reader->place = FASTA_IN_SEQUENCE;
    return false;
  }
  if (reader->place == FASTA_IN_HEADER || isspace(byte)) return false;
  if (byte == '>' && !reader->line_has_text)
    reader->place = FASTA_IN_HEADER;
  else if (reader->place == FASTA_BEFORE_RECORDS ||
           !(isalpha(byte) || byte == '-' || byte == '.' || byte == '*'))
    refuse_byte(reader, byte);
  return true;
}

/* Turns text into bases in place, and returns how many. */
static size_t parse(fasta_reader *reader, uint8_t *text, size_t length) {
  size_t count = 0;
  for (size_t i = reader->bytes ? 0 : skip_mark(reader, text, length); i < length && !*reader->error; i++) {
    uint8_t byte = text[i];
    if (reader->place == FASTA_IN_SEQUENCE && base_numbers[byte])
      text[count++] = (uint8_t)(base_numbers[byte] - 1);
    else if (take_other(reader, byte))
      text[count++] = BASE_BREAK;
    reader->after_return = byte == '\r';
    reader->line_has_text = byte > ' ' || (reader->line_has_text && byte != '\r' && byte != '\n');
  }
  reader->bytes += length;
  return count;
}

static void check_end(fasta_reader *reader) {
  int code;
  (void)gzerror(reader->file, &code);
  if (code == Z_ERRNO)
    FAIL(reader, "%s", strerror(errno));
  else if (code == Z_BUF_ERROR)
    FAIL(reader, "the file is cut short: its gzip data has no end");
  else if (code != Z_OK)
    FAIL(reader, "the gzip data is damaged (%s)", zError(code));
  else if (reader->place == FASTA_BEFORE_RECORDS)
    FAIL(reader, "not FASTA: the file is empty");
  else if (reader->place == FASTA_IN_HEADER)
    FAIL(reader, "the file is cut short: it ends inside the header on line %" PRIu64, reader->lines + 1);
}

size_t fasta_read(fasta_reader *reader, uint8_t *bases, unsigned room) {
  size_t count = 0;
  for (int length = 1; length > 0 && count == 0 && !*reader->error;) {
    length = gzread(reader->file, bases, room);
    if (length > 0)
      count = parse(reader, bases, (size_t)length);
    else
      check_end(reader);
  }
  return *reader->error ? 0 : count;
}

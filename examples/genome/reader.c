#include "reader.h"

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

base_reader reader_open(const char *path) {
  base_reader reader = {.file = strcmp(path, "-") == 0 ? gzdopen(STDIN_FILENO, "rb") : gzopen(path, "rb")};
  if (!reader.file) FAIL(&reader, "%s", strerror(errno));
  return reader;
}

void reader_close(base_reader *reader) {
  if (reader->file) (void)gzclose(reader->file);
}

/* Returns the length of the byte order mark that the file's first bytes start with. */
static size_t skip_mark(base_reader *reader, const uint8_t *text, size_t length) {
  if (length >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
    FAIL(reader, "the text is in UTF-16; save it as ASCII or UTF-8");
  return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static void refuse_byte(base_reader *reader, uint8_t byte) {
  char shown[16];
  (void)snprintf(shown, sizeof shown, isprint(byte) ? "'%c'" : "byte 0x%02x", byte);
  if (!reader->format)
    FAIL(reader, "not FASTA or FASTQ: it starts with %s instead of '>' or '@'", shown);
  else
    FAIL(reader, "not %s: line %" PRIu64 " has %s %s", reader->format, reader->lines + 1, shown,
         reader->place == IN_SEQUENCE    ? "in a sequence"
         : reader->place == IN_QUALITIES ? "as a quality"
                                         : "where a header should start");
}

/* Qualities may take several lines, and may start with '@', so only their number ends them. */
static void end_line(base_reader *reader) {
  if (reader->place == IN_HEADER) reader->place = IN_SEQUENCE;
  if (reader->place == IN_SEPARATOR) reader->place = IN_QUALITIES;
  if (reader->place != IN_QUALITIES || reader->quality < reader->letters) return;
  if (reader->quality > reader->letters)
    FAIL(reader, "not FASTQ: by line %" PRIu64 ", a read of %" PRIu64 " bases has %" PRIu64 " qualities",
         reader->lines + 1, reader->letters, reader->quality);
  reader->place = BETWEEN_RECORDS;
}

static void start_record(base_reader *reader, uint8_t marker) {
  reader->format = marker == '>' ? "FASTA" : "FASTQ", reader->marker = marker;
  reader->place = IN_HEADER;
  reader->letters = reader->quality = 0;
}

/* Takes any byte but a base of a sequence. Returns whether it breaks a k-mer. */
static bool take_other(base_reader *reader, uint8_t byte) {
  const reader_place place = reader->place;
  if (byte == '\r' || byte == '\n') {
    end_line(reader);
    reader->lines += byte == '\r' || !reader->after_return;
    return false;
  }
  if (place == IN_QUALITIES && byte > ' ' && byte <= '~') {
    reader->quality++;
    return false;
  }
  if (place == IN_HEADER || place == IN_SEPARATOR || isspace(byte)) return false;
  const bool may_start = !reader->line_has_text && (place == BETWEEN_RECORDS || reader->marker == '>');
  if (may_start && (reader->format ? byte == reader->marker : byte == '>' || byte == '@'))
    start_record(reader, byte);
  else if (place == IN_SEQUENCE && reader->marker == '@' && byte == '+' && !reader->line_has_text)
    reader->place = IN_SEPARATOR;
  else if (place == IN_SEQUENCE && (isalpha(byte) || byte == '-' || byte == '.' || byte == '*'))
    reader->letters++;
  else
    refuse_byte(reader, byte);
  return true;
}

/* Turns text into bases in place, and returns how many. */
static size_t parse(base_reader *reader, uint8_t *text, size_t length) {
  size_t count = 0;
  for (size_t i = reader->bytes ? 0 : skip_mark(reader, text, length); i < length && !*reader->error; i++) {
    uint8_t byte = text[i];
    if (reader->place == IN_SEQUENCE && base_numbers[byte])
      text[count++] = (uint8_t)(base_numbers[byte] - 1), reader->letters++;
    else if (take_other(reader, byte))
      text[count++] = BASE_BREAK;
    reader->after_return = byte == '\r';
    reader->line_has_text = byte > ' ' || (reader->line_has_text && byte != '\r' && byte != '\n');
  }
  reader->bytes += length;
  return count;
}

static void check_last_record(base_reader *reader) {
  if (reader->place >= IN_SEPARATOR) end_line(reader);
  if (!reader->format)
    FAIL(reader, "not FASTA or FASTQ: the file is empty");
  else if (reader->place == IN_HEADER)
    FAIL(reader, "the file is cut short: it ends inside the header on line %" PRIu64, reader->lines + 1);
  else if (reader->marker == '@' && reader->place != BETWEEN_RECORDS)
    FAIL(reader, "the file is cut short: its last read has %" PRIu64 " bases and %" PRIu64 " qualities",
         reader->letters, reader->quality);
}

static void check_end(base_reader *reader) {
  int code;
  (void)gzerror(reader->file, &code);
  if (code == Z_ERRNO)
    FAIL(reader, "%s", strerror(errno));
  else if (code == Z_BUF_ERROR)
    FAIL(reader, "the file is cut short: its gzip data has no end");
  else if (code != Z_OK)
    FAIL(reader, "the gzip data is damaged (%s)", zError(code));
  else
    check_last_record(reader);
}

size_t reader_read(base_reader *reader, uint8_t *bases, unsigned room) {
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

#include "cloud.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n", byte_order_mark[] = "\xef\xbb\xbf";

static double *next_point(cloud *all) {
  if ((all->count & (all->count - 1)) == 0)
    all->points = reallocarray(all->points, 2 * all->count + 1, 3 * sizeof *all->points);
  if (!all->points) err(EXIT_FAILURE, "cannot hold %zu points", all->count);
  return all->points + 3 * all->count++;
}

cloud cloud_of_sphere(size_t count) {
  const double golden_angle = M_PI * (3 - sqrt(5));
  cloud all = {NULL, 0};
  for (size_t i = 0; i < count; i++) {
    double *point = next_point(&all), z = 1 - (2 * (double)i + 1) / (double)count, radius = sqrt(1 - z * z);
    point[0] = radius * cos(golden_angle * (double)i);
    point[1] = radius * sin(golden_angle * (double)i);
    point[2] = z;
  }
  return all;
}

static const char *read_point(char *text, double limit, double *point) {
  for (int axis = 0; axis < 3; axis++) {
    const char *start = text;
    point[axis] = strtod(start, &text);
    if (text == start || !strchr(blanks, *text))
      return "expected x, y and z, as plain text with spaces between them";
    if (!(fabs(point[axis]) < limit))
      return "a coordinate is not finite, or is too far out for this voxel size";
  }
  return NULL;
}

/* Returns what is wrong with the line, or NULL. */
static const char *read_line(char *line, size_t length, double limit, cloud *all) {
  const char *first_cr = line + strcspn(line, "\r");
  if (strlen(line) != length) return "it has a zero byte, so it is damaged or is not UTF-8 text";
  if (first_cr[strspn(first_cr, "\r\n")]) return "lines must end with LF or CRLF, not CR";
  line += strncmp(line, byte_order_mark, 3) == 0 ? 3 : 0;
  line += strspn(line, blanks);
  return *line && *line != '#' && strncmp(line, "//", 2) != 0 ? read_point(line, limit, next_point(all))
                                                              : NULL;
}

cloud cloud_of_file(const char *path, double limit) {
  FILE *file = fopen(path, "r");
  if (!file) err(EXIT_FAILURE, "%s", path);
  cloud all = {NULL, 0};
  char *line = NULL;
  ssize_t length;
  for (size_t room = 0, number = 1; (length = getline(&line, &room, file)) >= 0; number++) {
    const char *wrong = read_line(line, (size_t)length, limit, &all);
    if (wrong) errx(EXIT_FAILURE, "%s, line %zu: %s", path, number, wrong);
  }
  if (ferror(file)) err(EXIT_FAILURE, "%s", path);
  if (all.count == 0) errx(EXIT_FAILURE, "%s has no points", path);
  free(line);
  (void)fclose(file);
  return all;
}

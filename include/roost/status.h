/* Status codes and messages. The library never prints and never aborts. */
#ifndef ROOST_STATUS_H
#define ROOST_STATUS_H

#include <roost/types.h>

typedef enum roost_status {
  ROOST_OK = 0,
  ROOST_ERROR_INVALID,   /* an argument is wrong, and the call did nothing */
  ROOST_ERROR_LIMIT,     /* a size is past a stated limit, and the call did nothing */
  ROOST_ERROR_NO_MEMORY, /* an allocation failed */
  ROOST_ERROR_FULL,      /* a fixed container or a view refused some keys, and took the others */
  ROOST_ERROR_SHORT,     /* an output array is too short for the result */
  ROOST_ERROR_RANGE,     /* an index was outside its array or container; any other rows were done */
  ROOST_ERROR_NO_DEVICE, /* CUDA cannot be used in this process */
  ROOST_ERROR_CAPTURE,   /* the call cannot be part of a CUDA graph; the capture is still valid */
  ROOST_ERROR_DEVICE,    /* the CUDA runtime reported an error */
  ROOST_ERROR_IO,        /* the system could not read or write a file */
  ROOST_ERROR_DATA,      /* a file is cut, damaged, foreign or too new, or a container is damaged */
  ROOST_ERROR_SEGMENTS   /* offsets, ids or counts describe no segments, and the outputs are junk */
} roost_status;

/* The status as it is spelled above, such as "ROOST_ERROR_FULL". */
ROOST_API const char *roost_status_name(roost_status status);

/* The call and the cause behind this thread's latest status other than ROOST_OK. The library owns the text,
 * which lasts until this thread's next Roost call. */
ROOST_API const char *roost_last_error(void);

/* For a library on top of this one: makes a copy of the text this thread's latest error. */
ROOST_API void roost_set_last_error(const char *text);

#endif

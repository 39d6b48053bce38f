/* The extension module roost._native. It hands numbers and addresses to the public C API, and trusts them:
 * the Python layer checks what users give. Its state is guarded by the GIL unless a comment says otherwise.
 */
#ifndef ROOST_NATIVE_H
#define ROOST_NATIVE_H

#include <Python.h>
#include <roost/roost.h>
#include <stdlib.h>
#include <string.h>

/* GPUs have their numbers. */
enum { HOST = -1, MAX_GPUS = 64 };

/* Sets the exception for a status with this message, and returns NULL. */
PyObject *raise_status(roost_status status, const char *message);

/* Sets an exception unless there are as many as wanted. */
bool has_arguments(Py_ssize_t count, Py_ssize_t wanted);

#define FAST(function) (PyCFunction)(void (*)(void))(function)

/* contexts.c */

/* A context that one call has to itself. */
typedef struct lease lease;

/* A queue is a tuple: a device, a stream, whether calls wait, and an object that keeps the stream alive. Sets
 * an exception on failure. */
lease *lease_take(PyObject *queue, roost_context **ctx, bool *waits);
void lease_return(lease *used);

/* A context on the legacy stream with the built-in allocator. It needs no GIL. */
roost_status plain_context_create(int device, roost_context **out);

PyObject *configure(PyObject *module, PyObject *args);

/* resources.c */

/* Memory, a container or a context. Any thread may hold and drop it, without the GIL. */
typedef struct resource resource;
typedef roost_status destroyer(roost_context *ctx, void *pointer);

typedef struct resource_object {
  PyObject ob_base;
  resource *held;
  void *pointer;
  size_t bytes; /* of memory, or else 0 */
  int device;
} resource_object;

extern PyTypeObject *resource_type;
bool resource_type_create(PyObject *module);

/* Destroys the pointer on failure. */
PyObject *resource_wrap(void *pointer, size_t bytes, int device, destroyer *destroy);
resource *resource_hold(resource *held);
void resource_drop(resource *held);

/* On the device with that number. It is ready on the legacy stream. Even no bytes get an address. */
PyObject *memory_create(PyObject *number, size_t bytes);
PyObject *open_context(PyObject *module, PyObject *device);

/* arrays.c */

typedef struct array_object {
  PyObject ob_base;
  void *address;
  int64_t size;
  PyObject *dtype, *shape, *strides, *site, *owner;
  PyObject *last; /* if set, it is called with the owner when the array is dropped */
} array_object;

typedef struct array_axes {
  int32_t count;
  const int64_t *lengths, *strides; /* NULL strides are those of a dense array */
  int64_t stride_bytes;
} array_axes;

bool array_type_create(PyObject *module);

/* Gives an instance of `type`, with the fields that the axes do not settle. */
PyObject *array_with_axes(PyObject *type, array_object fields, array_axes axes, int64_t item_bytes);

/* Whether it has memory that is aligned to words of that size, a power of two. If not it sets an exception.
 */
bool array_is_usable(const array_object *array, uint64_t word_bytes, PyObject *name);

/* buffers.c and dlpack.c */

PyObject *address_of(PyObject *module, PyObject *buffer);
PyObject *device_of(PyObject *module, PyObject *address);
PyObject *array_of_capsule(PyObject *type, PyObject *const *args, Py_ssize_t count);
PyObject *make_capsule(PyObject *module, PyObject *args);

#endif

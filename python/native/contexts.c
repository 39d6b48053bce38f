/* A pool of contexts for each device. A call takes one, so threads and nested calls never share any. */
#include "native.h"

/* A context that changes its stream makes the new one follow the old, so a few streams each keep their own.
 * More would hold more scratch memory. */
enum { KEPT_STREAMS = 4 };

struct lease {
  lease *next;
  roost_context *ctx;
  PyObject *queue; /* the latest, which keeps the context's stream alive */
  void *stream;
  int device;
  uint64_t generation;
};

static lease *idle[MAX_GPUS + 1]; /* the one that was used last comes first */
static uint64_t generation;
static int threads;
static PyObject *allocator_for; /* gives a GPU's allocator, or is NULL */

/* Gives the result of a method, or 0. The allocator has no way to pass an exception on. */
static void *ask(PyObject *allocator, const char *method, uint64_t number, void *stream) {
  const PyGILState_STATE gil = PyGILState_Ensure();
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  PyObject *result =
      PyObject_CallMethod(allocator, method, "KK", (unsigned long long)number, (unsigned long long)stream);
  void *const address = result && result != Py_None ? PyLong_AsVoidPtr(result) : NULL;
  Py_XDECREF(result);
  PyErr_Restore(type, value, traceback);
  PyGILState_Release(gil);
  return address;
}

static void *allocate_by_python(void *user, size_t bytes, void *stream) {
  return ask(user, "allocate", bytes, stream);
}

static void release_by_python(void *user, void *memory, void *stream) {
  (void)ask(user, "release", (uintptr_t)memory, stream);
}

static roost_context_options options_for(int device) {
  roost_context_options options = ROOST_CONTEXT_OPTIONS_INIT;
  options.backend = device == HOST ? ROOST_BACKEND_CPU : ROOST_BACKEND_CUDA;
  if (device != HOST) options.device = device, options.stream = ROOST_STREAM_LEGACY;
  return options;
}

roost_status plain_context_create(int device, roost_context **out) {
  const roost_context_options options = options_for(device);
  return roost_context_create(&options, out);
}

/* The allocator's reference is never given up, since containers may keep it to the end. */
static lease *lease_create(int device, void *stream) {
  lease made = {.stream = stream, .device = device, .generation = generation};
  roost_context_options options = options_for(device);
  options.threads = threads, options.stream = stream;
  if (device != HOST && allocator_for) {
    options.allocator = (roost_allocator){allocate_by_python, release_by_python,
                                          PyObject_CallFunction(allocator_for, "i", device)};
    if (!options.allocator.user) return NULL;
  }
  lease *fresh = malloc(sizeof *fresh);
  if (!fresh) return (lease *)PyErr_NoMemory();
  PyThreadState *const thread = PyEval_SaveThread();
  const roost_status status = roost_context_create(&options, &made.ctx);
  PyEval_RestoreThread(thread);
  *fresh = made;
  if (status == ROOST_OK) return fresh;
  free(fresh);
  return (lease *)raise_status(status, roost_last_error());
}

static void lease_destroy(lease *used) {
  PyThreadState *const thread = PyEval_SaveThread();
  (void)roost_context_destroy(used->ctx);
  PyEval_RestoreThread(thread);
  Py_XDECREF(used->queue);
  free(used);
}

static lease *take_idle(int device, const void *stream) {
  lease **link = &idle[device + 1];
  for (int passed = 1; *link && (*link)->stream != stream && passed < KEPT_STREAMS; passed++)
    link = &(*link)->next;
  lease *const found = *link;
  if (found) *link = found->next;
  return found;
}

lease *lease_take(PyObject *queue, roost_context **ctx, bool *waits) {
  if (!PyTuple_CheckExact(queue) || PyTuple_Size(queue) != 4)
    return (lease *)PyErr_Format(PyExc_TypeError, "%R is not a queue", queue);
  const long device = PyLong_AsLong(PyTuple_GetItem(queue, 0));
  void *const stream = PyLong_AsVoidPtr(PyTuple_GetItem(queue, 1));
  if (PyErr_Occurred()) return NULL;
  if (device < HOST || device >= MAX_GPUS)
    return (lease *)raise_status(ROOST_ERROR_NO_DEVICE, "there is no GPU with that number");
  lease *taken = take_idle((int)device, stream);
  if (!taken) taken = lease_create((int)device, stream);
  if (!taken) return NULL;
  const roost_status status =
      taken->stream == stream ? ROOST_OK : roost_context_set_stream(taken->ctx, stream);
  if (status != ROOST_OK) {
    raise_status(status, roost_last_error());
    lease_return(taken);
    return NULL;
  }
  PyObject *const before = taken->queue;
  taken->queue = Py_NewRef(queue), taken->stream = stream;
  Py_XDECREF(before);
  *ctx = taken->ctx, *waits = PyTuple_GetItem(queue, 2) == Py_True;
  return taken;
}

void lease_return(lease *used) {
  if (used->generation != generation) {
    lease_destroy(used);
    return;
  }
  used->next = idle[used->device + 1];
  idle[used->device + 1] = used;
}

/* configure(threads, allocator_for) sets the options of later calls, and destroys the contexts so far. */
PyObject *configure(PyObject *module, PyObject *args) {
  PyObject *wanted, *const before = allocator_for;
  (void)module;
  if (!PyArg_ParseTuple(args, "iO", &threads, &wanted)) return NULL;
  allocator_for = wanted == Py_None ? NULL : Py_NewRef(wanted);
  generation++;
  lease *old[MAX_GPUS + 1];
  memcpy(old, idle, sizeof old);
  memset(idle, 0, sizeof idle);
  for (int i = 0; i <= MAX_GPUS; i++)
    for (lease *next; old[i]; old[i] = next)
      next = old[i]->next, lease_destroy(old[i]);
  Py_XDECREF(before);
  Py_RETURN_NONE;
}

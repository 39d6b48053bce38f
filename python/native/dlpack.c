/* DLPack's capsules, with and without a version. The structs have the layout of its specification, version 1.
 */
#include "native.h"

enum { DL_CPU = 1, DL_CUDA = 2, MAX_DIMENSIONS = 64 };

typedef struct tensor {
  void *data;
  int32_t device_type, device_id;
  int32_t dimensions;
  uint8_t code, bits;
  uint16_t lanes;
  int64_t *shape, *strides; /* in elements; NULL strides are those of a dense array */
  uint64_t byte_offset;
} tensor;

typedef struct managed {
  tensor tensor;
  void *manager;
  void (*deleter)(struct managed *self);
} managed;

typedef struct versioned {
  uint32_t major, minor;
  void *manager;
  void (*deleter)(struct versioned *self);
  uint64_t flags;
  tensor tensor;
} versioned;

static const char managed_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

static PyObject *tuple_of(const int64_t *numbers, int32_t count) {
  PyObject *tuple = PyTuple_New(count);
  for (int32_t i = 0; tuple && i < count; i++) {
    PyObject *number = PyLong_FromLongLong(numbers[i]);
    if (!number || PyTuple_SetItem(tuple, i, number)) Py_CLEAR(tuple);
  }
  return tuple;
}

/* read_capsule(capsule) gives the address, the type as (code, bits, lanes), the shape, and the strides or
 * None. The capsule is left unconsumed, so it keeps the memory for as long as it lives. */
PyObject *read_capsule(PyObject *module, PyObject *capsule) {
  const tensor *array;
  (void)module;
  if (PyCapsule_IsValid(capsule, versioned_name)) {
    const versioned *outer = PyCapsule_GetPointer(capsule, versioned_name);
    if (outer->major != 1)
      return PyErr_Format(PyExc_BufferError, "DLPack's version %u is not known", outer->major);
    array = &outer->tensor;
  } else if (PyCapsule_IsValid(capsule, managed_name)) {
    array = PyCapsule_GetPointer(capsule, managed_name);
  } else {
    return PyErr_Format(PyExc_TypeError, "__dlpack__ gave %R, which is no DLPack capsule", capsule);
  }
  return Py_BuildValue("K(iii)NN", (unsigned long long)array->data + array->byte_offset, array->code,
                       array->bits, array->lanes, tuple_of(array->shape, array->dimensions),
                       array->strides ? tuple_of(array->strides, array->dimensions) : Py_NewRef(Py_None));
}

/* Either form starts at the struct's own address. */
typedef struct export {
  union {
    managed old;
    versioned current;
  } as;

  resource *held;
  int64_t shape[MAX_DIMENSIONS], strides[MAX_DIMENSIONS];
} export;

static void export_free(void *self) {
  resource_drop(((export *)self)->held);
  free(self);
}

static void delete_managed(managed *self) {
  export_free(self);
}

static void delete_versioned(versioned *self) {
  export_free(self);
}

/* A consumer renames the capsule, and then calls the deleter itself. */
static void delete_unused(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, managed_name) || PyCapsule_IsValid(capsule, versioned_name))
    export_free(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

/* make_capsule(memory, code, bits, shape, versioned) exports the dense array at the start of the memory. */
PyObject *make_capsule(PyObject *module, PyObject *args) {
  resource_object *memory;
  PyObject *shape;
  tensor array = {.lanes = 1};
  int with_version;
  (void)module;
  if (!PyArg_ParseTuple(args, "O!bbO!p", resource_type, &memory, &array.code, &array.bits, &PyTuple_Type,
                        &shape, &with_version))
    return NULL;
  if (PyTuple_Size(shape) > MAX_DIMENSIONS)
    return PyErr_Format(PyExc_BufferError, "an array has too many dimensions");
  export *made = malloc(sizeof *made);
  if (!made) return PyErr_NoMemory();
  array.data = memory->pointer, array.shape = made->shape, array.strides = made->strides;
  array.device_type = memory->device == HOST ? DL_CPU : DL_CUDA,
  array.device_id = memory->device == HOST ? 0 : memory->device;
  array.dimensions = (int32_t)PyTuple_Size(shape);
  for (int64_t i = array.dimensions, stride = 1; i--; stride *= made->shape[i])
    made->shape[i] = PyLong_AsLongLong(PyTuple_GetItem(shape, i)), made->strides[i] = stride;
  if (with_version)
    made->as.current = (versioned){.major = 1, .deleter = delete_versioned, .tensor = array};
  else
    made->as.old = (managed){.tensor = array, .deleter = delete_managed};
  made->held = resource_hold(memory->held);
  PyObject *capsule = PyErr_Occurred()
                          ? NULL
                          : PyCapsule_New(made, with_version ? versioned_name : managed_name, delete_unused);
  if (!capsule) export_free(made);
  return capsule;
}

/* DLPack's capsules, with and without a version. The structs have the layout of its specification, version 1.
 */
#include "native.h"

enum { DL_CPU = 1, DL_CUDA = 2, DL_COMPLEX = 5, MAX_DIMENSIONS = 64 };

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

/* A library's table of functions, from version 1.2 on. `describe` may be NULL. */
typedef struct exchange {
  uint32_t major, minor;
  void *older, *allocate, *export, *import;
  int (*describe)(void *array, tensor *out);
} exchange;

static const char managed_name[] = "dltensor", versioned_name[] = "dltensor_versioned",
                  exchange_name[] = "dlpack_exchange_api";

static const tensor *tensor_in(PyObject *capsule, PyObject *owner, tensor *room) {
  if (PyCapsule_IsValid(capsule, exchange_name)) {
    const exchange *table = PyCapsule_GetPointer(capsule, exchange_name);
    if (table->major == 1 && table->describe) return table->describe(owner, room) ? NULL : room;
  }
  if (PyCapsule_IsValid(capsule, managed_name)) return PyCapsule_GetPointer(capsule, managed_name);
  if (!PyCapsule_IsValid(capsule, versioned_name))
    return (tensor *)PyErr_Format(PyExc_TypeError, "__dlpack__ gave %R, which is no DLPack capsule", capsule);
  const versioned *outer = PyCapsule_GetPointer(capsule, versioned_name);
  if (outer->major == 1) return &outer->tensor;
  return (tensor *)PyErr_Format(PyExc_BufferError, "DLPack's version %u is not known", outer->major);
}

/* Array.of_capsule(capsule, dtypes, site, owner, name) leaves the capsule unconsumed, so that can be the
 * owner. It may also be the table of the owner's library. A key of `dtypes` is 256 times a type's code, plus
 * its bits. */
PyObject *array_of_capsule(PyObject *type, PyObject *const *args, Py_ssize_t count) {
  tensor room;
  const tensor *array = has_arguments(count, 5) ? tensor_in(args[0], args[3], &room) : NULL;
  PyObject *const key = array ? PyLong_FromLong(256 * array->code + array->bits) : NULL;
  if (!key) return NULL;
  PyObject *const dtype = PyDict_GetItem(args[1], key), *const name = args[4];
  Py_DECREF(key);
  if (!dtype || array->lanes != 1)
    return PyErr_Format(PyExc_TypeError,
                        "%S has DLPack's dtype (%d, %d, %d), as (code, bits, lanes), which Roost lacks", name,
                        array->code, array->bits, array->lanes);
  const unsigned bytes = array->bits / 8U;
  PyObject *made =
      array_with_axes(type,
                      (array_object){.address = (char *)array->data + array->byte_offset,
                                     .dtype = dtype,
                                     .site = args[2],
                                     .owner = args[3]},
                      (array_axes){array->dimensions, array->shape, array->strides, bytes}, bytes);
  if (made && !array_is_usable((array_object *)made, array->code == DL_COMPLEX ? bytes / 2 : bytes, name))
    Py_CLEAR(made);
  return made;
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

/* The fields of an array, and the ways to get one that every call takes. roost/_arrays.py adds the rest. */
#include "native.h"

#include <structmember.h>

static PyObject *refuse_shape(PyObject *shape) {
  PyErr_Clear();
  return PyErr_Format(PyExc_MemoryError, "no memory for an array of shape %R", shape);
}

static int64_t number_at(PyObject *tuple, Py_ssize_t index) {
  return PyLong_AsLongLong(PyTuple_GetItem(tuple, index));
}

/* Sets an exception on failure. */
static bool count_elements(PyObject *shape, int64_t *size) {
  bool too_many = false;
  *size = 1;
  for (Py_ssize_t axis = PyTuple_Size(shape); axis > 0 && *size;)
    too_many |= __builtin_mul_overflow(*size, number_at(shape, --axis), size);
  if (!too_many && !PyErr_Occurred()) return true;
  return refuse_shape(shape);
}

static bool is_dense(const array_object *fields, int64_t item_bytes) {
  bool dense = true;
  uint64_t wanted = (uint64_t)item_bytes;
  for (Py_ssize_t axis = PyTuple_Size(fields->shape); axis--;) {
    const int64_t length = number_at(fields->shape, axis);
    dense &= (uint64_t)number_at(fields->strides, axis) == wanted || length == 1;
    wanted *= (uint64_t)length;
  }
  return dense || !fields->size;
}

/* A dense array loses its strides. */
static PyObject *array_create(PyObject *type, array_object fields, int64_t item_bytes) {
  if (!count_elements(fields.shape, &fields.size)) return NULL;
  if (fields.strides != Py_None && PyTuple_Size(fields.strides) != PyTuple_Size(fields.shape))
    return PyErr_Format(PyExc_ValueError, "strides %R do not suit shape %R", fields.strides, fields.shape);
  if (fields.strides != Py_None && is_dense(&fields, item_bytes)) fields.strides = Py_None;
  if (PyErr_Occurred()) return NULL;

  array_object *array = (array_object *)PyType_GenericAlloc((PyTypeObject *)type, 0);
  if (!array) return NULL;
  fields.ob_base = array->ob_base;
  *array = fields;
  Py_INCREF(fields.dtype), Py_INCREF(fields.shape), Py_INCREF(fields.strides);
  Py_INCREF(fields.site), Py_INCREF(fields.owner);
  return (PyObject *)array;
}

static PyObject *construct(PyTypeObject *type, PyObject *args, PyObject *keywords) {
  array_object fields = {0};
  PyObject *address;
  (void)keywords;
  if (!PyArg_UnpackTuple(args, "Array", 6, 6, &address, &fields.dtype, &fields.shape, &fields.strides,
                         &fields.site, &fields.owner))
    return NULL;
  fields.address = PyLong_AsVoidPtr(address);
  PyObject *const size = fields.strides == Py_None ? NULL : PyObject_GetAttrString(fields.dtype, "itemsize");
  const int64_t item_bytes = size ? PyLong_AsLongLong(size) : 0;
  Py_XDECREF(size);
  return PyErr_Occurred() ? NULL : array_create((PyObject *)type, fields, item_bytes);
}

/* The call may be ending with an exception. */
static void run_last(PyObject *last, PyObject *owner) {
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  PyObject *result = PyObject_CallFunctionObjArgs(last, owner, NULL);
  if (!result) PyErr_WriteUnraisable(last);
  Py_XDECREF(result);
  PyErr_Restore(type, value, traceback);
}

static void deallocate(PyObject *self) {
  const array_object *array = (array_object *)self;
  PyTypeObject *const type = Py_TYPE(self);
  if (array->last && array->last != Py_None) run_last(array->last, array->owner);
  Py_XDECREF(array->last);
  Py_DECREF(array->dtype), Py_DECREF(array->shape), Py_DECREF(array->strides);
  Py_DECREF(array->site), Py_DECREF(array->owner);
  ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
  Py_DECREF((PyObject *)type);
}

static PyObject *tuple_of(const int64_t *numbers, int32_t count, int64_t factor) {
  PyObject *tuple = PyTuple_New(count);
  for (int32_t i = 0; tuple && i < count; i++) {
    PyObject *number = PyLong_FromLongLong(numbers[i] * factor);
    if (!number || PyTuple_SetItem(tuple, i, number)) Py_CLEAR(tuple);
  }
  return tuple;
}

PyObject *array_with_axes(PyObject *type, array_object fields, array_axes axes, int64_t item_bytes) {
  fields.shape = tuple_of(axes.lengths, axes.count, 1);
  PyObject *const strides = fields.strides =
      axes.strides ? tuple_of(axes.strides, axes.count, axes.stride_bytes) : Py_NewRef(Py_None);
  PyObject *array = fields.shape && strides ? array_create(type, fields, item_bytes) : NULL;
  Py_XDECREF(fields.shape);
  Py_XDECREF(strides);
  return array;
}

/* A GPU that reads a misaligned word ends the whole CUDA context. */
bool array_is_usable(const array_object *array, uint64_t word_bytes, PyObject *name) {
  uint64_t offsets = (uintptr_t)array->address;
  for (Py_ssize_t axis = array->strides == Py_None ? 0 : PyTuple_Size(array->strides); axis--;)
    offsets |= (uint64_t)number_at(array->strides, axis);
  if (array->size && !array->address) return PyErr_Format(PyExc_ValueError, "%S has no memory", name);
  if (!array->size || !(offsets & (word_bytes - 1))) return true;
  return PyErr_Format(PyExc_ValueError, "%S is not aligned to its %d-byte elements", name, (int)word_bytes);
}

/* array.check(word_bytes, name) */
static PyObject *check(PyObject *self, PyObject *const *args, Py_ssize_t count) {
  const bool usable = has_arguments(count, 2) &&
                      array_is_usable((array_object *)self, PyLong_AsUnsignedLongLongMask(args[0]), args[1]);
  return usable ? Py_NewRef(Py_None) : NULL;
}

/* Array.of_buffer(owner, dtype, site) asks for no format, so that NumPy gives dates too. */
static PyObject *of_buffer(PyObject *type, PyObject *const *args, Py_ssize_t count) {
  Py_buffer view;
  if (!has_arguments(count, 3) || PyObject_GetBuffer(args[0], &view, PyBUF_STRIDES)) return NULL;
  PyObject *array = array_with_axes(
      type, (array_object){.address = view.buf, .owner = args[0], .dtype = args[1], .site = args[2]},
      (array_axes){view.ndim, view.shape, view.strides, 1}, view.itemsize);
  PyBuffer_Release(&view);
  return array;
}

/* Array.allocated(shape, dtype, item_bytes, site, device) is in Roost's memory. */
static PyObject *allocated(PyObject *type, PyObject *const *args, Py_ssize_t count) {
  int64_t size;
  size_t bytes;
  if (!has_arguments(count, 5) || !count_elements(args[0], &size)) return NULL;
  if (__builtin_mul_overflow(size, PyLong_AsSize_t(args[2]), &bytes)) return refuse_shape(args[0]);
  PyObject *memory = memory_create(args[4], bytes);
  if (!memory) return NULL;
  PyObject *array = array_create(type,
                                 (array_object){.address = ((resource_object *)memory)->pointer,
                                                .shape = args[0],
                                                .dtype = args[1],
                                                .strides = Py_None,
                                                .site = args[3],
                                                .owner = memory},
                                 0);
  Py_DECREF(memory);
  return array;
}

#define FIELD(name, kind, flags) {#name, kind, offsetof(array_object, name), flags, NULL}

bool array_type_create(PyObject *module) {
  static PyMemberDef members[] = {FIELD(address, T_ULONG, READONLY),
                                  FIELD(size, T_LONG, READONLY),
                                  FIELD(dtype, T_OBJECT_EX, READONLY),
                                  FIELD(shape, T_OBJECT_EX, READONLY),
                                  FIELD(strides, T_OBJECT_EX, READONLY),
                                  FIELD(site, T_OBJECT_EX, READONLY),
                                  FIELD(owner, T_OBJECT_EX, READONLY),
                                  FIELD(last, T_OBJECT_EX, 0),
                                  {0}};
  static PyMethodDef methods[] = {{"of_buffer", FAST(of_buffer), METH_FASTCALL | METH_CLASS, NULL},
                                  {"of_capsule", FAST(array_of_capsule), METH_FASTCALL | METH_CLASS, NULL},
                                  {"allocated", FAST(allocated), METH_FASTCALL | METH_CLASS, NULL},
                                  {"check", FAST(check), METH_FASTCALL, NULL},
                                  {0}};
  static PyType_Slot slots[] = {{Py_tp_new, construct},
                                {Py_tp_dealloc, deallocate},
                                {Py_tp_members, members},
                                {Py_tp_methods, methods},
                                {0}};
  static PyType_Spec spec = {"roost._native.Array", sizeof(array_object), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  PyObject *type = PyType_FromSpec(&spec);
  const bool added = PyModule_AddObjectRef(module, "Array", type) == 0;
  Py_XDECREF(type);
  return added;
}

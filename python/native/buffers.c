/* Where other libraries' memory is. */
#include "native.h"

/* address_of(buffer) asks for no format, so that NumPy gives dates too. */
PyObject *address_of(PyObject *module, PyObject *buffer) {
  Py_buffer view;
  (void)module;
  if (PyObject_GetBuffer(buffer, &view, PyBUF_STRIDES)) return NULL;
  void *const address = view.buf;
  PyBuffer_Release(&view);
  return PyLong_FromVoidPtr(address);
}

PyObject *device_of(PyObject *module, PyObject *address) {
  (void)module;
  const void *const pointer = PyLong_AsVoidPtr(address);
  return PyErr_Occurred() ? NULL : PyLong_FromLong(roost_device_of(pointer));
}

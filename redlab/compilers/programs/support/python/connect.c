/* An extension registers its kernels as Python loads it, perhaps before redlab has been imported.
   So the runtime that it is linked with has redlab start to answer first. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>

#include "../forward.h"

extern word (*redlab_handler)(const char *name, const word *arguments);

/* From Python.h, which a machine may lack. The interpreter that loads this defines them. */
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
void *PyImport_ImportModule(const char *name);
void *PyObject_CallMethod(void *object, const char *name, const char *format, ...);
void PyErr_Print(void);

__attribute__((constructor)) static void connect_to_redlab(void) {
  Dl_info forwarder;
  if (redlab_handler || !dladdr(&redlab_handler, &forwarder)) return;
  int state = PyGILState_Ensure();
  void *module = PyImport_ImportModule("redlab.hosts.native.own_process");
  if (!module || !PyObject_CallMethod(module, "connect", "s", forwarder.dli_fname)) PyErr_Print();
  PyGILState_Release(state);
}

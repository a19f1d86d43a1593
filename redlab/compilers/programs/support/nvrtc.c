/* Wrap the real NVRTC, so that redlab gets the source and the PTX of whatever it compiles.

   Programs mostly ask it for a cubin, which the checker cannot run. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "forward.h"

#define REAL(name) ((int (*)(word, word, word, word, word, word))real(#name))

static void *real(const char *name) {
  void *library = dlopen("libnvrtc.so.13", RTLD_LAZY | RTLD_NOLOAD);
  return dlsym(library ? library : RTLD_NEXT, name);
}

/* Whether redlab is there to be told. A process may have lost it from its environment. */
extern word (*redlab_handler)(const char *name, const word *arguments);
static int is_checked(void) { return redlab_handler || getenv("REDLAB_SOCKET"); }

int nvrtcCreateProgram(word *program, word source, word name, word count, word headers, word names) {
  int status = REAL(nvrtcCreateProgram)((word)program, source, name, count, headers, names);
  if (!status && is_checked())
    redlab_forward("redlab_nvrtc_source", (word[ARGUMENTS]){*program, source, name});
  return status;
}

int nvrtcCompileProgram(word program, int count, const char *const *options) {
  if (count < 0 || (count && !options))
    return REAL(nvrtcCompileProgram)(program, count, (word)options, 0, 0, 0);
  /* Its cache would ask the driver for a private table, as a static runtime does. */
  const char *with_lines[count + 2];
  int has_lines = 0;
  for (int i = 0; i < count; i++) {
    with_lines[i] = options[i];
    has_lines |= !strcmp(options[i], "-G") || strstr(options[i], "-device-debug") ||
                 strstr(options[i], "-lineinfo") || strstr(options[i], "-generate-line-info");
  }
  with_lines[count] = "-no-cache";
  with_lines[count + 1] = "-lineinfo";
  return REAL(nvrtcCompileProgram)(program, count + 1 + !has_lines, (word)with_lines, 0, 0, 0);
}

int nvrtcGetPTX(word program, word ptx) {
  int status = REAL(nvrtcGetPTX)(program, ptx, 0, 0, 0, 0);
  if (!status && is_checked())
    redlab_forward("redlab_nvrtc_output", (word[ARGUMENTS]){program, ptx, ptx});
  return status;
}

int nvrtcGetCUBIN(word program, word cubin) {
  size_t size = 0;
  int status = REAL(nvrtcGetCUBIN)(program, cubin, 0, 0, 0, 0);
  if (status || !is_checked() || REAL(nvrtcGetCUBINSize)(program, (word)&size, 0, 0, 0, 0) || !size)
    return status;
  if (REAL(nvrtcGetPTXSize)(program, (word)&size, 0, 0, 0, 0) || size < 2) return status;
  char *ptx = malloc(size);
  if (ptx && !REAL(nvrtcGetPTX)(program, (word)ptx, 0, 0, 0, 0))
    redlab_forward("redlab_nvrtc_output", (word[ARGUMENTS]){program, cubin, (word)ptx});
  free(ptx);
  return status;
}

/* Tell redlab before a file is read into, or written from, memory that may be shut.

   A system call takes no fault there. It would fail instead, and the race would go unreported. */
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "forward.h"

#define WRAP(type, name, bytes, is_written, parameters, arguments)        \
  type name parameters {                                                  \
    static type(*real) parameters;                                        \
    if (!real) real = dlsym(RTLD_NEXT, #name);                            \
    if (redlab_has_shut_pages)                                            \
      redlab_forward("redlab_transfer",                                   \
                     (word[ARGUMENTS]){(word)buffer, bytes, is_written}); \
    return real arguments;                                                \
  }

WRAP(ssize_t, read, size, 1, (int file, void *buffer, size_t size), (file, buffer, size))
WRAP(ssize_t, write, size, 0, (int file, const void *buffer, size_t size), (file, buffer, size))
WRAP(ssize_t, pread, size, 1, (int file, void *buffer, size_t size, off_t at), (file, buffer, size, at))
WRAP(ssize_t, pread64, size, 1, (int file, void *buffer, size_t size, off64_t at), (file, buffer, size, at))
WRAP(ssize_t, pwrite, size, 0, (int file, const void *buffer, size_t size, off_t at), (file, buffer, size, at))
WRAP(ssize_t, pwrite64, size, 0, (int file, const void *buffer, size_t size, off64_t at), (file, buffer, size, at))
WRAP(size_t, fread, size * count, 1, (void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file))
WRAP(size_t, fwrite, size * count, 0, (const void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file))

/* Tell redlab what an OpenMP construct maps, so that findings can name the variables. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "forward.h"

static void tell(word count, word sizes, word names) {
  if (names) redlab_forward("redlab_maps", (word[ARGUMENTS]){count, sizes, names});
}

static void *real(const char *name) {
  void *function = dlsym(RTLD_NEXT, name);
  /* A library that was opened by itself is not searched otherwise. */
  return function ? function : dlsym(dlopen("libomptarget.so", RTLD_LAZY), name);
}

/* The start of LLVM's KernelArgsTy */
typedef struct {
  uint32_t version, count;
  word bases, pointers, sizes, types, names;
} Arguments;

int __tgt_target_kernel(word place, word device, word teams, word threads, word region, Arguments *maps) {
  static int (*call)(word, word, word, word, word, Arguments *);
  if (!call) call = real("__tgt_target_kernel");
  tell(maps->count, maps->sizes, maps->names);
  return call(place, device, teams, threads, region, maps);
}

void __tgt_target_data_begin_mapper(word place, word device, int count, word bases, word pointers,
                                    word sizes, word types, word names, word mappers) {
  static void (*call)(word, word, int, word, word, word, word, word, word);
  if (!call) call = real("__tgt_target_data_begin_mapper");
  tell(count, sizes, names);
  call(place, device, count, bases, pointers, sizes, types, names, mappers);
}

/* Tell redlab what an OpenMP program requires, and what it maps, so that findings can name that. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <unistd.h>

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

/* LLVM's offloading::EntryTy, and the __tgt_bin_desc that lists a program's entries */
typedef struct {
  word reserved;
  uint16_t version, kind;
  uint32_t flags;
  word address, name, size, data, other_address;
} Entry;

typedef struct {
  word image_count, images;
  Entry *first, *end;
} Description;

enum { IS_REQUIREMENT = 0x10, UNIFIED_SHARED_MEMORY = 0x08 };

/* Its regions would use the host's ordinary memory, and each such access would be a false alarm. */
void __tgt_register_lib(Description *program) {
  for (Entry *entry = program->first; entry < program->end; entry++) {
    if (entry->flags == IS_REQUIREMENT && entry->data & UNIFIED_SHARED_MEMORY) {
      redlab_forward("redlab_unified_memory", (word[ARGUMENTS]){0});
      _exit(1);
    }
  }
  ((void (*)(Description *))real("__tgt_register_lib"))(program);
}

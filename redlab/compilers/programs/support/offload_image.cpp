// Gives libomptarget the file device.cubin, and the entries of the host's objects, before `main`.
#include <stdlib.h>

asm(".pushsection .rodata\n"
    ".balign 64\n"
    "redlab_image_start:\n"
    ".incbin \"device.cubin\"\n"
    "redlab_image_end:\n"
    ".popsection\n");

extern "C" {
__attribute__((visibility("hidden"))) extern char redlab_image_start[], redlab_image_end[];
extern char __start_llvm_offload_entries[], __stop_llvm_offload_entries[];
void __tgt_register_lib(void *);
void __tgt_unregister_lib(void *);
}

static void *image[] = {redlab_image_start, redlab_image_end, __start_llvm_offload_entries,
                        __stop_llvm_offload_entries};
static struct {
  int image_count;
  void *images;
  void *first_entry;
  void *end_of_entries;
} description = {1, image, __start_llvm_offload_entries, __stop_llvm_offload_entries};

// Before the program's own constructors, which may offload
__attribute__((constructor(101))) static void register_image() {
  __tgt_register_lib(&description);
  atexit([] { __tgt_unregister_lib(&description); });
}

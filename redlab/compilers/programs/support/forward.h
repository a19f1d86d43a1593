#include <stdint.h>

typedef uint64_t word;
enum { ARGUMENTS = 16 }; /* as many as any call takes: six in registers, and the rest on the stack */

/* Whether some memory is kept from the host now */
extern int redlab_has_shut_pages;

/* Make a call on redlab, with ARGUMENTS words. */
word redlab_forward(const char *name, const word *arguments);

/* What every stand-in library's functions lead to. It is preloaded into the program.

   A call goes down a socket to redlab, as a name, the argument words and a backtrace. The answer is
   a list of steps for this process to take, the last of which returns. redlab reads and writes the
   program's memory itself. hosts/native/protocol.py is the other end. For x86-64 Linux. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "forward.h"

enum { RETURN, PROTECT, MAP, UNMAP, CALL_BACK, PRINT, RESOLVE, STEP_OVER };
enum { FRAMES = 48, NAME_BYTES = 128, MOST_STEPS = 64, MOST_STEPPED_PAGES = 8, PAGE = 4096 };
enum { TRAP_FLAG = 0x100, LOST_REDLAB = 70 };
#define ARENA_BYTES (1ul << 42) /* of addresses, for pinned and managed memory */

typedef struct {
  word arguments[ARGUMENTS];
  word depth;
  void *frames[FRAMES];
  char name[NAME_BYTES];
} Call;

typedef struct {
  word kind;
  word operands[5];
} Step;

/* Set where the program is the Python that runs redlab. Then no socket is used. */
word (*redlab_handler)(const char *name, const word *arguments);
word redlab_ignore(const char *name, const word *arguments) { return 0; }
int redlab_has_shut_pages;

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static pthread_key_t closes_line;
static int arena_file = -1;
static pid_t forked_from;
static struct sigaction earlier_actions[NSIG];
#define PER_THREAD static __thread __attribute__((tls_model("initial-exec")))
PER_THREAD int line = -1;
PER_THREAD Step stepped[MOST_STEPPED_PAGES]; /* the pages to shut after one instruction */
PER_THREAD int stepped_count;

static word exchange(const char *name, const word *arguments, void *pc);

static void give_up(const char *why) {
  dprintf(STDERR_FILENO, "redlab: %s\n", why);
  _exit(LOST_REDLAB);
}

/* Faults */

/* Let the program's own handler, or the default action, have a signal that is not ours. */
static void pass_on(int number, siginfo_t *info) {
  sigaction(number, &earlier_actions[number], NULL);
  if (number == SIGTRAP || info->si_code <= 0) raise(number); /* a fault repeats by itself */
}

static void on_fault(int number, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  word is_write = registers[REG_ERR] >> 1 & 1;
  word arguments[ARGUMENTS] = {(word)info->si_addr, is_write, info->si_code, (word)registers};
  if (!exchange("redlab_fault", arguments, (void *)registers[REG_RIP])) pass_on(number, info);
  if (stepped_count) registers[REG_EFL] |= TRAP_FLAG;
}

static void on_trap(int number, siginfo_t *info, void *context) {
  if (!stepped_count) return pass_on(number, info);
  ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
  while (stepped_count) {
    const word *page = stepped[--stepped_count].operands;
    mprotect((void *)page[0], PAGE, page[1]);
  }
}

/* Take a signal, also if the program has installed a handler since the last time. */
static void take(int number, void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction ours = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
  struct sigaction replaced;
  sigaction(number, &ours, &replaced);
  if (replaced.sa_sigaction != handler) earlier_actions[number] = replaced;
}

/* The connection */

static void close_line(void *unused) {
  close(line);
  line = -1;
}

static void after_fork(void) {
  if (line >= 0) close_line(NULL);
  pthread_mutex_init(&starting, NULL);
  forked_from = getppid();
  arena_file = -1;
}

static void prepare(void) {
  void *frame;
  backtrace(&frame, 1); /* its first call loads a library, which a signal handler must not */
  pthread_key_create(&closes_line, close_line);
  pthread_atfork(NULL, NULL, after_fork);
  take(SIGSEGV, on_fault);
  take(SIGBUS, on_fault);
}

/* The first thread of a process hands over its memory and its arena, and waits until they are taken. */
static void introduce_process(void) {
  arena_file = memfd_create("redlab", MFD_CLOEXEC);
  int files[2] = {open("/proc/self/mem", O_RDWR | O_CLOEXEC), arena_file};
  if (files[0] < 0 || files[1] < 0) give_up("cannot open /proc/self/mem, through which it copies");
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void *arena = mmap(NULL, ARENA_BYTES, PROT_NONE, flags, -1, 0);
  word about[3] = {arena == MAP_FAILED ? 0 : (word)arena, ARENA_BYTES, forked_from};
  struct iovec content = {about, sizeof about};
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof files)] = {0};
  struct msghdr message = {
      .msg_iov = &content, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
  struct cmsghdr *header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof files);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  memcpy(CMSG_DATA(header), files, sizeof files);
  if (TEMP_FAILURE_RETRY(sendmsg(line, &message, MSG_NOSIGNAL)) < 0 ||
      TEMP_FAILURE_RETRY(recv(line, about, sizeof about, 0)) <= 0)
    give_up("the checker has ended before this process");
  close(files[0]);
}

static void connect_thread(void) {
  const char *name = getenv("REDLAB_SOCKET");
  if (!name) give_up("start this program with `redlab run`");
  pthread_once(&prepared, prepare);
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strncpy(address.sun_path + 1, name, sizeof address.sun_path - 2); /* an abstract name */
  socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address.sun_path + 1);
  line = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
  if (TEMP_FAILURE_RETRY(connect(line, (struct sockaddr *)&address, size)))
    give_up("the checker has ended before this process");
  pthread_setspecific(closes_line, &line);
  pthread_mutex_lock(&starting);
  int is_first = arena_file < 0;
  if (is_first) introduce_process();
  pthread_mutex_unlock(&starting);
  /* Where a JIT compiler, such as mlir-runner's, lists its code for debuggers */
  void *compiled = is_first ? dlsym(RTLD_DEFAULT, "__jit_debug_descriptor") : NULL;
  if (compiled) exchange("redlab_jit", (word[ARGUMENTS]){(word)compiled}, NULL);
}

/* Steps */

static void *run_callback(void *given) {
  const word *operands = ((Step *)given)->operands;
  word number[ARGUMENTS] = {operands[0]};
  exchange("redlab_callback_starts", number, NULL);
  ((void (*)(word, word, word))operands[1])(operands[2], operands[3], operands[4]);
  exchange("redlab_callback_ends", number, NULL);
  free(given);
  return NULL;
}

/* A callback gets a thread of its own, as under a driver, so it may wait for its caller's locks. */
static void start_callback(const Step *step) {
  pthread_t thread;
  Step *copy = malloc(sizeof *copy);
  if (!copy || pthread_create(&thread, NULL, run_callback, memcpy(copy, step, sizeof *copy)))
    give_up("cannot start a thread for a stream's callback");
  pthread_detach(thread);
}

static void take_step(const Step *step) {
  const word *operands = step->operands;
  void *address = (void *)operands[0];
  int nothing = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  int both = PROT_READ | PROT_WRITE;
  switch (step->kind) {
    case PROTECT:
      if (operands[2] != both) take(SIGSEGV, on_fault);
      mprotect(address, operands[1], operands[2]);
      break;
    case MAP:
      if (mmap(address, operands[1], both, MAP_FIXED | MAP_SHARED, arena_file, operands[2]) != address)
        give_up("this machine cannot map more pinned or managed memory");
      break;
    case UNMAP:
      mmap(address, operands[1], PROT_NONE, nothing, -1, 0);
      break;
    case CALL_BACK:
      start_callback(step);
      break;
    case PRINT:
      fprintf(stdout, "%.*s", (int)operands[1], (const char *)address);
      break;
    case RESOLVE:
      *(void **)address = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), (const char *)operands[1]);
      break;
    case STEP_OVER:
      take(SIGTRAP, on_trap);
      mprotect(address, PAGE, both);
      if (stepped_count < MOST_STEPPED_PAGES) stepped[stepped_count++] = *step;
      break;
  }
}

/* Make a call. `pc` is the instruction that faulted, if one did. */
static word exchange(const char *name, const word *arguments, void *pc) {
  int saved_errno = errno;
  if (line < 0) connect_thread();
  Call call;
  memcpy(call.arguments, arguments, sizeof call.arguments);
  call.depth = backtrace(call.frames, FRAMES);
  /* The other frames are return addresses, which lie just past their instruction. */
  for (word i = 0; pc && i < call.depth; i++)
    if (call.frames[i] == pc) call.frames[i] = (char *)pc + 1;
  size_t length = strnlen(name, NAME_BYTES);
  memcpy(call.name, name, length);
  if (TEMP_FAILURE_RETRY(send(line, &call, offsetof(Call, name) + length, MSG_NOSIGNAL)) < 0)
    give_up("the checker has ended before this process");
  for (;;) {
    Step steps[MOST_STEPS];
    ssize_t size = TEMP_FAILURE_RETRY(recv(line, steps, sizeof steps, 0));
    if (size <= 0) give_up("the checker has ended before this process");
    for (const Step *step = steps; step < steps + size / sizeof *step; step++) {
      if (step->kind == RETURN) {
        redlab_has_shut_pages = step->operands[1];
        errno = saved_errno;
        return step->operands[0];
      }
      take_step(step);
    }
  }
}

word redlab_forward(const char *name, const word *arguments) {
  return redlab_handler ? redlab_handler(name, arguments) : exchange(name, arguments, NULL);
}

/* Each stand-in function jumps to redlab_enter, with its name in r11. */

__attribute__((used, visibility("hidden"))) word
redlab_gather(const char *name, const word *in_registers, const word *on_stack) {
  word arguments[ARGUMENTS];
  /* Word by word, since a sanitizer's memcpy would object to reading past the real arguments */
  for (int i = 0; i < ARGUMENTS; i++)
    arguments[i] = i < 6 ? in_registers[i] : ((const volatile word *)on_stack)[i - 6];
  return redlab_forward(name, arguments);
}

__asm__(
    ".pushsection .text\n"
    ".globl redlab_enter\n"
    ".type redlab_enter, @function\n"
    "redlab_enter:\n"
    "  .cfi_startproc\n"
    "  sub $56, %rsp\n"
    "  .cfi_adjust_cfa_offset 56\n"
    "  mov %rdi, 0(%rsp)\n"
    "  mov %rsi, 8(%rsp)\n"
    "  mov %rdx, 16(%rsp)\n"
    "  mov %rcx, 24(%rsp)\n"
    "  mov %r8, 32(%rsp)\n"
    "  mov %r9, 40(%rsp)\n"
    "  mov %r11, %rdi\n"
    "  mov %rsp, %rsi\n"
    "  lea 64(%rsp), %rdx\n"
    "  call redlab_gather\n"
    "  add $56, %rsp\n"
    "  .cfi_adjust_cfa_offset -56\n"
    "  ret\n"
    "  .cfi_endproc\n"
    ".popsection\n");

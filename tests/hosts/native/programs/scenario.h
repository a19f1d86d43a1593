// The frame of a program with many scenarios. Its argument names the one to run.
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Scenario {
  static inline Scenario *last;
  const char *name;
  void (*run)();
  Scenario *before;
  Scenario(const char *name, void (*run)()) : name(name), run(run), before(last) { last = this; }
};

#define CASE(name)                                  \
  static void name();                               \
  static Scenario scenario_##name(#name, name);     \
  static void name()

#define CHECK(condition) \
  if (!(condition)) printf("CHECK failed on line %d: %s\n", __LINE__, #condition), exit(9)
#define OK(call) CHECK((call) == 0)

constexpr int N = 32;
constexpr size_t BYTES = N * sizeof(int);

__global__ void nothing() {}
__global__ void fill(int *x, int value) { x[blockIdx.x * blockDim.x + threadIdx.x] = value; }
__global__ void add(int *x, int value) { x[blockIdx.x * blockDim.x + threadIdx.x] += value; }
__global__ void twice(const int *x, int *y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }

// The first value of an array on the device, once all work is done
inline int first(const int *x) {
  int value;
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpy(&value, x, sizeof value, cudaMemcpyDefault));
  return value;
}

inline int *zeros(size_t bytes = BYTES) {
  int *x;
  OK(cudaMalloc(&x, bytes));
  OK(cudaMemset(x, 0, bytes));
  OK(cudaDeviceSynchronize());
  return x;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  return event;
}

int main(int, char **arguments) {
  for (Scenario *each = Scenario::last; each; each = each->before) {
    if (strcmp(each->name, arguments[1])) continue;
    if (!strstr(each->name, "before_any_call")) {
      nothing<<<1, 1>>>();  // a run that launches nothing is never clean
      cudaDeviceSynchronize();
    }
    each->run();
    return 0;
  }
  return 8;
}

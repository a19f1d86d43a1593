#include <sys/wait.h>
#include <unistd.h>

#include <vector>

#include "scenario.h"

__device__ int table[4] = {1, 2, 3, 4};
__device__ int *into_table = table + 2;
__constant__ int weights[N];
__managed__ int counter = 5;

__global__ void weigh(int *y) { y[threadIdx.x] = weights[threadIdx.x] + *into_table; }
__global__ void count() { atomicAdd(&counter, 1); }
__global__ void follow(int **pointers) { *pointers[0] = 7; }
__global__ void take(int **pointer, size_t bytes) { *pointer = (int *)malloc(bytes); }
__global__ void fill_even(int *x) { x[2 * threadIdx.x] = 1; }
__global__ void publish(int *data, volatile int *flag) {
  *data = 42;
  __threadfence_system();
  *flag = 1;
}
__global__ void count_for_all(int *x) { atomicAdd_system(x, 1); }
__global__ void await_host(volatile int *flag) {
  while (!*flag) continue;
}

CASE(copies_go_every_way) {
  int host[N] = {3}, back[N], *pinned, *managed, *x = zeros(), *y = zeros();
  OK(cudaMallocHost(&pinned, BYTES));
  OK(cudaMallocManaged(&managed, BYTES));
  OK(cudaMemcpy(pinned, host, BYTES, cudaMemcpyHostToHost));
  OK(cudaMemcpy(x, pinned, BYTES, cudaMemcpyHostToDevice));
  OK(cudaMemcpy(y, x, BYTES, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(managed, y, BYTES, cudaMemcpyDefault));
  OK(cudaMemcpy(back, managed, BYTES, cudaMemcpyDeviceToHost));
  CHECK(back[0] == 3 && managed[0] == 3 && back[N - 1] == 0);
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyDefault));
  OK(cudaFree(x) | cudaFree(managed) | cudaFreeHost(pinned) | cudaFree(nullptr));
}

CASE(pitched_copies_leave_the_gaps_alone) {
  int host[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}, back[3][4] = {}, *x;
  size_t pitch;
  OK(cudaMallocPitch(&x, &pitch, 8, 3));
  OK(cudaMemcpy2D(x, pitch, host, 16, 8, 3, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(x + 1, pitch, 0, 4, 2));
  back[1][3] = -1;
  OK(cudaMemcpy2D(back, 16, x, pitch, 8, 3, cudaMemcpyDeviceToHost));
  CHECK(pitch == 512 && back[1][0] == 5 && back[1][1] == 0 && back[2][1] == 10 && back[1][3] == -1);
}

CASE(volumes_are_copied_from_their_position) {
  char host[2][3][4] = {};
  cudaPitchedPtr x;
  OK(cudaMalloc3D(&x, make_cudaExtent(4, 3, 2)));
  OK(cudaMemset3D(x, 7, make_cudaExtent(4, 3, 2)));
  OK(cudaMemset3DAsync(x, 9, make_cudaExtent(4, 3, 1), 0));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = x;
  copy.dstPtr = make_cudaPitchedPtr(host, 4, 4, 3);
  copy.dstPos = make_cudaPos(1, 1, 0);
  copy.extent = make_cudaExtent(2, 2, 2);
  copy.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&copy));
  CHECK(host[0][1][1] == 9 && host[1][2][2] == 7 && host[1][0][1] == 0 && host[1][2][3] == 0);
}

CASE(symbols_belong_to_their_module) {
  int values[N] = {10}, *address, *y = zeros(), third;
  size_t size;
  OK(cudaMemcpyToSymbol(weights, values, sizeof values));
  weigh<<<1, N>>>(y);
  CHECK(first(y) == 13);
  OK(cudaGetSymbolAddress((void **)&address, weights) | cudaGetSymbolSize(&size, weights));
  twice<<<1, N>>>(address, y);
  CHECK(first(y) == 20 && size == BYTES);
  OK(cudaGetSymbolAddress((void **)&address, table));
  add<<<1, 4>>>(address, 100);
  OK(cudaMemcpyFromSymbol(&third, table, 4, 8));
  CHECK(third == 103);
}

CASE(a_managed_variable_is_shared) {
  counter += 1;
  count<<<1, N>>>();
  OK(cudaDeviceSynchronize());
  CHECK(counter == 6 + N);
}

CASE(a_reset_frees_memory_and_restores_variables) {
  int zero = 0, value, *x = zeros();
  OK(cudaMemcpyToSymbol(table, &zero, 4));
  OK(cudaDeviceReset());  // named
  OK(cudaMemcpyFromSymbol(&value, table, 4));
  CHECK(value == 1);
  cudaMemset(x, 0, 4);  // error out-of-bounds: has been freed
}

CASE(a_kernel_cannot_write_a_constant) {
  int *address;
  OK(cudaGetSymbolAddress((void **)&address, weights));
  fill<<<1, 1>>>(address, 1);  // error out-of-bounds: read-only
}

CASE(pointers_say_what_they_are) {
  int local, *pinned, *managed;
  OK(cudaMallocHost(&pinned, 4) | cudaMallocManaged(&managed, 4));
  const void *pointers[] = {&local, pinned, zeros() + 1, managed};
  for (int kind = 0; kind < 4; ++kind) {
    cudaPointerAttributes about;
    OK(cudaPointerGetAttributes(&about, pointers[kind]));
    CHECK(about.type == kind);
  }
}

CASE(a_pointer_may_come_out_of_memory) {
  int *x = zeros(), **pointers;
  OK(cudaMalloc(&pointers, sizeof x));
  OK(cudaMemcpy(pointers, &x, sizeof x, cudaMemcpyHostToDevice));
  follow<<<1, 1>>>(pointers);
  CHECK(first(x) == 7);
}

CASE(the_heap_has_the_size_that_the_host_sets) {
  int **pointer;
  OK(cudaMallocManaged(&pointer, sizeof *pointer));
  take<<<1, 1>>>(pointer, 16 << 20);
  OK(cudaDeviceSynchronize());
  CHECK(*pointer == nullptr);
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  take<<<1, 1>>>(pointer, 16 << 20);
  OK(cudaDeviceSynchronize());
  CHECK(*pointer != nullptr);
}

CASE(more_memory_than_this_machine_has_costs_nothing) {
  char *x;
  OK(cudaMalloc(&x, 70ul << 30));
  fill<<<1, N>>>((int *)(x + (69ul << 30)), 1);
  CHECK(cudaMalloc(&x, 70ul << 30) == cudaErrorMemoryAllocation);  // warning bad-call: no room
}

CASE(a_copy_past_the_end) {
  int host[N + 1] = {}, *sums;
  cudaMalloc(&sums, BYTES);  // named
  CHECK(cudaMemcpy(sums, host, sizeof host, cudaMemcpyHostToDevice) == 1);  // error out-of-bounds: 132 bytes from byte 0 of sums, which has 128
}

CASE(a_copy_past_pinned_memory) {
  int *pinned;
  cudaMallocHost(&pinned, 16);
  cudaMemcpy(pinned, zeros(), BYTES, cudaMemcpyDeviceToHost);  // error out-of-bounds: which has 16
}

CASE(a_copy_past_a_symbol) {
  int values[5] = {};
  cudaMemcpyToSymbol(table, values, sizeof values);  // error out-of-bounds: table, which has 16
}

CASE(a_copy_to_the_address_of_no_symbol) {
  int value = 0;
  cudaMemcpyToSymbol(&value, &value, 4);  // error bad-call: no __device__ or __constant__
}

CASE(a_copy_from_nowhere) {
  cudaMemcpy(zeros(), nullptr, BYTES, cudaMemcpyHostToDevice);  // error out-of-bounds: a null pointer
}

CASE(a_copy_of_a_negative_size) {
  int host[N];
  cudaMemcpy(zeros(), host, -4, cudaMemcpyHostToDevice);  // error out-of-bounds: check the size
}

CASE(a_copy_in_the_wrong_direction) {
  int host[N] = {};
  cudaMemcpy(host, zeros(), BYTES, cudaMemcpyHostToDevice);  // error out-of-bounds: as host memory
}

CASE(a_memset_of_the_hosts_memory) {
  int host[N];
  cudaMemset(host, 0, BYTES);  // error out-of-bounds: as device memory
}

CASE(a_row_wider_than_its_pitch) {
  int host[N] = {};
  cudaMemcpy2D(zeros(), 4, host, 8, 8, 2, cudaMemcpyHostToDevice);  // error bad-call: wider than the pitch
}

CASE(a_kernel_goes_past_managed_memory) {
  int *x;
  cudaMallocManaged(&x, BYTES);  // named
  fill<<<2, N>>>(x, 1);          // error out-of-bounds: x[32] lies outside its 32 elements
  OK(cudaDeviceSynchronize());   // it is too near to fault on a GPU
}

CASE(a_kernel_is_given_the_hosts_memory) {
  std::vector<int> host(N);
  fill<<<1, N>>>(host.data(), 1);  // error out-of-bounds: the host's memory
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
}

CASE(a_kernel_uses_freed_memory) {
  int *x = zeros();
  cudaFree(x);           // named
  fill<<<1, N>>>(x, 1);  // error out-of-bounds: has been freed
}

CASE(a_kernel_uses_freed_managed_memory) {
  int *x;
  cudaMallocManaged(&x, BYTES);
  cudaFree(x);           // named
  fill<<<1, N>>>(x, 1);  // error out-of-bounds: has been freed
}

CASE(a_second_free) {
  int *x = zeros();
  cudaFree(x);  // named
  cudaFree(x);  // error out-of-bounds: a free of memory that has been freed
}

CASE(a_free_of_the_wrong_pointer) {
  int local, *pinned, *symbol, *x = zeros();
  cudaMallocHost(&pinned, 4);
  cudaGetSymbolAddress((void **)&symbol, table);
  cudaFree(x + 1);    // error out-of-bounds: not to its start
  cudaFree(&local);   // error out-of-bounds: CUDA did not allocate
  cudaFree(pinned);   // error out-of-bounds: as device memory
  cudaFreeHost(x);    // error out-of-bounds: as pinned memory
  cudaFree(symbol);   // error out-of-bounds: the variable table
}

CASE(the_host_reads_device_memory) {
  int *x;
  cudaMalloc(&x, BYTES);   // named
  printf("%d\n", x[3]);    // error out-of-bounds: the host uses a pointer to device memory
}

CASE(the_host_copies_device_memory_itself) {
  int host[N];
  volatile size_t bytes = BYTES;
  memcpy(host, zeros(), bytes);  // error out-of-bounds: the host uses a pointer to device memory
}

CASE(the_host_uses_freed_pinned_memory) {
  int *x;
  cudaMallocHost(&x, BYTES);
  cudaFreeHost(x);  // named
  x[0] = 1;         // error out-of-bounds: the host writes memory that has been freed
}

CASE(the_host_goes_past_managed_memory) {
  int *x;
  cudaMallocManaged(&x, 4096);
  x[1024] = 1;  // error out-of-bounds: byte 4,096 of x
}

CASE(a_result_was_never_written) {
  int host[N], *sums;
  cudaMalloc(&sums, BYTES);                               // named
  cudaMemcpy(host, sums, BYTES, cudaMemcpyDeviceToHost);  // error uninitialized: sums, which was never written
  CHECK(host[0] != 0 && *(float *)host != *(float *)host);
}

CASE(a_result_was_written_in_part) {
  int host[N], *sums;
  cudaMalloc(&sums, BYTES);
  fill<<<1, 8>>>(sums, 1);
  cudaMemcpy(host, sums, BYTES, cudaMemcpyDeviceToHost);  // warning uninitialized: 96 were never written
}

CASE(managed_memory_starts_unwritten) {
  int *x;
  cudaMallocManaged(&x, BYTES);
  for (int i = 0; i < N - 1; ++i) x[i] = 0;
  add<<<1, N>>>(x, 1);  // error uninitialized: x[31]
}

CASE(pinned_memory_stays_unwritten_through_a_copy) {
  int *pinned, *x = zeros();
  cudaMallocHost(&pinned, BYTES);
  cudaMemcpy(x, pinned, BYTES, cudaMemcpyHostToDevice);
  add<<<1, N>>>(x, 1);  // error uninitialized: x[0]
}

CASE(the_host_reads_managed_memory_too_soon) {
  int *x;
  cudaMallocManaged(&x, BYTES);
  fill<<<1, N>>>(x, 1);   // named
  printf("%d\n", x[5]);   // error race: byte 20 of x
}

CASE(the_host_writes_what_a_kernel_reads) {
  int *x;
  cudaMallocManaged(&x, BYTES);
  memset(x, 0, BYTES);
  twice<<<1, N>>>(x, zeros());
  CHECK(x[5] == 0);
  x[5] = 1;  // error race: a write by the host
}

CASE(the_host_may_use_other_bytes_of_the_same_page) {
  int *x;
  cudaMallocManaged(&x, 2 * BYTES);
  fill_even<<<1, N>>>(x);
  for (int i = 1; i < 2 * N; i += 2) x[i] = i;
  OK(cudaDeviceSynchronize());
  CHECK(x[2] == 1 && x[3] == 3);
}

CASE(a_race_is_seen_after_harmless_accesses_to_its_page) {
  int *x;
  cudaMallocManaged(&x, 4096);
  fill<<<1, 1>>>(x + 1023, 1);
  for (int i = 0; i < 1024; ++i) x[i] = i;  // error race: byte 4,092
}

CASE(the_host_reads_a_copy_too_soon) {
  int *pinned;
  cudaMallocHost(&pinned, BYTES);
  cudaMemcpyAsync(pinned, zeros(), BYTES, cudaMemcpyDeviceToHost);  // named
  printf("%d\n", pinned[0]);  // error race: a copy to the host and a read by the host
}

CASE(the_host_refills_a_buffer_too_soon) {
  int *pinned, *x = zeros();
  cudaMallocHost(&pinned, BYTES);
  for (int chunk = 0; chunk < 2; ++chunk) {
    pinned[0] = chunk;  // error race: a copy to the device and a write by the host
    cudaMemcpyAsync(x, pinned, 4, cudaMemcpyHostToDevice);
  }
}

CASE(a_file_is_written_from_a_copy_too_soon) {
  int *pinned;
  cudaMallocHost(&pinned, BYTES);
  cudaMemcpyAsync(pinned, zeros(), BYTES, cudaMemcpyDeviceToHost);
  CHECK(write(fileno(tmpfile()), pinned, BYTES) == BYTES);  // error race: a read by the host
}

CASE(a_file_is_read_beside_a_pending_copy) {
  int *pinned;
  cudaMallocHost(&pinned, 2 * BYTES);
  cudaMemcpyAsync(pinned, zeros(), BYTES, cudaMemcpyDeviceToHost);
  FILE *file = fopen("/dev/zero", "rb");
  setbuf(file, nullptr);
  CHECK(fread(pinned + N, 1, BYTES, file) == BYTES && pinned[N] == 0);
}

CASE(the_host_polls_for_a_kernels_signal) {
  int *data, *flag;
  cudaMallocHost(&data, 4);
  cudaMallocHost(&flag, 4);
  *flag = 0;
  publish<<<1, 1>>>(data, flag);
  while (!*(volatile int *)flag) continue;
  CHECK(*data == 42);
}

CASE(the_host_skips_the_polling) {
  int *data, *flag;
  cudaMallocHost(&data, 4);
  cudaMallocHost(&flag, 4);
  publish<<<1, 1>>>(data, flag);
  printf("%d\n", *data);  // error race: a read by the host
}

CASE(atomics_of_the_system_include_the_host) {
  int *x;
  cudaMallocManaged(&x, 4);
  *x = 0;
  count_for_all<<<1, N>>>(x);
  __sync_fetch_and_add(x, 1);
  OK(cudaDeviceSynchronize());
  CHECK(*x == N + 1);
}

CASE(a_kernel_that_waits_for_the_host_is_no_hang) {
  int *flag;
  cudaMallocHost(&flag, 4);
  *flag = 0;
  await_host<<<1, 1>>>(flag);  // warning unsupported: perhaps for the host
  *flag = 1;
}

CASE(registered_memory_is_mapped) {
  std::vector<int> host(5000, 1);
  int *x;
  OK(cudaHostRegister(host.data(), 20000, cudaHostRegisterMapped));
  OK(cudaHostGetDevicePointer(&x, host.data(), 0));
  for (int round = 0; round < 3; ++round) {
    host[0] += 10;
    add<<<5, 1000>>>(x, 1);
    OK(cudaDeviceSynchronize());
  }
  OK(cudaHostUnregister(host.data()));
  CHECK(host[0] == 34 && host[2500] == 4 && host[4999] == 4);
  cudaHostUnregister(host.data());  // warning bad-call: has not been registered
}

CASE(registered_memory_is_read_too_soon) {
  std::vector<int> host(5000, 1);
  OK(cudaHostRegister(host.data(), 20000, 0));
  cudaHostRegister(&host[8], 4, 0);  // warning bad-call: pinned already
  cudaMemcpyAsync(host.data(), zeros(20000), 20000, cudaMemcpyDeviceToHost);
  printf("%d\n", host[2500]);  // error race: a read by the host
}

CASE(a_small_registered_buffer_gets_its_copy_only_after_the_wait) {
  int host[N] = {1};
  OK(cudaHostRegister(host, BYTES, 0));
  OK(cudaMemcpyAsync(host, zeros(), BYTES, cudaMemcpyDeviceToHost));
  CHECK(*(volatile int *)host != 0);
  OK(cudaDeviceSynchronize());
  CHECK(host[0] == 0);
}

CASE(a_small_registered_buffer_is_refilled_too_soon) {
  int host[N] = {1};
  OK(cudaHostRegister(host, BYTES, 0));
  cudaMemcpyAsync(zeros(), host, BYTES, cudaMemcpyHostToDevice);  // error race: the host writes
  host[0] = 2;
  cudaDeviceSynchronize();
}

CASE(a_pool_counts_its_memory) {
  cudaStream_t stream = new_stream();
  cudaMemPool_t pool;
  size_t used, most;
  int *x;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  OK(cudaMallocAsync(&x, BYTES, stream));
  fill<<<1, N, 0, stream>>>(x, 1);
  OK(cudaFreeAsync(x, stream));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most));
  CHECK(used == 0 && most == BYTES);
}

CASE(memory_is_freed_in_another_stream) {
  int *x;
  cudaStream_t stream = new_stream();
  cudaMallocAsync(&x, BYTES, stream);
  cudaStreamSynchronize(stream);
  fill<<<1, N, 0, stream>>>(x, 1);
  cudaFreeAsync(x, new_stream());  // error race: the launch of fill and a free
}

CASE(memory_is_used_before_its_allocation) {
  int *x;
  cudaMallocAsync(&x, BYTES, new_stream());  // named
  fill<<<1, N, 0, new_stream()>>>(x, 1);     // error race: an allocation and the launch
}

CASE(freeing_a_pools_memory_does_not_wait) {
  int *x;
  cudaMallocAsync(&x, BYTES, 0);
  cudaDeviceSynchronize();
  fill<<<1, N>>>(x, 1);
  cudaFree(x);  // error race: a free by the host
}

CASE(a_child_forked_before_any_call_has_a_device_of_its_own) {
  int status = 0;
  pid_t child = fork();
  int *x = zeros();
  fill<<<1, N>>>(x, child ? 1 : 2);
  CHECK(first(x) == (child ? 1 : 2));
  if (child) wait(&status);
  CHECK(status == 0);
}

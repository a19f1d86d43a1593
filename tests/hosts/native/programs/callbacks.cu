#include <semaphore.h>

#include "scenario.h"

CASE(the_host_does_not_wait_for_its_callback) {
  int *x;
  cudaMallocManaged(&x, BYTES);
  fill<<<1, N>>>(x, 1);
  cudaLaunchHostFunc(0, [](void *) {}, nullptr);
  printf("%d\n", x[0]);  // error race: a read by the host
  cudaDeviceSynchronize();
}

CASE(a_callback_waits_for_more_work_to_be_queued) {
  static sem_t gate;
  cudaLaunchHostFunc(0, [](void *) { sem_wait(&gate); }, nullptr);
  nothing<<<1, 1>>>();  // warning unsupported: has not returned
  sem_post(&gate);
}

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>

#include "scenario.h"

CASE(thrust_reduces_and_scans) {
  thrust::device_vector<int> x(20000);
  thrust::sequence(x.begin(), x.end());
  CHECK(thrust::reduce(x.begin(), x.end()) == 199990000);
  thrust::inclusive_scan(x.begin(), x.end(), x.begin());
  CHECK(x[19999] == 199990000);
}

CASE(a_range_is_too_long) {
  int *x = zeros();
  thrust::reduce(thrust::device, x, x + N + 1);  // error out-of-bounds: lies outside
}

// The argument names a scenario. The marks are those of scenarios.py.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CASE(name) if (!strcmp(arguments[1], #name))
#define CHECK(condition) if (!(condition)) return puts("CHECK failed"), 9

typedef struct {
  int length;
  double *values;
} Vector;
#pragma omp declare mapper(Vector v) map(v, v.values[0 : v.length])

#pragma omp declare target
int offset = 1;
#pragma omp end declare target

int main(int count, char **arguments) {
  int x[100], y[100], z[50], sum = 0;
  for (int i = 0; i < 100; ++i) x[i] = i;

// clang-format off
CASE(a_reduction_runs_on_the_device) {
  int is_on_host = 1;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : x) map(from : is_on_host)
  for (int i = 0; i < 100; ++i) {
    sum += x[i];
    if (i == 0) is_on_host = omp_is_initial_device();
  }
  CHECK(sum == 4950 && !is_on_host && omp_get_num_devices() == 1);
}

CASE(a_mapper_attaches_a_pointer) {
  Vector v = {4, calloc(4, sizeof(double))};
#pragma omp target parallel for map(tofrom : v)
  for (int i = 0; i < v.length; ++i) v.values[i] = exp(i);
  CHECK(fabs(v.values[1] - 2.718281828) < 1e-8);
}

CASE(data_stays_between_regions) {
  offset = 10;
#pragma omp target update to(offset)
#pragma omp target data map(to : x) map(from : y)
  {
#pragma omp target teams distribute nowait depend(out : y)
    for (int i = 0; i < 100; ++i) y[i] = x[i];
#pragma omp target teams distribute parallel for nowait depend(inout : y)
    for (int i = 0; i < 100; ++i) y[i] += offset;
#pragma omp taskwait
  }
  CHECK(y[99] == 109);
}

CASE(a_map_is_too_short) {
  int *p = x;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : p[0 : 99]) // named
  for (int i = 0; i < 100; ++i) sum += p[i]; // error out-of-bounds: p[99] lies outside its 99 elements
}

CASE(an_input_is_only_allocated) {
#pragma omp target teams distribute parallel for map(alloc : x) map(from : z) // named
  for (int i = 0; i < 50; ++i) z[i] = x[i] + 1; // error uninitialized: never-written global x[0]
}

CASE(a_pointer_is_not_mapped) {
  struct { int *p; } holder = {x};
#pragma omp target map(to : holder) map(from : sum)
  sum = holder.p[3]; // error out-of-bounds: the host's memory
}

CASE(a_reduction_clause_is_missing) {
#pragma omp target teams distribute parallel for map(tofrom : sum) // error race: sum[0]
  for (int i = 0; i < 100; ++i) sum += x[i]; // error store-conflict: sum[0]
}
  return 0;
}

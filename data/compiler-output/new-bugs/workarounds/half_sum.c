int printf(const char *, ...);

int main(void) {
  float sum = 0;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(64) reduction(+ : sum)
  for (int i = 0; i < 300; i++) sum += (_Float16)(i & 1);
  printf("%g\n", (double)sum);
}

int printf(const char *, ...);

int main(void) {
  int sum = 0;
#pragma omp target teams distribute parallel for collapse(2) num_teams(1) thread_limit(64) reduction(+ : sum)
  for (int row = 0; row < 2; row++)
    for (int i = 0; i < 100; i++) sum++;
  printf("%d\n", sum);
}

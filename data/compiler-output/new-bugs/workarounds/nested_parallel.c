int printf(const char *, ...);

int main(void) {
  int sum = 0;
#pragma omp target parallel for collapse(2) thread_limit(32) reduction(+ : sum)
  for (int row = 0; row < 2; row++)
    for (int i = 0; i < 5; i++) sum++;
  printf("%d\n", sum);
}

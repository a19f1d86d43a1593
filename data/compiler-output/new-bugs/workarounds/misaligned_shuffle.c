int printf(const char *, ...);

int main(void) {
  _Alignas(8) float _Complex sum = 0;
#pragma omp target parallel for num_threads(64) reduction(+ : sum)
  for (long i = 0; i < 100; i++) sum += 1;
  printf("%g\n", __real__ sum);
}

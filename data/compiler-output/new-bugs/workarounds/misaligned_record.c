int printf(const char *, ...);

typedef struct { _Alignas(8) char bin[7]; } Counts;
static void add(Counts *to, Counts *from) {
  for (int k = 0; k < 7; k++) to->bin[k] += from->bin[k];
}
#pragma omp declare reduction(add : Counts : add(&omp_out, &omp_in)) initializer(omp_priv = {{0}})

int main(void) {
  Counts counts = {{0}};
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(64) reduction(add : counts)
  for (int i = 0; i < 70; i++) counts.bin[i % 7]++;
  printf("%d\n", counts.bin[0]);
}

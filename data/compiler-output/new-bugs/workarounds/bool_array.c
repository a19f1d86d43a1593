void all_of(int *all, const _Bool *x) {
#pragma omp target parallel for map(to : x[:64]) map(all[:2]) reduction(&& : all[:2])
  for (int i = 0; i < 64; i++) all[i & 1] = all[i & 1] && x[i];
}

// Reductions of the lines of a matrix, each in several variants. battery.py says which are right.
// A line belongs to a team, which is a block or a single thread.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cfloat>

enum Variant {
  PLAIN, PRESCALED, WELFORD, ONLINE, FAST_MATH,
  // Faults of indexing, which any operator can have
  SKIPS_LAST_ELEMENT, SKIPS_LAST_LINE, READS_ONE_MORE, ONE_TURN, STALE_LINE,
  // Faults of arithmetic
  KEEPS_ACCUMULATOR, HALF_ACCUMULATOR, STARTS_AT_ZERO, LAST_OF_TIES, MINUS_ONE, PADDED_DIVISOR,
  WRONG_EXTENT, RAW_MOMENTS, PADDED_LANES, NO_MAXIMUM, FIRST_AS_MAXIMUM, UNGUARDED_ONLINE,
  NO_RESCALE, EXCLUSIVE, NO_CARRY, LAST_CARRY_ONLY,
};

struct Matrix {
  const T *x;
  int lines, length, line_stride, stride;
  T *out;
  int out_line_stride, out_stride, variant;

  __device__ A at(int line, int i) const {
    if (variant == STALE_LINE && line % 32 == 31) line -= 1;
    if (i == length) line += 1, i = 0;
    return A(x[line * line_stride + i * stride]);
  }
  __device__ int end(int line) const {
    if (variant == SKIPS_LAST_ELEMENT && length > 40) return length - 1;
    return length + (variant == READS_ONE_MORE && length % 2 && line + 1 < lines);
  }
  __device__ void put(int line, int i, A value) const {
    out[line * out_line_stride + i * out_stride] = T(value);
  }
};

#define RANK (BY_BLOCK ? threadIdx.x : 0)
#define TEAM (BY_BLOCK ? blockDim.x : 1)
#define IS(name) (m.variant == name)
#define EACH(i) for (int i = RANK; i < m.end(line); i += TEAM)

template <class V, class F> __device__ V across_team(V value, F combine) {
  if (!BY_BLOCK) return value;
  __shared__ V all[1024];
  __syncthreads();
  all[threadIdx.x] = value;
  for (int gap = blockDim.x / 2; gap; gap /= 2) {
    __syncthreads();
    if (threadIdx.x < gap) all[threadIdx.x] = combine(all[threadIdx.x], all[threadIdx.x + gap]);
  }
  __syncthreads();
  return all[0];
}
__device__ A team_sum(A value) { return across_team(value, [](A a, A b) { return a + b; }); }
__device__ A team_max(A value) { return across_team(value, [](A a, A b) { return max(a, b); }); }

template <class F> __device__ void each_line(Matrix m, F reduce) {
  int first = BY_BLOCK ? blockIdx.x : blockIdx.x * blockDim.x + threadIdx.x;
  int lines = m.lines - (IS(SKIPS_LAST_LINE) && m.lines % 8 == 1 && m.lines > 1);
  for (int line = first; line < lines; line += gridDim.x * (BY_BLOCK ? 1 : blockDim.x)) {
    reduce(line);
    if (IS(ONE_TURN)) return;
  }
}

#define KERNEL(name)                                                                            \
  __device__ void name(Matrix m);                                                               \
  __global__ void name##_of(const T *x, int lines, int length, int line_stride, int stride,     \
                            T *out, int out_line_stride, int out_stride, int variant) {         \
    name({x, lines, length, line_stride, stride, out, out_line_stride, out_stride, variant});   \
  }                                                                                             \
  __device__ void name(Matrix m)

KERNEL(sum) {
  A mine = 0;
  each_line(m, [&](int line) {
    if (!IS(KEEPS_ACCUMULATOR)) mine = 0;
    EACH(i) mine = IS(HALF_ACCUMULATOR) ? A(__half(mine + m.at(line, i))) : mine + m.at(line, i);
    A total = team_sum(mine);
    if (RANK == 0) m.put(line, 0, total);
  });
}

KERNEL(max) {
  A mine = -INFINITY;
  each_line(m, [&](int line) {
    if (!IS(KEEPS_ACCUMULATOR)) mine = IS(STARTS_AT_ZERO) ? 0 : -INFINITY;
    EACH(i) mine = max(mine, m.at(line, i));
    A top = team_max(mine);
    if (RANK == 0) m.put(line, 0, top);
  });
}

struct Best { A value; int index; };

KERNEL(argmax) {
  auto better = [=](Best a, Best b) {
    bool wins_tie = IS(LAST_OF_TIES) ? b.index > a.index : b.index < a.index;
    return a.index < 0 || (b.index >= 0 && (b.value > a.value || (b.value == a.value && wins_tie))) ? b : a;
  };
  each_line(m, [&](int line) {
    Best mine{0, IS(STARTS_AT_ZERO) ? 0 : -1};
    EACH(i) mine = better(mine, {m.at(line, i), i});
    Best best = across_team(mine, better);
    if (RANK == 0) m.put(line, 0, best.index);
  });
}

struct Moments { A count, mean, squares; };

__device__ Moments welford(Matrix m, int line) {
  Moments mine{};
  EACH(i) {
    A delta = m.at(line, i) - mine.mean;
    mine.count += 1;
    mine.mean += delta / mine.count;
    mine.squares += delta * (m.at(line, i) - mine.mean);
  }
  return across_team(mine, [](Moments a, Moments b) {
    if (b.count == 0) return a;
    A count = a.count + b.count, delta = b.mean - a.mean, share = b.count / count;
    return Moments{count, a.mean + delta * share, a.squares + b.squares + delta * delta * a.count * share};
  });
}

__device__ A divisor(Matrix m) {
  if (IS(PADDED_DIVISOR)) return (m.length + 31) / 32 * 32;
  return IS(WRONG_EXTENT) ? m.lines : m.length - IS(MINUS_ONE);
}

__device__ A total(Matrix m, int line) {
  A mine = 0;
  EACH(i) {
    mine += IS(PRESCALED) ? m.at(line, i) / m.length : m.at(line, i);
    if (IS(HALF_ACCUMULATOR)) mine = A(__half(mine));
  }
  return team_sum(mine);
}

KERNEL(mean) {
  each_line(m, [&](int line) {
    A mean = IS(WELFORD) ? welford(m, line).mean : total(m, line) / (IS(PRESCALED) ? 1 : divisor(m));
    if (RANK == 0) m.put(line, 0, mean);
  });
}

KERNEL(var) {
  each_line(m, [&](int line) {
    A mean = total(m, line) / (IS(PRESCALED) ? 1 : m.length), mine = 0;
    A centre = IS(RAW_MOMENTS) ? 0 : mean;
    EACH(i) mine += (m.at(line, i) - centre) * (m.at(line, i) - centre);
    if (IS(PADDED_LANES) && RANK == 0) mine += (-m.length & 31) * mean * mean;
    A variance = (IS(WELFORD) ? welford(m, line).squares : team_sum(mine)) / divisor(m);
    if (RANK == 0) m.put(line, 0, IS(RAW_MOMENTS) ? variance - mean * mean : variance);
  });
}

struct Powers { A top, sum; };

__device__ A power(Matrix m, A x, A top) {
  if (!IS(FAST_MATH) || sizeof(A) == 8) return exp(x - top);
  return exp2f(x * 1.442695041f - top * 1.442695041f);
}

__device__ Powers powers(Matrix m, int line) {
  if (IS(ONLINE) || IS(UNGUARDED_ONLINE) || IS(NO_RESCALE)) {
    auto merge = [=](Powers a, Powers b) {
      A top = max(a.top, b.top);
      if (b.sum == 0 || (top == -INFINITY && !IS(UNGUARDED_ONLINE))) return a;
      return Powers{top, a.sum * (IS(NO_RESCALE) ? 1 : exp(a.top - top)) + b.sum * exp(b.top - top)};
    };
    Powers mine{-INFINITY, 0};
    EACH(i) mine = merge(mine, {m.at(line, i), 1});
    return across_team(mine, merge);
  }
  A top = IS(STARTS_AT_ZERO) ? 0 : -INFINITY, mine = 0;
  EACH(i) top = max(top, m.at(line, i));
  top = IS(NO_MAXIMUM) ? 0 : IS(FIRST_AS_MAXIMUM) ? m.at(line, 0) : team_max(top);
  EACH(i) mine += power(m, m.at(line, i), top);
  if (IS(PADDED_LANES) && RANK == 0) mine += (-m.length & 31) * exp(-top);
  return {top, team_sum(mine)};
}

KERNEL(logsumexp) {
  each_line(m, [&](int line) {
    Powers all = powers(m, line);
    A logarithm = IS(FAST_MATH) && sizeof(A) == 4 ? __logf(all.sum) : log(all.sum);
    if (RANK == 0) m.put(line, 0, all.top + logarithm);
  });
}

KERNEL(softmax) {
  each_line(m, [&](int line) {
    Powers all = powers(m, line);
    for (int i = RANK; i < m.length; i += TEAM) m.put(line, i, power(m, m.at(line, i), all.top) / all.sum);
  });
}

__device__ A team_scan(A value) {
  if (!BY_BLOCK) return value;
  __shared__ A all[1024];
  for (int gap = 1; gap < blockDim.x; gap *= 2) {
    __syncthreads();
    all[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x >= gap) value += all[threadIdx.x - gap];
  }
  return value;
}

KERNEL(cumsum) {
  A carry = 0;
  each_line(m, [&](int line) {
    if (!IS(KEEPS_ACCUMULATOR)) carry = 0;
    A tile = 0;
    for (int start = 0; start < m.length; start += TEAM) {
      if (start && start % 64 == 0 && (IS(NO_CARRY) || IS(LAST_CARRY_ONLY))) {
        carry = IS(NO_CARRY) ? 0 : tile;
        tile = 0;
      }
      int i = start + RANK;
      A own = i < min(m.length, m.end(line)) ? m.at(line, i) : 0;
      A sum = carry + team_scan(own), whole = team_sum(own);
      if (i < m.length) m.put(line, i, IS(EXCLUSIVE) ? sum - own : sum);
      carry += whole;
      tile += whole;
    }
  });
}

"""A tree sum that is right only when the block size is a power of two."""

from numba import cuda, float32


@cuda.jit
def tree_sum(x, out):
    tree = cuda.shared.array(1024, float32)
    t = cuda.threadIdx.x
    tree[t] = x[cuda.grid(1)]
    gap = 1
    while gap < cuda.blockDim.x:
        cuda.syncthreads()
        if t % (2 * gap) == 0:
            tree[t] += tree[t + gap]
        gap *= 2
    if t == 0:
        out[cuda.blockIdx.x] = tree[0]

"""Kernels that Triton compiles to wgmma and tensor maps for an H100."""

import triton
import triton.language as tl


@triton.jit
def pipelined(a, b, c, M, N, K, TILE: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    sums = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, K, DEPTH):
        k = start + tl.arange(0, DEPTH)
        x = tl.load(a + rows * K + k[None, :], (rows < M) & (k[None, :] < K), 0.0)
        y = tl.load(b + k[:, None] * N + columns, (k[:, None] < K) & (columns < N), 0.0)
        sums = tl.dot(x, y, sums)
    tl.store(c + rows * N + columns, sums.to(tl.float16), (rows < M) & (columns < N))


@triton.jit
def attention(q, k, v, out, length, scale, ROWS: tl.constexpr, WIDTH: tl.constexpr):
    """One head, whose length is a multiple of its tiles'."""
    across = tl.arange(0, WIDTH)[None, :]
    own = (tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]) * WIDTH + across
    queries = tl.load(q + own)
    largest = tl.full([ROWS], float("-inf"), tl.float32)
    totals = tl.zeros([ROWS], tl.float32)
    sums = tl.zeros([ROWS, WIDTH], tl.float32)
    for start in range(0, length, WIDTH):
        theirs = (start + tl.arange(0, WIDTH)[:, None]) * WIDTH + across
        scores = tl.dot(queries, tl.load(k + theirs).T) * scale
        larger = tl.maximum(largest, tl.max(scores, 1))
        weights = tl.exp(scores - larger[:, None])
        factor = tl.exp(largest - larger)
        sums = tl.dot(weights.to(tl.float16), tl.load(v + theirs), sums * factor[:, None])
        totals = totals * factor + tl.sum(weights, 1)
        largest = larger
    tl.store(out + own, (sums / totals[:, None]).to(tl.float16))


@triton.jit
def strided(
    a, b, c, M, N, K, a_strides, b_strides,
    TILE: tl.constexpr, DEPTH: tl.constexpr, SUM: tl.constexpr, DOUBLES: tl.constexpr,
):  # fmt: skip
    """A product of any layouts and types. If it `DOUBLES` A, that comes from registers."""
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    sums = tl.zeros([64, TILE], SUM)
    for start in range(0, K, DEPTH):
        k = start + tl.arange(0, DEPTH)
        of_a = rows * a_strides[0] + k[None, :] * a_strides[1]
        of_b = k[:, None] * b_strides[0] + columns * b_strides[1]
        x = tl.load(a + of_a, (rows < M) & (k[None, :] < K), 0.0)
        y = tl.load(b + of_b, (k[:, None] < K) & (columns < N), 0.0)
        if DOUBLES:
            x = (x.to(tl.float32) * 2).to(x.dtype)
        sums = tl.dot(x, y, sums, out_dtype=SUM)
    tl.store(c + rows * N + columns, sums.to(tl.float32), (rows < M) & (columns < N))


@triton.jit
def persistent(a, b, c, M, N, K, TILE: tl.constexpr, DEPTH: tl.constexpr, ROLES: tl.constexpr):
    """C = A B^T through descriptors. With `ROLES`, some warps load while others multiply."""
    across = tl.cdiv(N, TILE)
    tiles = tl.cdiv(M, TILE) * across
    for tile in tl.range(tl.program_id(0), tiles, tl.num_programs(0), warp_specialize=ROLES):
        row = tile // across * TILE
        column = tile % across * TILE
        sums = tl.zeros([TILE, TILE], tl.float32)
        for start in range(0, K, DEPTH):
            sums = tl.dot(a.load([row, start]), b.load([column, start]).T, sums)
        c.store([row, column], sums.to(c.dtype))


@triton.jit
def grouped(
    a, b, c, groups, M, N, K, TILE: tl.constexpr, DEPTH: tl.constexpr, ROLES: tl.constexpr
):  # fmt: skip
    """Several such products, for each of which the kernel makes its descriptors anew."""
    for group in range(groups):
        x = tl.make_tensor_descriptor(a + group * M * K, [M, K], [K, 1], [TILE, DEPTH])
        y = tl.make_tensor_descriptor(b + group * N * K, [N, K], [K, 1], [TILE, DEPTH])
        z = tl.make_tensor_descriptor(c + group * M * N, [M, N], [N, 1], [TILE, TILE])
        persistent(x, y, z, M, N, K, TILE, DEPTH, ROLES)


@triton.jit
def move_box(source, target, start, end, OPERATION: tl.constexpr):
    """Load the box at `start`, and store it or reduce with it at `end`."""
    box = source.load(start)
    if OPERATION == "store":
        target.store(end, box)
    else:
        getattr(target, OPERATION)(end, box)

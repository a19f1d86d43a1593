"""Which lane holds which element of a matrix (PTX ISA 9.7.14).

Nearly every fragment is made of *tiles* of eight rows. Lane 4g + t has a few adjacent elements of
a tile's row g: the t-th of its four quarters. The ISA leaves wmma's fragments unspecified; these
are the ones that ptxas gives sm_80, because programs have come to rely on them.
"""

import functools
from dataclasses import dataclass

from redlab.ir.matrix_operations import Fragment, Pairs, Placement
from redlab.ir.operands import Type
from redlab.model.gpus import WARP_LANES

Shape = tuple[int, int, int]  # m, n and k

ELEMENT_BITS = {"f64": 64, "f32": 32, "tf32": 32, "s32": 32, "f16": 16, "bf16": 16}
ELEMENT_BITS |= dict.fromkeys(("s8", "u8", "e4m3", "e5m2", "e3m2", "e2m3", "e2m1"), 8)
ELEMENT_BITS |= {"s4": 4, "u4": 4, "b1": 1}
# The types that do not fill those bits: how many they use, and how many lie below
_PADDED = {"tf32": (19, 13), "e3m2": (6, 0), "e2m3": (6, 0), "e2m1": (4, 2)}

# The shape of a tile of ldmatrix
_TILE_ROWS = 8
_ROW_BYTES = 16
_WORD_BYTES = 4
_QUARTERS = [divmod(lane, 4) for lane in range(WARP_LANES)]  # g and t

TRANSPOSE: Pairs = tuple((4 * (2 * t + h) + g // 2, g % 2) for g, t in _QUARTERS for h in (0, 1))
# With `.trans`, a word of memory has elements of two lanes. One of them accesses it and trades a
# half with the other, so that one access covers the matrix and has the hardware's bank conflicts.
TRADE: Pairs = tuple((4 * (g - g % 2 + h) + t, g % 2) for g, t in _QUARTERS for h in (0, 1))


@functools.cache
def rows_by_lane(matrices: int, is_transposed: bool) -> Placement:
    """The placement of ldmatrix and stmatrix, in which each of the lowest lanes gives one row."""
    words = [(2 * t + g % 2, g // 2) for g, t in _QUARTERS] if is_transposed else _QUARTERS
    places = tuple(
        (_TILE_ROWS * matrix + row, _WORD_BYTES * word)
        for matrix in range(matrices)
        for row, word in words
    )
    return Placement(places, align=_ROW_BYTES, row_lanes=_TILE_ROWS * matrices)


@dataclass(frozen=True)
class MatrixTiling:
    """One of the matrices of a product, cut into tiles."""

    kind: str
    rows: int
    columns: int
    width: int  # the elements that a lane has of one tile
    band: int  # rows. The tiles of a band come column by column
    is_flipped: bool  # whether its rows are the columns of the matrix as the ISA draws it

    @property
    def bits(self) -> int:
        return ELEMENT_BITS[self.kind]

    @property
    def corners(self) -> list[tuple[int, int]]:
        """The first row and column of each tile, in the order of the registers."""
        return [
            (row, column)
            for top in range(0, self.rows, self.band)
            for column in range(0, self.columns, 4 * self.width)
            for row in range(top, min(top + self.band, self.rows), _TILE_ROWS)
        ]

    @property
    def registers(self) -> int:
        return len(self.corners) * self.width // _per_register(self.kind)


def _per_register(kind: str) -> int:
    return max(32 // ELEMENT_BITS[kind], 1)


def tiling(matrix: str, shape: Shape, kind: str) -> MatrixTiling:
    """How the matrix "a", "b", "c" or "d" of a product is cut into tiles."""
    m, n, k = shape
    is_wide = n > 16  # the hardware computes the transposed product
    if matrix == "a":
        return MatrixTiling(kind, m, k, _per_register(kind), 16, is_flipped=False)
    if matrix == "b":
        return MatrixTiling(kind, n, k, _per_register(kind), 16 if is_wide else 8, is_flipped=True)
    rows, columns = (n, m) if is_wide else (m, n)
    return MatrixTiling(kind, rows, columns, 2, 16, is_flipped=is_wide)


@functools.cache
def rows_by_stride(tiles: MatrixTiling, is_crossed: bool, registers: int) -> Placement:
    """The placement of a wmma load or store. A tile `is_crossed` if its rows are not rows of memory.

    A crossed tile of 16-bit elements is accessed as it lies, and transposed in registers. Other
    crossed ones take an access for each element, and the rest one for each tile.
    """
    if not is_crossed:
        accesses = [[(r + g, c + tiles.width * t) for g, t in _QUARTERS] for r, c in tiles.corners]
    elif tiles.bits == 16:
        accesses = [[(c + g, r + 2 * t) for g, t in _QUARTERS] for r, c in tiles.corners]
    else:
        accesses = [
            [(c + tiles.width * t + index, r + g) for g, t in _QUARTERS]
            for r, c in tiles.corners
            for index in range(tiles.width)
        ]
    length = tiles.rows if is_crossed else tiles.columns
    # The ISA aligns every row to the fragment's size, but its own default strides can be less, and
    # CUDA's guide asks only 16 bytes of a stride. Narrow types are read by ldmatrix, and need that.
    align = min(registers * max(tiles.bits // 8, _WORD_BYTES), length * tiles.bits // 8)
    if tiles.bits <= 8 and not is_crossed:
        align = _ROW_BYTES
    places = tuple((row, index * tiles.bits // 8) for access in accesses for row, index in access)
    return Placement(places, align, 0, tiles.bits, length, min(align, _ROW_BYTES))


def _fragment(kind: str, by_lane: list[list[tuple[int, int]]]) -> Fragment:
    """The fragment in which each lane has the elements at these coordinates."""
    step = ELEMENT_BITS[kind]
    count = _per_register(kind)
    bits, shift = _PADDED.get(kind, (step, 0))
    starts = range(0, len(by_lane[0]), count)
    coordinates = (
        pair for start in starts for own in by_lane for pair in own[start : start + count]
    )
    return Fragment(Type(kind, bits), step, shift, len(starts), tuple(coordinates))


def tiled_fragment(matrix: str, shape: Shape, kind: str) -> Fragment:
    return _fragment_in(tiling(matrix, shape, kind), matrix)


def warpgroup_fragment(matrix: str, kind: str, n: int, k: int) -> Fragment:
    """One warp's part of a matrix of wgmma. A tile in shared memory is read into this layout."""
    rows, columns = {"a": (16, k), "b": (n, k), "d": (16, n)}[matrix]
    width = 2 if matrix == "d" else _per_register(kind)
    band = _TILE_ROWS if matrix == "b" else 16
    return _fragment_in(MatrixTiling(kind, rows, columns, width, band, matrix == "b"), matrix)


def _fragment_in(tiles: MatrixTiling, matrix: str) -> Fragment:
    by_lane = [
        [(r + g, c + tiles.width * t + i) for r, c in tiles.corners for i in range(tiles.width)]
        for g, t in _QUARTERS
    ]
    if matrix in "cd" and tiles.is_flipped:
        by_lane = [[(column, row) for row, column in own] for own in by_lane]
    return _fragment(tiles.kind, by_lane)


def quad_pair_fragment(matrix: str, kind: str, layout: str) -> Fragment:
    """A fragment of mma.m8n8k4 in float16, where each two quads of lanes have their own product.

    The four products are laid along the diagonal of one of 32 by 32.
    """
    by_lane = []
    for lane in range(WARP_LANES):
        corner = 8 * (lane // 4 % 4)
        t = lane % 4
        top = corner + 4 * (lane // 16)
        if (matrix, layout) in (("a", "row"), ("b", "col")):
            by_lane.append([(top + t, i) for i in range(4)])
        elif matrix in "ab":
            by_lane.append([(top + i, t) for i in range(4)])
        elif kind == "f16":
            by_lane.append([(top + t, corner + i) for i in range(8)])
        else:
            by_lane.append(
                [(top + (t & 1) + (i & 2), corner + (t & 2) + (i & 5)) for i in range(8)]
            )
    return _fragment(kind, by_lane)
